"""Occurrences grouped by the bytes that precede them, one context length at a time."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textnature.compression.ppm.occurrences import (
    ALPHABET_SIZE,
    HISTORY_LENGTH,
    Occurrences,
    TextBuffer,
    list_occurrences,
    reload_history,
)
from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel
from textnature.utils.parallel import map_parallel
from textnature.utils.progress import track_stage

MAX_ORDER = 16
# Occurrences per chunk. A smaller chunk's index fits the CPU cache better, but each chunk traverses
# the whole matrix.
_CHUNK_SIZE = 1 << 16
# Occurrences take 32 bytes each, so a large input is listed in several passes.
_PARTITION_SIZE = 1 << 22
_MAX_PARTITION_COUNT = 8
_SHORT_LENGTH_COUNT = 3
_LONG_TEXT_SIZE = 1 << 14
_SAMPLE_SIZE = 1 << 16
_SINGLE_VISIT = 1 << 32 | 1


class Contexts(NamedTuple):
    """Context i has `occurrences[bounds[i]:bounds[i + 1]]`, which are in order of text."""

    occurrences: Occurrences
    bounds: Ints
    length: int
    visited_lengths: range  # The lengths that these occurrences are listed for.
    max_visits: int  # Upper bound on the sum of a context's weights.
    # Double buffer for `occurrences`, swapped at each length to avoid page faults.
    scratch: Occurrences

    @property
    def has_extensions(self) -> bool:
        return self.length < self.visited_lengths[-1]

    @property
    def history_shift(self) -> int:
        """The bit offset in `history` of the symbol that precedes the context."""
        return 9 * (self.length % HISTORY_LENGTH)


def visit_contexts(
    buffer: TextBuffer, max_length: int, has_ends: bool, visit: Callable[[Contexts], None]
) -> None:
    """Call `visit` from several threads, on chunks of the contexts of length 0 to `max_length`.

    Contexts that occur once are skipped: they and their extensions have zero cost. If `has_ends`,
    a context also occurs at the end of a text, with no byte after it.
    """

    def visit_chunk(chunk: Contexts) -> list[Contexts]:
        if chunk.length in chunk.visited_lengths:
            visit(chunk)
        return _extend_contexts(chunk, buffer, max_length) if chunk.has_extensions else []

    def visit_subtree(chunk: Contexts) -> None:
        map_parallel(visit_subtree, visit_chunk(chunk))  # Depth first, while it is in the cache.

    def create_root(lengths: range, is_selected: BoolArray, bytes_per_slot: int) -> Contexts:
        history_length = min(lengths.stop, max_length)
        occurrences = list_occurrences(
            buffer, history_length, is_selected, bytes_per_slot, has_ends
        )
        bounds = np.array([0, len(occurrences)])
        scratch = np.empty_like(occurrences)
        return Contexts(occurrences, bounds, 0, lengths, len(buffer.data), scratch)

    # Short contexts need little history, so far more of their occurrences merge. They are listed
    # apart and unpartitioned. That is always so for the empty context, which spans all partitions.
    is_long = len(buffer.data) > _LONG_TEXT_SIZE * buffer.text_count
    short_lengths = range(min(_SHORT_LENGTH_COUNT, max_length) if is_long else 1)
    long_lengths = range(short_lengths.stop, max_length + 1)
    partitions = list(_partition_symbols(buffer))
    with track_stage("Compression distances", len(partitions)) as advance:
        chunks = [create_root(short_lengths, np.ones(ALPHABET_SIZE, np.bool_), 2)]
        for is_selected in partitions:
            root = create_root(long_lengths, is_selected, 2 * len(partitions))
            chunks += _sort_by_size(visit_chunk(root))
            chunks = [chunk for parts in map_parallel(visit_chunk, chunks) for chunk in parts]
            map_parallel(visit_subtree, _sort_by_size(chunks))
            del root, chunks[:]
            advance()


def _partition_symbols(buffer: TextBuffer) -> Iterator[BoolArray]:
    """Yield (symbols,) masks of disjoint sets, each of which covers a similar share of the data."""
    partition_count = max(1, min(len(buffer.data) // _PARTITION_SIZE, _MAX_PARTITION_COUNT))
    sample = buffer.data[:: len(buffer.data) // _SAMPLE_SIZE | 1]
    frequencies = np.bincount(sample, minlength=ALPHABET_SIZE).tolist()
    totals = [0] * partition_count
    partitions = np.empty(ALPHABET_SIZE, np.int64)
    for symbol in np.argsort(frequencies)[::-1].tolist():
        partition = totals.index(min(totals))
        partitions[symbol] = partition
        totals[partition] += frequencies[symbol]
    return (partitions == partition for partition in range(partition_count))


def _sort_by_size(chunks: list[Contexts]) -> list[Contexts]:
    """Largest first, so that the threads finish together."""
    return sorted(chunks, key=lambda chunk: -len(chunk.occurrences))


def _extend_contexts(contexts: Contexts, buffer: TextBuffer, max_length: int) -> list[Contexts]:
    """Return the contexts one symbol longer, in chunks. Overwrites the buffers of `contexts`."""
    source = contexts.occurrences
    target = contexts.scratch
    length = contexts.length + 1
    bounds = np.empty(min(len(source), ALPHABET_SIZE * len(contexts.bounds)) + 2, np.int64)
    context_count, max_visits = _split_contexts(
        source,
        contexts.bounds,
        contexts.history_shift,
        target,
        bounds,
        np.zeros(ALPHABET_SIZE, np.uint64),
        np.empty(ALPHABET_SIZE + 1, np.uint16),
    )
    bounds = bounds[: context_count + 1]
    if length % HISTORY_LENGTH == 0 and length < max_length:
        reload_history(target[: bounds[-1]], buffer, length)
    chunk_count = max(1, round(bounds[-1] / _CHUNK_SIZE))
    split_indices = np.searchsorted(bounds, np.linspace(0, bounds[-1], chunk_count + 1)).tolist()
    parts = [bounds[first : stop + 1] for first, stop in pairwise(split_indices) if first < stop]
    return [
        Contexts(
            target[part[0] : part[-1]],
            part - part[0],
            length,
            contexts.visited_lengths,
            max_visits,
            source[part[0] : part[-1]],
        )
        for part in parts
    ]


@in_place_kernel
def _split_contexts(
    source: Occurrences,
    bounds: Ints,
    shift: int,
    target: Occurrences,
    new_bounds: Ints,
    cursor: Ints,
    seen_symbols: Ints,
) -> tuple[int, int]:
    """Stably sort each context's occurrences from `source` into `target` by the preceding symbol.

    `source`, `target`: (occurrences,); `bounds`: (contexts + 1,). Fills `new_bounds`, and returns
    the number of new contexts and their most visits. `cursor` (symbols,) is zero between contexts.
    It holds visits << 32 | records in the first pass, then the next index in `target`.
    """
    new_bounds[0] = context_count = output_size = max_visits = 0
    for context in range(len(bounds) - 1):
        offsets = range(as_unsigned(bounds[context]), as_unsigned(bounds[context + 1]))
        symbol_count = as_unsigned(0)
        for offset in offsets:
            symbol = source[offset].history >> shift & 0x1FF
            seen_symbols[symbol_count] = symbol  # Branchless: retained only if new.
            symbol_count += as_unsigned(cursor[symbol] == 0)
            cursor[symbol] += as_unsigned(source[offset].weight << 32 | 1)
        for symbol_index in range(symbol_count):
            packed_count = as_signed(cursor[seen_symbols[symbol_index]])
            is_repeated = packed_count & ~_SINGLE_VISIT != 0
            max_visits = max(max_visits, packed_count >> 32)
            # Dropped occurrences go to the last index, which is then unused.
            cursor[seen_symbols[symbol_index]] = output_size if is_repeated else len(target) - 1
            output_size += (packed_count & 0xFFFFFFFF) * is_repeated
            new_bounds[as_unsigned(context_count + 1)] = output_size
            context_count += is_repeated
        for offset in offsets:
            symbol = source[offset].history >> shift & 0x1FF
            target[cursor[symbol]] = source[offset]
            cursor[symbol] += as_unsigned(1)
        for symbol_index in range(symbol_count):
            cursor[seen_symbols[symbol_index]] = 0
    return context_count, max_visits
