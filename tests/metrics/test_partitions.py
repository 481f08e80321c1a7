from dataclasses import astuple
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from textnature.metrics.partitions import average_scores, score_partition

LABEL_PAIRS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=1, max_size=40)


def to_labels(*clusters):
    return [
        next(n for n, cluster in enumerate(clusters) if text in cluster) for text in range(1, 21)
    ]


def get_cluster_members(clusters):
    return [{row for row, other in enumerate(clusters) if other == label} for label in clusters]


def test_bcubed_matches_paper_table_1():
    truth = to_labels(
        [7], [8, 9, 10, 11, 14, 15, 16, 19, 20], [2, 4, 5, 6, 12, 13], [3], [1, 17, 18]
    )
    predicted = to_labels(
        [2, 3, 4, 6, 7], [5, 8, 11, 19, 20], [9, 13, 16], [10, 12, 14, 15], [1, 17, 18]
    )
    bcubed = astuple(score_partition(truth, predicted).bcubed)
    assert bcubed == pytest.approx((0.6383, 0.5111, 0.5677), abs=5e-5)


def test_bcubed_matches_paper_table_3():
    truth = to_labels(
        [5, 7, 19], [1, 4, 14, 20], [10, 11], [3, 6, 15, 16], [2, 8, 9, 12, 13, 17, 18]
    )
    predicted = to_labels(
        [1, 4, 14, 16, 20], [8, 9, 12, 13, 17], [10, 11], [2, 3, 6, 15, 18, 19], [5, 7]
    )
    bcubed = astuple(score_partition(truth, predicted).bcubed)
    assert bcubed == pytest.approx((0.7367, 0.7155, 0.7259), abs=5e-5)


@given(LABEL_PAIRS)
def test_overlaps_match_definitions(pairs):
    truth, predicted = zip(*pairs, strict=True)
    scores = score_partition(truth, predicted)
    sets = list(zip(get_cluster_members(truth), get_cluster_members(predicted), strict=True))
    assert scores.bcubed.precision == pytest.approx(fmean(len(t & f) / len(f) for t, f in sets))
    assert scores.bcubed.recall == pytest.approx(fmean(len(t & f) / len(t) for t, f in sets))
    best = [
        max(
            (2 * len(t & f) / (len(t) + len(f)), len(t & f) / len(f), len(t & f) / len(t))
            for _, f in sets
        )
        for t in set(map(frozenset, get_cluster_members(truth)))
    ]
    f, precision, recall = map(fmean, zip(*best, strict=True))
    assert astuple(scores.best_match) == pytest.approx((precision, recall, f))


@given(LABEL_PAIRS)
def test_adjusted_scores_match_scikit_learn_in_any_order(pairs):
    truth, predicted = zip(*pairs, strict=True)
    scores = score_partition(truth, predicted)
    assert scores.ari == pytest.approx(adjusted_rand_score(truth, predicted), abs=1e-9)
    if len(set(truth)) < len(truth):  # It divides 0 by 0 when every document is alone.
        assert scores.ami == pytest.approx(adjusted_mutual_info_score(truth, predicted), abs=1e-9)
    assert score_partition(truth[::-1], predicted[::-1]) == scores


def test_scores_scale_to_many_small_clusters():
    scores = score_partition([row // 2 for row in range(60_000)], range(60_000))
    assert scores.bcubed.recall == 0.5
    assert scores.ami == pytest.approx(0, abs=1e-6)


def test_mean_scores_macro_averages_f_score():
    mean = average_scores([score_partition("aabb", "xxxx"), score_partition("aabb", "wxyz")])
    assert astuple(mean.bcubed) == pytest.approx((0.75, 0.75, 2 / 3))
