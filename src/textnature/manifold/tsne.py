"""t-SNE for up to a few thousand points.

At that size, summing the repulsion of all pairs in a vectorized loop is exact and several times
faster than the Barnes-Hut tree of scikit-learn.
"""

import numpy as np

from textnature.manifold.mds import compute_classical_mds
from textnature.neighbors import Neighbors
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel
from textnature.utils.progress import track_stage

_PERPLEXITY = 30
_MIN_STD = 1e-2
# The exaggeration of attraction, the momentum, and the number of steps.
_PHASES = ((12.0, 0.5, 100), (1.0, 0.8, 400))


def compute_tsne(distances: Floats, seed: int) -> Floats:
    """Embed (n, n) `distances` as (n, 2), initialized by classical MDS. Requires n >= 5."""
    point_count = len(distances)
    perplexity = min(_PERPLEXITY, (point_count - 1) / 2.5)
    nearest = find_nearest_columns(
        distances + np.diag(np.full(point_count, np.inf)), min(3 * _PERPLEXITY, point_count - 1)
    )
    weights = (compute_affinities(nearest.distances, perplexity) / (2 * point_count)).astype(
        np.float32
    )

    initial_points = compute_classical_mds(distances).T
    noise = np.random.default_rng(seed).standard_normal(initial_points.shape)
    points = np.ascontiguousarray(
        _MIN_STD * (initial_points / initial_points.std() + noise / 100), np.float32
    )
    with track_stage(
        "Laying out the map", sum(step_count for *_, step_count in _PHASES)
    ) as advance:
        for exaggeration, momentum, step_count in _PHASES:
            velocity = np.zeros_like(points)
            gains = np.ones_like(points)
            for _ in range(step_count):
                gradient = _compute_gradient(points, nearest.indices, weights, exaggeration)
                gains = np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8).clip(0.01)
                # The largest learning rate at which attraction does not overshoot.
                velocity = momentum * velocity - point_count / exaggeration * gains * gradient
                points += velocity
                # Early exaggeration would collapse unclustered data to a line or a point.
                points -= points.mean(axis=1, keepdims=True)
                points *= np.maximum(1, _MIN_STD / points.std(axis=1, keepdims=True))
                advance()
    return points.T.astype(np.float64)


def find_nearest_columns(distances: Floats, neighbor_count: int) -> Neighbors:
    """Return the `neighbor_count` smallest entries of each row, in ascending order."""
    columns = np.argpartition(distances, neighbor_count - 1)[:, :neighbor_count]
    nearest = np.take_along_axis(distances, columns, axis=1)
    sort_order = np.lexsort((columns, nearest))
    return Neighbors(np.take_along_axis(columns, sort_order, axis=1), np.sort(nearest))


def compute_affinities(distances: Floats, perplexity: float) -> Floats:
    """Return row-normalized Gaussian weights, with bandwidths bisected to match `perplexity`.

    `distances` has shape (points, neighbors), with each row in ascending order.
    """
    shifted_squares = distances**2 - distances[:, :1] ** 2
    shifted_squares /= np.where(shifted_squares[:, -1:] > 0, shifted_squares[:, -1:], 1)
    log_precision = np.full((len(shifted_squares), 1), 4.0)
    for step in 8 * 0.5 ** np.arange(14):
        exponents = shifted_squares * np.exp(log_precision)
        weights: Floats = np.exp(-np.minimum(exponents, 50))
        row_sums = weights.sum(axis=1, keepdims=True)
        weights /= row_sums
        entropy = np.log(row_sums) + (weights * exponents).sum(axis=1, keepdims=True)
        log_precision += np.where(entropy > np.log(perplexity), step, -step)
    return weights


@kernel
def _compute_gradient(
    points: Floats, neighbors: Ints, weights: Floats, exaggeration: float
) -> Floats:
    """Return the KL gradient / 4. `points`: (2, n); `neighbors`, `weights`: (n, k); float32."""
    x, y = points[0], points[1]
    point_count, one = len(x), np.float32(1)
    repulsion_x, repulsion_y = np.zeros(point_count, np.float32), np.zeros(point_count, np.float32)
    row_sums = np.zeros(point_count, np.float32)
    for j in range(point_count):
        xj, yj = x[j], y[j]
        for i in range(point_count):
            dx, dy = x[i] - xj, y[i] - yj
            similarity = one / (one + dx * dx + dy * dy)
            row_sums[i] += similarity
            repulsion_x[i] += similarity * similarity * dx
            repulsion_y[i] += similarity * similarity * dy
    normalizer = 0.0
    for i in range(point_count):
        normalizer += row_sums[i] - 1
    normalizer = max(normalizer, 1e-6)

    gradient = np.zeros((2, point_count), np.float32)
    for i in range(point_count):
        force_x, force_y = -repulsion_x[i] / normalizer, -repulsion_y[i] / normalizer
        for slot in range(neighbors.shape[1]):
            j = neighbors[i, slot]
            dx, dy = x[i] - x[j], y[i] - y[j]
            attraction = exaggeration * (weights[i, slot] / (one + dx * dx + dy * dy))
            force_x += attraction * dx
            force_y += attraction * dy
            gradient[0, j] -= attraction * dx
            gradient[1, j] -= attraction * dy
        gradient[0, i] += force_x
        gradient[1, i] += force_y
    return gradient
