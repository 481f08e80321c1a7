import json

import numpy as np
import pytest

from tests.trees import reference
from textnature.api.tree import quartet_tree
from textnature.exceptions import InputError
from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices import read_matrix
from textnature.trees.building import MAX_LEAVES
from textnature.utils.parallel import limit_threads


@pytest.mark.parametrize(
    "values",
    [
        reference.make_random_matrix(70, 0),
        reference.make_random_matrix(12, 0).round(),
        1 - np.eye(9),
    ],
    ids=["distinct", "tied", "all equal"],
)
def test_tree_is_independent_of_input_order_and_jobs(values):
    matrix = reference.make_named_distances(
        values, tuple("ab"[row % 2] for row in range(len(values)))
    )
    permutation = np.random.default_rng(1).permutation(len(values))
    ids, labels = (
        tuple(column[row] for row in permutation) for column in (matrix.ids, matrix.labels)
    )
    with limit_threads(1):
        first = quartet_tree(matrix)
    with limit_threads(2):
        second = quartet_tree(Distances(values[np.ix_(permutation, permutation)], ids, labels))
    for field in ("newick", "cost", "score", "dsc", "clustering_error"):
        assert getattr(first, field) == getattr(second, field)


def test_tree_is_independent_of_ids():
    values = reference.make_random_matrix(20, 0)
    renamed = Distances(values, tuple(f"other{-row}" for row in range(20)))
    assert np.array_equal(
        quartet_tree(reference.make_named_distances(values)).tree.joins,
        quartet_tree(renamed).tree.joins,
    )


@pytest.mark.parametrize("leaf_count", [2, 3, 4, 5, 40])
@pytest.mark.parametrize("distance", [0.0, 0.7])
def test_equal_distances_give_valid_layout(leaf_count, distance):
    labels = tuple("ab"[row % 2] for row in range(leaf_count))
    result = quartet_tree(
        reference.make_named_distances(distance * (1 - np.eye(leaf_count)), labels)
    )
    assert (result.score, result.arbitrary) == (1, leaf_count > 3)
    assert result.newick.count("d") == leaf_count
    assert sorted(result.layout.y[:leaf_count]) == list(range(leaf_count))
    assert (result.layout.x[result.layout.parents[:-1]] < result.layout.x[:-1]).all()


@pytest.mark.parametrize("labels", [None, (None,) * 4, ("a", "a", "a", None)])
def test_label_scores_require_two_labels(labels):
    result = quartet_tree(
        reference.make_named_distances(reference.make_random_matrix(4, 0), labels)
    )
    assert (result.dsc, result.clustering_error) == (None, None)


@pytest.mark.parametrize("leaf_count", [1, MAX_LEAVES + 1])
def test_leaf_count_out_of_range_raises(leaf_count):
    with pytest.raises(InputError, match="a tree"):
        quartet_tree(reference.make_named_distances(np.zeros((leaf_count, leaf_count))))


@pytest.mark.parametrize("name", ["news-14", "mammals-34", "news-50", "news-100"])
def test_search_reaches_best_known_cost(data, name):
    best = json.loads((data / "matrices/reference.json").read_text())[name]
    result = quartet_tree(read_matrix(data / f"matrices/{name}.txt"))
    assert not result.arbitrary
    assert result.cost <= best["cost"] * (1 + 1e-9)
    assert result.score == pytest.approx(best["score"], abs=1e-6)
