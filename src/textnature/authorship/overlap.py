"""Verbatim overlap between texts, which is no evidence of a common author."""

from dataclasses import dataclass
from heapq import nsmallest
from itertools import pairwise

import numpy as np
from scipy.sparse import csc_array, csr_array

from textnature.corpus.corpus import Corpus
from textnature.preprocessing.passages import Shingles
from textnature.text.batch import TextBatch
from textnature.text.holdout_groups import find_holdout_groups
from textnature.utils.arrays import BoolArray, Floats, Ints

# Texts that share this much of the shorter one are copies, excerpts or editions of one work.
SAME_WORK_SHARE = 0.2
# With this much in common, a known text would sway a verification, and is no evidence in it.
MAX_EVIDENCE_SHARE = 0.02
# Fewer common shingles are a set phrase or a short quotation.
_MIN_SHINGLE_COUNT = 25
_MAX_LISTED_COUNT = 5
# In words. Short texts share a fifth of their words by quoting, and stay separate works.
_MIN_WORK_LENGTH = 800
_MAX_WORK_COUNT = 5000
# Bounds the memory of a product with the known texts.
_BATCH_SIZE = 500


@dataclass(frozen=True)
class Overlap:
    """A known text, and the share of it or of the questioned text, if shorter, that both have."""

    id: str
    share: float


def compute_overlaps(texts: TextBatch, column_rows: Ints) -> Floats:
    """(texts, column_rows): the share of the shorter text's word shingles that the other has."""
    incidence = _build_incidence(texts)
    shares: Floats = _compute_shares(incidence, incidence[column_rows]).toarray()
    shares[texts.digests[:, None] == texts.digests[column_rows]] = 1
    return shares


def find_works(corpus: Corpus, texts: TextBatch) -> Ints:
    """`find_holdout_groups`, which among long texts also links excerpts and editions of a work."""
    groups = find_holdout_groups(corpus, texts)
    is_long = np.median(texts.words.word_counts) >= _MIN_WORK_LENGTH
    if texts.binary or not is_long or len(texts) > _MAX_WORK_COUNT:
        return groups
    from scipy.sparse.csgraph import connected_components

    incidence = _build_incidence(texts)
    rows, columns = (_compute_shares(incidence, incidence) >= SAME_WORK_SHARE).nonzero()
    shape = groups.max() + 1, groups.max() + 1
    graph = csr_array((np.ones(len(rows)), (groups[rows], groups[columns])), shape)
    components: Ints = connected_components(graph, directed=False)[1]
    return components[groups]


def find_overlaps(questioned: Corpus, known: Corpus) -> list[tuple[Overlap, ...]]:
    """For each questioned text, the known texts that overlap it most, the largest share first."""
    incidence = _build_incidence(TextBatch(questioned.texts + known.texts))
    known_incidence = incidence[len(questioned) :].tocsc()
    overlaps = []
    for start in range(0, len(questioned), _BATCH_SIZE):
        batch = incidence[start : min(start + _BATCH_SIZE, len(questioned))]
        shares = _compute_shares(batch, known_incidence)
        for first, last in pairwise(shares.indptr):
            ids = (known.ids[column] for column in shares.indices[first:last])
            pairs = zip((-shares.data[first:last]).round(3).tolist(), ids, strict=True)
            largest = nsmallest(_MAX_LISTED_COUNT, pairs)
            overlaps.append(tuple(Overlap(id, -negated_share) for negated_share, id in largest))
    return overlaps


def _build_incidence(texts: TextBatch) -> csr_array:
    """(texts, shingles): 1 where the text has the shingle."""
    shingles = Shingles([text.lower().encode() for text in texts.strings])
    hashes, columns = np.unique(shingles.hashes, return_inverse=True)
    entries = np.ones(len(columns), np.int32), columns, shingles.offsets
    incidence = csr_array(entries, (len(texts), len(hashes)))
    incidence.sum_duplicates()
    incidence.data[:] = 1
    return incidence


def _compute_shares(first: csr_array, second: csr_array | csc_array) -> csr_array:
    """The shares for each pair of rows of two incidence matrices, without the negligible ones."""
    counts = (first @ second.T).tocoo()
    shares = counts.data / np.minimum(first.sum(axis=1)[counts.row], second.sum(axis=1)[counts.col])
    keep_mask = (counts.data >= _MIN_SHINGLE_COUNT) | (shares >= SAME_WORK_SHARE)
    entries = shares[keep_mask], (counts.row[keep_mask], counts.col[keep_mask])
    return csr_array(entries, counts.shape)


def select_distinct_works(texts: TextBatch, is_same_work: BoolArray, rows: Ints) -> Ints:
    """Of `rows`, the longest text of each work, in an order that content alone decides."""
    selected_rows: list[int] = []
    for row in sorted(rows, key=lambda row: (-len(texts.strings[row]), texts.digests[row])):
        if not is_same_work[row, selected_rows].any():
            selected_rows.append(row)
    return np.array(selected_rows, np.int64)
