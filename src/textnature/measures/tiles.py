"""All pairwise distances, a tile at a time, so that the matrix need not fit in memory."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from math import isqrt
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from textnature.compression.ncd import CodeLengths, Compressor, compress_block
from textnature.measures.compression_distance import NcdDistance
from textnature.measures.pairwise import PairwiseDistance
from textnature.measures.registry import Measure
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints
from textnature.utils.tasks import Scheduler, map_serial, run_tasks

# Texts along a tile's side. Larger tiles are more efficient; smaller ones balance the load better.
_SIDE = 2048
_REMOTE_SIDE = 512
_REMOTE_BLOCK_COUNT = 16  # Remote tiles grow towards `_SIDE` once there are this many blocks.
_LIBRARY_SIDE = 128
_MAX_BLOCK_BYTES = 1 << 26
# A block's text count times its byte count. A library compresses four times this for a tile.
_LIBRARY_WORK = 1 << 25
_DESCRIPTION = "Distances"
# Two block indices, the lower first.
_BlockPair: TypeAlias = tuple[int, int]
Reduced = TypeVar("Reduced")


class Tile(NamedTuple):
    """It stands for its transpose too. `rows` and `columns` are identical or disjoint."""

    rows: Ints
    columns: Ints
    values: Floats


class Tiling:
    """The tiles among `rows` of `texts`, which must include `texts.unique_rows`.

    `distance` is `measure` on `texts`. Only compression uses the scheduler and the cache.
    """

    def __init__(
        self,
        texts: TextBatch,
        measure: Measure,
        distance: PairwiseDistance,
        scheduler: Scheduler = None,
        rows: Ints | None = None,
    ) -> None:
        self._texts = texts
        self._measure = str(measure)
        self._distance = distance
        self._scheduler = scheduler
        rows = np.arange(len(texts)) if rows is None else rows
        is_remote = scheduler is not None and measure.compressor is not None
        self.side = _SIDE
        if measure.window:
            mean_length = sum(len(texts.strings[row]) for row in rows) // len(rows) + 1
            self.side = min(_LIBRARY_SIDE, isqrt(_LIBRARY_WORK // mean_length) + 1)
        elif is_remote:
            self.side = min(max(_REMOTE_SIDE, len(rows) // _REMOTE_BLOCK_COUNT), _SIDE)
        self._blocks = _split_rows(texts, rows, self.side)
        self.uses_tasks = is_remote or (measure.compressor is not None and len(self._blocks) > 1)
        self._reference_count = 0
        if self.uses_tasks:
            # The references of a length correction get the first blocks, whose tiles fit it.
            references = cast("NcdDistance", distance).references
            self._blocks = _split_rows(texts, references, self.side)
            self._reference_count = len(self._blocks)
            self._blocks += _split_rows(texts, np.setdiff1d(rows, references), self.side)

    def iter_tiles(self) -> Iterator[Tile]:
        pairs = _list_pairs(len(self._blocks))
        if self.uses_tasks:
            return self._iter_compressed_tiles(pairs)
        if len(pairs) > 1:
            return map_serial(self._compute_tile, pairs, _DESCRIPTION)
        return map(self._compute_tile, pairs)

    def reduce_tiles(self, reduce: Callable[[Tile], Reduced], key: object) -> Iterator[Reduced]:
        """Yield `reduce(tile)` for every tile, computed in its task. Needs `uses_tasks`.

        `key` identifies `reduce` in the cache. The tiles of the references return whole.
        """
        pairs = _list_pairs(len(self._blocks))
        if self._reference_count:
            reference_pairs = [pair for pair in pairs if pair[0] < self._reference_count]
            yield from map(reduce, self._iter_compressed_tiles(reference_pairs))
        # `reduce` sees row indices, and a corrected distance depends on the references.
        run_key = key, _hash_texts([block.tobytes() for block in self._blocks])
        reference_digests = self._digests[: self._reference_count]
        tasks = [
            ((self._get_key(pair), pair, run_key, reference_digests), pair)
            for pair in pairs
            if pair[0] >= self._reference_count
        ]
        if tasks:
            distance = cast("NcdDistance", self._distance)
            function = partial(_compress_and_reduce, distance, self._blocks, reduce)
            yield from run_tasks(function, tasks, _DESCRIPTION, self._scheduler)

    @cached_property
    def _digests(self) -> list[str]:
        return [_hash_texts([self._texts.encoded[row] for row in block]) for block in self._blocks]

    def _get_key(self, pair: _BlockPair) -> object:
        a, b = pair
        return self._measure, self._digests[a], self._digests[b], a == b

    def _compute_tile(self, pair: _BlockPair) -> Tile:
        rows, columns = (self._blocks[index] for index in pair)
        if rows is columns:
            return Tile(rows, columns, self._distance.compute_matrix(rows))
        return Tile(rows, columns, self._distance.compute_exact_block(rows, columns))

    def _iter_compressed_tiles(self, pairs: list[_BlockPair]) -> Iterator[Tile]:
        distance = cast("NcdDistance", self._distance)
        blocks = self._blocks
        last_reference = self._reference_count - 1
        tasks = [(self._get_key(pair), pair) for pair in pairs]
        compress = partial(_compress, distance.texts, distance.compressor, blocks)
        results = run_tasks(compress, tasks, _DESCRIPTION, self._scheduler)
        pending: dict[_BlockPair, CodeLengths] = {}
        for lengths, (a, b) in zip(results, pairs, strict=True):
            pending[a, b] = lengths
            if a == b == last_reference:
                distance.learn_references(None, _join_tiles(pending, range(b + 1), a + 1))
            elif a == last_reference:
                distance.learn_references(blocks[b], _join_tiles(pending, [b], a + 1))
            if a >= last_reference:
                for pair, tile_lengths in pending.items():
                    yield _convert_tile(distance, blocks, pair, tile_lengths)
                pending.clear()


def fill_matrix(matrix: Floats, tiles: Iterator[Tile]) -> None:
    for rows, columns, values in tiles:
        matrix[_make_index(rows, columns)] = values
        if rows is not columns:
            matrix[_make_index(columns, rows)] = values.T


def _join_tiles(
    tiles: dict[_BlockPair, CodeLengths], row_blocks: Sequence[int], column_block_count: int
) -> CodeLengths:
    """`row_blocks` against the first `column_block_count` blocks, from upper-triangle tiles."""
    column_blocks = range(column_block_count)
    gains = [
        [tiles[a, b].gains.T if a < b else tiles[b, a].gains for a in column_blocks]
        for b in row_blocks
    ]
    return CodeLengths(
        np.concatenate([tiles[0, b].column_sizes for b in row_blocks]),
        np.concatenate([tiles[a, row_blocks[-1]].row_sizes for a in column_blocks]),
        np.ascontiguousarray(np.block(gains)),  # A mean's rounding depends on the memory layout.
    )


def _split_rows(texts: TextBatch, rows: Ints, side: int) -> list[Ints]:
    """Contiguous blocks, so that a tile is written to few pages of a file."""
    byte_count = sum(len(texts.strings[row]) for row in rows)
    block_count = min(max(-(-len(rows) // side), byte_count // _MAX_BLOCK_BYTES), len(rows))
    return np.array_split(rows, block_count) if block_count else []


def _list_pairs(block_count: int) -> list[_BlockPair]:
    return [(a, b) for b in range(block_count) for a in range(b + 1)]


def _make_index(rows: Ints, columns: Ints) -> tuple[Any, ...]:
    """Slices where possible, which are several times faster than index arrays."""
    if all((np.diff(indices) == 1).all() for indices in (rows, columns)):
        return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    return np.ix_(rows, columns)


def _hash_texts(texts: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(text).digest() for text in texts)).hexdigest()


def _compress(
    texts: Sequence[bytes], compressor: Compressor, blocks: list[Ints], pair: _BlockPair
) -> CodeLengths:
    a, b = pair
    return compress_block(texts, compressor, blocks[a], None if a == b else blocks[b])


def _convert_tile(
    distance: NcdDistance, blocks: list[Ints], pair: _BlockPair, lengths: CodeLengths
) -> Tile:
    rows, columns = (blocks[index] for index in pair)
    return Tile(rows, columns, distance.convert_lengths(lengths, rows, columns))


def _compress_and_reduce(
    distance: NcdDistance, blocks: list[Ints], reduce: Callable[[Tile], Reduced], pair: _BlockPair
) -> Reduced:
    lengths = _compress(distance.texts, distance.compressor, blocks, pair)
    return reduce(_convert_tile(distance, blocks, pair, lengths))
