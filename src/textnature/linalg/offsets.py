"""Removal of additive per-point offsets from a pairwise matrix."""

import numpy as np

from textnature.utils.arrays import Floats


def remove_offsets(matrix: Floats) -> tuple[Floats, Floats]:
    """Fit `matrix[x, y]` with `offsets[x] + offsets[y]` off the diagonal: residuals and offsets.

    Requires at least four points: with three, all residuals are zero.
    """
    point_count = len(matrix)
    row_sums = matrix.sum(axis=1) - matrix.diagonal()
    offsets = (row_sums - row_sums.sum() / (2 * point_count - 2)) / (point_count - 2)
    residuals = matrix - np.add.outer(offsets, offsets)
    np.fill_diagonal(residuals, 0)
    return residuals, offsets
