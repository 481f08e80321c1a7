"""Standard clustering algorithms on NumPy arrays."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from textnature.clustering.agglomeration import Dendrogram
from textnature.clustering.centroids import compact_labels, sum_by_cluster
from textnature.exceptions import InputError
from textnature.neighbors import find_nearest_neighbors
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import is_worker_thread

_MAX_AFFINITY_ITERATIONS = 300
_MAX_GRAPH_DEGREE = 20


def ward(vectors: Floats, count: int) -> Ints:
    """Cluster unit vectors by Ward's method.

    Parameters
    ----------
    vectors : ndarray of shape (n_samples, n_features)
        Rows of unit length.
    count : int
        The number of clusters. Tied merge heights can give fewer.

    Returns
    -------
    ndarray of shape (n_samples,)
        Cluster labels, consecutive from 0.
    """
    return Dendrogram.from_ward_linkage(vectors).cut_by_count(count)


def kmeans(vectors: Floats, count: int, seed: int = 0, starts: int = 10) -> Ints:
    """Cluster vectors by k-means with k-means++ initialization.

    Parameters
    ----------
    vectors : ndarray of shape (n_samples, n_features)
        Feature vectors, or the rows of a pairwise matrix.
    count : int
        The number of clusters. Duplicate rows can give fewer.
    seed : int, default=0
        The random seed.
    starts : int, default=10
        The number of initializations; the one with the lowest inertia is kept.

    Returns
    -------
    ndarray of shape (n_samples,)
        Cluster labels, consecutive from 0.

    Raises
    ------
    ValueError
        If `count` is not from 1 to n_samples.
    """
    from sklearn.cluster import KMeans

    with suppress_sklearn_warnings():
        return compact_labels(KMeans(count, n_init=starts, random_state=seed).fit_predict(vectors))


def spectral(similarities: Floats, count: int, seed: int = 0, starts: int = 10) -> Ints:
    """Cluster a similarity matrix by spectral clustering.

    Parameters
    ----------
    similarities : ndarray of shape (n_samples, n_samples)
        A symmetric matrix. Negative values are treated as 0.
    count : int
        The number of clusters. From n_samples up, every sample is its own cluster.
    seed : int, default=0
        The random seed.
    starts : int, default=10
        The number of k-means initializations on the spectral embedding.

    Returns
    -------
    ndarray of shape (n_samples,)
        Cluster labels, consecutive from 0.
    """
    from sklearn.cluster import spectral_clustering

    if count >= len(similarities):
        return np.arange(len(similarities))
    # A small weight on every edge keeps the graph connected.
    graph = np.maximum(similarities, 0, dtype=np.float64) + 1e-6
    with suppress_sklearn_warnings():
        labels = spectral_clustering(graph, n_clusters=count, n_init=starts, random_state=seed)
    return compact_labels(labels)


def affinity(similarities: Floats, count: int | None = None, seed: int = 0) -> Ints:
    """Cluster a similarity matrix by Affinity Propagation.

    Parameters
    ----------
    similarities : ndarray of shape (n_samples, n_samples)
        A symmetric matrix. Its median is the initial preference.
    count : int, optional
        The number of clusters. If given, the preference is raised until there are at least as
        many, which are then merged by average linkage.
    seed : int, default=0
        The random seed.

    Returns
    -------
    ndarray of shape (n_samples,)
        Cluster labels, consecutive from 0.

    Raises
    ------
    InputError
        If the algorithm finds no exemplars.

    Warns
    -----
    sklearn.exceptions.ConvergenceWarning
        If the labels come from a run that did not converge, even with increased damping.
    """
    from sklearn.exceptions import ConvergenceWarning

    labels, converged = fit_affinity(similarities, count, seed)
    if not converged:
        message = (
            f"Affinity Propagation did not converge in {_MAX_AFFINITY_ITERATIONS} iterations; "
            "the cluster labels may be degenerate."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return labels


def leiden(similarities: Floats, count: int | None = None, seed: int = 0) -> Ints:
    """Cluster the nearest-neighbor graph by Leiden modularity optimization.

    Parameters
    ----------
    similarities : ndarray of shape (n_samples, n_samples)
        A symmetric matrix, which gives each sample's neighbors (at most 20) and the edge weights.
    count : int, optional
        The number of clusters. If given, the resolution is raised until there are at least as
        many, which are then merged by average linkage.
    seed : int, default=0
        The random seed.

    Returns
    -------
    ndarray of shape (n_samples,)
        Cluster labels, consecutive from 0.
    """
    from graspologic_native import leiden_csr

    node_count = len(similarities)
    degree = min(_MAX_GRAPH_DEGREE, max(1, round(node_count**0.5) - 1))
    neighbors = find_nearest_neighbors(
        lambda rows, columns: -similarities[np.ix_(rows, columns)], np.arange(node_count), degree
    )
    weights = np.maximum(-neighbors.distances.ravel(), 1e-6)
    indptr = np.arange(node_count + 1) * degree
    graph = csr_array((weights, neighbors.indices.ravel(), indptr), (node_count, node_count))
    graph = graph + graph.T
    csr_arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
    for step in range(15):
        _, communities = leiden_csr(
            *csr_arrays, node_count, resolution=1.5**step, iterations=3, seed=seed
        )
        labels = compact_labels(np.array([communities[node] for node in range(node_count)]))
        if labels.max() + 1 >= (count or 1):
            break
    return _merge_to_count(labels, similarities, count)


def fit_affinity(similarities: Floats, cluster_count: int | None, seed: int) -> tuple[Ints, bool]:
    """Return the labels of `affinity` and whether its final run converged, without a warning."""
    from sklearn.cluster import affinity_propagation

    for preference in np.quantile(similarities, [0.5, 0.75, 0.9, 0.99]):
        for damping in (0.5, 0.9):  # Higher damping is slower, but prevents oscillation.
            with suppress_sklearn_warnings():
                _, labels, iteration_count = affinity_propagation(
                    similarities.astype(np.float64),
                    preference=preference,
                    damping=damping,
                    max_iter=_MAX_AFFINITY_ITERATIONS,
                    random_state=seed,
                    return_n_iter=True,
                )
            converged = iteration_count < _MAX_AFFINITY_ITERATIONS
            if converged:
                break
        if labels.min() < 0:
            raise InputError(
                "Affinity Propagation found no clusters for these texts; use another `algorithm`."
            )
        labels = compact_labels(labels)
        if labels.max() + 1 >= (cluster_count or 1):
            break
    return _merge_to_count(labels, similarities, cluster_count), converged


def _merge_to_count(labels: Ints, similarities: Floats, cluster_count: int | None) -> Ints:
    """Merge clusters by average linkage, starting from singletons if `labels` has too few."""
    if cluster_count is None:
        return labels
    if labels.max() + 1 < cluster_count:
        labels = np.arange(len(similarities))
    sizes = np.bincount(labels)
    means = sum_by_cluster(sum_by_cluster(similarities, labels).T, labels) / np.outer(sizes, sizes)
    return Dendrogram.from_average_linkage(means.max() - means).cut_by_count(cluster_count)[labels]


@contextmanager
def suppress_sklearn_warnings() -> Iterator[None]:
    """Run scikit-learn on one thread, without its warnings about ties and convergence.

    Warning filters are process-wide, so for worker threads the calling thread must enter this too.
    """
    with ExitStack() as stack:
        # scikit-learn loads its OpenMP library after the caller's thread limit was set.
        stack.enter_context(threadpool_limits(1))
        if not is_worker_thread():
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore", UserWarning)
            warnings.simplefilter("ignore", RuntimeWarning)
        yield
