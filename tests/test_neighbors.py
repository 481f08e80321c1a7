import numpy as np
import pytest
from scipy.spatial.distance import cdist

from textnature import neighbors
from textnature.neighbors import find_nearest_neighbors
from textnature.utils.parallel import limit_threads


def make_distance_function(points):
    return lambda rows, columns: cdist(points[rows], points[columns])


def find_neighbors_by_sorting(points, neighbor_count):
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, : min(neighbor_count, len(points) - 1)]


@pytest.mark.parametrize(
    ("point_count", "neighbor_count"), [(1, 3), (2, 5), (100, 1), (100, 7), (100, 64)]
)
def test_exact_search_matches_sorting_with_ties(monkeypatch, point_count, neighbor_count):
    monkeypatch.setattr(neighbors, "_TILE_SIZE", 32)
    points = np.random.default_rng(0).integers(0, 4, (point_count, 3)).astype(float)
    actual = find_nearest_neighbors(
        make_distance_function(points), np.arange(point_count), neighbor_count, exact=True
    )
    assert np.array_equal(actual.indices, find_neighbors_by_sorting(points, neighbor_count))
    assert np.array_equal(
        actual.distances, np.sort(cdist(points, points))[:, 1 : neighbor_count + 1]
    )


def test_approximate_search_has_high_recall_with_few_pairs(monkeypatch):
    monkeypatch.setattr(neighbors, "_TILE_SIZE", 64)
    points = np.random.default_rng(0).standard_normal((2000, 5))
    pair_counts = []

    def get_distances(rows, columns):
        pair_counts.append(len(rows) * len(columns))
        return make_distance_function(points)(rows, columns)

    with limit_threads(1):
        actual = find_nearest_neighbors(get_distances, np.arange(2000), 5).indices
    assert sum(pair_counts) < 2000**2 / 2
    assert (actual[:, :, None] == find_neighbors_by_sorting(points, 5)[:, None]).any(
        axis=2
    ).mean() > 0.9
    with limit_threads(2):
        assert np.array_equal(
            find_nearest_neighbors(get_distances, np.arange(2000), 5).indices, actual
        )
