import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from tests.invented import make_order_clusters
from tests.tickets import TOPICS, make_tickets, read_rows, write_rows
from textnature import Corpus, InputError, Model, TextClusterer, analyze, cluster
from textnature.api.category_options import Categories, split_name
from textnature.cli.app import run
from textnature.clustering.categories.self_training import _reassign_texts
from textnature.feature_extraction import encoder_source
from textnature.feature_extraction.features import FeatureMatrix

LABELS, TEXTS = zip(*make_tickets(dict.fromkeys(list(TOPICS)[:4], 20)), strict=True)
KEYWORDS = {"billing": ["invoice", "refund"], "login": "password"}
EXPECTED = tuple(label if label in KEYWORDS else None for label in LABELS)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def result():
    return cluster(TEXTS, categories=KEYWORDS | {"weather and climate": []})


def test_rows_without_keywords_join_their_category(result):
    assert any(
        "password" not in text
        for label, text in zip(LABELS, TEXTS, strict=True)
        if label == "login"
    )
    assert result.predicted_labels == EXPECTED
    assert tuple(name if name in KEYWORDS else None for name in result.names) == EXPECTED


def test_other_rows_form_their_own_clusters(result):
    # Each cluster has a single label.
    assert len(set(zip(LABELS, result.assignments, strict=True))) == len(result.groups)


def test_notes_name_empty_categories(result):
    assert result.notes == (
        "40 of 80 documents fit a category; the others were grouped apart.",
        "Categories that no document fits: 'weather and climate'.",
    )


def test_saved_model_applies_categories(result):
    result.model.save("model")
    model = Model.load("model")
    numbers = model.predict(["my payment receipt", "username locked"])
    assert [model.names[number - 1] for number in numbers] == ["billing", "login"]


def test_labels_and_input_order_have_no_effect(result):
    corpus = Corpus.from_texts(TEXTS[::-1], labels=["billing", "login"] * 40)
    categories = {
        "weather and climate": None,
        "login": ["password"],
        "billing": ["refund", "invoice"],
    }
    other = cluster(corpus, categories=categories)
    assert other.names[::-1] == result.names
    assert other.confidences[::-1] == result.confidences


def test_single_name_in_camel_case():
    predicted = cluster(TEXTS, categories=["jammedTray"]).predicted_labels
    assert predicted == tuple("jammedTray" if label == "printer" else None for label in LABELS)


def test_unmatched_categories_leave_clusters_unchanged():
    unmatched = cluster(TEXTS, categories=["volcano"])
    assert unmatched.predicted_labels == (None,) * len(TEXTS)
    assert unmatched.groups == cluster(TEXTS).groups


def test_cluster_count_applies_to_other_rows():
    clusterer = TextClusterer(1, categories=KEYWORDS).fit(TEXTS)
    assert [group.size for group in clusterer.clustering_.groups] == [40, 20, 20]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["refund me", "forgot password"], ("billing", "login")),
        (["refund me", "refund me"], ("billing", "billing")),
        (["refund me", "refund it", "an invoice"], ("billing",) * 3),
        (["refund me", "forgot password", "cats purr"], ("billing", "login", None)),
        (["refund me", "!!", "cats purr", "rain fell"], ("billing", None, None, None)),
    ],
)
def test_few_texts(texts, expected):
    assert cluster(texts, categories=KEYWORDS).predicted_labels == expected


def test_examples_are_compared_by_a_measure_of_word_order():
    texts, labels = make_order_clusters(cluster_size=6)
    examples = Corpus.from_texts(texts[:12:6], labels=["first", "second"])
    rows = [row for row in range(18) if row % 6]
    result = cluster([texts[row] for row in rows], categories=examples, measure="pairs")
    assert result.predicted_labels == tuple(("first", "second", None)[labels[row]] for row in rows)


def embed_topics(strings):
    """Each word of a topic, and its name, points along that topic's axis."""
    vocabularies = [{name, *words.split()} for name, words in TOPICS.items()]
    counts = [
        [sum(word in words for word in text.split()) for words in vocabularies] for text in strings
    ]
    return np.array(counts, np.float32) / 4 + 0.01


def test_encoder_matches_a_name_that_no_text_has(monkeypatch):
    monkeypatch.setattr(encoder_source.EmbeddingSource, "_run_encoder", staticmethod(embed_topics))
    assert not any("billing" in text for text in TEXTS)
    assert (
        cluster(TEXTS, categories=list(KEYWORDS), measure="embedding").predicted_labels == EXPECTED
    )


def test_vectors_extend_keywords():
    assert (
        cluster(TEXTS, categories=KEYWORDS, vectors=embed_topics(TEXTS)).predicted_labels
        == EXPECTED
    )


