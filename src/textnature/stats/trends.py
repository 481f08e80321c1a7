"""The clusters whose share of the documents rises or falls beyond chance.

Each cluster's share is regressed on time by quasi-binomial logistic regression. The dispersion is
estimated around the best monotone curve, so a burst inflates it, while a step or a ramp does not.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from textnature.utils.arrays import Floats, Ints

# The family-wise error rate, by Bonferroni's correction over the clusters.
_ALPHA = 0.01
# The weight, in degrees of freedom, of the median dispersion in each cluster's estimate.
_PRIOR_DEGREES_OF_FREEDOM = 4
_NEWTON_STEP_COUNT = 40


@dataclass(frozen=True)
class PeriodShare:
    """`size` counts all documents of the period, and `share` is the cluster's fraction of them."""

    start: str
    size: int
    share: float


@dataclass(frozen=True)
class Trend:
    cluster: int
    direction: Literal["rising", "falling"]
    periods: tuple[PeriodShare, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"periods": [asdict(period) for period in self.periods]}


def find_trends(
    cluster_numbers: Sequence[int | None],
    period_indices: Sequence[int | None],
    period_starts: Sequence[str],
    groups: Sequence[int] | None = None,
) -> tuple[Trend, ...]:
    """Test each cluster for a rising or falling share of the documents.

    Parameters
    ----------
    cluster_numbers : sequence of (int or None)
        Each document's cluster. Documents with None count only towards their period's size.
    period_indices : sequence of (int or None)
        Each document's index into `period_starts`. Documents with None are ignored.
    period_starts : sequence of str
        The start of each period, in chronological order.
    groups : sequence of int, optional
        Documents with equal values, such as copies, together weigh as much as one document.

    Returns
    -------
    tuple of Trend
        The significant trends, by cluster number.

    Examples
    --------
    >>> clusters = [1] * 90 + [4] * 10 + [1] * 50 + [4] * 50
    >>> trends = find_trends(clusters, [0] * 100 + [1] * 100, ["2024-01-01", "2024-02-01"])
    >>> [(trend.cluster, trend.direction) for trend in trends]
    [(1, 'falling'), (4, 'rising')]
    """
    rows = [row for row, index in enumerate(period_indices) if index is not None]
    periods = np.array([period_indices[row] for row in rows], np.intp)
    numbers = sorted({number for row in rows if (number := cluster_numbers[row]) is not None})
    if not numbers or periods.min() == periods.max():
        return ()
    index_by_number: dict[int | None, int] = {number: i for i, number in enumerate(numbers)}
    labels = np.array([index_by_number.get(cluster_numbers[row], len(numbers)) for row in rows])
    # The last row of each table is for the documents with no cluster.
    counts = np.zeros((len(numbers) + 1, len(period_starts)))
    weighted_counts = np.zeros_like(counts)
    np.add.at(counts, (labels, periods), 1)
    np.add.at(weighted_counts, (labels, periods), _compute_weights(groups, rows))
    sizes = counts.sum(axis=0)
    signs = _test_trends(weighted_counts[:, sizes > 0])
    # Copies can reverse the reported shares relative to the tested ones.
    is_consistent = signs * (counts[:-1] @ _compute_time_scores(sizes)) > 0
    shares = (counts / sizes.clip(1)).round(4)
    return tuple(
        Trend(
            numbers[index],
            "rising" if signs[index] > 0 else "falling",
            tuple(map(PeriodShare, period_starts, map(int, sizes), shares[index].tolist())),
        )
        for index in np.flatnonzero(is_consistent)
    )


def _compute_weights(groups: Sequence[int] | None, rows: list[int]) -> Floats:
    if groups is None:
        return np.ones(len(rows))
    _, indices, sizes = np.unique(np.take(groups, rows), return_inverse=True, return_counts=True)
    return 1 / sizes[indices]


def _compute_time_scores(sizes: Floats) -> Floats:
    """Midranks in (-1, 1) with a weighted mean of 0, so that a sparse tail has no leverage."""
    scores: Floats = (2 * sizes.cumsum() - sizes) / sizes.sum() - 1
    return scores


def _test_trends(table: Floats) -> Ints:
    """Return 1, -1 or 0 for each row but the last of a (clusters + 1, periods) table."""
    from scipy.optimize import isotonic_regression
    from scipy.special import chdtrc

    sizes = table.sum(axis=0)
    counts = table[:-1]
    scores = _compute_time_scores(sizes)
    signs: Ints = np.sign(counts @ scores).astype(int)
    mean_shares = counts.sum(axis=1, keepdims=True) / sizes.sum()
    statistics = _compute_deviance(counts, sizes, mean_shares) - _compute_deviance(
        counts, sizes, _fit_logistic_shares(counts, sizes, scores)
    )
    monotone_fits = [
        isotonic_regression(row / sizes, weights=sizes, increasing=sign > 0)
        for row, sign in zip(counts, signs, strict=True)
    ]
    residuals = _compute_deviance(counts, sizes, np.array([fit.x for fit in monotone_fits]))
    residual_degrees = len(sizes) - np.array([len(fit.weights) for fit in monotone_fits])
    prior_dispersion = max(1, np.median(residuals / residual_degrees.clip(1)))
    degrees = residual_degrees + _PRIOR_DEGREES_OF_FREEDOM
    dispersions = (residuals + _PRIOR_DEGREES_OF_FREEDOM * prior_dispersion) / degrees
    # An F test would have little power with few periods, so the dispersion has a floor instead.
    p_values = chdtrc(1, statistics.clip(0) / dispersions.clip(prior_dispersion))
    return np.where(p_values < _ALPHA / len(counts), signs, 0)


def _fit_logistic_shares(counts: Floats, sizes: Floats, scores: Floats) -> Floats:
    """Return the fitted (clusters, periods) shares, by Newton's method on all clusters at once."""
    from scipy.special import expit

    design = np.column_stack([np.ones_like(scores), scores])
    coefficients = np.zeros((len(counts), 2))
    for _ in range(_NEWTON_STEP_COUNT):
        shares: Floats = expit(coefficients @ design.T)
        gradients = (counts - sizes * shares) @ design
        hessians = np.einsum("cp,pi,pj->cij", sizes * shares * (1 - shares), design, design)
        # Under separation the Hessian is singular, and a full step can overshoot.
        steps = np.linalg.solve(hessians + 1e-9 * np.eye(2), gradients[..., None])[..., 0]
        coefficients += steps / np.abs(steps).max(axis=1, keepdims=True).clip(1)
    return shares


def _compute_deviance(counts: Floats, sizes: Floats, shares: Floats) -> Floats:
    from scipy.special import rel_entr

    expected = sizes * shares.clip(1e-12, 1 - 1e-12)
    terms = rel_entr(counts, expected) + rel_entr((sizes - counts).clip(0), sizes - expected)
    deviances: Floats = 2 * terms.sum(axis=1)
    return deviances
