import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import silhouette_samples

from tests.clustering.reference import compute_best_move_gain, make_blobs, sum_cluster_norms
from textnature.clustering.centroids import compute_silhouettes, refine_labels, run_spherical_kmeans


@pytest.mark.parametrize("seed", range(3))
def test_silhouettes_match_sklearn(seed):
    vectors, labels = make_blobs(4, 10, noise=0.4, seed=seed)
    labels[0] = 4  # A singleton cluster.
    expected = silhouette_samples(vectors, labels, metric="cosine")
    assert compute_silhouettes(vectors, labels) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_refine_labels_reaches_local_optimum(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((30, 40)) * (rng.random((30, 40)) < 0.2)
    initial_labels = np.arange(30) % 4
    labels = refine_labels(csr_array(matrix), initial_labels)
    assert set(labels) == {0, 1, 2, 3}
    assert sum_cluster_norms(matrix, labels) > sum_cluster_norms(matrix, initial_labels)
    assert compute_best_move_gain(matrix, labels) < 1e-4


def test_spherical_kmeans_never_empties_a_cluster():
    vectors = np.repeat(np.eye(2), 3, axis=0)
    assert set(run_spherical_kmeans(vectors, np.array([0, 0, 2, 1, 1, 2]))) == {0, 1, 2}
