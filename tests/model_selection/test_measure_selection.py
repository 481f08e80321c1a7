import numpy as np
import pytest

from tests.invented import make_keyword_clusters, make_order_clusters, make_vocabulary
from textnature import cluster
from textnature.model_selection.measure_selection import choose_measure
from textnature.text.batch import TextBatch

rng = np.random.default_rng(0)


def choose_for_strings(strings, by="auto", binary=False):
    return choose_measure(TextBatch(strings, binary), by)


@pytest.mark.parametrize(
    "strings",
    [
        ["\n".join("".join(rng.choice(list("ACGT"), 60)) for _ in range(9)) for _ in range(4)],
        [".123456".join(make_vocabulary(rng, 80)) for _ in range(4)],
        ["abcde", "bcdea", "xyzzy"],
    ],
    ids=["genomes", "grammar", "tokens"],
)
def test_texts_without_words_select_compressor(strings):
    assert (
        choose_for_strings(strings).measure
        == choose_for_strings(strings, "topic").measure
        == "ppm:6"
    )


def test_binary_files_select_compressor():
    assert choose_for_strings(make_keyword_clusters()[0], binary=True).measure == "ppm:6"


def test_unspaced_script_selects_topic():
    sentences = ["มนุษย์ทั้งหลายเกิดมามีอิสระและเสมอภาคกัน", "ทุกคนมีสิทธิในการดำรงชีวิตและเสรีภาพ"]
    assert choose_for_strings([sentence * 3 for sentence in sentences]).by == "topic"


def test_explicit_intent_is_respected():
    strings, _ = make_order_clusters()
    assert [choose_for_strings(strings, by).by for by in ("topic", "style")] == ["topic", "style"]


def test_order_only_clusters_are_recovered():
    strings, labels = make_order_clusters()
    result = cluster(strings)
    assert result.choice.by == "order"
    assert len(set(zip(result.assignments, labels, strict=True))) == len(result.groups) == 3


def test_order_clusters_are_recovered_across_topics():
    strings, _ = make_keyword_clusters(cluster_size=16, weight=1)
    order_labels = np.arange(len(strings)) % 2
    pairs = rng.permutation(make_vocabulary(rng, 40)).reshape(-1, 2)
    strings = [
        " ".join([string, *rng.choice(pairs[:, :: 1 - 2 * order_label], 30).ravel(), string[::-1]])
        for string, order_label in zip(strings, order_labels, strict=True)
    ]
    result = cluster(strings)
    assert len(set(zip(result.assignments, order_labels, strict=True))) == len(result.groups) == 2


def test_short_texts_select_topic():
    assert choose_for_strings(make_keyword_clusters()[0]).by == "topic"


def test_long_texts_select_intent_by_split_half_correlation():
    common_words = make_vocabulary(rng, 400)[:120]
    labels = np.arange(30) % 3
    keywords = [[f"{word}{letter}" for word in make_vocabulary(rng, 60)] for letter in "xyq"]
    topic_texts = [
        " ".join(rng.choice(common_words * 9 + keywords[label], 1000)) for label in labels
    ]
    word_distributions = rng.dirichlet(np.full(len(common_words), 4), 3)
    style_texts = [
        " ".join(rng.choice(common_words, 1000, p=word_distributions[label])) for label in labels
    ]
    assert (choose_for_strings(topic_texts).by, choose_for_strings(style_texts).by) == (
        "topic",
        "style",
    )
