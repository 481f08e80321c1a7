"""The four invariants of a model, for every measure."""

import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.invented import make_keyword_clusters
from textnature import Corpus, Model, TextClusterer, assign
from textnature.cli.app import run
from textnature.feature_extraction import encoder_source
from textnature.measures.registry import parse_measure
from textnature.measures.specs import MEASURE_SPECS
from textnature.measures.vectorizer import FitOptions
from textnature.text.batch import TextBatch

SIGNATURE = " ".join(f"clause{number}" for number in range(15))
WORDS, LABELS = make_keyword_clusters(cluster_size=8, draw_word_count=lambda rng: 60, weight=6)
TEXTS = [f"{text}, {SIGNATURE}" if row % 3 else f"{text}!" for row, text in enumerate(WORDS)]
KNOWN = TEXTS[::2]
POOL = [*TEXTS, "?", "qqq xxx", TEXTS[0][:40], TEXTS[8].upper(), "東京に行きました"]
text_lists = st.lists(st.sampled_from(POOL), min_size=1, max_size=6)
few_examples = settings(max_examples=5)
pytestmark = pytest.mark.parametrize("measure", MEASURE_SPECS)


class LetterEncoder:
    """Stands in for the pretrained model, which needs a download."""

    def embed(self, strings, max_chunk_count):
        counts = [[text.count(letter) for letter in "bdfgklmnprstvz"] for text in strings]
        return np.array(counts, np.float32) / np.array(
            [[len(text)] for text in strings], np.float32
        )


@pytest.fixture(autouse=True, scope="module")
def letter_encoder():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder_source, "load_encoder", LetterEncoder)
        yield


@cache
def fit_clusterer(measure):
    return TextClusterer(3, measure=measure).fit(KNOWN)


def describe_predictions(model, texts):
    return [
        (entry.label, entry.nearest, entry.margin) for entry in model.attribute(texts).predictions
    ]


@few_examples
@given(text_lists)
def test_prediction_is_independent_of_the_batch(measure, texts):
    model = fit_clusterer(measure).model_
    alone = [describe_predictions(model, [text])[0] for text in texts]
    assert describe_predictions(model, texts) == alone


@few_examples
@given(text_lists, st.booleans(), st.sampled_from([1, 2]))
def test_transform_of_training_texts_gives_the_fitted_features(measure, texts, flag, min_count):
    texts = [*KNOWN[:3], *texts]
    options = FitOptions(
        frozenset(WORDS[0].split()[: 3 * flag]), flag, min_document_count=min_count
    )
    fitted = parse_measure(measure).fit(TextBatch(texts), options)
    expected = fitted.features.to_matrix(np.arange(len(texts)))
    actual = fitted.vectorizer.transform(TextBatch(texts)).to_matrix(np.arange(len(texts)))
    assert actual.dense == pytest.approx(expected.dense, abs=1e-4)
    assert actual.sparse.toarray() == pytest.approx(expected.sparse.toarray(), abs=1e-5)


def test_loaded_model_predicts_the_same(measure, tmp_path):
    model = fit_clusterer(measure).model_
    model.save(tmp_path / "a.textnature")
    loaded = Model.load(tmp_path / "a.textnature")
    assert describe_predictions(loaded, POOL) == describe_predictions(model, POOL)
    assert len({margin for *_, margin in describe_predictions(loaded, POOL)}) > 2


def test_assign_and_both_predict_methods_agree(measure, tmp_path, capsys):
    clusterer = fit_clusterer(measure)
    for name, texts in (("known.jsonl", KNOWN), ("new.jsonl", POOL)):
        (tmp_path / name).write_text("\n".join(json.dumps({"text": text}) for text in texts))
    options = ["--measure", measure, "--clusters", "3", "-o", str(tmp_path / "out")]
    assert run(["cluster", str(tmp_path / "known.jsonl"), *options]) == 0
    capsys.readouterr()
    assert run(["assign", str(tmp_path / "new.jsonl"), "--to", options[-1], "--json"]) == 0
    documents = json.loads(capsys.readouterr().out)["documents"]
    expected = clusterer.model_.predict(POOL)
    assert set(expected) == {1, 2, 3}
    assert [int(document["nearest_label"]) for document in documents] == expected
    assert (clusterer.predict(POOL) + 1).tolist() == expected
    predictions = assign(Corpus.from_texts(POOL), clusterer.model_).predictions
    assert [int(prediction.nearest) for prediction in predictions] == expected
