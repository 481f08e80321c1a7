"""Near-duplicate detection: MinHash proposes pairs, and word edit distance verifies them."""

from weakref import WeakKeyDictionary

import numpy as np

from textnature.text.batch import TextBatch
from textnature.utils.arrays import Ints
from textnature.utils.kernels import kernel

# Two copies that each differ from an original in 1 word of 20 differ from each other in 1 of 10.
_WORDS_PER_EDIT = 8
# In shorter texts one word often decides the meaning.
_MIN_EDITED_LENGTH = 10
_HASH_COUNT = 64
# At the edit limit, about 35 of the hashes match, with a standard deviation of 4.
_MIN_MATCHING_HASHES = 24
# Each text is compared with this many predecessors in each sort order of the signatures.
_WINDOW_SIZE = 4
# In the X-drop score of an alignment, one edit cancels this many aligned words.
_EDIT_PENALTY = 4

_cached_labels: WeakKeyDictionary[TextBatch, Ints] = WeakKeyDictionary()


def find_near_duplicates(texts: TextBatch) -> Ints:
    """Label the sets of identical and nearly identical texts, in near-linear time.

    Two texts of 10 or more words are linked if about 1 word in 8, or fewer, must be replaced,
    inserted or deleted to turn one into the other. Shorter texts must have the same words. Case
    and punctuation are ignored. A link merges two sets only if their representatives are within
    twice that distance, which prevents chaining. Binary and wordless texts must be identical.

    Parameters
    ----------
    texts : TextBatch
        The texts. The result is cached for the lifetime of this batch.

    Returns
    -------
    ndarray of shape (texts,)
        Read-only set labels, consecutive from 0 and independent of the row order.
    """
    if texts not in _cached_labels:
        roots = np.arange(len(texts.unique_rows)) if texts.binary else _link_unique_texts(texts)
        unique_indices = np.unique(texts.digests, return_inverse=True)[1]
        labels = np.unique(roots, return_inverse=True)[1][unique_indices]
        labels.flags.writeable = False
        _cached_labels[texts] = labels
    return _cached_labels[texts]


def _link_unique_texts(texts: TextBatch) -> Ints:
    """Return (unique texts,): the index of the representative of each text's set."""
    words = texts.words
    rows = texts.unique_rows
    offsets = np.append(0, np.cumsum(words.word_counts[rows]))
    terms = np.empty(offsets[-1], np.int32)
    _gather_terms(words.token_ids, words.starts, words.term_indices, rows, terms)
    multipliers = np.random.default_rng(0).integers(1 << 32, size=_HASH_COUNT, dtype=np.uint32) | 1
    signatures = _compute_signatures(terms, offsets, multipliers)
    parents = np.full(len(rows), -1)
    # A key concatenates four hashes, so adjacent keys share the longest prefix, as in an LSH
    # forest. Unlike all pairs of a bucket, a window stays linear if most texts are near duplicates.
    for keys in signatures.view("<u8").T:
        _link_adjacent_texts(np.argsort(keys, kind="stable"), signatures, terms, offsets, parents)
    return _find_roots(parents)


@kernel
def _gather_terms(tokens: Ints, starts: Ints, term_indices: Ints, rows: Ints, terms: Ints) -> None:
    """Fill `terms` with the term index of each word of the texts at `rows`."""
    word_count = 0
    for row in rows:
        for token in tokens[starts[row] : starts[row + 1]]:
            if term_indices[token] >= 0:
                terms[word_count] = term_indices[token]
                word_count += 1


@kernel
def _compute_signatures(terms: Ints, offsets: Ints, multipliers: Ints) -> Ints:
    """Return (texts, hashes): 16 bits of each MinHash of the word bigrams, padded at both ends.

    Text i is `terms[offsets[i]:offsets[i + 1]]`. `multipliers` (hashes,) are odd 32-bit integers.
    """
    signatures = np.empty((len(offsets) - 1, len(multipliers)), np.uint16)
    minima = np.empty(len(multipliers), np.uint32)
    for text in range(len(signatures)):
        minima[:] = 0xFFFFFFFF
        previous = 1
        for index in range(offsets[text], offsets[text + 1] + 1):
            current = terms[index] + 2 if index < offsets[text + 1] else 1
            digest = ((previous << 32) + current) * 0x5851F42D4C957F2D
            shingle = np.uint32(((digest ^ (digest >> 29)) * 0x2545F4914F6CDD1D) >> 32)
            for column in range(len(multipliers)):
                minima[column] = min(minima[column], np.uint32(shingle * multipliers[column]))
            previous = current
        for column in range(len(multipliers)):
            signatures[text, column] = minima[column] >> 1  # The high bits of a minimum are 0.
    return signatures


