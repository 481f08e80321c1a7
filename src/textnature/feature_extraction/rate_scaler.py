"""Standard scores of relative frequencies that mean the same in a short text and in a long one.

The square root stabilizes the variance across rare and common features. But its expectation is
low in a short text, where most counts are 0, so plain z-scores would cluster texts by length. Each
text is therefore compared with the Poisson expectation at its own length.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textnature.utils.arrays import Floats

# Weights in proportion to length would let one very long text dominate the fit.
_LENGTH_POWER = 0.75
_ITERATION_COUNT = 5
# The expected root grows as a power of the rate between 1/2 and 1; this inverts one in between.
_STEP_SIZE = 1.3
_LOG_RATE_GRID = np.linspace(-32, 1, 1000, dtype=np.float32)
_CELLS_PER_SLICE = 50_000


@dataclass(frozen=True, eq=False)
class RateScaler:
    """Both (features,): the mean rate, and the variance of its root around the expectation."""

    mean_rates: Floats
    variances: Floats

    @classmethod
    def fit(cls, rates: Floats, lengths: Floats) -> Self:
        """From (texts, features) `rates` among (texts,) total counts. Longer texts weigh more."""
        weights = lengths**_LENGTH_POWER / (lengths**_LENGTH_POWER).sum()
        roots = np.sqrt(rates)
        # The expected mean root is smooth in the rate, so it is interpolated on a grid.
        grid_means = np.log(weights @ compute_expected_roots(np.exp(_LOG_RATE_GRID), lengths))
        observed_means = np.log(weights @ roots)
        log_rates = np.log(weights @ rates)
        for _ in range(_ITERATION_COUNT):
            expected_means = np.interp(log_rates, _LOG_RATE_GRID, grid_means)
            log_rates += _STEP_SIZE * (observed_means - expected_means)
        mean_rates = np.exp(log_rates)
        variances = np.zeros_like(mean_rates)
        for rows in _slice_rows(rates):
            residuals = roots[rows] - compute_expected_roots(mean_rates, lengths[rows])
            variances += weights[rows] @ residuals**2
        return cls(mean_rates, np.where(np.ptp(rates, axis=0) > 0, variances, np.inf))

    def transform(self, rates: Floats, lengths: Floats) -> Floats:
        """The variance is at least a text's own sampling noise. A text without features gets 0."""
        scores = np.sqrt(rates)
        for rows in _slice_rows(rates):
            expected = compute_expected_roots(self.mean_rates, lengths[rows])
            noise = np.maximum(self.mean_rates - expected**2, np.finfo(np.float32).tiny)
            scores[rows] = (scores[rows] - expected) / np.sqrt(np.maximum(self.variances, noise))
        scores[~rates.any(axis=1)] = 0
        return scores


def _slice_rows(matrix: Floats) -> list[slice]:
    """Slices that stay in the CPU cache through the steps of a formula."""
    step = max(1, _CELLS_PER_SLICE // max(1, matrix.shape[1]))
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


def compute_expected_roots(rates: Floats, lengths: Floats) -> Floats:
    """(lengths, rates): the mean root of a rate whose count is Poisson, to half a percent."""
    counts = np.outer(lengths, rates)
    roots: Floats = np.sqrt(rates * counts / (counts + 0.25 + 0.75 * np.exp(-0.55 * counts)))
    return roots
