"""One record per byte occurrence, with repeats within a text merged into a weight."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from textnature.exceptions import InputError
from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel, inner_kernel
from textnature.utils.parallel import map_parallel

START = 256  # Padding symbol before the start of a text; distinct from every byte.
ALPHABET_SIZE = 257
MAX_BYTES = 1 << 31
# An occurrence stores this many preceding 9-bit symbols, to avoid cache misses on the text.
HISTORY_LENGTH = 7
PAGE_BITS = 16
MAX_UNPAGED_TEXTS = 1 << PAGE_BITS

# `history` has the nearest symbol in its low bits. `weight` counts the repeats that the record
# stands for, and is 0 at the end of a text, where no byte follows. The record belongs to text
# `page_texts[position >> PAGE_BITS] + text_offset`.
OCCURRENCE = np.dtype(
    [
        ("history", "i8"),
        ("position", "u4"),
        ("text_offset", "u2"),
        ("byte", "u1"),
        ("weight", "u1"),
    ],
    align=True,
)
Occurrences: TypeAlias = NDArray[Any]

_SEGMENT_SIZE = 1 << 20  # Maximum bytes per thread task.
_HASH_TABLE_SIZE = 1 << 18
_HISTORY_MASK = (1 << 9 * HISTORY_LENGTH) - 1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing multiplier.


class TextBuffer(NamedTuple):
    """Text i is `data[offsets[i]:offsets[i + 1] - 1]`; the last position marks its end."""

    data: Ints
    offsets: Ints
    # The text at each multiple of 2 ** PAGE_BITS, or 0 if there are at most MAX_UNPAGED_TEXTS.
    page_texts: Ints

    @classmethod
    def from_texts(cls, texts: Sequence[bytes]) -> "TextBuffer":
        offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
        if offsets[-1] >= MAX_BYTES:
            raise InputError("ppm compares at most 2 GiB at once; take a sample.")
        pages = np.arange(0, offsets[-1], 1 << PAGE_BITS)
        page_texts = (np.searchsorted(offsets, pages, "right") - 1).astype(np.uint32)
        page_texts *= len(texts) > MAX_UNPAGED_TEXTS
        return cls(np.frombuffer(b"\0".join([*texts, b""]), np.uint8), offsets, page_texts)

    @property
    def text_count(self) -> int:
        return len(self.offsets) - 1


def list_occurrences(
    buffer: TextBuffer,
    history_length: int,
    is_selected: BoolArray,
    bytes_per_slot: int,
    has_ends: bool,
) -> Occurrences:
    """Return, in text order, the occurrences that follow a symbol in `is_selected` (symbols,).

    Occurrences of a byte after the same `history_length` symbols in one text are merged, in a
    hash table with a slot for every `bytes_per_slot` bytes of the text. If `has_ends`, the end of
    each text is an occurrence too.
    """

    def merge_segment(first: int) -> Occurrences:
        segment = np.empty(min(_SEGMENT_SIZE, len(buffer.data) - first), OCCURRENCE)
        slot_count = min(len(segment) // bytes_per_slot + 1, _HASH_TABLE_SIZE)
        hash_table = np.zeros(slot_count, OCCURRENCE)
        record_count = _merge_repeats(
            buffer,
            first,
            history_length,
            is_selected,
            bytes_per_slot,
            has_ends,
            hash_table,
            segment,
        )
        segment.resize(record_count, refcheck=False)
        return segment.view(np.int64)  # NumPy copies integers faster than records.

    segments = map_parallel(merge_segment, range(0, len(buffer.data), _SEGMENT_SIZE))
    return np.concatenate([np.empty(0, np.int64), *segments]).view(OCCURRENCE)


@in_place_kernel
def reload_history(occurrences: Occurrences, buffer: TextBuffer, context_length: int) -> None:
    """Set each `history` to the symbols that precede the context of length `context_length`."""
    for occurrence in occurrences:
        text = buffer.page_texts[occurrence.position >> PAGE_BITS] + occurrence.text_offset
        occurrence.history = _pack_history(
            buffer.data, buffer.offsets[text], occurrence.position - context_length
        )


@inner_kernel
def _pack_history(data: Ints, text_start: int, position: int) -> int:
    history = 0
    for offset in range(position - HISTORY_LENGTH, position):
        history = history << 9 | (data[offset] if offset >= text_start else START)
    return history


@in_place_kernel
def _merge_repeats(
    buffer: TextBuffer,
    first: int,
    history_length: int,
    is_selected: BoolArray,
    bytes_per_slot: int,
    has_ends: bool,
    hash_table: Occurrences,
    segment: Occurrences,
) -> int:
    """Encode `len(segment)` positions from `first` into `segment`; return the record count.

    `hash_table` has weight 0 between texts. An early eviction affects speed, not results.
    """
    data, offsets, page_texts = buffer
    stop = first + len(segment)
    record_count = as_unsigned(0)
    history_mask = _HISTORY_MASK >> 9 * max(HISTORY_LENGTH - history_length, 0)
    max_weight = 255 if history_length <= HISTORY_LENGTH else 1  # Longer ones cannot be compared.
    text = as_signed(page_texts[first >> PAGE_BITS])
    while offsets[text + 1] <= first:
        text += 1
    while offsets[text] < stop:
        start = max(first, offsets[text])
        end = min(stop, offsets[text + 1] - 1)
        slot_count = as_unsigned(min((end - start) // bytes_per_slot + 1, len(hash_table)))
        history = _pack_history(data, offsets[text], start)
        for position in range(as_unsigned(start), as_unsigned(end)):
            byte = data[position]
            if is_selected[history & 0x1FF]:
                digest = as_unsigned((history & history_mask) * 257 + byte) * _GOLDEN_RATIO
                record = hash_table[(digest >> as_unsigned(32)) * slot_count >> as_unsigned(32)]
                differences = (record.history ^ history) & history_mask | (record.byte ^ byte)
                if differences == 0 and 0 < record.weight < max_weight:
                    record.weight += 1
                else:
                    segment[record_count] = record  # Branchless: retained unless it is empty.
                    record_count += as_unsigned(record.weight > 0)
                    record.history = history
                    record.position = position
                    record.text_offset = text - page_texts[position >> as_unsigned(PAGE_BITS)]
                    record.byte = byte
                    record.weight = 1
            history = (history << 9 | byte) & _HISTORY_MASK
        for slot in range(slot_count):
            if record_count < len(segment):
                segment[record_count] = hash_table[slot]
            record_count += as_unsigned(hash_table[slot].weight > 0)
            hash_table[slot].weight = 0
        if has_ends and end < stop and is_selected[history & 0x1FF]:
            record = segment[record_count]
            record.history = history
            record.position = end
            record.text_offset = text - page_texts[end >> PAGE_BITS]
            record.byte = record.weight = 0
            record_count += as_unsigned(1)
        text += 1
    return int(record_count)
