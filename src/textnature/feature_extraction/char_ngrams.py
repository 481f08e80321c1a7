"""Hashed counts of character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.kernels import kernel

MAX_NGRAM_LENGTH = 5
# Of the most frequent n-grams, about one in thirty shares its bucket with another. Stored models
# refer to buckets, so changing the hash needs a new model format version.
_BUCKET_BITS = 18
_HASH_MULTIPLIER = 0x9E3779B97F4A7C15 - (1 << 64)
# Unicode has no white space after U+3000.
_IS_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])


def count_char_ngrams(strings: Sequence[str]) -> csr_array:
    """(strings, buckets). Any run of white space is one space, so wrapping has no effect."""
    characters = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.int32)
    collapsed = _collapse_spaces(characters, np.cumsum([0, *map(len, strings)]), _IS_SPACE)
    return csr_array(_count_ngrams(*collapsed), (len(strings), 1 << _BUCKET_BITS))


@kernel
def _collapse_spaces(characters: Ints, starts: Ints, is_space: BoolArray) -> tuple[Ints, Ints]:
    """The same two arrays for the texts as `" ".join(text.split())` would leave them."""
    output, indptr = np.empty(len(characters) + 1, np.int32), np.zeros_like(starts)
    output_length = 0
    for text in range(len(starts) - 1):
        after_space = True
        for character in characters[starts[text] : starts[text + 1]]:
            is_whitespace = is_space[np.uint32(min(character, len(is_space) - 1))]
            output[np.uint64(output_length)] = 32 if is_whitespace else character
            output_length += not (is_whitespace & after_space)
            after_space = is_whitespace
        output_length -= after_space and output_length > indptr[text]
        indptr[text + 1] = output_length
    return output[:output_length], indptr


@kernel
def _count_ngrams(characters: Ints, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """The data, indices and row bounds of a sparse (texts, buckets) table.

    Text i is `characters[starts[i]:starts[i + 1]]`. `bucket_counts` is all zeros between texts.
    """
    bucket_count = 1 << _BUCKET_BITS
    capacity = min(MAX_NGRAM_LENGTH * len(characters), bucket_count * (len(starts) - 1))
    counts, indices = np.empty(capacity, np.int32), np.empty(capacity + 1, np.int32)
    indptr, bucket_counts = np.zeros(len(starts), np.int32), np.zeros(bucket_count, np.int32)
    entry_count = 0
    for text in range(len(starts) - 1):
        for ngram_start in range(starts[text], starts[text + 1]):
            state = 0
            for offset in range(
                np.uint64(ngram_start),
                np.uint64(min(ngram_start + MAX_NGRAM_LENGTH, starts[text + 1])),
            ):
                state = ((state ^ (state >> 29)) + characters[offset] + 1) * _HASH_MULTIPLIER
                bucket = (state >> (64 - _BUCKET_BITS)) & (bucket_count - 1)
                indices[np.uint64(entry_count)] = bucket  # Overwritten unless it is new.
                entry_count += bucket_counts[bucket] == 0
                bucket_counts[bucket] += 1
        for entry in range(indptr[text], entry_count):
            counts[entry] = bucket_counts[indices[entry]]
            bucket_counts[indices[entry]] = 0
        indptr[text + 1] = entry_count
    return counts[:entry_count], indices[:entry_count], indptr
