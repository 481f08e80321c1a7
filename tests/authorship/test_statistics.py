import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from textnature.authorship import calibration
from textnature.authorship.calibration import Calibration, limit_odds
from textnature.authorship.cohort import Cohort
from textnature.authorship.named_features import count_named_features
from textnature.text.tokenizer import tokenize


def test_cohort_score_matches_reference():
    profiles = np.random.default_rng(0).normal(size=(8, 30))
    cohort = Cohort(profiles, np.array([0, 0, 0, 1, 1, 2, 3, 4]))
    center = np.mean([profiles[:3].mean(axis=0), profiles[3:5].mean(axis=0), *profiles[5:]], axis=0)
    vectors = (profiles - center) / np.linalg.norm(profiles - center, axis=1, keepdims=True)
    centroid = vectors[:2].sum(axis=0) / np.linalg.norm(vectors[:2].sum(axis=0))
    # Without author 0 and the questioned text; the authors of one text are doubled.
    others = vectors[[3, 4, 5, 5, 6, 6]]
    expected = np.mean(
        [
            (vectors[7] @ centroid - np.mean(others @ side)) / np.std(others @ side)
            for side in (vectors[7], centroid)
        ]
    )
    assert cohort.score_member(7, np.array([0, 1])) == pytest.approx(expected)


def test_new_text_scores_as_a_member_would():
    profiles = np.random.default_rng(0).normal(size=(8, 30))
    known_rows = np.array([0, 1])
    expected = Cohort(profiles, np.arange(8)).score_member(7, known_rows)
    score = Cohort(profiles[:7], np.arange(7)).score_profile(profiles[7], known_rows)
    assert score == pytest.approx(expected)


def test_calibration_finds_the_posterior_mode_at_equal_priors():
    rng = np.random.default_rng(0)
    is_same = np.arange(200) < 50
    scores = rng.normal(3 * is_same, 1)
    prior = calibration.GaussianPrior((-1.0, 1.0), (0.7, 0.4))

    def compute_loss(coefficients):
        logits = coefficients[0] + coefficients[1] * scores
        offset = coefficients - prior.mean
        likelihood = log_expit(logits[is_same]).mean() + log_expit(-logits[~is_same]).mean()
        return np.square(offset / prior.deviation).sum() / 2 - 20 * likelihood

    fitted = Calibration.fit(scores, is_same, 20, prior)
    assert fitted.coefficients == pytest.approx(minimize(compute_loss, [0, 1]).x, abs=1e-3)
    assert 0.5 < fitted.predict_probability(4) < expit(fitted.coefficients @ [1, 4])


def test_limit_odds_bounds_both_answers():
    assert [limit_odds(value, 9) for value in (0, 0.5, 1)] == pytest.approx([0.1, 0.5, 0.9])


def test_phrases_cross_neither_punctuation_nor_texts():
    texts = ["a b c a b c. d", "a b\nc, d e", "f c. d e", "f c\n\nd e", "f"]
    phrases = {
        named.get_name(column): named.counts.toarray()[:, column].tolist()
        for named in count_named_features(tokenize(texts))
        if named.kind == "phrase"
        for column in range(named.counts.shape[1])
    }
    first_texts = [2, 1, 0, 0, 0]
    expected = dict.fromkeys(("a b", "b c", "a b c"), first_texts) | {"d e": [0, 1, 1, 1, 0]}
    assert phrases == expected
