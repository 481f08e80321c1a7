import re

import numpy as np

from tests.invented import make_keyword_clusters, make_order_clusters
from textnature.api.nature import compute_verdict, nature
from textnature.classification.label_errors import LabelError, find_label_errors
from textnature.corpus.corpus import Corpus
from textnature.stats.evidence import gather_evidence
from textnature.stats.phrases import find_distinctive_bigrams
from textnature.text.batch import TextBatch


def compute_evidence(texts, labels):
    corpus = Corpus.from_texts(texts, labels=labels)
    batch = TextBatch.from_corpus(corpus)
    verdict, sample = compute_verdict(corpus, batch, True, 0)
    return gather_evidence(batch, corpus.labels, corpus.labels, verdict, True, 0, sample)


def test_verdict_on_a_prepared_batch_equals_that_of_nature():
    strings, labels = make_order_clusters(cluster_size=5)
    corpus = Corpus.from_texts(strings, labels=labels)
    texts = TextBatch.from_corpus(corpus)
    assert compute_verdict(corpus, texts, True, 0)[0] == nature(corpus)


def test_curves_diverge_only_if_order_matters():
    by_order = compute_evidence(*make_order_clusters(cluster_size=5)).signal_by_level[0]
    by_keywords = compute_evidence(*make_keyword_clusters(cluster_size=5)).signal_by_level[0]
    assert by_order.original - by_order.shuffled > 0.5
    assert abs(by_keywords.original - by_keywords.shuffled) < 0.1


def test_example_is_a_sentence_of_the_corpus():
    sentence = "The ferry left the harbour before the storm, and nobody on the quay saw it again."
    texts = ["Re: 12-44 <x@y.z> ### RE: FWD!", "Yes.", f"Page 3. {sentence}"]
    example = compute_evidence(texts, ["a", "b", "c"]).example
    assert (example.row, example.original) == (2, sentence)
    assert re.fullmatch(re.escape(example.masked).replace(r"\*", r"\w"), sentence)
    assert "The" not in example.masked
    assert example.shuffled != sentence
    assert sorted(example.shuffled) == sorted(sentence)


def find_bigrams_after_edit(edit):
    """Two labels both use "dog" and "bites"; `edit(words, index, label)` changes each text."""
    texts, labels = make_keyword_clusters(cluster_count=2)
    edited = []
    for index, (text, label) in enumerate(zip(texts, labels, strict=True)):
        words = ["dog,", "bites,", *text.split()]
        edit(words, index, label)
        edited.append(" ".join(words))
    return find_distinctive_bigrams(TextBatch(edited), ["ab"[label] for label in labels])


def test_bigram_is_distinctive_when_its_words_are_not():
    def edit(words, _, label):
        words[20::50] = [["dog bites", "bites dog"][label]] * 4

    assert find_bigrams_after_edit(edit) == {"a": ("dog bites",), "b": ("bites dog",)}


def test_single_text_yields_no_bigram():
    def edit(words, index, _):
        if index == 0:
            words[2::2] = ["dog bites"] * 100

    assert find_bigrams_after_edit(edit) == {}


def test_repeated_quotation_yields_no_bigram():
    def edit(words, _, label):
        if label == 0:
            words[20::50] = ["they say the dog bites when it rains"] * 4

    assert find_bigrams_after_edit(edit) == {}


def test_label_error_has_no_neighbor_with_its_label():
    labels = ["a", "a", "lone", None, "b", "b", "b", "b"]
    neighbors = np.tile([4, 5, 6, 7, 3], (8, 1))
    neighbors[1, -1] = 0
    assert find_label_errors(labels, neighbors) == (LabelError(0, "b", 4),)
