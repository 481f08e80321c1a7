import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from textnature.classification import ridge
from textnature.feature_extraction.features import FeatureMatrix
from textnature.linalg.quantization import QuantizedMatrix

RNG = np.random.default_rng(0)
TARGETS = np.eye(3)[np.arange(30) % 3]
DENSE = RNG.normal(size=(30, 6)) + 3 * np.eye(6)[np.arange(30) % 3]
SPARSE = RNG.random((30, 9)) * (RNG.random((30, 9)) < 0.3)
FEATURES = FeatureMatrix(DENSE, csr_array(SPARSE))
STACKED = np.hstack([DENSE, SPARSE])
PENALTY = 0.3


def test_held_out_scores_equal_a_new_fit_without_each_source():
    sources = RNG.integers(20, size=30)
    dual, scores = ridge.solve_exactly(FEATURES.compute_gram_matrix(), TARGETS, sources, PENALTY)
    expected = Ridge(PENALTY).fit(STACKED, TARGETS).coef_.T
    assert FEATURES.multiply_transposed(dual) == pytest.approx(expected)
    for row, source in enumerate(sources):
        reference = Ridge(PENALTY).fit(STACKED[sources != source], TARGETS[sources != source])
        assert scores[row] == pytest.approx(reference.predict(STACKED[[row]])[0])


def test_conjugate_gradients_converge_to_the_exact_solution(monkeypatch):
    monkeypatch.setattr(ridge, "_ITERATION_COUNT", 40)
    expected = Ridge(PENALTY).fit(STACKED, TARGETS).coef_.T
    assert ridge.solve_iteratively(FEATURES, TARGETS, PENALTY) == pytest.approx(expected, abs=1e-5)


def test_quantization_error_is_under_a_percent_of_the_largest_entry():
    errors = QuantizedMatrix.from_dense(STACKED).to_dense() - STACKED
    assert (np.abs(errors) < 0.01 * np.abs(STACKED).max(axis=0)).all()
