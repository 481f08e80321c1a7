from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from tests.invented import make_vocabulary
from textnature import Corpus, nature
from textnature.stats.accuracy import Interval, compute_margins, estimate_accuracy, estimate_gain
from textnature.stats.cross_validation import assign_folds
from textnature.stats.decision import classify_gain
from textnature.stats.labelled_sample import LabelledSample
from textnature.stats.svm import fit_svm
from textnature.stats.word_features import count_pairs, shuffle_term_sequence
from textnature.text.tokenizer import tokenize


def estimate_for_strings(strings, labels):
    sample = LabelledSample(tokenize(strings), np.array(labels), np.arange(len(strings)), True)
    return estimate_accuracy(sample, seed=0)[0]


def test_svm_converges_to_liblinear():
    rng = np.random.default_rng(0)
    features = (rng.random((40, 12)) * (rng.random((40, 12)) < 0.3)).astype(np.float32)
    labels = rng.integers(3, size=40)
    expected = LinearSVC(fit_intercept=False, tol=1e-8).fit(features, labels).coef_.T
    weights = fit_svm(csr_array(features), labels, np.arange(40), 3, epoch_count=2000)
    np.testing.assert_allclose(weights, expected, atol=0.01)


def test_pair_counts_match_reference():
    strings = ["A b a b", "", "b, a", "c", "a b"]
    words = tokenize(strings)
    counts = count_pairs(words.get_term_sequence(), words.word_counts)
    bags = [Counter(pairwise(["", *text.lower().replace(",", "").split(), ""])) for text in strings]
    expected = [[sum(bag[pair] * other[pair] for pair in bag) for other in bags] for bag in bags]
    assert (counts @ counts.T).toarray().tolist() == expected


def test_shuffle_stays_within_texts_and_keeps_punctuated_words_whole():
    words = tokenize(["a b e.g. c d.", "(x y z)"])
    shuffles = {
        "".join(words.terms[i] for i in shuffle_term_sequence(words, np.random.default_rng(seed)))
        for seed in range(20)
    }
    assert len(shuffles) > 15
    assert all("eg" in text and set(text[6:]) == set("xyz") for text in shuffles)


def test_folds_keep_groups_whole_and_stratify():
    groups = np.tile(np.arange(20), 3)
    folds = assign_folds(groups % 2, groups)
    assert len(set(zip(groups, folds, strict=True))) == 20
    assert set(Counter(zip(groups % 2, folds, strict=True)).values()) == {6}


def test_cooccurrence_is_not_counted_as_order():
    strings = ["a c", "c a", "b d", "d b", "a d", "d a", "b c", "c b"] * 25
    accuracy = estimate_for_strings(strings, ([0] * 4 + [1] * 4) * 25)
    assert accuracy.bag_of_words < 0.8
    assert accuracy.with_order == accuracy.shuffled == 1
    assert accuracy.gain.estimate == 0


def test_capital_letter_does_not_reveal_order_to_bag_of_words():
    accuracy = estimate_for_strings(["Dogs chase cats", "Cats chase dogs"] * 30, [0, 1] * 30)
    assert (accuracy.bag_of_words, accuracy.with_order) == (0.5, 1)


def test_texts_without_shared_features_score_chance():
    accuracy = estimate_for_strings([f"word{index}" for index in range(20)], [0, 1] * 10)
    assert accuracy.bag_of_words == accuracy.with_order == accuracy.chance


def test_repeating_rows_within_groups_does_not_narrow_margin():
    values = np.random.default_rng(0).integers(-1, 2, (1, 30))
    expected = compute_margins(values, np.arange(30))
    assert compute_margins(values.repeat(9, 1), np.arange(30).repeat(9)) == pytest.approx(expected)


def test_gain_is_counted_from_best_baseline():
    ranks = np.arange(1000)
    baseline_scores = np.array([ranks < 500, ranks < 700], float)
    gain = estimate_gain((ranks < 900).astype(float), baseline_scores, ranks)
    assert gain.low < gain.estimate == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("gain", "has_signal", "share_finding", "expected"),
    [
        ((0.03, 0.01, 0.05), True, "keyword", "structural"),
        ((0.01, 0, 0.03), True, "structural", "keyword"),
        ((0, 0, 0.03), False, "keyword", "no signal"),
        ((0.02, 0, 0.12), True, "structural", "wide interval"),
        ((0.02, 0, 0.12), True, "keyword", "keyword"),
        ((0.2, 0, 0.5), True, "keyword", "wide interval"),
        ((0.2, 0, 0.5), True, "structural", "structural"),
    ],
)
def test_order_share_decides_only_if_gain_is_wide(gain, has_signal, share_finding, expected):
    assert classify_gain(Interval(*gain), has_signal, share_finding) == expected


def test_rare_label_that_only_order_reveals_is_not_called_keyword():
    rng = np.random.default_rng(0)
    words = make_vocabulary(rng, 60)
    labels = ["rare"] * 5 + ["common"] * 500
    texts = [
        " ".join([*rng.choice(words, 4), "are there" if label == "rare" else "there are"])
        for label in labels
    ]
    verdict = nature(Corpus.from_texts(texts, labels=labels))
    assert verdict.accuracy.with_order > verdict.accuracy.bag_of_words
    assert verdict.verdict != "keyword"
