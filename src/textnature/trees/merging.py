"""The minimum-cost tree that can be assembled from the clusters of several trees.

A tree's cost is a sum over its inner nodes, and a node's term depends only on the three sets of
leaves that meet there. So the best way to build a cluster from two smaller ones does not depend
on the rest of the tree, and dynamic programming over all known clusters is exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textnature.trees.regrafting import SearchTree, reroot_at_leaf
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel


class Clusters(NamedTuple):
    """Leaf sets that exclude leaf 0. A key is the sum of the random keys of the leaves."""

    keys: Ints
    min_leaves: Ints  # the lowest-numbered leaf
    sizes: Floats
    within_sums: Floats


def generate_leaf_keys(leaf_count: int) -> Ints:
    """Return random 64-bit keys, whose wrapping sums serve as hashes of leaf sets."""
    return np.random.default_rng(0).integers(-(2**63), 2**63, leaf_count)


def extract_clusters(tree: SearchTree, keys: Ints) -> Clusters:
    reroot_at_leaf(tree, 0)
    keys, min_leaves = _compute_cluster_keys(tree.children, tree.inner_nodes, keys)
    return Clusters(keys[1:], min_leaves[1:], tree.sizes[1:], tree.within_sums[1:])


def enumerate_clusters(centered: Floats) -> Clusters:
    """Return every leaf set, so that merging finds the global optimum. Takes exponential time."""
    masks = 2 * np.arange(1, 2 ** (len(centered) - 1))
    members = (masks[:, None] >> np.arange(len(centered))) & 1
    within_sums = (members @ centered * members).sum(axis=1) / 2
    keys = members @ generate_leaf_keys(len(centered))
    return Clusters(
        keys, members.argmax(axis=1), members.sum(axis=1, dtype=np.float64), within_sums
    )


def merge_trees(trees: Sequence[Clusters], leaf_count: int) -> Ints:
    """Return the parent array of the minimum-cost tree whose clusters all occur in `trees`."""
    keys, min_leaves, sizes, within_sums = map(np.concatenate, zip(*trees, strict=True))
    sorted_keys, unique_indices = np.unique(keys, return_index=True)
    # Both parts of a cluster then come before it, and the part with its lowest leaf just before.
    sort_order = np.lexsort((sizes[unique_indices], -min_leaves[unique_indices]))
    selected_indices = unique_indices[sort_order]
    clusters = Clusters(
        keys[selected_indices],
        min_leaves[selected_indices],
        sizes[selected_indices],
        within_sums[selected_indices],
    )
    splits = _find_best_splits(clusters, sorted_keys, np.argsort(sort_order), leaf_count)
    return _assemble_parents(splits, clusters.min_leaves, leaf_count)


@kernel
def _compute_cluster_keys(children: Ints, inner_nodes: Ints, leaf_keys: Ints) -> tuple[Ints, Ints]:
    """Return each node's key and minimum leaf, both (nodes,). Shapes are as in `SearchTree`."""
    keys, min_leaves = np.arange(len(children)), np.arange(len(children))
    for leaf in range(len(leaf_keys)):
        keys[leaf] = leaf_keys[leaf]
    for index in range(len(leaf_keys) - 3, -1, -1):
        node = inner_nodes[index]
        left, right = children[node, 0], children[node, 1]
        keys[node] = keys[left] + keys[right]
        min_leaves[node] = min(min_leaves[left], min_leaves[right])
    return keys, min_leaves


@kernel
def _find_best_splits(
    clusters: Clusters, sorted_keys: Ints, cluster_indices: Ints, leaf_count: int
) -> Ints:
    """Return the minimum-cost split of each cluster, (clusters, 2); -1 for a leaf.

    `cluster_indices[i]` is the index in `clusters` of `sorted_keys[i]`.
    """
    keys, min_leaves, sizes, within_sums = clusters
    costs = np.zeros(len(keys))
    splits = np.empty((len(keys), 2), np.int64)
    first = 0
    for cluster in range(len(keys)):
        splits[cluster, 0] = splits[cluster, 1] = -1
        if min_leaves[cluster] != min_leaves[first]:
            first = cluster
        for part in range(first, cluster):
            key = keys[cluster] - keys[part]
            low, high = 0, len(keys) - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if sorted_keys[middle] < key else (low, middle)
            if sorted_keys[low] != key:
                continue
            complement = cluster_indices[low]
            p, q, r = sizes[part], sizes[complement], leaf_count - sizes[cluster]
            wp, wq, wr = within_sums[part], within_sums[complement], within_sums[cluster]
            term = p * (p - 1) * (wp - wq - wr) + q * (q - 1) * (wq - wp - wr)
            cost = costs[part] + costs[complement] + (term + r * (r - 1) * (wr - wp - wq)) / 2
            if splits[cluster, 0] < 0 or cost < costs[cluster]:
                costs[cluster], splits[cluster, 0], splits[cluster, 1] = cost, part, complement
    return splits


@kernel
def _assemble_parents(splits: Ints, min_leaves: Ints, leaf_count: int) -> Ints:
    """Expand the last cluster, which has every leaf except 0, into a (2n - 2,) parent array."""
    parents = np.arange(2 * leaf_count - 2)
    clusters = np.arange(2 * leaf_count - 2)  # The cluster of each inner node.
    parents[0], parents[leaf_count], clusters[leaf_count] = -1, 0, len(splits) - 1
    node_count = leaf_count + 1
    for node in range(leaf_count, 2 * leaf_count - 2):
        for side in range(2):
            part = splits[clusters[node], side]
            if splits[part, 0] < 0:
                parents[min_leaves[part]] = node
            else:
                parents[node_count], clusters[node_count] = node, part
                node_count += 1
    return parents
