"""What a model of clusters does with new texts that are like the ones it was fitted on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from textnature.classification.classifier import HeldOutScores, fit_thresholds
from textnature.corpus.corpus import Corpus
from textnature.model.examples import Examples, compute_document_weight
from textnature.utils.arrays import BoolArray, Floats, Ints

# In place of a cluster number: no cluster fits, or the one that fits was dropped.
UNASSIGNED = 0


@dataclass(frozen=True, eq=False)
class Baseline:
    """From held-out predictions, so that the fitted and the new texts meet one rule.

    The sizes of the fitted clusters would not do: a clustering assigns every text and fits its
    noise, so that a random half of the corpus would seem to differ from the other.
    """

    # (classifier columns,): the least product of score and coverage that each accepts.
    thresholds: Floats | None
    # The training documents that are predicted for each cluster number, or UNASSIGNED.
    counts: dict[int, float]
    # The `samples` of the training corpus. Whole texts would be assigned differently.
    chunk_length: int | None = None

    @classmethod
    def fit(
        cls,
        examples: Examples,
        held_out: HeldOutScores,
        coverages: Floats,
        is_novel: BoolArray,
        numbers: Ints,
        corpus: Corpus,
    ) -> Self:
        """`numbers` has each column's cluster. The other arrays have a row for each example."""
        rows = held_out.rows
        fit_scores = held_out.scores.max(axis=1) * coverages[rows]
        thresholds = fit_thresholds(fit_scores, held_out.labels, held_out.scores.shape[1])
        is_accepted = cls(thresholds, {}).accept(held_out.scores, coverages[rows]) & ~is_novel[rows]
        nearest = np.where(is_accepted, numbers[held_out.scores.argmax(axis=1)], UNASSIGNED)
        predicted = numbers[examples.labels]
        # A text that has copies or near copies would have them among the new texts too.
        groups = examples.holdout_groups
        is_repeated = np.bincount(groups, examples.copy_counts)[groups] > 1
        predicted[rows] = np.where(is_repeated[rows], predicted[rows], nearest)
        counts = np.bincount(predicted, examples.copy_counts) * compute_document_weight(corpus)
        count_by_number = {int(n): float(counts[n]) for n in np.flatnonzero(counts)}
        return cls(thresholds, count_by_number, corpus.origin.samples)

    @property
    def size(self) -> float:
        return sum(self.counts.values())

    def accept(self, scores: Floats, coverages: Floats) -> BoolArray:
        """Scores ignore unknown words, so one known word among them can score as a clear case."""
        if self.thresholds is None:
            return np.ones(len(scores), bool)
        thresholds = self.thresholds[scores.argmax(axis=1)]
        is_accepted: BoolArray = scores.max(axis=1) * coverages >= thresholds
        return is_accepted

    def divide(self, source: int, shares: dict[int, float]) -> Self:
        """A copy in which the count of `source` has passed to the clusters of `shares`."""
        counts = dict(self.counts)
        source_count = counts.pop(source, 0)
        for target, share in shares.items():
            counts[target] = counts.get(target, 0) + share * source_count
        return replace(self, counts=counts)