def test_reassignment_matches_explicit_held_out_centroids():
    rng = np.random.default_rng(0)
    matrix = rng.random((12, 7), np.float32)
    labels = np.arange(12) % 4 - 1
    seed_scores = rng.random((12, 2))
    features = FeatureMatrix(matrix[:, :3], csr_array(matrix[:, 3:]))
    best, scores = _reassign_texts(features, labels, seed_scores, np.array([0.7]))
    weights = (labels[:, None] == np.arange(3)) - 1 / 4
    for row in range(12):
        centroids = np.delete(weights, row, 0).T @ np.delete(matrix, row, 0)
        expected = centroids @ matrix[row] / np.linalg.norm(centroids, axis=1) + [
            *seed_scores[row],
            0.7,
        ]
        assert scores[row] == pytest.approx(expected.max(), abs=1e-4)
        assert best[row] == (expected.argmax() if expected.max() > 0 else -1)


def test_split_name():
    names = "card_not_working", "lostCard", "ATMSupport", "comp.graphics", "PayPal_fee", "v1.2"
    expected = [
        "card not working",
        "lost Card",
        "ATM Support",
        "comp graphics",
        "PayPal fee",
        "v1.2",
    ]
    assert [split_name(name, {"paypal"}) for name in names] == expected


@pytest.mark.parametrize(
    ("name", "content", "keywords"),
    [
        ("c.csv", b"label,text\nbilling,refund\nBilling,invoice\nbilling,\nlogin,\n", True),
        (
            "c.csv",
            "Category;Keywords\r\nbilling;refund\r\nbilling;invoice\r\nlogin;login".encode(
                "utf-16"
            ),
            True,
        ),
        ("c.csv", b"id,text,label\n1,refund,billing\n2,invoice,billing\n3,Login,login\n", True),
        ("c.csv", b"billing,refund,invoice\nlogin,,\n", True),
        ("c.json", b'{"billing": ["refund", "invoice"], "login": ["login"]}', True),
        ("c.csv", b"label\nbilling\nlogin\n", False),
        ("c.csv", b"Themes\nbilling\nlogin\n", False),
        ("c.txt", b"billing\n\nlogin\n", False),
        ("c.json", b'["billing", "login"]', False),
    ],
)
def test_files_as_saved(name, content, keywords):
    Path(name).write_bytes(content)
    expected = {"billing": ("invoice", "refund") if keywords else (), "login": ()}
    assert Categories.read(name, False).texts_by_name == expected


def test_rows_without_a_label_are_reported():
    Path("c.csv").write_text("label,text\nbilling,refund\n,invoice\n")
    assert Categories.read("c.csv", False).describe(["billing"])[1:] == [
        "Left out the categories' texts without a label: 1."
    ]


@pytest.mark.parametrize(
    ("categories", "message"),
    [
        ([], "has 0 names"),
        (Corpus.from_texts(["refund"]), "has 0 names"),
        (map(str, range(1001)), "has 1,001 names"),
        (5, "is a int"),
        (pd.DataFrame({"label": ["billing"]}), "is a DataFrame"),
        ([("billing", "refund")], "names must be strings"),
        ("missing.csv", "missing.csv"),
        (replace(Corpus.from_texts(["a"], labels=["b"]), binary=True), "read as bytes"),
    ],
)
def test_invalid_categories(categories, message):
    with pytest.raises(InputError, match=message):
        cluster(TEXTS, categories=categories)


def test_analyze_does_not_attribute_over_categories():
    labels = ["a", "b", "a", "b", None, None]
    texts = ["refund me", "refund it", "an invoice", "my password", "bad password", "cats purr"]
    analysis = analyze(Corpus.from_texts(texts, labels=labels), categories=KEYWORDS)
    assert analysis.attribution is None
    assert analysis.settings["categories"] == 2
    assert analysis.to_columns()["predicted_label"] == [*["billing"] * 3, "login", "login", None]


def test_command_writes_predicted_labels_and_keeps_the_file(capsys):
    write_rows("t.csv", [{"text": text} for text in TEXTS])
    Path("c.csv").write_text("label,text\nbilling,invoice refund\nlogin,password\n")
    assert run(["cluster", "t.csv", "--categories", "c.csv", "--json", "-o", "out"]) == 0
    documents = json.loads(capsys.readouterr().out)["documents"]
    assert tuple(document["predicted_label"] for document in documents) == EXPECTED
    assert (
        tuple(row["predicted_label"] or None for row in read_rows("out/clusters.csv")) == EXPECTED
    )
    table = Path("out/clusters.csv").read_bytes()
    assert run(["cluster", "t.csv", "--categories", "out/clusters.csv", "-o", "out"]) != 0
    assert Path("out/clusters.csv").read_bytes() == table
