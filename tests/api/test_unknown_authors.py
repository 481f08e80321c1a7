"""Rejection, probabilities, accuracy by label, overlaps and features, on synthetic authors."""

from dataclasses import replace

import numpy as np
import pytest

from tests.authorship.synthetic import make_texts
from tests.invented import make_keyword_clusters
from textnature import Corpus, Model, analyze, assign
from textnature.api.assign import fit_model
from textnature.measures.vectorizer import FitOptions
from textnature.reporting.page.rendering import render_report
from textnature.reporting.redaction import redact_result
from textnature.reporting.result import build_result

WORD_COUNT = 1000


def make_corpus(authors, text_count, seed=0):
    texts = [
        text for author in authors for text in make_texts(author, text_count, seed, WORD_COUNT)
    ]
    return Corpus.from_texts(texts, labels=np.repeat(list(authors), text_count))


def fit_delta_model(corpus):
    return fit_model(corpus, "delta", FitOptions(), False, 0, 1)[0]


@pytest.mark.parametrize("author_count", [2, 8])
def test_absent_authors_are_rejected(author_count):
    model = fit_delta_model(make_corpus(range(author_count), 3))
    present = make_corpus(range(author_count), 5, seed=1)
    pairs = zip(model.attribute(present).predictions, present.labels, strict=True)
    assert np.mean([prediction.label == label for prediction, label in pairs]) >= 0.55
    absent = model.attribute(make_corpus(range(20, 60), 1)).predictions
    assert np.mean([prediction.label is not None for prediction in absent]) <= 0.15
    assert np.mean([prediction.probability for prediction in absent]) < 0.4


def test_detector_is_stored_and_independent_of_the_batch(tmp_path):
    model = fit_delta_model(make_corpus(range(4), 2))
    texts = make_corpus(range(8), 1, seed=1)
    model.save(tmp_path / "a.textnature")
    loaded = Model.load(tmp_path / "a.textnature")
    assert loaded.unknown_authors is not None
    alone = tuple(loaded.attribute(texts.take([row])).predictions[0] for row in range(8))
    assert alone == model.attribute(texts).predictions


def test_topic_labels_keep_the_classifier_thresholds():
    texts, labels = make_keyword_clusters()
    assert fit_delta_model(Corpus.from_texts(texts, labels=labels)).unknown_authors is None


def test_accuracy_is_reported_by_label():
    corpus = make_corpus(range(3), 3).take([0, 1, 2, 3, 4, 6])
    result = assign(["a text"], corpus, measure="delta").to_dict()
    assert result["accuracy_by_label"] == {
        "0": {"accuracy": 1, "tested": 3},
        "1": {"accuracy": 1, "tested": 2},
        "2": {"accuracy": None, "tested": 0},
    }
    assert (result["baseline"], result["untested_labels"]) == (0.6, ["2"])


def test_probability_is_null_without_held_out_texts():
    result = assign(["a text"], make_corpus(range(2), 1))
    assert result.predictions[0].probability is None
    assert result.untested_labels == ["0", "1"]


def test_overlap_with_a_known_text_is_reported():
    known = make_corpus(range(2), 2)
    [unrelated] = make_texts(0, 1, seed=1)
    quotation = " ".join(known.texts[3].split()[:500])
    result = assign([unrelated, f"{unrelated} {quotation}"], known, measure="delta")
    assert result.predictions[0].overlaps == ()
    [overlap] = result.predictions[1].overlaps
    assert (overlap.id, overlap.share) == ("3", pytest.approx(0.5, abs=0.02))


def test_page_shows_features_in_context_unless_redacted():
    corpus = make_corpus([0], 8)
    # Only the two marker words distinguish the labels.
    markers = ["Whilst <b>"] * 3 + ["upon"] * 4 + ["Whilst <b>"]
    texts = [
        " ".join(
            f"{word} {marker}" if index % 30 == 0 else word for index, word in enumerate(words)
        )
        for words, marker in zip(map(str.split, corpus.texts), markers, strict=True)
    ]
    texts[7] += " " + texts[0][:600]
    ids = tuple(f"secret{row}" for row in range(8))
    corpus = replace(corpus, texts=tuple(texts), ids=ids, labels=(*"mmmhhhh", None))
    result = build_result(analyze(corpus, measure="delta"))
    features = {entry["feature"]: entry for entry in result["documents"][7]["features"]}
    assert features["whilst"]["rates"] == pytest.approx((32, 32, 0), abs=1)
    assert features["upon"]["context"] is None
    assert "".join(features["whilst"]["context"]).strip("…") in texts[7]
    page = render_report(result).decode()
    assert "<mark>Whilst</mark> &lt;b&gt;" in page and "shares passages" in page
    result["corpus"]["private_ids"] = True
    redacted = redact_result(result)
    assert "features" not in redacted["documents"][7]
    assert redacted["documents"][7]["overlaps"][0]["id"] == "1"
    assert "secret" not in render_report(redacted).decode()
