"""Landmark-based 2-D embedding of any number of points, from a distance function."""

from typing import Literal, TypeAlias

import numpy as np

from textnature.manifold.mds import compute_classical_mds, compute_stress_mds
from textnature.manifold.tsne import compute_affinities, compute_tsne, find_nearest_columns
from textnature.neighbors import DistanceBlockFunction
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel

MapMethod: TypeAlias = Literal["tsne", "classical", "stress"]

LANDMARK_COUNT = 2_000
_MIN_TSNE_POINTS = 5
_TILE_SIZE = 1024
_ANCHOR_COUNT = 10
_ANCHOR_PERPLEXITY = 4
_GRID_SIZE = 256  # Cells per side of the density grid.
_BLUR_SIGMA = 1.5  # In cells.
_MIN_COVERAGE = 0.15  # The minimum fraction of the grid that the points cover.
_DIFFUSION_STEPS = 40


def project_points(
    get_distances: DistanceBlockFunction,
    rows: Ints,
    method: MapMethod = "tsne",
    *,
    seed: int = 0,
    landmark_count: int = LANDMARK_COUNT,
) -> Floats:
    """Return a (len(rows), 2) embedding of `rows`, which should be in canonical order.

    Only `landmark_count` random rows are embedded by `method`; the rest are interpolated from their
    nearest landmarks. This takes `len(rows) * landmark_count` distances, computed in tiles.
    """
    permutation = np.random.default_rng(seed).permutation(len(rows))
    landmarks = np.sort(permutation[:landmark_count])
    non_landmarks = np.sort(permutation[landmark_count:])
    upper = np.triu(np.asarray(get_distances(rows[landmarks], rows[landmarks]), np.float64), 1)
    points = np.empty((len(rows), 2))
    landmark_points = _project_matrix(upper + upper.T, method, seed)
    points[landmarks] = landmark_points

    def embed_tile(tile: Ints) -> None:
        points[tile] = _interpolate_points(
            get_distances(rows[tile], rows[landmarks]), landmark_points
        )

    tiles = [
        non_landmarks[start : start + _TILE_SIZE]
        for start in range(0, len(non_landmarks), _TILE_SIZE)
    ]
    map_parallel(embed_tile, tiles, "Placing documents on the map" if tiles else None)
    return _equalize_density(points) if tiles and method == "tsne" and points.any() else points


def resolve_map_method(method: MapMethod, point_count: int) -> MapMethod:
    """Return the method that `project_points` applies; t-SNE requires `_MIN_TSNE_POINTS` points."""
    return "stress" if method == "tsne" and point_count < _MIN_TSNE_POINTS else method


def _project_matrix(distances: Floats, method: MapMethod, seed: int) -> Floats:
    scale = float(distances.max())
    if scale == 0:
        return np.zeros((len(distances), 2))
    if resolve_map_method(method, len(distances)) == "tsne":
        return compute_tsne(distances / scale, seed)
    return scale * (compute_classical_mds if method == "classical" else compute_stress_mds)(
        distances / scale
    )


def _interpolate_points(distances: Floats, landmark_points: Floats) -> Floats:
    """Embed points from their (points, landmarks) `distances`; returns (points, 2).

    A plain mean of the nearest landmarks would fall between clusters, so each point starts at its
    nearest landmark and the others are reweighted by t-SNE's Student-t kernel.
    """
    nearest = find_nearest_columns(distances, min(_ANCHOR_COUNT, len(landmark_points)))
    weights = compute_affinities(nearest.distances.astype(np.float64), _ANCHOR_PERPLEXITY)
    anchors = landmark_points[nearest.indices]
    bandwidth = landmark_points.std() / 10 or 1.0
    points: Floats = anchors[:, 0]
    for _ in range(5):
        attractions = weights / (1 + (((anchors - points[:, None]) / bandwidth) ** 2).sum(axis=2))
        points = np.einsum("pa,pad->pd", attractions, anchors) / attractions.sum(
            axis=1, keepdims=True
        )
    return points


def _equalize_density(points: Floats) -> Floats:
    """Diffuse dense regions, so that a cluster's area reflects its size and points stay visible.

    t-SNE allocates area for the landmarks only.
    """
    from scipy.ndimage import gaussian_filter, map_coordinates

    cell_size = np.ptp(points, axis=0).max() / (0.8 * _GRID_SIZE)
    origin = points.min(axis=0) - 0.1 * _GRID_SIZE * cell_size
    coordinates = ((points - origin) / cell_size).T
    max_density = len(points) / (_MIN_COVERAGE * _GRID_SIZE**2)
    for _ in range(_DIFFUSION_STEPS):
        cells = np.ravel_multi_index(
            tuple(coordinates.round().astype(int)), (_GRID_SIZE,) * 2, mode="clip"
        )
        counts = np.bincount(cells, minlength=_GRID_SIZE**2).reshape(_GRID_SIZE, _GRID_SIZE)
        log_density = np.log(np.maximum(gaussian_filter(counts / max_density, _BLUR_SIGMA), 1))
        gradients = [
            map_coordinates(gradient, coordinates, order=1) for gradient in np.gradient(log_density)
        ]
        coordinates -= _BLUR_SIGMA**2 / 2 * np.array(gradients)
    equalized: Floats = coordinates.T * cell_size + origin
    return equalized
