import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import entropy

from textnature.manifold import tsne
from textnature.manifold.mds import compute_classical_mds, compute_stress_mds
from textnature.manifold.projections import project_points
from textnature.metrics.silhouette import compute_silhouette
from textnature.utils.parallel import limit_threads

METHODS = ["tsne", "classical", "stress"]


def make_blobs(point_count):
    cluster_labels = np.arange(point_count) % 3
    vectors = 12 * np.eye(8)[cluster_labels] + np.random.default_rng(0).standard_normal(
        (point_count, 8)
    )
    return vectors, [str(label) for label in cluster_labels]


def make_distance_function(vectors):
    return lambda rows, columns: cdist(vectors[rows], vectors[columns])


@pytest.mark.parametrize("point_count", [2, 3, 30, 600])
@pytest.mark.parametrize("compute_mds", [compute_classical_mds, compute_stress_mds])
def test_mds_recovers_planar_points(compute_mds, point_count):
    distances = pdist(np.random.default_rng(0).random((point_count, 2)) * [3, 1])
    assert pdist(compute_mds(squareform(distances))) == pytest.approx(distances, abs=1e-6)


def test_stress_mds_matches_scikit_learn():
    from sklearn.manifold import smacof

    distances = pdist(make_blobs(40)[0])
    initial_points = compute_classical_mds(squareform(distances))
    reference_points, _ = smacof(squareform(distances), init=initial_points, n_init=1, eps=1e-9)
    stress, reference_stress, initial_stress = (
        ((pdist(points) - distances) ** 2).sum()
        for points in (compute_stress_mds(squareform(distances)), reference_points, initial_points)
    )
    assert stress == pytest.approx(reference_stress, rel=0.02)
    assert stress < 0.9 * initial_stress


def test_affinities_match_perplexity():
    distances = np.sort(0.9 + 0.1 * np.random.default_rng(0).random((20, 50)))
    assert np.exp(entropy(tsne.compute_affinities(distances, 7), axis=1)) == pytest.approx(
        7, rel=0.01
    )


def test_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((2, 6)).astype(np.float32)
    neighbors = (np.arange(6)[:, None] + [1, 2, 3]) % 6
    weights = (rng.dirichlet([1, 1, 1], 6) / 12).astype(np.float32)
    target = np.zeros((6, 6))
    np.put_along_axis(target, neighbors, weights, axis=1)

    def compute_divergence(points):
        return entropy(squareform(target + target.T), 1 / (1 + pdist(points.T) ** 2))

    steps = 1e-5 * np.eye(12).reshape(12, 2, 6)
    expected = [
        (compute_divergence(points + step) - compute_divergence(points - step)) / 2e-5
        for step in steps
    ]
    gradient = tsne._compute_gradient(points, neighbors, weights, 1.0)
    assert 4 * gradient.ravel() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("point_count", [12, 90, 2500])
def test_projection_separates_clusters_with_and_without_landmarks(method, point_count):
    vectors, labels = make_blobs(point_count)
    embeddings = []
    for jobs in (1, 2):
        with limit_threads(jobs):
            embeddings.append(
                project_points(
                    make_distance_function(vectors),
                    np.arange(point_count),
                    method,
                    landmark_count=90,
                )
            )
    assert compute_silhouette(embeddings[0], labels) > 0.7
    assert np.array_equal(*embeddings)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("point_count", [2, 3, 4, 5, 6, 40])
@pytest.mark.parametrize(
    "distinct_count", [1, 2, 40], ids=["identical", "two kinds", "equidistant"]
)
def test_degenerate_distances_give_finite_coordinates(method, point_count, distinct_count):
    vectors = np.eye(distinct_count)[np.arange(point_count) % distinct_count]
    points = project_points(
        make_distance_function(vectors), np.arange(point_count), method, landmark_count=20
    )
    assert points.shape == (point_count, 2)
    assert np.isfinite(points).all()
    assert points.any() == (distinct_count > 1)


def test_silhouette_ignores_unlabeled_points():
    points = np.array([[0, 0], [0, 3], [4, 0], [4, 3], [2, 2.0]])
    assert compute_silhouette(points, ["a", "a", "b", "b", None]) == pytest.approx((4.5 - 3) / 4.5)
    assert compute_silhouette(points, ["a", "a", None, None, None]) is None
    assert compute_silhouette(points, list("abcde")) is None


def test_tsne_of_unclustered_data_spans_both_dimensions():
    points = project_points(
        make_distance_function(np.random.default_rng(0).random((14, 200))), np.arange(14)
    )
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    assert spreads[1] > 0.3 * spreads[0]
