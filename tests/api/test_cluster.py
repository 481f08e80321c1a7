import json

import numpy as np
import pytest

from tests.clustering.reference import is_same_partition
from tests.invented import make_keyword_clusters, make_vocabulary
from textnature import Corpus, cluster
from textnature.api.cluster import ISOLATED_NAME
from textnature.exceptions import InputError

TEXTS, LABELS = make_keyword_clusters()
NEWS = [
    *(f"The Harry Potter {thing} is about wizards" for thing in ("film", "book", "play", "game")),
    *(f"The {when} inflation worries the bankers" for when in ("high", "rising", "new", "late")),
]


@pytest.mark.parametrize("measure", ["tfidf", "delta", "burrows", "chars", "delta+chars", "ppm:4"])
def test_every_measure_recovers_separated_clusters(measure):
    result = cluster(Corpus.from_texts(TEXTS, labels=LABELS), measure=measure)
    assert is_same_partition(result.assignments, LABELS)
    assert result.agreement.ami == pytest.approx(1)
    assert min(entry.stability for entry in result.groups) > 0.9


@pytest.mark.parametrize("measure", [None, "delta+chars", "ppm:4"])
def test_cluster_ignores_input_order_labels_and_jobs(measure):
    texts, _ = make_keyword_clusters(cluster_size=20, draw_word_count=lambda rng: 15, weight=1)
    rows = np.random.default_rng(0).permutation(60)
    original = cluster(texts, measure=measure, jobs=1)
    corpus = Corpus.from_texts([texts[row] for row in rows], ids=rows, labels=np.arange(60) % 7)
    permuted = cluster(corpus, measure=measure, jobs=2)
    assert permuted.groups == original.groups
    assert permuted.assignments == tuple(original.assignments[row] for row in rows)
    assert permuted.confidences == tuple(original.confidences[row] for row in rows)


@pytest.mark.parametrize("measure", ["delta", "chars", "delta+chars"])
def test_short_and_long_texts_cluster_by_author(measure):
    rng = np.random.default_rng(0)
    words, ranks = make_vocabulary(rng, 3000), np.arange(1, 3001)
    author_weights = rng.gamma(5, size=(2, 3000)) / ranks
    texts = [
        " ".join(rng.choice(words, length, p=weights / weights.sum()))
        for weights in author_weights
        for length in (800, 50_000)
    ]
    assert is_same_partition(cluster(texts, measure=measure).assignments, [0, 0, 1, 1])


def test_keywords_are_whole_words_and_phrases():
    keywords = {frozenset(entry.keywords[:3]) for entry in cluster(NEWS).groups}
    assert any("Harry Potter" in words for words in keywords)
    assert any("inflation worries" in words for words in keywords)


def test_cluster_names_exclude_stop_words():
    result = cluster(NEWS, stop_words=["Harry", "bankers"])
    assert not any("harry" in name.lower() or "bankers" in name for name in result.names)


def test_duplicates_share_cluster_and_are_reported():
    result = cluster([*TEXTS, TEXTS[5], TEXTS[5]])
    assert result.duplicates == (("5", "36", "37"),)
    assert [result.assignments[row] for row in (5, 36, 37)] == [1, 1, 1]
    assert [entry.size for entry in result.groups] == [14, 12, 12]
    assert result.to_columns()["duplicate_of"][35:] == [None, "5", "5"]


def test_outliers_are_isolated_unless_cluster_count_is_fixed():
    texts = [*TEXTS, "quux xyzzy", "plugh wibble"]
    result = cluster(texts)
    assert result.names[-2:] == [ISOLATED_NAME, ISOLATED_NAME]
    assert result.confidences[-2:] == (0, 0)
    assert len(cluster(texts, clusters=3).groups) == 3


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["one and the same text"] * 8, [0] * 8),
        (["alpha beta", "gamma delta", "epsilon zeta", "eta theta"], [0, 1, 2, 3]),
        (["cats purr loudly", "rain fell today"], [0, 1]),
        (["cats purr", "cats nap", "rain fell"], [0, 0, 1]),
        (["123 456", "123 789", "555 666", "555 777"], [0, 0, 1, 1]),
        (["the and of", "of the a", "it is", "is it not", "a an the"], [0, 0, 1, 1, 0]),
        (["aaaab", "aaaac", "zzzzx", "zzzzy"], [0, 0, 1, 1]),
    ],
)
def test_degenerate_corpora_give_expected_partition(texts, expected):
    result = cluster(texts)
    assert is_same_partition(result.assignments, expected)
    assert len(json.loads(json.dumps(result.to_dict(), allow_nan=False))["documents"]) == len(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "colour"}, "use auto, topic, style"),
        ({"algorithm": "magic"}, "no algorithm 'magic'"),
        ({"clusters": 0}, "Cannot make 0 groups"),
        ({"clusters": 9}, "too few different texts"),
    ],
)
def test_invalid_options_raise_input_error(options, message):
    with pytest.raises(InputError, match=message):
        cluster(NEWS, **options)


def test_books_cluster_by_author(data):
    corpus = Corpus.read(data / "books")
    assert is_same_partition(cluster(corpus).assignments, corpus.labels)


def test_near_duplicates_are_reported_with_exact_ones():
    result = cluster([*TEXTS, f"Fwd: {TEXTS[5]}", TEXTS[7]])
    assert result.to_dict()["near_duplicates"] == [["5", "36"], ["7", "37"]]
