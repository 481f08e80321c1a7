"""Estimated code lengths of pairs, from a Bloom filter of each text's n-grams.

A text's size is its number of distinct n-grams. A pair gains 1 for each shared n-gram, and loses a
little for every n-gram, as two texts in one model also dilute each other's statistics.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import types
from numba.extending import intrinsic

from textnature.compression.ncd import CodeLengths
from textnature.compression.ppm.occurrences import TextBuffer
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import as_unsigned, in_place_kernel
from textnature.utils.parallel import map_parallel, split_into_batches

_NGRAM_LENGTHS = (1, 2, 5)
_DILUTION = 0.06
# An estimate's noise is about 1 / sqrt(bits), whatever the length, so short texts get more bits per
# byte. The size is rounded up to a power of two, and a filter is never over a third full.
_BITS_PER_BYTE = 8
_SHORT_BITS_PER_BYTE = 128
_SHORT_MAX_BIT_COUNT = 1 << 14
_BATCH_SIZE = 256  # Texts per thread task.
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing multiplier.


@dataclass(frozen=True, eq=False)
class Signatures:
    """Text i has the filter `words[bounds[i]:bounds[i + 1]]`, with one bit for each n-gram."""

    words: Ints
    bounds: Ints
    sizes: Floats  # (texts,): the estimated number of distinct n-grams.

    @classmethod
    def from_buffer(cls, buffer: TextBuffer) -> Self:
        lengths = np.diff(buffer.offsets)
        short_bit_counts = np.minimum(_SHORT_BITS_PER_BYTE * lengths, _SHORT_MAX_BIT_COUNT)
        min_bit_counts = np.maximum(_BITS_PER_BYTE * lengths, short_bit_counts)
        bounds = np.append(0, np.cumsum(1 << np.frexp(min_bit_counts - 1)[1].astype(int)) // 64)
        words = np.zeros(bounds[-1], np.uint64)
        masks = np.array([(1 << 8 * length) - 1 for length in _NGRAM_LENGTHS], np.uint64)
        map_parallel(
            lambda texts: _set_bits(buffer, masks, texts[0], texts[-1] + 1, bounds, words),
            list(split_into_batches(range(buffer.text_count), _BATCH_SIZE)),
        )
        # The loads are for a text with itself, which is the text alone.
        texts = np.arange(buffer.text_count)
        loads = _compute_loads(words, bounds, texts, texts)
        return cls(words, bounds, loads * 64 * np.diff(bounds))

    def estimate_lengths(self, first_texts: Ints, second_texts: Ints) -> CodeLengths:
        """The lengths of the pairs `(first_texts[i], second_texts[i])`, as vectors."""
        sizes = self.sizes[first_texts], self.sizes[second_texts]
        bit_counts = [
            64 * (self.bounds[texts + 1] - self.bounds[texts])
            for texts in (first_texts, second_texts)
        ]
        # A shared n-gram adds nothing to the load of the union.
        separate_loads = sizes[0] / bit_counts[0] + sizes[1] / bit_counts[1]
        union_loads = _compute_loads(self.words, self.bounds, first_texts, second_texts)
        shared_counts = (separate_loads - union_loads) * np.maximum(*bit_counts)
        return CodeLengths(*sizes, shared_counts - _DILUTION * (sizes[0] + sizes[1]))


def _compute_loads(words: Ints, bounds: Ints, first_texts: Ints, second_texts: Ints) -> Floats:
    """(pairs,): the n-grams per bit that would fill the union of each pair's filters so far."""
    fills = np.empty(len(first_texts))
    _measure_unions(words, bounds, first_texts, second_texts, fills)
    loads: Floats = -np.log1p(-fills)
    return loads


@in_place_kernel
def _set_bits(
    buffer: TextBuffer, masks: Ints, first_text: int, last_text: int, bounds: Ints, words: Ints
) -> None:
    """Fill the filters of texts `first_text:last_text`. `masks` select the n-grams' bytes.

    The end of a text counts as a byte, so that no filter is empty.
    """
    for text in range(first_text, last_text):
        text_words = words[bounds[text] : bounds[text + 1]]
        bit_mask = as_unsigned(64 * len(text_words) - 1)
        for mask in masks:
            window = as_unsigned(0)
            for byte in buffer.data[buffer.offsets[text] : buffer.offsets[text + 1]]:
                window = (window << as_unsigned(8) | byte) & mask
                digest = (window + mask) * _GOLDEN_RATIO
                # The low bits, so that a filter equals the overlaid parts of a larger one.
                bit = (digest ^ digest >> as_unsigned(32)) * _GOLDEN_RATIO >> as_unsigned(
                    32
                ) & bit_mask
                text_words[bit >> as_unsigned(6)] |= as_unsigned(1) << (bit & as_unsigned(63))


@in_place_kernel
def _measure_unions(
    words: Ints, bounds: Ints, first_texts: Ints, second_texts: Ints, fills: Floats
) -> None:
    """Set `fills` to the share of set bits in each union. The smaller filter is repeated."""
    for pair in range(len(fills)):
        small = words[bounds[first_texts[pair]] : bounds[first_texts[pair] + 1]]
        large = words[bounds[second_texts[pair]] : bounds[second_texts[pair] + 1]]
        if len(small) > len(large):
            small, large = large, small
        bit_count = 0
        for start in range(0, len(large), len(small)):
            for offset in range(as_unsigned(len(small))):
                bit_count += _count_bits(small[offset] | large[as_unsigned(start) + offset])
        fills[pair] = bit_count / (64 * len(large))


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(typing_context: Any, word: Any) -> Any:
    """The processor's population count, which Numba does not expose."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])
