"""Edits of a model's clusters. They act on its scores, so other clusters keep their texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textnature.classification.classifier import LinearClassifier, compute_softmax
from textnature.feature_extraction.features import FeatureMatrix
from textnature.utils.arrays import Floats

# Below the best score of any text, for a cluster that has no column in the classifier.
_MIN_SCORE = -1.0


@dataclass(frozen=True, eq=False)
class Revision:
    """The texts of the cluster `source` pass to `targets`: one for a merge, two for a split."""

    source: int
    targets: tuple[int, ...]
    # Chooses among several targets.
    classifier: LinearClassifier | None = None


def apply_revisions(
    revisions: Sequence[Revision],
    features: FeatureMatrix,
    scores: Floats,
    probabilities: Floats,
    old_numbers: Sequence[int],
    new_numbers: Sequence[int],
) -> tuple[Floats, Floats]:
    """Turn (texts, `old_numbers`) scores and probabilities into those of `new_numbers`."""
    row_count = len(scores)
    absent = np.full(row_count, _MIN_SCORE), np.zeros(row_count)
    columns = dict(zip(old_numbers, zip(scores.T, probabilities.T, strict=True), strict=False))
    for revision in revisions:
        score, probability = columns.pop(revision.source, absent)
        offsets: Floats = np.zeros((row_count, 1))
        shares: Floats = np.ones((row_count, 1))
        if classifier := revision.classifier:
            offsets = classifier.decide(features).scores
            offsets -= offsets.max(axis=1, keepdims=True)
            shares = compute_softmax(offsets / classifier.temperature)
        for target, offset, share in zip(revision.targets, offsets.T, shares.T, strict=True):
            target_score, target_probability = columns.get(target, absent)
            columns[target] = (
                np.maximum(target_score, score + offset),
                target_probability + probability * share,
            )
    new_scores, new_probabilities = zip(*(columns.get(n, absent) for n in new_numbers), strict=True)
    return np.column_stack(new_scores), np.column_stack(new_probabilities)
