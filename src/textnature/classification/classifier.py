"""A linear classifier with open-set rejection, validated by leaving out one source at a time."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from textnature.classification.ridge import solve_exactly, solve_iteratively
from textnature.feature_extraction.features import FeatureMatrix
from textnature.linalg.quantization import QuantizedMatrix
from textnature.utils.arrays import BoolArray, Floats, Ints
from textnature.utils.parallel import map_parallel

# The share of documents that may be rejected although their label is known.
FALSE_REJECTION_RATE = 0.05
# With fewer values, even the lowest lies above that quantile.
_MIN_QUANTILE_COUNT = round(1 / FALSE_REJECTION_RATE) - 1
_MIN_CALIBRATION_COUNT = 3
_MIN_OWN_THRESHOLD_COUNT = 10
MAX_VALIDATED_COUNT = 1000
_FOLD_COUNT = 5
_LABELS_PER_BLOCK = 32
# With separable labels, held-out scores hardly vary around 1, and a small shift would reject all.
_MAX_THRESHOLD = 0.8
_MIN_SCALE = 0.5
_MAX_SCALE = 10.0
_TEMPERATURES = np.geomspace(0.03, 1, 20)


@dataclass(frozen=True)
class Validation:
    """The result of predicting each example from those of other sources."""

    example_count: int
    accuracy: float
    # Breaks ties between measures of equal accuracy.
    mean_squared_error: float
    # For each label, its validated examples and those predicted correctly. Empty in older files.
    tested_counts: tuple[int, ...] = ()
    correct_counts: tuple[int, ...] = ()


class Decisions(NamedTuple):
    # (rows, labels): near 1 for the true label and near 0 for others, where labels are separable.
    scores: Floats
    # (rows,): whether the best score is as high as those of held-out examples.
    is_accepted: BoolArray


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    # (features, labels)
    coefficients: QuantizedMatrix
    intercepts: Floats
    # (labels,): the least score at which each is accepted. None if too few examples
    # could be validated.
    thresholds: Floats | None
    # Of the softmax that turns scores into probabilities.
    temperature: float
    # None unless some label has examples from two sources.
    validation: Validation | None

    @classmethod
    def fit(cls, features: FeatureMatrix, labels: Ints, sources: Ints, penalty: float) -> Self:
        """`labels` count from 0. Rows with equal `sources` are held out together.

        Validation is cubic in the number of rows, so it uses the first MAX_VALIDATED_COUNT.
        """
        return cls._fit(features, labels, sources, penalty)[0]

    @classmethod
    def fit_and_validate(
        cls, features: FeatureMatrix, labels: Ints, sources: Ints, penalty: float
    ) -> tuple[Self, "HeldOutScores"]:
        """`fit`, with held-out scores for all rows: beyond MAX_VALIDATED_COUNT, from k folds."""
        classifier, held_out = cls._fit(features, labels, sources, penalty)
        if len(labels) <= MAX_VALIDATED_COUNT or len(np.unique(sources)) < _FOLD_COUNT:
            return classifier, held_out
        targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        rows = np.arange(len(labels))
        folds = np.unique(sources, return_inverse=True)[1] % _FOLD_COUNT
        scores = np.empty(targets.shape)
        priors = np.empty(targets.shape)

        def score_fold(fold: int) -> None:
            is_test = folds == fold
            training = features.take(rows[~is_test])
            coefficients = solve_iteratively(training, targets[~is_test], penalty)
            intercepts = _calibrate(coefficients, training, targets[~is_test], held_out.scale)
            scores[is_test] = features.take(rows[is_test]).multiply(coefficients) + intercepts
            priors[is_test] = targets[~is_test].mean(axis=0)

        map_parallel(score_fold, range(_FOLD_COUNT))
        return classifier, HeldOutScores(labels, scores, priors, held_out.scale, rows)

    @classmethod
    def _fit(
        cls, features: FeatureMatrix, labels: Ints, sources: Ints, penalty: float
    ) -> tuple[Self, "HeldOutScores"]:
        targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        rows = np.arange(min(len(labels), MAX_VALIDATED_COUNT))
        gram = features.take(rows).compute_gram_matrix()
        dual, scores = solve_exactly(gram, targets[rows].astype(np.float64), sources[rows], penalty)
        held_out = HeldOutScores.from_scores(scores, labels[rows], sources[rows])
        if len(rows) == len(labels):
            coefficients = features.multiply_transposed(dual.astype(np.float32))
        else:
            coefficients = solve_iteratively(features, targets, penalty)
        intercepts = _calibrate(coefficients, features, targets, held_out.scale)
        classifier = cls(
            QuantizedMatrix.from_dense(coefficients),
            intercepts,
            fit_thresholds(held_out.scores.max(axis=1), held_out.labels, len(intercepts)),
            held_out.fit_temperature(),
            held_out.evaluate(),
        )
        return classifier, held_out

    def decide(self, features: FeatureMatrix) -> Decisions:
        # In float64, so that the rounding of a batch's product cannot reach the reported digits.
        blocks = (
            slice(i, i + _LABELS_PER_BLOCK)
            for i in range(0, len(self.intercepts), _LABELS_PER_BLOCK)
        )
        products = [features.multiply(self.coefficients.to_dense(block)) for block in blocks]
        scores = np.hstack(products) + self.intercepts
        if self.thresholds is None:
            return Decisions(scores, np.ones(len(scores), bool))
        return Decisions(scores, scores.max(axis=1) > self.thresholds[scores.argmax(axis=1)])


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    """The scores of examples, each from a fit without it."""

    labels: Ints
    # Both (examples, labels). The priors are the labels' shares in that fit.
    scores: Floats
    priors: Floats
    # Most of a text's vector is shared with no other text, so held-out scores shrink towards the
    # label priors, which favors the largest label. This least-squares factor undoes that.
    scale: float
    # (examples,): their indices among the classifier's rows.
    rows: Ints

    @classmethod
    def from_scores(cls, scores: Floats, labels: Ints, sources: Ints) -> Self:
        """From ridge `scores` without each source, for the examples whose label has another."""
        targets = np.eye(scores.shape[1])[labels]
        counts = (sources[:, None] != sources) @ targets
        rows = np.flatnonzero(counts[np.arange(len(labels)), labels] > 0)
        counts = counts[rows]
        priors = counts / counts.sum(axis=1, keepdims=True)
        deviations = (scores[rows] - priors) * _compute_balance(counts)
        slope = np.vdot(deviations, targets[rows] - priors) / (np.vdot(deviations, deviations) or 1)
        scale = float(np.clip(slope, _MIN_SCALE, _MAX_SCALE))
        return cls(labels[rows], priors + scale * deviations, priors, scale, rows)

    @classmethod
    def from_label_holdout(cls, scores: Floats, labels: Ints, scale: float) -> Self:
        """From ridge `scores` without all examples of each example's label."""
        targets = np.eye(scores.shape[1])[labels]
        counts = targets.sum(axis=0) * (1 - targets)
        priors = counts / counts.sum(axis=1, keepdims=True)
        deviations = (scores - priors) * _compute_balance(counts)
        return cls(labels, priors + scale * deviations, priors, scale, np.arange(len(labels)))

    def evaluate(self) -> Validation | None:
        if not len(self.labels):
            return None
        targets = np.eye(self.scores.shape[1], dtype=int)[self.labels]
        is_correct = self.scores.argmax(axis=1) == self.labels
        return Validation(
            len(self.labels),
            float(is_correct.mean()),
            float(np.square(self.scores - targets).sum(axis=1).mean()),
            tuple(targets.sum(axis=0).tolist()),
            tuple(targets[is_correct].sum(axis=0).tolist()),
        )

    def fit_temperature(self) -> float:
        """By maximum likelihood on a grid, with Platt's smoothed targets.

        Without smoothing, a few examples that are all right would claim certainty.
        """
        example_count, label_count = self.scores.shape
        targets = np.eye(label_count)[self.labels] * example_count + 2 / label_count

        def compute_loss(temperature: float) -> float:
            logits = (self.scores - self.scores.max(axis=1, keepdims=True)) / temperature
            log_sums = np.log(np.exp(logits).sum(axis=1, keepdims=True))
            return float(np.vdot(targets, log_sums - logits))

        return float(min(_TEMPERATURES[::-1], key=compute_loss))


