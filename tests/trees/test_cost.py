import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trees import reference
from textnature.trees import cost
from textnature.trees.cost import center_distances, compute_quartet_bounds, compute_quartet_cost


@given(st.integers(4, 14), st.integers(0, 1000))
def test_cost_and_bounds_match_brute_force(leaf_count, seed):
    tree = reference.make_random_tree(leaf_count, seed)
    distances = reference.make_random_matrix(leaf_count, seed)
    assert compute_quartet_cost(tree, distances) == pytest.approx(
        reference.compute_cost(tree, distances)
    )
    bounds = compute_quartet_bounds(distances, seed)
    pairing_costs = reference.compute_pairing_costs(distances)
    assert bounds.min_cost == pytest.approx(pairing_costs.min(axis=1).sum())
    assert bounds.max_cost == pytest.approx(pairing_costs.max(axis=1).sum())
    assert not bounds.estimated


def test_centering_preserves_tree_ranking():
    distances = reference.make_random_matrix(9, 0)
    trees = [reference.make_random_tree(9, seed) for seed in range(10)]
    costs = [
        [compute_quartet_cost(tree, matrix) for tree in trees]
        for matrix in (distances, center_distances(distances))
    ]
    assert np.corrcoef(costs)[0, 1] == pytest.approx(1)
    assert center_distances(distances).sum(axis=1) == pytest.approx(0)


def test_estimated_bounds_approximate_exact_bounds(monkeypatch):
    points = np.random.default_rng(0).standard_normal((200, 3))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    exact = compute_quartet_bounds(distances, 0)
    monkeypatch.setattr(cost, "MAX_EXACT_LEAVES", 100)
    estimate = compute_quartet_bounds(distances, 0)
    assert estimate.estimated
    assert estimate.min_cost != exact.min_cost
    assert estimate.score(exact.min_cost) == pytest.approx(1, abs=1e-3)
    assert estimate.score(exact.max_cost) == pytest.approx(0, abs=1e-3)
