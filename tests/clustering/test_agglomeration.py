import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from textnature.clustering.agglomeration import Dendrogram
from textnature.linalg.vectors import normalize_rows


def compute_comembership(labels):
    return labels[:, None] == labels


@pytest.mark.parametrize("point_count", [2, 3, 17, 200])
def test_dendrogram_cuts_match_scipy(point_count):
    vectors = normalize_rows(np.random.default_rng(point_count).standard_normal((point_count, 6)))
    for dendrogram, reference in (
        (Dendrogram.from_ward_linkage(vectors), linkage(vectors, "ward")),
        (Dendrogram.from_average_linkage(squareform(pdist(vectors))), linkage(vectors, "average")),
    ):
        for cluster_count in range(1, point_count + 1):
            expected = fcluster(reference, cluster_count, "maxclust")
            assert np.array_equal(
                compute_comembership(dendrogram.cut_by_count(cluster_count)),
                compute_comembership(expected),
            )
    expected = fcluster(reference, 1.1, "distance")
    assert np.array_equal(
        compute_comembership(dendrogram.cut_by_height(1.1)), compute_comembership(expected)
    )


def test_single_point_forms_one_cluster():
    assert Dendrogram.from_ward_linkage(np.ones((1, 1))).cut_by_count(3).tolist() == [0]


@given(st.integers(2, 60), st.integers(0, 1000))
def test_tied_distances_give_valid_hierarchy(point_count, seed):
    distances = np.random.default_rng(seed).choice([0.1, 0.7], (point_count, point_count))
    dendrogram = Dendrogram.from_average_linkage(distances)
    cuts = [dendrogram.cut_by_count(cluster_count) for cluster_count in range(1, point_count + 1)]
    assert cuts[0].max() == 0
    assert cuts[-1].tolist() == list(range(point_count))
    assert (dendrogram.heights[1:] <= dendrogram.heights[dendrogram.parents[1:]]).all()
    assert all(labels.max() < cluster_count for cluster_count, labels in enumerate(cuts, 1))
