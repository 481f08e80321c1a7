"""For each text, the texts that share most of its rarest n-grams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textnature.compression.ppm.occurrences import TextBuffer
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel
from textnature.utils.parallel import map_parallel, split_into_batches

_NGRAM_LENGTH = 6
_NGRAM_MASK = np.uint64((1 << 8 * _NGRAM_LENGTH) - 1)
# N-grams are sampled by their hash, so that the mean text has at most this many.
_SAMPLE_SIZE = 400
# A query reads at most this many postings for each match, which keeps the search linear.
_POSTINGS_PER_MATCH = 200
# The similarity of two texts of equal size that is due to their common n-grams.
_BASE_SIMILARITY = 0.02
_LEVEL_COUNT = 1 << 10
_LEVELS_PER_UNIT = 2000
_BATCH_SIZE = 256  # Texts per thread task.
_LOW_HALF = np.uint64(0xFFFFFFFF)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing multiplier.


class NgramIndex(NamedTuple):
    """The sampled n-grams that occur in several texts, numbered from the rarest."""

    postings: Ints  # N-gram g is in the texts `postings[starts[g]:starts[g] + text_counts[g]]`.
    starts: Ints
    text_counts: Ints
    ngrams: Ints  # Text i has `ngrams[bounds[i]:bounds[i + 1]]`, in ascending order.
    bounds: Ints
    sample_rate: float


def build_ngram_index(buffer: TextBuffer) -> NgramIndex:
    sample_rate = min(_SAMPLE_SIZE * buffer.text_count / len(buffer.data), 1.0)
    max_hash = int(0xFFFFFFFF * sample_rate)

    def list_keys(texts: Sequence[int]) -> Ints:
        first, last = texts[0], texts[-1] + 1
        keys = np.empty(buffer.offsets[last] - buffer.offsets[first], np.uint64)
        return keys[: _sample_ngrams(buffer, first, last, max_hash, keys)].copy()

    batches = list(split_into_batches(range(buffer.text_count), _BATCH_SIZE))
    keys = np.concatenate(map_parallel(list_keys, batches))
    keys.sort()
    keys = keys[_find_run_starts(keys)]
    postings = keys.astype(np.uint32)
    keys >>= np.uint64(32)
    starts = _find_run_starts(keys)
    text_counts = np.diff(starts, append=len(keys))
    is_shared = text_counts > 1
    shared_runs = np.flatnonzero(is_shared)
    rarest_first = shared_runs[np.argsort(text_counts[shared_runs], kind="stable")]
    ranks = np.zeros(len(starts), np.uint32)
    ranks[rarest_first] = np.arange(len(rarest_first))
    # Transpose, by sorting on text << 32 | n-gram.
    keys = postings[np.repeat(is_shared, text_counts)].astype(np.uint64) << np.uint64(32)
    keys |= np.repeat(ranks[shared_runs], text_counts[shared_runs])
    keys.sort()
    first_keys = np.arange(buffer.text_count + 1, dtype=np.uint64) << np.uint64(32)
    return NgramIndex(
        postings,
        starts[rarest_first],
        text_counts[rarest_first],
        keys.astype(np.uint32),
        np.searchsorted(keys, first_keys),
        sample_rate,
    )


def find_matches(index: NgramIndex, sizes: Floats, queries: Ints, match_count: int) -> Ints:
    """Return (queries, match_count): texts by shared n-grams over size, padded with the query."""
    budget = _POSTINGS_PER_MATCH * match_count
    matches = np.repeat(queries[:, None], match_count, axis=1)
    _fill_matches(
        index,
        sizes,
        queries,
        _BASE_SIMILARITY * index.sample_rate,
        np.zeros(len(sizes), np.uint32),
        np.empty(budget, np.uint32),
        np.empty(budget, np.uint32),
        np.empty(_LEVEL_COUNT, np.int64),
        matches,
    )
    return matches


def _find_run_starts(values: Ints) -> Ints:
    is_start = np.ones(len(values), np.bool_)
    is_start[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_start)


@in_place_kernel
def _sample_ngrams(
    buffer: TextBuffer, first_text: int, last_text: int, max_hash: int, keys: Ints
) -> int:
    """Write hash << 32 | text for each n-gram whose hash is at most `max_hash`; return how many."""
    key_count = as_unsigned(0)
    for text in range(first_text, last_text):
        window = as_unsigned(0)
        for byte in buffer.data[buffer.offsets[text] : buffer.offsets[text + 1]]:
            window = (window << as_unsigned(8) | byte) & _NGRAM_MASK
            digest = window * _GOLDEN_RATIO
            digest = (digest ^ digest >> as_unsigned(32)) * _GOLDEN_RATIO
            # The low half selects the sample, so that the key keeps all 32 bits of the high one.
            keys[key_count] = digest & ~_LOW_HALF | as_unsigned(text)
            key_count += as_unsigned(as_signed(digest & _LOW_HALF) <= max_hash)
    return as_signed(key_count)


@in_place_kernel
def _fill_matches(
    index: NgramIndex,
    sizes: Floats,
    queries: Ints,
    base_gain: float,
    shared_counts: Ints,
    seen_texts: Ints,
    levels: Ints,
    histogram: Ints,
    matches: Ints,
) -> None:
    """`shared_counts` (texts,) is zero between queries. `len(seen_texts)` is the posting budget."""
    for row in range(len(queries)):
        query = queries[row]
        seen_count = as_unsigned(0)
        budget = len(seen_texts)
        for ngram in index.ngrams[index.bounds[query] : index.bounds[query + 1]]:
            budget -= index.text_counts[ngram]
            if budget < 0:
                break
            start = index.starts[ngram]
            for offset in range(as_unsigned(start), as_unsigned(start + index.text_counts[ngram])):
                text = index.postings[offset]
                seen_texts[seen_count] = text  # Branchless: retained only if new.
                seen_count += as_unsigned(shared_counts[text] == 0)
                shared_counts[text] += 1

        # Select the best scores by a histogram. The highest ones tie.
        for level in range(_LEVEL_COUNT):
            histogram[level] = 0
        for seen in range(seen_count):
            text = seen_texts[seen]
            gain = shared_counts[text] + base_gain * min(sizes[query], sizes[text])
            score = gain / (index.sample_rate * max(sizes[query], sizes[text]))
            levels[seen] = min(score * _LEVELS_PER_UNIT, _LEVEL_COUNT - 1)
            histogram[levels[seen]] += 1
            shared_counts[text] = 0
        min_level = _LEVEL_COUNT - 1
        tie_count = matches.shape[1]  # How many of `min_level` still fit.
        while min_level > 0 and histogram[min_level] < tie_count:
            tie_count -= histogram[min_level]
            min_level -= 1
        match_count = 0
        for seen in range(seen_count):
            if levels[seen] > min_level or (levels[seen] == min_level and tie_count > 0):
                tie_count -= levels[seen] == min_level
                matches[row, match_count] = seen_texts[seen]
                match_count += 1
