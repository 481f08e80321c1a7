"""The signal: the correlation of compression similarities with a target matrix.

With labels, the target is label equality. Without them it is the similarity of the documents' first
halves, and only the second halves are measured and distorted: a target derived from the measured
text itself would be biased toward the undistorted version.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from textnature.compression.ncd import CodeLengths
from textnature.compression.ppm.lengths import compute_code_lengths
from textnature.linalg.offsets import remove_offsets
from textnature.measures.compression_distance import CorrectedNcdDistance
from textnature.measures.pairwise import PairwiseDistance
from textnature.measures.registry import Measure
from textnature.stats.sampling import Sample
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats


class Signal:
    """Scores `texts`, or any distortion of them. Requires a sample of at least four documents."""

    def __init__(self, sample: Sample, measure: Measure, length_correction: bool = True) -> None:
        self._measure = measure
        self._length_correction = length_correction
        self._rows = np.arange(len(sample.texts))
        if sample.label_codes is None:
            first_halves, self.texts = sample.split_half()
            self._target = self._compute_similarities(
                measure.fit_distance(first_halves, length_correction)
            )
        else:
            self.texts = sample.texts
            self._target = remove_offsets(np.equal.outer(sample.label_codes, sample.label_codes))[0]

    def score(self, texts: TextBatch) -> Floats:
        """(1 + documents,): the correlation over all pairs, then its leave-one-out values."""
        return self._correlate(self._measure.fit_distance(texts, self._length_correction))

    def score_orders(self, orders: Sequence[int]) -> dict[int, float]:
        """The signal of the undistorted texts under length-corrected ppm of each order."""
        compute_all_orders = cache(partial(compute_code_lengths, columns=None, orders=orders))

        def get_lengths(order: int, rows: Sequence[bytes], _: object) -> CodeLengths:
            # A sample is small enough that all its rows are requested in one block.
            return compute_all_orders(tuple(rows))[order]

        spaces = (CorrectedNcdDistance(self.texts, partial(get_lengths, order)) for order in orders)
        signals = [float(self._correlate(space)[0]) for space in spaces]
        return dict(zip(orders, signals, strict=True))

    def _correlate(self, space: PairwiseDistance) -> Floats:
        similarities = self._compute_similarities(space)
        squared_norms = _sum_leave_one_out(self._target**2) * _sum_leave_one_out(similarities**2)
        scale = np.sqrt(np.maximum(squared_norms, 1e-18))
        correlations: Floats = _sum_leave_one_out(self._target * similarities) / scale
        return correlations

    def _compute_similarities(self, space: PairwiseDistance) -> Floats:
        """Compress the tails with arcsinh, or a few near duplicates would dominate."""
        distances = space.compute_matrix(self._rows)
        pair_distances = distances[np.triu_indices(len(distances), 1)]
        median = np.median(pair_distances)
        spread = max(np.abs(pair_distances - median).mean(), 1e-9)
        return remove_offsets(np.arcsinh((median - distances) / (2.5 * spread)))[0]


def _sum_leave_one_out(matrix: Floats) -> Floats:
    """(1 + documents,): the sum of a symmetric matrix, then its leave-one-out sums."""
    row_sums = matrix.sum(axis=1)
    totals: Floats = row_sums.sum() - np.concatenate([[0], 2 * row_sums])
    return totals
