"""Finding the passages that many texts share, however their lines are wrapped.

Each shingle of consecutive words is hashed. A passage is a chain of overlapping common shingles.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from textnature.utils.arrays import Ints
from textnature.utils.kernels import kernel

# Stored models refer to shingle hashes, so changing them needs a new model format version.
_SHINGLE_WORD_COUNT = 8
_MIN_PASSAGE_WORD_COUNT = 12
# Twelve characters of a script without spaces are a phrase, not a passage.
_MIN_PASSAGE_BYTES = 60
# A longer string of letters is data, such as a line of a genome.
_MAX_WORD_BYTES = 40
# Boilerplate occurs once in a text; what occurs more often than this is a refrain or a formula.
_MAX_REPEAT_COUNT = 3
_FILTER_SIZE = 1 << 22


@dataclass(frozen=True)
class Passage:
    """Bytes `start` to `end` of the text at `text_index`. Copies of a passage share a `key`."""

    text_index: int
    start: int
    end: int
    key: int


class Shingles:
    """The shingles of several UTF-8 texts, concatenated."""

    def __init__(self, texts: Sequence[bytes], skip_quotes: bool = True) -> None:
        by_text = [_hash_shingles(np.frombuffer(text, np.uint8), skip_quotes) for text in texts]
        self.offsets = np.cumsum([0, *(len(hashes) for hashes, _ in by_text)])
        self.hashes = np.concatenate([hashes for hashes, _ in by_text])
        self.spans = np.concatenate([spans for _, spans in by_text])

    def find_hashes(self, hashes: Ints) -> tuple[Ints, Ints]:
        """The indices of the shingles with one of `hashes`, and the index of each one's text."""
        # A table of low bits passes all matches and few others; only those are looked up.
        is_candidate = np.zeros(_FILTER_SIZE, np.bool_)
        is_candidate[hashes & (_FILTER_SIZE - 1)] = True
        indices = np.flatnonzero(is_candidate[self.hashes & (_FILTER_SIZE - 1)])
        indices = indices[np.isin(self.hashes[indices], hashes)]
        return indices, np.searchsorted(self.offsets, indices, side="right") - 1


@dataclass(frozen=True, eq=False)
class CommonShingles:
    # Sorted.
    hashes: Ints
    document_counts: Ints

    @classmethod
    def fit(cls, shingles: Shingles, min_document_count: int) -> Self:
        ordered = np.sort(shingles.hashes)
        shifted = ordered[min_document_count - 1 :]
        indices, rows = shingles.find_hashes(np.unique(shifted[shifted == ordered[: len(shifted)]]))
        hashes, columns, totals = np.unique(
            shingles.hashes[indices], return_inverse=True, return_counts=True
        )
        stride = len(shingles.offsets)
        cells = np.sort(columns * stride + rows)
        counts = np.bincount(cells[np.diff(cells, prepend=-1) > 0] // stride)
        is_common = (counts >= min_document_count) & (totals <= _MAX_REPEAT_COUNT * counts)
        return cls(hashes[is_common], counts[is_common])

    def exclude_passages(self, shingles: Shingles, passages: Sequence[Passage]) -> Self:
        """A copy without the shingles that lie inside `passages`."""
        excluded = []
        for passage in passages:
            rows = slice(*shingles.offsets[passage.text_index : passage.text_index + 2])
            starts, ends = shingles.spans[rows].T
            excluded.append(
                shingles.hashes[rows][(starts >= passage.start) & (ends <= passage.end)]
            )
        keep_mask = ~np.isin(self.hashes, np.concatenate(excluded))
        return type(self)(self.hashes[keep_mask], self.document_counts[keep_mask])

    def find_passages(self, shingles: Shingles) -> list[Passage]:
        """Sorted by text and then by start."""
        indices, rows = shingles.find_hashes(self.hashes)
        hashes = shingles.hashes[indices]
        counts = self.document_counts[np.searchsorted(self.hashes, hashes)]
        starts, ends = shingles.spans[indices].T
        is_break = (np.diff(indices) > 1) | (np.diff(rows) > 0) | (starts[1:] > ends[:-1])
        bounds = np.r_[0, np.flatnonzero(is_break) + 1, len(indices)]
        is_long = np.diff(bounds) + _SHINGLE_WORD_COUNT - 1 >= _MIN_PASSAGE_WORD_COUNT
        passages = []
        for first, stop in zip(bounds[:-1][is_long], bounds[1:][is_long], strict=True):
            start = int(starts[first])
            end = int(ends[stop - 1])
            if end - start >= _MIN_PASSAGE_BYTES:
                # The ends of a passage vary between copies; its most common part does not.
                core = hashes[first:stop][counts[first:stop] == counts[first:stop].max()]
                passages.append(Passage(int(rows[first]), start, end, int(core.min())))
        return passages


@kernel
def _hash_shingles(data: Ints, skip_quotes: bool) -> tuple[Ints, Ints]:
    """The hash (m,) and byte span (m, 2) of each shingle in UTF-8 `data`.

    A word ends at white space, or after one character of a script without spaces. No shingle has
    an overlong word. `skip_quotes` skips each line quoted with ">", not only its marker.
    """
    size = len(data)
    hashes = np.empty(size // 2 + 1, np.int64)
    spans = np.empty((size // 2 + 1, 2), np.int32)
    recent = np.zeros(_SHINGLE_WORD_COUNT, np.int64)  # Ring buffers of word hashes,
    starts = np.zeros(_SHINGLE_WORD_COUNT, np.int32)  # and of offsets.
    count = word_count = offset = 0
    line_start, is_quoted = True, False
    while offset < size:
        if data[offset] <= 32:
            line_start |= data[offset] == 10
            offset += 1
            continue
        if line_start and data[offset] == 62 and not skip_quotes:
            offset += 1
            continue
        if line_start:
            line_start, is_quoted = False, data[offset] == 62
        start, word_hash, is_alphabetic = offset, 0, True
        while offset < size and data[offset] > 32:
            is_unspaced = data[offset] >= 0xE0 and _is_unspaced(data[offset], data[offset + 1])
            if is_unspaced and offset > start:
                break
            for _ in range(3 if is_unspaced else 1):
                word_hash = (word_hash ^ data[offset]) * 0x100000001B3 + 1
                is_alphabetic &= data[offset] >= 65
                offset += 1
            if is_unspaced:
                break
        if is_quoted or (is_alphabetic and offset - start > _MAX_WORD_BYTES):
            word_count = 0
            continue
        recent[word_count % _SHINGLE_WORD_COUNT], starts[word_count % _SHINGLE_WORD_COUNT] = (
            word_hash,
            start,
        )
        word_count += 1
        if word_count >= _SHINGLE_WORD_COUNT:
            mixed = 0
            for step in range(_SHINGLE_WORD_COUNT):
                mixed = (
                    mixed ^ recent[(word_count + step) % _SHINGLE_WORD_COUNT]
                ) * 0x2545F4914F6CDD1D
                mixed ^= mixed >> 32
            hashes[count] = mixed
            spans[count, 0], spans[count, 1] = starts[word_count % _SHINGLE_WORD_COUNT], offset
            count += 1
    return hashes[:count].copy(), spans[:count].copy()


@kernel
def _is_unspaced(first: int, second: int) -> bool:
    """Whether these bytes start a Chinese, Japanese, Thai, Lao, Burmese or Khmer character."""
    return (
        0xE3 <= first <= 0xE9
        or (first == 0xE0 and 0xB8 <= second <= 0xBB)
        or (first == 0xE1 and (second <= 0x82 or 0x9E <= second <= 0x9F))
    )
