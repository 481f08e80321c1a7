from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import affinity_propagation
from sklearn.exceptions import ConvergenceWarning

from tests.clustering.reference import is_same_partition, make_blobs
from textnature.clustering import algorithms, classic
from textnature.clustering import reduced_features as points_module
from textnature.clustering.algorithms import ALGORITHMS, cluster_points, plan_clustering
from textnature.clustering.cluster_count import search_counts
from textnature.clustering.grouping import fit_clusters
from textnature.clustering.levels import find_hierarchy_levels
from textnature.clustering.links import cluster_by_links, compute_link_strengths
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.stability import compute_confidences, compute_stabilities
from textnature.measures.pairwise import CosineDistance, ManhattanDistance


@pytest.mark.parametrize(("cluster_count", "cluster_size"), [(2, 60), (3, 3), (7, 15), (40, 6)])
def test_search_finds_true_cluster_count(cluster_count, cluster_size):
    vectors, labels = make_blobs(cluster_count, cluster_size, noise=0.1)
    assert is_same_partition(cluster_points(ReducedFeatures.from_vectors(vectors)), labels)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_algorithm_recovers_separated_clusters_and_respects_count(algorithm):
    vectors, labels = make_blobs(4, 15, noise=0.1)
    points = ReducedFeatures.from_distances(cdist(vectors, vectors))
    assert is_same_partition(cluster_points(points, algorithm), labels)
    for cluster_count in (1, 2, 9):
        assert set(cluster_points(points, algorithm, cluster_count)) == set(range(cluster_count))


def test_points_outside_sample_join_nearest_centroid(monkeypatch):
    monkeypatch.setattr(algorithms, "MAX_PAIRWISE_POINTS", 40)
    vectors, labels = make_blobs(3, 50, noise=0.1)
    assert is_same_partition(
        cluster_points(ReducedFeatures.from_vectors(vectors), "spectral", 3), labels
    )


def test_landmarks_approximate_full_matrix(monkeypatch):
    for name, value in {
        "_MAX_ALL_PAIRS_COUNT": 30,
        "_LANDMARK_COUNT": 30,
        "_BATCH_SIZE": 50,
    }.items():
        monkeypatch.setattr(points_module, name, value)
    vectors, labels = make_blobs(3, 50, noise=0.1)
    points = ReducedFeatures.from_pairwise(ManhattanDistance(vectors), np.arange(150))
    assert is_same_partition(cluster_points(points), labels)


@pytest.mark.parametrize(
    "algorithm", [classic.spectral, classic.affinity, classic.leiden, cluster_by_links]
)
def test_disconnected_graph_yields_its_components(algorithm):
    labels = np.arange(12) % 3
    assert is_same_partition(algorithm((labels[:, None] == labels) * 1.0, 3), labels)


@pytest.mark.parametrize(
    "algorithm", [classic.spectral, classic.affinity, classic.leiden, cluster_by_links]
)
def test_equal_similarities_yield_valid_labels(algorithm):
    cluster_labels = algorithm(np.ones((6, 6)), 2)
    assert len(cluster_labels) == 6
    assert set(cluster_labels) in ({0}, {0, 1})


def test_link_strengths_discount_hubs():
    labels = np.arange(12) // 3
    similarities = (labels[:, None] == labels) * 0.2
    is_hub = np.arange(12) == 0
    strengths = compute_link_strengths(similarities + 0.5 * np.add.outer(is_hub * 1, is_hub * 1))
    is_same_cluster = (labels[:, None] == labels) & ~np.eye(12, dtype=bool)
    assert strengths[is_same_cluster].min() > strengths[labels[:, None] != labels].max()


def test_small_low_signal_corpus_uses_links():
    noise = np.random.default_rng(0).standard_normal((20, 400))
    assert plan_clustering(ReducedFeatures.from_vectors(noise)).algorithm == "links"
    assert plan_clustering(ReducedFeatures.from_vectors(make_blobs(4, 5)[0])).algorithm == "auto"


def test_hierarchy_levels_recover_nested_clusters():
    rng = np.random.default_rng(0)
    fine_labels = rng.permutation(np.arange(240) % 12)
    vectors = np.hstack([1.2 * np.eye(3)[fine_labels % 3], np.eye(12)[fine_labels]])
    points = ReducedFeatures.from_vectors(vectors + 0.12 * rng.standard_normal(vectors.shape))
    search = search_counts(points)
    assert is_same_partition(
        find_hierarchy_levels(points, fine_labels, search)["coarser"], fine_labels % 3
    )
    assert is_same_partition(
        find_hierarchy_levels(points, fine_labels % 3, search)["finer"], fine_labels
    )


def test_arbitrary_split_has_low_stability_and_confidence():
    vectors, labels = make_blobs(3, 30, noise=0.1)
    points = ReducedFeatures.from_vectors(vectors)
    cluster_labels = np.where((labels == 2) & (np.arange(90) % 2 == 0), 3, labels)
    stability = compute_stabilities(points, cluster_labels, "auto")
    confidence = compute_confidences(points, cluster_labels)
    assert stability[:2].min() > stability[2:].max()
    assert confidence[labels < 2].min() > confidence[labels == 2].max()


def prevent_convergence(monkeypatch):
    """Require more stable iterations than the iteration limit allows."""
    replacement = partial(affinity_propagation, convergence_iter=1000)
    monkeypatch.setattr("sklearn.cluster.affinity_propagation", replacement)


@pytest.mark.parametrize("cluster_count", [None, 2])
def test_affinity_warns_once_without_convergence(monkeypatch, cluster_count):
    prevent_convergence(monkeypatch)
    vectors, _ = make_blobs(3, 5, noise=0.1)
    with pytest.warns(ConvergenceWarning, match="did not converge in 300 iterations") as records:
        labels = classic.affinity(vectors @ vectors.T, cluster_count)
    assert [record.filename for record in records] == [__file__]
    assert len(labels) == len(vectors)


@pytest.mark.filterwarnings("error")
def test_affinity_does_not_warn_after_convergence():
    vectors, labels = make_blobs(3, 5, noise=0.1)
    assert is_same_partition(classic.affinity(vectors @ vectors.T), labels)


@pytest.mark.filterwarnings("error")
def test_result_reports_convergence_without_warning(monkeypatch):
    vectors, _ = make_blobs(3, 5, noise=0.1)
    space = CosineDistance(vectors)
    rows = np.arange(len(vectors))
    assert fit_clusters(space, rows, "affinity").converged is True
    prevent_convergence(monkeypatch)
    assert fit_clusters(space, rows, "affinity").converged is False
    assert fit_clusters(space, rows, "auto").converged is True
