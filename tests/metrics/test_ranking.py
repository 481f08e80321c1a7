from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from textnature.metrics.ranking import compute_average_precision

TRUTH = {"a": 1, "b": 1, "c": 1, "d": 2}


def test_full_ranking_matches_scikit_learn():
    rng = np.random.default_rng(0)
    truth = {str(document): rng.integers(3) for document in range(12)}
    links = [(a, b, rng.random()) for a, b in combinations(truth, 2)]
    is_true_link = [truth[a] == truth[b] for a, b, _ in links]
    expected = average_precision_score(is_true_link, [score for *_, score in links])
    assert compute_average_precision(truth, links) == pytest.approx(expected)


def test_unlisted_links_are_missed_and_duplicates_count_once():
    links = [("a", "a", 1.0), ("a", "b", 0.9), ("b", "a", 0.8), ("a", "d", 0.7), ("c", "a", 0.1)]
    assert compute_average_precision(TRUTH, links) == pytest.approx((1 + 2 / 3) / 3)


def test_average_precision_is_zero_without_true_links():
    assert compute_average_precision({"a": 1, "b": 2}, [("a", "b", 1.0)]) == 0
