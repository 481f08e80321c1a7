"""PAN's measures of author verification."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class VerificationScores:
    # None unless both true answers occur.
    auc: float | None
    c_at_1: float
    # The product of the two.
    final_score: float | None
    undecided: int


def score_verification(
    is_same: Sequence[bool], probabilities: Sequence[float]
) -> VerificationScores:
    """A probability of exactly 0.5 is undecided; c@1 credits it with the overall accuracy.

    >>> score_verification([True, True, False, False], [0.9, 0.5, 0.2, 0.6])
    VerificationScores(auc=0.75, c_at_1=0.625, final_score=0.46875, undecided=1)
    """
    truth = np.array(is_same, bool)
    values = np.array(probabilities)
    undecided_count = int(np.sum(values == 0.5))
    accuracy = float(np.mean(np.where(truth, values > 0.5, values < 0.5)))
    c_at_1 = accuracy * (1 + undecided_count / len(values))
    if truth.all() or not truth.any():
        return VerificationScores(None, c_at_1, None, undecided_count)
    negatives = np.sort(values[~truth])
    below_counts = np.searchsorted(negatives, values[truth], "left")
    below_or_tied_counts = np.searchsorted(negatives, values[truth], "right")
    auc = float(np.mean(below_counts + below_or_tied_counts) / 2 / len(negatives))
    return VerificationScores(auc, c_at_1, auc * c_at_1, undecided_count)
