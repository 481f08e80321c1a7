from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trees import reference
from textnature.metrics.trees import compute_clustering_error, compute_dendrogram_silhouette

LABELS = st.lists(st.sampled_from("abc"), min_size=3, max_size=12)


def test_clustering_error_matches_first_paper_table_1():
    labels = ["AC"] * 2 + ["AP"] * 3 + ["EAP"] * 2 + ["MdC"] * 2 + ["NM"] * 3 + ["WS"] * 2
    # A tree whose paths within labels are those that the table lists for its Figure 1(a).
    pope = ((12, 13), (2, (5, (6, (3, 4)))))
    tree = reference.build_tree_from_tuples(((10, 11), ((0, 1), ((7, 8), (pope, 9)))), 14)
    nodes = reference.compute_path_lengths(tree) - 1
    paths = [nodes[i, j] for i, j in combinations(range(14), 2) if labels[i] == labels[j]]
    assert paths == [1, 4, 4, 1, 2, 1, 4, 4, 1, 1]
    assert compute_clustering_error(tree, labels) == 9


@given(LABELS, st.integers(0, 1000))
def test_clustering_error_is_zero_iff_labels_are_clades(labels, seed):
    tree = reference.make_random_tree(len(labels), seed)
    all_leaves = frozenset(range(len(labels)))
    sides = {all_leaves, *reference.get_splits(tree)}
    clusters = [frozenset(i for i in all_leaves if labels[i] == label) for label in set(labels)]
    clades = all(cluster in sides or all_leaves - cluster in sides for cluster in clusters)
    assert (compute_clustering_error(tree, labels) == 0) == clades


@given(LABELS, st.integers(0, 1000))
def test_dsc_matches_definition(labels, seed):
    tree = reference.make_random_tree(len(labels), seed)
    scores = []
    for leaf, row in enumerate(reference.compute_path_lengths(tree) - 1):
        intra_distances = [
            row[i] for i, label in enumerate(labels) if label == labels[leaf] and i != leaf
        ]
        inter_distances = [row[i] for i, label in enumerate(labels) if label != labels[leaf]]
        a, b = (
            (np.mean(intra_distances), np.mean(inter_distances))
            if intra_distances and inter_distances
            else (1, 1)
        )
        scores.append((b - a) / max(a, b))
    assert compute_dendrogram_silhouette(tree, labels) == pytest.approx(np.mean(scores))


def test_unlabeled_leaves_are_ignored():
    full_tree = reference.build_tree_from_tuples((0, ((1, (2, 3)), (4, (5, 6)))), 7)
    pruned_tree = reference.build_tree_from_tuples(((0, 1), (2, 3)), 4)
    partial_labels = [None, "a", None, "a", "b", None, "b"]
    assert compute_clustering_error(full_tree, partial_labels) == 0
    assert (
        compute_dendrogram_silhouette(full_tree, partial_labels)
        == compute_dendrogram_silhouette(pruned_tree, "aabb")
        == 0.5
    )
