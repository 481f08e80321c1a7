"""Reference implementations and test data for `textnature.clustering`."""

import numpy as np


def sum_cluster_norms(matrix, labels):
    """Return the objective that `refine_labels` maximizes."""
    return sum(np.linalg.norm(matrix[labels == label].sum(axis=0)) for label in set(labels))


def compute_best_move_gain(matrix, labels):
    """Return the largest objective gain from moving one point without emptying a cluster."""
    gains = [0.0]
    for point in np.flatnonzero(np.bincount(labels)[labels] > 1):
        for label in set(labels):
            new_labels = labels.copy()
            new_labels[point] = label
            gains.append(sum_cluster_norms(matrix, new_labels) - sum_cluster_norms(matrix, labels))
    return max(gains)


def make_blobs(cluster_count, cluster_size, noise=0.15, seed=0, feature_count=30):
    """Return shuffled unit vectors around random centers, and their labels."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(range(cluster_count), cluster_size))
    vectors = rng.standard_normal((cluster_count, feature_count))[labels]
    vectors += noise * feature_count**0.5 * rng.standard_normal(vectors.shape)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels


def is_same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))
