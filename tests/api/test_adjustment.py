import json

import numpy as np
import pytest

from tests.tickets import make_tickets, write_rows
from textnature import Corpus, InputError, Model, analyze, cluster
from textnature.cli.app import run
from textnature.metrics.partitions import score_partition

PRODUCT_WORDS = {
    "Acme": "Acme anvil rocket magnet dynamite catapult",
    "Globex": "Globex hammock reactor turbine laser satellite",
}


def make_product_tickets(count, seed=0):
    """Return topics, products and texts, which have more words of their product than of a topic."""
    rng = np.random.default_rng(seed)
    topics, texts = zip(*make_tickets({"billing": count, "login": count}, seed), strict=True)
    products = rng.choice(list(PRODUCT_WORDS), len(texts)).tolist()
    prefixes = [" ".join(rng.choice(PRODUCT_WORDS[name].split(), 16)) for name in products]
    return (
        topics,
        products,
        [f"{prefix} {text}" for prefix, text in zip(prefixes, texts, strict=True)],
    )


TOPICS, PRODUCTS, TEXTS = make_product_tickets(40)


def compute_ami(labels, result):
    return score_partition(labels, result.assignments).ami


@pytest.fixture(scope="module")
def result():
    return cluster(TEXTS, adjust_for=PRODUCTS, clusters=2)


def test_clusters_are_topics_and_names_omit_products(result):
    assert compute_ami(TOPICS, result) == pytest.approx(1)
    keywords = {word for group in result.groups for word in " ".join(group.keywords).split()}
    assert keywords.isdisjoint(" ".join(PRODUCT_WORDS.values()).split())


def test_saved_model_predicts_topics_from_text_alone(result, tmp_path):
    result.model.save(tmp_path / "model")
    topics, _, texts = make_product_tickets(10, seed=1)
    number_by_topic = dict(zip(TOPICS, result.assignments, strict=True))
    assert Model.load(tmp_path / "model").predict(texts) == [
        number_by_topic[name] for name in topics
    ]


@pytest.mark.parametrize("measure", ["tfidf", "ngrams", "delta", "burrows", "deflate"])
def test_each_kind_of_measure_is_adjusted(measure):
    options = {"measure": measure, "clusters": 2}
    assert compute_ami(PRODUCTS, cluster(TEXTS, **options)) > 0.9
    assert compute_ami(PRODUCTS, cluster(TEXTS, adjust_for=PRODUCTS, **options)) < 0.1


def test_vectors_are_adjusted():
    is_acme = np.array(PRODUCTS) == "Acme"
    signals = np.column_stack([3 * is_acme, 3 * ~is_acme, np.array(TOPICS) == "login"])
    vectors = signals + np.random.default_rng(0).normal(0, 0.05, signals.shape)
    result = cluster(TEXTS, vectors=vectors, adjust_for=PRODUCTS, clusters=2)
    assert compute_ami(TOPICS, result) == pytest.approx(1)


def test_input_order_has_no_effect_on_copies_with_different_values():
    texts = [*TEXTS, TEXTS[0]]
    values = [*PRODUCTS, None]
    forward = cluster(texts, adjust_for=values, clusters=2)
    backward = cluster(texts[::-1], adjust_for=values[::-1], clusters=2)
    assert forward.confidences == backward.confidences[::-1]


def test_adjustment_combines_with_categories():
    result = cluster(TEXTS, adjust_for=PRODUCTS, categories={"billing": "invoice", "login": None})
    assert result.predicted_labels == TOPICS


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (range(80), "80 different values for 80 texts"),
        (["a", "A"] * 40, "same value for every text"),
        (["a", "b"], "2 values for 80 texts"),
        ("product", "not read from a table"),
    ],
)
def test_invalid_columns(column, message):
    with pytest.raises(InputError, match=message):
        cluster(TEXTS, adjust_for=column)


def test_analyze_adjusts_for_labels():
    analysis = analyze(Corpus.from_texts(TEXTS[:12], labels=PRODUCTS[:12]), adjust_for="label")
    assert analysis.settings["adjust_for"] == "label"
    assert analysis.clustering.agreement.ami < 0.1
    assert analysis.views.tree.support is None


def test_command_reads_the_column(result, tmp_path, capsys):
    rows = [{"product": name, "text": text} for name, text in zip(PRODUCTS, TEXTS, strict=True)]
    write_rows(tmp_path / "t.csv", rows)
    options = ["--adjust-for", "product", "--clusters", "2", "--json"]
    assert run(["cluster", str(tmp_path / "t.csv"), *options]) == 0
    output = json.loads(capsys.readouterr().out)
    assert tuple(document["cluster"] for document in output["documents"]) == result.assignments
    assert output["notes"] == ["The groups are adjusted for 'product', with 2 values."]
