"""Centroid-based assignment, refinement and scoring of clusters of unit vectors."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array

from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel
from textnature.utils.parallel import map_row_batches

_MAX_ITERATIONS = 20
# Iteration stops when at most this fraction of the points changes cluster.
_TOLERANCE = 0.002
_BATCH_SIZE = 5000


def compact_labels(labels: Ints) -> Ints:
    """Relabel with consecutive integers from 0."""
    return np.unique(labels, return_inverse=True)[1]


def sum_by_cluster(matrix: Any, labels: Ints) -> Any:
    """Return (clusters, columns): the sum of each cluster's rows of a dense or sparse `matrix`."""
    row_count = len(labels)
    indicator = (np.ones(row_count, np.float32), labels, np.arange(row_count + 1))
    return csc_array(indicator, (labels.max() + 1, row_count)) @ matrix


def compute_centroids(vectors: Floats, labels: Ints) -> Floats:
    return normalize_rows(sum_by_cluster(vectors, labels))


def compute_centroid_cosines(matrix: csr_array, labels: Ints) -> Floats:
    """Return (clusters, clusters): the cosines between the centroids of sparse rows."""
    sums = sum_by_cluster(matrix, labels)
    gram: Floats = (sums @ sums.T).toarray()
    norms = np.maximum(np.sqrt(gram.diagonal()), 1e-9)
    gram /= np.outer(norms, norms)
    return gram


def assign_nearest_centroid(vectors: Floats, labels: Ints) -> Ints:
    """Extend `labels`, which covers a prefix of `vectors`, to all of them."""
    labeled, unlabeled = np.split(vectors, [len(labels)])
    return np.concatenate([labels, _find_nearest(unlabeled, compute_centroids(labeled, labels))])


def _find_nearest(vectors: Floats, centroids: Floats) -> Ints:
    batches = map_row_batches(
        lambda rows: (vectors[rows] @ centroids.T).argmax(axis=1), len(vectors)
    )
    return np.concatenate(batches)


def run_spherical_kmeans(vectors: Floats, labels: Ints) -> Ints:
    """Run Lloyd's iterations from `labels` until they converge or would empty a cluster."""
    for _ in range(_MAX_ITERATIONS):
        new_labels = _find_nearest(vectors, compute_centroids(vectors, labels))
        if np.count_nonzero(np.bincount(new_labels)) <= labels.max():
            break
        moved_fraction = np.mean(new_labels != labels)
        labels = new_labels
        if moved_fraction <= _TOLERANCE:
            break
    return labels


def refine_labels(matrix: csr_array, labels: Ints) -> Ints:
    """Hartigan's method: move single points to maximize the total norm of the cluster sums.

    With many sparse columns a point dominates its own centroid, so Lloyd's iterations stall.
    """
    labels = labels.astype(np.int64)
    sums = np.ascontiguousarray(sum_by_cluster(matrix, labels).toarray().T, np.float32)
    sizes = np.bincount(labels)
    csr_arrays = (
        matrix.data.astype(np.float32),
        matrix.indices.astype(np.int64),
        matrix.indptr.astype(np.int64),
    )
    for _ in range(_MAX_ITERATIONS):
        squares = np.einsum("ij,ij->j", sums, sums, dtype=np.float64)
        moved_count = sum(
            _move_points(*csr_arrays, start, start + _BATCH_SIZE, labels, sizes, sums, squares)
            for start in range(0, len(labels), _BATCH_SIZE)
        )
        if moved_count <= _TOLERANCE * len(labels):
            break
    return labels


def compute_silhouettes(vectors: Floats, labels: Ints) -> Floats:
    """Return (points,): the cosine silhouette, computed from cluster sums in linear time."""
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return np.zeros(len(labels))
    sums = sum_by_cluster(vectors, labels)

    def compute_batch(rows: slice) -> Floats:
        batch = vectors[rows]
        own_sizes = sizes[labels[rows]]
        assigned = (np.arange(len(batch)), labels[rows])
        similarities = batch @ sums.T
        intra_sums = similarities[assigned] - np.einsum("ij,ij->i", batch, batch)
        intra_distances = np.maximum(1 - intra_sums / np.maximum(own_sizes - 1, 1), 0)
        similarities /= sizes
        similarities[assigned] = -np.inf
        inter_distances = np.maximum(1 - similarities.max(axis=1), 0)
        scales = np.maximum(np.maximum(intra_distances, inter_distances), 1e-5)
        return np.where(own_sizes > 1, (inter_distances - intra_distances) / scales, 0)

    return np.concatenate(map_row_batches(compute_batch, len(labels)))


def compute_leading_silhouettes(components: Floats, labels: Ints) -> Floats:
    """`compute_silhouettes` along the first k principal components, which span k centroids."""
    return compute_silhouettes(normalize_rows(components[:, : labels.max() + 1]), labels)


def compute_centralities(vectors: Floats, labels: Ints) -> Floats:
    """Return (points,): the cosine of each with its centroid."""
    centroids = compute_centroids(vectors, labels)
    return np.concatenate(
        map_row_batches(
            lambda rows: np.einsum("ij,ij->i", vectors[rows], centroids[labels[rows]]), len(labels)
        )
    )


@kernel
def _move_points(
    data: Floats,
    indices: Ints,
    indptr: Ints,
    start: int,
    stop: int,
    labels: Ints,
    sizes: Ints,
    sums: Floats,
    squares: Floats,
) -> int:
    """Move each CSR row in `start:stop` to its best cluster; return the number of moves.

    Updates `labels`, `sizes`, `sums` (columns, clusters) and `squares`, the sums' squared norms.
    Adding x to a sum s makes its squared norm s.s + 2 s.x + x.x. No cluster is emptied.
    """
    products = np.empty(len(sizes), np.float32)
    gains = np.empty(len(sizes))
    norms = np.empty(len(sizes))
    for cluster in range(len(sizes)):
        norms[cluster] = np.sqrt(squares[cluster])
    moved_count = 0
    for point in range(start, min(stop, len(labels))):
        source = labels[point]
        if sizes[source] == 1:
            continue
        products[:] = 0
        point_square = 0.0
        for entry in range(indptr[point], indptr[point + 1]):
            value = data[entry]
            column_sums = sums[indices[entry]]
            point_square += value * value
            for cluster in range(len(sizes)):
                products[cluster] += value * column_sums[cluster]
        source_square = max(squares[source] - 2 * products[source] + point_square, 0.0)
        target = source
        best_gain = norms[source] - np.sqrt(source_square) + 1e-6
        for cluster in range(len(sizes)):  # Apart from the search, so that it is vectorized.
            new_square = squares[cluster] + 2 * products[cluster] + point_square
            gains[cluster] = np.sqrt(new_square) - norms[cluster]
        for cluster in range(len(sizes)):
            if gains[cluster] > best_gain and cluster != source:
                target = cluster
                best_gain = gains[cluster]
        if target != source:
            for entry in range(indptr[point], indptr[point + 1]):
                sums[indices[entry], source] -= data[entry]
                sums[indices[entry], target] += data[entry]
            squares[source] = source_square
            squares[target] += 2 * products[target] + point_square
            norms[source] = np.sqrt(squares[source])
            norms[target] = np.sqrt(squares[target])
            sizes[source] -= 1
            sizes[target] += 1
            labels[point] = target
            moved_count += 1
    return moved_count
