"""Probabilities from scores, by Bayesian logistic regression."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from textnature.utils.arrays import BoolArray, Floats

_ITERATION_COUNT = 100


class GaussianPrior(NamedTuple):
    """Independent normal distributions of the intercept and the slope."""

    mean: tuple[float, float]
    deviation: tuple[float, float]


# Cohort scores of different authors are close to standard normal in any corpus, so without trials
# even odds lie near the upper decile of that distribution.
_COHORT_PRIOR = GaussianPrior(mean=(-1.3, 1.0), deviation=(0.7, 0.4))


@dataclass(frozen=True, eq=False)
class Calibration:
    """The Laplace approximation to the posterior of the intercept and the slope."""

    coefficients: Floats
    covariance: Floats

    @classmethod
    def from_prior(cls, prior: GaussianPrior) -> Self:
        return cls(np.array(prior.mean), np.diag(np.square(prior.deviation)))

    @classmethod
    def fit(
        cls,
        scores: Floats,
        is_same: BoolArray,
        independent_count: float,
        prior: GaussianPrior = _COHORT_PRIOR,
    ) -> Self:
        """Fit to trials with known answers, at equal prior odds.

        The trials of each answer weigh as much as `independent_count` independent ones.
        """
        design = np.column_stack([np.ones(len(scores)), scores])
        class_sizes = np.bincount(is_same, minlength=2)
        weights = min(independent_count, *class_sizes) / class_sizes[is_same.astype(int)]
        precision = np.diag(1 / np.square(prior.deviation))
        coefficients = np.array(prior.mean)
        # Newton steps on the Jaakkola-Jordan bound of the curvature, which cannot overshoot.
        for _ in range(_ITERATION_COUNT):
            logits = design @ coefficients
            gradient = design.T @ (weights * (is_same - expit(logits)))
            gradient -= precision @ (coefficients - prior.mean)
            magnitudes = np.maximum(np.abs(logits), 1e-6)
            bounds = weights * np.tanh(magnitudes / 2) / (2 * magnitudes)
            coefficients += np.linalg.solve(design.T * bounds @ design + precision, gradient)
        probabilities = expit(design @ coefficients)
        curvatures = weights * probabilities * (1 - probabilities)
        return cls(coefficients, np.linalg.inv(design.T * curvatures @ design + precision))

    def predict_probability(self, score: float) -> float:
        """The posterior predictive probability, by MacKay's approximation."""
        design = np.array([1, score])
        variance = design @ self.covariance @ design
        return float(expit(design @ self.coefficients / np.sqrt(1 + np.pi * variance / 8)))


def limit_odds(probability: float, max_odds: float) -> float:
    """Shrink toward 1/2 so that neither answer's odds exceed `max_odds`; ranks are preserved."""
    return (1 + probability * (max_odds - 1)) / (max_odds + 1)