def fit_thresholds(best_scores: Floats, labels: Ints, label_count: int) -> Floats | None:
    """One threshold for all labels, lowered for any whose own examples are more dispersed."""
    if len(labels) < _MIN_CALIBRATION_COUNT or label_count < 2:
        return None
    thresholds = np.full(label_count, estimate_lower_bound(best_scores))
    for label in np.flatnonzero(np.bincount(labels) >= _MIN_OWN_THRESHOLD_COUNT):
        own_bound = estimate_lower_bound(best_scores[labels == label])
        thresholds[label] = min(thresholds[label], own_bound)
    return thresholds.clip(max=_MAX_THRESHOLD)


def _calibrate(
    coefficients: Floats, features: FeatureMatrix, targets: Floats, scale: float
) -> Floats:
    """Scale the ridge `coefficients` in place, and return their intercepts."""
    coefficients *= scale * _compute_balance(targets.sum(axis=0))
    weights = np.full((len(targets), 1), 1 / len(targets), np.float32)
    mean_features = features.multiply_transposed(weights)[:, 0]
    intercepts: Floats = targets.mean(axis=0) - mean_features @ coefficients
    return intercepts


def _compute_balance(counts: Floats) -> Floats:
    """A factor for each label's scores, which ridge shrinks more the fewer examples it has."""
    factors: Floats = np.sqrt(counts.mean(axis=-1, keepdims=True) / np.maximum(counts, 1))
    return factors


def compute_softmax(logits: Floats) -> Floats:
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities


def estimate_lower_bound(values: Floats) -> float:
    """A level below which one more such value falls with probability FALSE_REJECTION_RATE."""
    count = len(values)
    if count >= _MIN_QUANTILE_COUNT:
        return float(np.quantile(values, FALSE_REJECTION_RATE, method="weibull"))
    from scipy.special import stdtrit

    deviation = values.std(ddof=1) * np.sqrt(1 + 1 / count)
    return float(values.mean() + stdtrit(count - 1, FALSE_REJECTION_RATE) * deviation)
