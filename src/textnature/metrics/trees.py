"""Agreement between a tree and leaf labels. Unlabeled leaves are pruned first.

The distance between two leaves is the number of inner nodes on the path between them.
"""

from collections.abc import Sequence
from math import fsum

import numpy as np

from textnature.trees.tree import Tree
from textnature.utils.arrays import Ints


def compute_clustering_error(tree: Tree, labels: Sequence[str | None]) -> int:
    """Return the excess intra-label path length; 0 if every label is a clade.

    A branch of other labels attached between `a` and `m - a` of a label's leaves lengthens
    `a (m - a)` paths. Each label needs one attachment, so its minimum-cost one is not counted.
    """
    tree, counts = _count_labels(tree, labels)
    totals = counts[-1]
    first, second = tree.joins[:-1].T
    # (3, inner nodes, labels): the leaves of each label in each branch of each node.
    branches = np.stack([counts[first], counts[second], totals - counts[tree.leaf_count : -1]])
    largest = branches.max(axis=0)
    costs = np.where(branches.min(axis=0) == 0, largest * (totals - largest), 0)
    return sum(int(column.sum() - column[column > 0].min()) for column in costs.T if column.any())


def compute_dendrogram_silhouette(tree: Tree, labels: Sequence[str | None]) -> float:
    """DSC: the mean of (b - a) / max(a, b), where a is a leaf's mean distance to its own label and
    b to all other leaves. A leaf scores 0 if it is alone in its label, or if there is one label."""
    tree, counts = _count_labels(tree, labels)
    leaf_count = tree.leaf_count
    totals = counts[-1]
    # The number of edges from each node to all the leaves of each label. A step down brings the
    # leaves below one edge nearer and takes all others one further; the root's two edges are one.
    edge_lengths = np.ones((tree.root + 1, 1), dtype=np.int64)
    edge_lengths[[tree.root, tree.joins[-1, 0]]] = 0
    path_sums = edge_lengths * (totals - 2 * counts)
    path_sums[-1] = (edge_lengths * counts).sum(axis=0)
    for node in range(tree.root, leaf_count - 1, -1):
        path_sums[tree.joins[node - leaf_count]] += path_sums[node]

    label_indices = counts[:leaf_count].argmax(axis=1)
    [scored_leaves] = np.nonzero((totals[label_indices] > 1) & (totals[label_indices] < leaf_count))
    class_sizes = totals[label_indices[scored_leaves]]
    intra_sums = path_sums[scored_leaves, label_indices[scored_leaves]]
    intra_means = intra_sums / (class_sizes - 1) - 1
    inter_means = (path_sums[scored_leaves].sum(axis=1) - intra_sums) / (
        leaf_count - class_sizes
    ) - 1
    return fsum((inter_means - intra_means) / np.maximum(intra_means, inter_means)) / leaf_count


def _count_labels(tree: Tree, labels: Sequence[str | None]) -> tuple[Tree, Ints]:
    """The tree of the labelled leaves, and (nodes, labels): each label's leaves under each node."""
    present_labels = [label for label in labels if label is not None]
    if len(present_labels) < len(labels):
        tree = tree.prune_to_leaves(
            [leaf for leaf, label in enumerate(labels) if label is not None]
        )
    columns = {label: column for column, label in enumerate(dict.fromkeys(present_labels))}
    membership = np.eye(len(columns), dtype=np.int64)[[columns[label] for label in present_labels]]
    return tree, tree.sum_over_leaves(membership)
