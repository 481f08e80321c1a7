"""The pairs of texts that are probably nearest neighbors under a compression distance.

Rare n-grams propose matches, and Bloom filters of all n-grams estimate their distances. The
neighbors of each text's neighbors are then tried too, since similar texts may share nothing rare.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from textnature.compression.ncd import CodeLengths
from textnature.compression.ngrams.inverted_index import build_ngram_index, find_matches
from textnature.compression.ngrams.signatures import Signatures
from textnature.compression.ppm.occurrences import TextBuffer
from textnature.measures.compression_distance import MAX_REFERENCE_COUNT, Expectation
from textnature.neighbors import NeighborHeaps, Neighbors
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel

# Maps two (pairs,) arrays of texts to their estimated distances.
_Estimator: TypeAlias = Callable[[Ints, Ints], Floats]

_MATCHES_PER_CANDIDATE = 5
_FAN_OUT = 16  # This many neighbors of each of this many neighbors are tried.
_BATCH_PAIR_COUNT = 1 << 16  # Pairs per thread task.


def count_candidates(neighbor_count: int) -> int:
    """How many estimated neighbors of each text get an exact distance."""
    return 2 * neighbor_count + 20


def find_candidate_pairs(
    texts: Sequence[bytes], candidate_count: int, length_correction: bool
) -> tuple[Ints, Ints]:
    """Return distinct pairs of indices, with `candidate_count` or more for each text.

    `texts` must be in random order, and more than `candidate_count`.
    """
    buffer = TextBuffer.from_texts(texts)
    signatures = Signatures.from_buffer(buffer)
    estimate = _create_estimator(signatures, length_correction)
    index = build_ngram_index(buffer)
    size_order = np.argsort(signatures.sizes, kind="stable")
    size_ranks = np.argsort(size_order)
    match_count = _MATCHES_PER_CANDIDATE * candidate_count

    def propose_matches(rows: Ints) -> Ints:
        # Texts of a similar size fill the list of a text that matches too few.
        starts = np.clip(
            size_ranks[rows] - candidate_count // 2, 0, len(texts) - candidate_count - 1
        )
        similar_texts = size_order[starts[:, None] + np.arange(candidate_count + 1)]
        return np.hstack([similar_texts, find_matches(index, signatures.sizes, rows, match_count)])

    empty = Neighbors(np.empty((len(texts), 0), np.int64), np.empty((len(texts), 0)))
    matches = _improve_neighbors(empty, candidate_count, propose_matches, match_count, estimate)

    def propose_indirect(rows: Ints) -> Ints:
        return matches.indices[matches.indices[rows, :_FAN_OUT], :_FAN_OUT].reshape(len(rows), -1)

    nearest = _improve_neighbors(matches, candidate_count, propose_indirect, _FAN_OUT**2, estimate)
    rows = np.arange(len(texts))[:, None]
    keys = np.minimum(rows, nearest.indices) * len(texts) + np.maximum(rows, nearest.indices)
    keys = np.sort(keys, axis=None)
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(texts))


def _improve_neighbors(
    nearest: Neighbors,
    neighbor_count: int,
    propose: Callable[[Ints], Ints],
    proposal_count: int,
    estimate: _Estimator,
) -> Neighbors:
    """Merge into `nearest` what `propose` gives for some rows: about `proposal_count` for each."""
    text_count = len(nearest.indices)
    heaps = NeighborHeaps(text_count, neighbor_count)

    def improve_rows(rows: Ints) -> None:
        proposals = np.sort(propose(rows), axis=1)
        is_new = (np.diff(proposals, axis=1, prepend=-1) > 0) & (proposals != rows[:, None])
        first_rows = np.repeat(rows, is_new.sum(axis=1))
        second_rows = proposals[is_new]
        heaps.push_candidates(nearest.distances[rows], rows, nearest.indices[rows])
        distances = estimate(first_rows, second_rows)
        heaps.push_candidates(distances[:, None], first_rows, second_rows[:, None])

    map_parallel(improve_rows, _split_rows(text_count, proposal_count), "Finding candidates")
    # A text is also a candidate of its candidates.
    nearest = heaps.to_sorted_neighbors()
    heaps = NeighborHeaps(text_count, neighbor_count)
    rows = np.repeat(np.arange(text_count), neighbor_count)
    heaps.push_pairs(nearest.distances.ravel(), rows, nearest.indices.ravel())
    return heaps.to_sorted_neighbors()


def _split_rows(row_count: int, pairs_per_row: int) -> list[Ints]:
    batch_count = min(row_count * pairs_per_row // _BATCH_PAIR_COUNT + 1, row_count)
    return np.array_split(np.arange(row_count), batch_count)


def _create_estimator(signatures: Signatures, length_correction: bool) -> _Estimator:
    """The same distance as for a compressor, on the code lengths that `signatures` estimate."""
    if not length_correction:
        return lambda *pairs: signatures.estimate_lengths(*pairs).compute_ncd((np.arange(0),))
    sizes = signatures.sizes
    references = np.arange(min(len(sizes), MAX_REFERENCE_COUNT))

    def compare_with_references(rows: Ints) -> CodeLengths:
        pairs = np.repeat(rows, len(references)), np.tile(references, len(rows))
        gains = np.where(pairs[0] == pairs[1], 0, signatures.estimate_lengths(*pairs).gains)
        return CodeLengths(sizes[rows], sizes[references], gains.reshape(len(rows), -1))

    expectation = Expectation.fit(compare_with_references(references))
    offsets = np.concatenate(
        map_parallel(
            lambda rows: expectation.estimate_offsets(compare_with_references(rows)),
            _split_rows(len(sizes), len(references)),
        )
    )
    return lambda first, second: expectation.compute_distances(
        signatures.estimate_lengths(first, second), offsets[first], offsets[second]
    )
