import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trees import reference
from textnature.trees.building import build_tree
from textnature.trees.cost import center_distances, compute_quartet_cost
from textnature.trees.merging import extract_clusters, generate_leaf_keys, merge_trees
from textnature.trees.regrafting import allocate_search_tree, regraft_subtrees, reroot_at_leaf
from textnature.trees.rooting import root_tree

SEVEN_LEAF_TREES = reference.enumerate_trees(7)


def to_parent_array(tree):
    parents = tree.parents[:-1].copy()
    first, second = tree.joins[-1]
    parents[first], parents[second] = second, -1
    return parents


def test_search_finds_global_optimum_on_seven_leaves():
    assert len(SEVEN_LEAF_TREES) == 945
    pairing_indices = np.array(
        [
            reference.compute_pairing_costs(reference.compute_path_lengths(t)).argmin(1)
            for t in SEVEN_LEAF_TREES
        ]
    )
    for seed in range(100):
        distances = reference.make_random_matrix(7, seed)
        min_cost = (
            reference.compute_pairing_costs(distances)[np.arange(35), pairing_indices]
            .sum(axis=1)
            .min()
        )
        assert compute_quartet_cost(
            build_tree(distances, "quartet", 0), distances
        ) == pytest.approx(min_cost)


@pytest.mark.parametrize("method", ["quartet", "nj"])
@pytest.mark.parametrize("leaf_count", [4, 5, 20, 70])
def test_build_tree_recovers_tree_from_path_lengths(method, leaf_count):
    expected = reference.make_random_tree(leaf_count, leaf_count)
    actual = build_tree(reference.compute_path_lengths(expected), method, 0)
    assert reference.get_splits(actual) == reference.get_splits(expected)


@given(st.integers(4, 20), st.integers(0, 1000))
def test_regraft_lowers_cost_and_preserves_sums(leaf_count, seed):
    centered = center_distances(reference.make_random_matrix(leaf_count, seed))
    tree = allocate_search_tree(
        to_parent_array(reference.make_random_tree(leaf_count, seed)), centered
    )
    reroot_at_leaf(tree, 1)
    for subtree in range(2 * leaf_count - 2):
        cost_before = compute_quartet_cost(root_tree(tree.parents, centered), centered)
        move_count = regraft_subtrees(tree, 1, np.array([subtree]), 1e-9)
        cost_after = compute_quartet_cost(root_tree(tree.parents, centered), centered)
        assert (
            cost_after < cost_before - 1e-10
            if move_count
            else cost_after == pytest.approx(cost_before)
        )
    recomputed = allocate_search_tree(tree.parents, centered)
    reroot_at_leaf(recomputed, 1)
    for field in ("sizes", "within_sums", "row_sums"):
        assert np.allclose(getattr(tree, field), getattr(recomputed, field))


def test_merge_finds_best_tree_from_known_splits():
    splits = [reference.get_splits(tree) for tree in SEVEN_LEAF_TREES]
    for seed in range(20):
        centered = center_distances(reference.make_random_matrix(7, seed))
        trees = [reference.make_random_tree(7, 10 * seed + index) for index in range(6)]
        known_splits = set().union(*map(reference.get_splits, trees))
        candidates = [
            tree
            for tree, tree_splits in zip(SEVEN_LEAF_TREES, splits, strict=True)
            if tree_splits <= known_splits
        ]
        pool = [
            extract_clusters(
                allocate_search_tree(to_parent_array(tree), centered), generate_leaf_keys(7)
            )
            for tree in trees
        ]
        merged = root_tree(merge_trees(pool, 7), centered)
        min_cost = min(compute_quartet_cost(tree, centered) for tree in candidates)
        assert compute_quartet_cost(merged, centered) == pytest.approx(min_cost)


def test_root_separates_clusters_despite_outlier():
    points = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 5, 5.1, 5.2])
    distances = np.abs(points[:, None] - points)
    distances[3] += 50
    distances[:, 3] += 50
    distances[3, 3] = 0
    tree = build_tree(distances, "quartet", 0)
    assert reference.get_leaf_sets(tree)[tree.joins[-1, 0]] == {7, 8, 9}
    assert (np.diff(tree.sizes[tree.joins]) >= 0).all()