@kernel
def _link_adjacent_texts(
    sort_order: Ints, signatures: Ints, terms: Ints, offsets: Ints, parents: Ints
) -> None:
    """Merge each text's set with that of its best predecessor in `sort_order`, if verified.

    `parents` (texts,) is a disjoint-set forest in which a root holds minus the size of its set.
    """
    for rank in range(1, len(sort_order)):
        text = sort_order[rank]
        root = _find_root(parents, text)
        candidate = -1
        max_match_count = _MIN_MATCHING_HASHES - 1
        for other in sort_order[max(0, rank - _WINDOW_SIZE) : rank]:
            match_count = 0
            for column in range(signatures.shape[1]):
                match_count += signatures[text, column] == signatures[other, column]
            if match_count > max_match_count and _find_root(parents, other) != root:
                candidate = other
                max_match_count = match_count
        if candidate < 0 or not _are_near_duplicates(terms, offsets, text, candidate, 1):
            continue
        other_root = _find_root(parents, candidate)
        if _are_near_duplicates(terms, offsets, root, other_root, 2):
            if parents[other_root] < parents[root]:
                root, other_root = other_root, root
            parents[root] += parents[other_root]
            parents[other_root] = root


@kernel
def _find_root(parents: Ints, node: int) -> int:
    # Union by size bounds the depth by log2(texts).
    while parents[node] >= 0:
        node = parents[node]
    return node


@kernel
def _find_roots(parents: Ints) -> Ints:
    return np.array([_find_root(parents, node) for node in range(len(parents))], np.int64)


@kernel
def _are_near_duplicates(terms: Ints, offsets: Ints, text: int, other: int, factor: int) -> bool:
    """Test the edit limit of a link if `factor` is 1, or that of two representatives if 2."""
    first = terms[offsets[text] : offsets[text + 1]]
    second = terms[offsets[other] : offsets[other + 1]]
    length = max(len(first), len(second))
    if length < _MIN_EDITED_LENGTH and factor == 1:
        return length > 0 and _is_within_edit_distance(first, second, 0)
    return _is_within_edit_distance(first, second, factor * int(length / _WORDS_PER_EDIT + 0.5))


@kernel
def _is_within_edit_distance(first: Ints, second: Ints, max_edit_count: int) -> bool:
    """Apply Ukkonen's diagonal algorithm, with X-drop pruning to keep long texts subquadratic.

    After e edits, `ends[origin + d]` is the largest i for which `first[:i]` aligns with
    `second[:i + d]`. Pruning drops the outer diagonals that score below the best score so far by
    more than `max_drop`. It can miss an alignment with a long unmatched run, but never invents one.
    """
    length_difference = len(second) - len(first)
    if abs(length_difference) > max_edit_count:
        return False
    max_drop = _EDIT_PENALTY * (abs(length_difference) + 4 * int(np.sqrt(len(first))))
    origin = max_edit_count + 1
    ends = np.full(2 * origin + 1, -1)
    low = 0
    high = 0
    best_score = 0
    for edit_count in range(max_edit_count + 1):
        lower_end = -1
        for diagonal in range(low, high + 1):
            slot = origin + diagonal
            end = max(lower_end, ends[slot] + 1, ends[slot + 1] + 1, -diagonal)
            limit = min(len(first), len(second) - diagonal)
            while end < limit and first[end] == second[end + diagonal]:
                end += 1
            lower_end = ends[slot]
            ends[slot] = min(end, limit)
            best_score = max(best_score, ends[slot] - _EDIT_PENALTY * edit_count)
        if ends[origin + length_difference] == len(first):
            return True
        min_end = best_score - max_drop + _EDIT_PENALTY * edit_count
        while low <= high and ends[origin + low] < min_end:
            low += 1
        while low <= high and ends[origin + high] < min_end:
            high -= 1
        if low > high:
            return False
        low = max(low - 1, -len(first))
        high = min(high + 1, len(second))
    return False
