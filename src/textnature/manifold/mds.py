"""Two-dimensional multidimensional scaling (MDS): classical and metric."""

import numpy as np

from textnature.utils.arrays import Floats
from textnature.utils.kernels import kernel

_MAX_DENSE_POINTS = 500
_MAX_ITERATIONS = 300
_TOLERANCE = 1e-4


def compute_classical_mds(distances: Floats) -> Floats:
    """Return the first two principal coordinates, (n, 2), of (n, n) `distances`."""
    if not distances.any():
        return np.zeros((len(distances), 2))
    gram_matrix = -0.5 * distances**2
    gram_matrix -= gram_matrix.mean(axis=0)
    gram_matrix -= gram_matrix.mean(axis=1, keepdims=True)
    if len(distances) <= _MAX_DENSE_POINTS:
        eigenvalues, eigenvectors = np.linalg.eigh(gram_matrix)
    else:
        from scipy.sparse.linalg import eigsh

        initial_vector = np.random.default_rng(0).standard_normal(len(distances))
        eigenvalues, eigenvectors = eigsh(gram_matrix, 2, which="LA", v0=initial_vector, tol=1e-8)
    points: Floats = eigenvectors[:, [-1, -2]] * np.sqrt(np.maximum(eigenvalues[[-1, -2]], 0))
    # Resolve the sign ambiguity: the coordinate of largest magnitude is positive.
    return np.where(points.max(axis=0) >= -points.min(axis=0), points, -points)


def compute_stress_mds(distances: Floats) -> Floats:
    """Return the (n, 2) embedding that minimizes the raw stress for `distances`, by SMACOF."""
    x, y = np.ascontiguousarray(compute_classical_mds(distances).T)
    for _ in range(_MAX_ITERATIONS):
        new_x, new_y = _apply_guttman_transform(distances, x, y)
        displacement = np.hypot(new_x - x, new_y - y).sum()
        x = new_x
        y = new_y
        if displacement <= _TOLERANCE * np.hypot(x, y).sum():
            break
    return np.column_stack([x, y])


@kernel
def _apply_guttman_transform(distances: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """One step that never raises the stress. `distances`: (n, n), symmetric; `x`, `y`: (n,)."""
    point_count = len(x)
    new_x, new_y = np.zeros(point_count), np.zeros(point_count)
    for j in range(point_count):
        xj, yj, targets = x[j], y[j], distances[j]
        for i in range(point_count):
            dx, dy = x[i] - xj, y[i] - yj
            squared_distance = dx * dx + dy * dy
            ratio = (
                targets[i] / (point_count * np.sqrt(squared_distance))
                if squared_distance > 0
                else 0.0
            )
            new_x[i] += ratio * dx
            new_y[i] += ratio * dy
    return new_x, new_y
