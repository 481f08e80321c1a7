"""Ridge regression of one-hot labels on features, with an intercept that is not penalized."""

import numpy as np

from textnature.feature_extraction.features import FeatureMatrix
from textnature.utils.arrays import Floats, Ints

# Stopping before convergence also regularizes.
_ITERATION_COUNT = 10


def solve_exactly(
    gram: Floats, targets: Floats, sources: Ints, penalty: float
) -> tuple[Floats, Floats]:
    """The dual coefficients, and each row's prediction from a fit without its source's rows.

    With G the inverse of gram + penalty I and u = G 1, let H = G - u u' / sum(u). The coefficients
    are H Y, and the residuals of the rows S, when they are held out, are H[S, S]^-1 (H Y)[S].
    There must be two sources or more for the predictions to be defined.
    """
    inverse = np.linalg.inv(gram + penalty * np.eye(len(gram)))
    row_sums = inverse.sum(axis=1)
    centered = inverse - np.outer(row_sums, row_sums / row_sums.sum())
    coefficients = centered @ targets
    values, sizes = np.unique(sources, return_counts=True)
    if len(values) < 2:
        return coefficients, np.zeros_like(targets)
    residuals = coefficients / centered.diagonal()[:, None]
    for source in values[sizes > 1]:
        rows = np.flatnonzero(sources == source)
        residuals[rows] = np.linalg.solve(centered[np.ix_(rows, rows)], coefficients[rows])
    return coefficients, targets - residuals


def solve_iteratively(features: FeatureMatrix, targets: Floats, penalty: float) -> Floats:
    """The primal coefficients, by conjugate gradients on the normal equations of each column."""

    def multiply_centered(values: Floats) -> Floats:
        return features.multiply_transposed(values - values.mean(axis=0))

    def divide(numerators: Floats, denominators: Floats) -> Floats:
        return numerators / np.maximum(denominators, np.finfo(np.float32).tiny)

    residuals = multiply_centered(targets.astype(np.float32))
    coefficients = np.zeros_like(residuals)
    directions = residuals.copy()
    norms = np.einsum("ij,ij->j", residuals, residuals)
    for _ in range(_ITERATION_COUNT):
        products = multiply_centered(features.multiply(directions)) + penalty * directions
        steps = divide(norms, np.einsum("ij,ij->j", directions, products))
        coefficients += steps * directions
        residuals -= steps * products
        previous_norms = norms
        norms = np.einsum("ij,ij->j", residuals, residuals)
        directions = residuals + divide(norms, previous_norms) * directions
    return coefficients
