from itertools import combinations, pairwise, product

import numpy as np
import pytest

from textnature.authorship.change_points import (
    find_best_alternation,
    find_best_path,
    find_change_points,
)
from textnature.authorship.segment_similarity import compute_segment_gram, fit_nuisance_basis
from textnature.authorship.split_statistics import compute_explained_shares, correlate_with_split
from textnature.feature_extraction.features import Features


def find_changes(leads, styles, window_size=4):
    """Segments with these `leads` of label 0, whose features depend on their `styles`."""
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(len(leads), 300)) + 0.3 * rng.normal(size=(3, 300))[styles]
    scores = np.column_stack([1 + leads, 1 - leads]) / 2
    return find_change_points(scores, vectors @ vectors.T, 250, 250 * window_size)


def make_leads(means, sizes, deviation=0.2):
    return np.repeat(means, sizes) + np.random.default_rng(1).normal(0, deviation, sum(sizes))


@pytest.mark.parametrize("seed", range(5))
def test_best_path_matches_exhaustive_search(seed):
    gains = np.random.default_rng(seed).normal(size=(6, 3))

    def score_path(path):
        return gains[range(6), path].sum() - 0.7 * np.count_nonzero(np.diff(path))

    expected = max(product(range(3), repeat=6), key=score_path)
    assert tuple(find_best_path(gains, 0.7)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_best_alternation_matches_exhaustive_search(seed):
    gains = np.random.default_rng(seed).normal(size=(5, 3))
    paths = [path for path in product(range(3), repeat=5) if all(a != b for a, b in pairwise(path))]
    expected = max(paths, key=lambda path: gains[range(5), path].sum())
    assert tuple(find_best_alternation(list(gains))) == expected


def test_split_statistics_match_their_definitions():
    vectors = np.random.default_rng(0).normal(1, 1, size=(9, 5))
    centered = vectors - vectors.mean(axis=0)
    within = [
        sum(len(side) * side.var(axis=0).sum() for side in np.split(vectors, [split]))
        for split in range(1, 9)
    ]
    expected = 1 - np.array(within) / np.square(centered).sum()
    assert compute_explained_shares(centered @ centered.T) == pytest.approx(expected)
    units = centered / np.linalg.norm(centered, axis=1, keepdims=True)
    contrast = np.repeat([2, -1], [3, 6])
    pairs = [(units[i] @ units[j], contrast[i] * contrast[j]) for i, j in combinations(range(9), 2)]
    expected = np.corrcoef(np.transpose(pairs))[0, 1]
    assert correlate_with_split(vectors @ vectors.T, 3) == pytest.approx(expected)


def test_variation_within_known_texts_is_removed_from_similarities():
    # Feature 0 varies within each known text, and feature 1 only between them.
    known = np.array([[1.0, 0], [-1, 0]] * 5 + [[1, 5], [-1, 5]] * 5)
    basis = fit_nuisance_basis(known, np.repeat([0, 1], 10))
    segments = Features([(1, np.eye(2).__getitem__)]).to_matrix(np.arange(2))
    assert compute_segment_gram(segments, basis) == pytest.approx(np.diag([0, 1]), abs=0.02)


def test_change_is_located_by_style_where_scores_are_shifted():
    leads = make_leads([2, -0.1, -1], [10, 15, 40], deviation=0.05)
    assert find_changes(leads, np.repeat([0, 1], [25, 40])) == [(25, 0, 1)]


def test_change_is_found_although_both_sides_prefer_one_label():
    leads = make_leads([0.7, 0.05], [12, 12])
    assert find_changes(leads, np.repeat([0, 1], 12)) == [(12, 0, 1)]
    assert find_changes(leads, np.zeros(24, int)) == []


def test_change_of_style_without_a_shift_of_scores_is_no_change():
    assert find_changes(make_leads([0.6], [24]), np.repeat([0, 1], 12)) == []


def test_clear_scores_need_no_change_of_style():
    leads = make_leads([0.4, -0.4], [20, 20], deviation=0.4)
    [(split, *labels)] = find_changes(leads, np.zeros(40, int))
    assert abs(split - 20) <= 4 and labels == [0, 1]


def test_gradual_drift_is_no_change():
    leads = np.linspace(0.2, -0.2, 100) + np.random.default_rng(0).normal(0, 0.2, 100)
    assert find_changes(leads, np.zeros(100, int), window_size=1) == []


@pytest.mark.parametrize(("size", "expected"), [(1, []), (12, [(40, 0, 1), (52, 1, 0)])])
def test_inserted_passage_must_be_long_enough(size, expected):
    sizes = [40, size, 40]
    assert find_changes(make_leads([1, -1, 1], sizes), np.repeat([0, 1, 0], sizes)) == expected


def test_identical_segments_have_no_change():
    assert find_change_points(np.ones((20, 2)), np.ones((20, 20)), 250, 1000) == []
