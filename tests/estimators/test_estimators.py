import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from tests.invented import make_keyword_clusters, make_order_clusters
from textnature import (
    CompressionDistance,
    Distorter,
    InputError,
    TextClassifier,
    TextClusterer,
    distances,
)

TEXTS, LABELS = make_keyword_clusters(cluster_size=20)
ESTIMATORS = [
    CompressionDistance(),
    CompressionDistance("deflate", length_correction=False),
    Distorter("rpe", 0.2),
    TextClusterer(),
    TextClassifier("tfidf"),
]


def predict_or_transform(model, texts):
    return np.asarray(
        model.transform(texts) if hasattr(model, "transform") else model.predict(texts)
    )


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_get_params_invariance",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_set_params",
        "check_valid_tag_types",
    ],
)
def test_scikit_learn_checks_that_need_no_numeric_input(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_an_answer_is_the_same_in_any_batch_and_after_pickling(estimator):
    with pytest.raises(NotFittedError):
        predict_or_transform(estimator, TEXTS)
    model = clone(estimator).fit(TEXTS[::2], LABELS[::2])
    copy = pickle.loads(pickle.dumps(model))
    whole = predict_or_transform(model, TEXTS)
    assert len(set(map(str, whole[55:1:-9]))) >= 3
    assert np.array_equal(predict_or_transform(copy, np.array(TEXTS[55:1:-9])), whole[55:1:-9])


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_empty_and_missing_texts_keep_their_rows(estimator):
    texts = [None, *TEXTS[::6], ""]
    assert len(
        predict_or_transform(clone(estimator).fit(texts, [0, *LABELS[::6], 0]), texts)
    ) == len(texts)


@pytest.mark.parametrize("corrected", [False, True])
def test_distances_are_those_of_the_function(corrected):
    model = CompressionDistance("ppm:3", length_correction=corrected, n_jobs=-1)
    expected = distances(TEXTS, "ppm:3", length_correction=corrected).values
    assert np.array_equal(model.fit_transform(TEXTS), expected)
    assert np.array_equal(model.transform(TEXTS), expected)


def test_a_new_text_past_the_window_is_refused():
    model = CompressionDistance("deflate").fit(TEXTS)
    with pytest.raises(InputError, match="and text 1 come to"):
        model.transform(["short", "long " * 10_000])


def test_a_grid_search_finds_that_shuffling_hurts_where_order_matters():
    neighbour = KNeighborsClassifier(3, metric="precomputed")
    pipeline = make_pipeline(Distorter(level=0), CompressionDistance(), neighbour)
    search = GridSearchCV(pipeline, {"distorter__technique": ["rpe", "oo"]}, cv=2)
    shuffled, kept = search.fit(*make_order_clusters()).cv_results_["mean_test_score"]
    assert kept == 1
    assert shuffled < 0.6


def test_the_clusterer_finds_groups_and_places_new_texts():
    model = TextClusterer()
    assert model.fit_predict(["", *TEXTS[::2]])[0] == -1
    assert np.array_equal(model.predict(["", *TEXTS[::2]]), model.labels_)
    assert adjusted_rand_score(LABELS, model.predict(TEXTS)) == 1
    assert TextClusterer(1).fit(TEXTS).predict(["new"]).tolist() == [0]


@pytest.mark.parametrize("classes", [[2, 10, 33], ["b", "", "c"], [0.0, 1.0, 2.0]])
def test_classifier_returns_labels_in_their_own_type(classes):
    labels = np.array(classes)[LABELS]
    classifier = TextClassifier("tfidf", n_jobs=-2).fit(TEXTS[::2], labels[::2])
    predicted = classifier.predict(TEXTS[1::2])
    assert (predicted.dtype, predicted.tolist()) == (labels.dtype, labels[1::2].tolist())
    probabilities = classifier.predict_proba([*TEXTS[1::2], ""])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities[:-1].max(axis=1).min() > 0.9
    assert probabilities[-1] == pytest.approx(1 / 3)


def test_transformers_name_their_columns_and_return_data_frames():
    frame = CompressionDistance().set_output(transform="pandas").fit_transform(TEXTS[:2])
    assert list(frame.columns) == ["compressiondistance0", "compressiondistance1"]
    frame = Distorter(level=0).set_output(transform="pandas").fit_transform(pd.Series(TEXTS[:2]))
    assert frame.to_dict("list") == {"text": TEXTS[:2]}


def test_pickle_of_a_thousand_short_texts_is_small():
    texts, _ = make_keyword_clusters(10, 100, lambda rng: 10)
    assert len(pickle.dumps(TextClusterer().fit(texts))) < 500_000


def test_pipeline_passes_texts_on_as_a_data_frame():
    pipeline = make_pipeline(Distorter(level=0), TextClassifier("tfidf")).set_output(
        transform="pandas"
    )
    assert pipeline.fit(TEXTS[::2], LABELS[::2]).score(TEXTS[1::2], LABELS[1::2]) == 1
