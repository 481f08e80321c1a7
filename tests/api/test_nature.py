import json

import numpy as np
import pytest

from tests.invented import make_keyword_clusters, make_order_clusters, make_vocabulary
from textnature import Corpus, InputError, nature
from textnature.measures.registry import Measure
from textnature.preprocessing.chunking import split_into_chunks
from textnature.stats import labelled_sample, sampling
from textnature.stats.signal import Signal
from textnature.text.batch import TextBatch


def make_corpus(texts, labels):
    return Corpus.from_texts(texts, labels=labels)


@pytest.mark.parametrize("with_labels", [True, False])
@pytest.mark.parametrize(
    ("make_texts", "expected", "share"),
    [(make_order_clusters, "structural", 1), (make_keyword_clusters, "keyword", 0)],
)
def test_verdict_matches_synthetic_corpus(make_texts, expected, share, with_labels):
    texts, labels = make_texts(cluster_size=20)
    verdict = nature(make_corpus(texts, labels) if with_labels else texts)
    assert (verdict.verdict, verdict.basis) == (expected, "labels" if with_labels else "halves")
    assert verdict.order_share.low <= share <= verdict.order_share.high


def make_cued_corpus(document_count, order_rate, seed=0):
    """Two words' order gives the label at `order_rate`, so the true gain is `order_rate` / 2."""
    rng = np.random.default_rng(seed)
    vocabulary = make_vocabulary(rng, 300)
    labels = rng.integers(2, size=document_count)
    cues = np.where(rng.random(document_count) < order_rate, labels, rng.permutation(labels))
    texts = [
        " ".join(rng.permutation([*rng.choice(vocabulary, 6), ("up down", "down up")[cue]]))
        for cue in cues
    ]
    return make_corpus(texts, labels)


@pytest.fixture
def small_share_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", 60)


def test_gain_overrules_order_share_and_leads_explanation(small_share_sample):
    verdict = nature(make_cued_corpus(600, 0.4))
    gain = verdict.accuracy.gain
    assert verdict.verdict == "structural"
    assert 0 < gain.low < 0.2 < gain.high
    assert verdict.explanation.startswith(
        f"A bag of words gets {verdict.accuracy.bag_of_words:.0%}"
    )
    assert f"word order adds {100 * gain.estimate:.0f} points" in verdict.explanation
    assert "ppm" not in verdict.advice
    assert verdict.to_dict()["accuracy"]["gain"]["low"] == gain.low


def test_sample_grows_until_decided(monkeypatch, small_share_sample):
    monkeypatch.setattr(labelled_sample, "_TOKEN_BUDGETS", (450, 9000, 90_000))
    verdict = nature(make_cued_corpus(1000, 0.4))
    assert (verdict.verdict, verdict.sample.documents) == ("structural", 600)


def test_more_documents_are_advised_only_if_all_were_used(monkeypatch):
    corpus = make_cued_corpus(60, 0.2)
    verdict = nature(corpus)
    assert verdict.required_documents >= 120
    assert "Add documents: all 60" in verdict.advice
    assert f"{verdict.required_documents:,}" in verdict.advice
    monkeypatch.setattr(labelled_sample, "_TOKEN_BUDGETS", (450,))
    limited = nature(corpus)
    assert (limited.verdict, limited.sample.documents) == ("inconclusive", 30)
    assert "Add" not in limited.advice


def test_chunks_of_one_source_are_held_out_together():
    texts, _ = make_keyword_clusters(cluster_count=30, cluster_size=1)
    corpus = make_corpus(texts, np.arange(30) % 2)
    chunks = split_into_chunks(corpus, 50)
    assert nature(make_corpus(chunks.texts, chunks.labels)).accuracy.bag_of_words > 0.9
    verdict = nature(chunks)
    assert verdict.verdict == "inconclusive"
    assert verdict.accuracy.bag_of_words < 0.75


def test_near_copies_do_not_reveal_random_labels():
    texts, _ = make_keyword_clusters(cluster_count=30, cluster_size=1)
    copies = [f"{text} copy{index}" for index in range(4) for text in texts]
    verdict = nature(make_corpus(copies, np.arange(120) % 2), keep_shared_text=True)
    assert (verdict.verdict, verdict.sample.documents) == ("inconclusive", 30)


def test_accuracy_is_null_with_too_few_texts_or_no_labels():
    assert nature(make_corpus(*make_order_clusters(cluster_size=5))).to_dict()["accuracy"] is None
    assert nature(make_order_clusters()[0]).to_dict()["accuracy"] is None


def test_random_words_get_no_verdict():
    corpora = [make_keyword_clusters(1, 24, seed=seed)[0] for seed in range(8)]
    assert {nature(texts).finding for texts in corpora} == {"no signal"}


def test_order_groups_are_found_beside_stronger_topics():
    rng = np.random.default_rng(0)
    pairs = np.reshape(make_vocabulary(rng, 20), (-1, 2))
    texts = [
        " ".join(
            rng.permutation(
                [*text.split(), *map(" ".join, rng.choice(pairs[:, :: (-1) ** index], 12))]
            )
        )
        for index, text in enumerate(make_keyword_clusters(cluster_size=16)[0])
    ]
    verdict = nature(texts)
    assert verdict.verdict == "structural"
    assert verdict.order_structure.with_order > 0.5 > verdict.order_structure.bag_of_words


def test_deflate_gives_same_verdict():
    assert (
        nature(make_corpus(*make_order_clusters(cluster_size=6)), measure="deflate").verdict
        == "structural"
    )


def test_punctuated_words_are_not_split_by_shuffling():
    texts, labels = make_order_clusters()
    joined_texts = [
        " ".join(".".join(phrase) for phrase in np.reshape(text.split(), (-1, 3))) for text in texts
    ]
    assert nature(make_corpus(joined_texts, labels)).verdict == "keyword"


def test_random_labels_have_no_signal():
    texts, labels = make_keyword_clusters()
    verdict = nature(make_corpus(texts, np.random.default_rng(0).permutation(labels)))
    assert (verdict.verdict, verdict.finding) == ("inconclusive", "no signal")
    assert verdict.to_dict()["order_share"] == {"estimate": None, "low": None, "high": None}


def test_verdict_is_independent_of_order_jobs_and_label_names():
    texts, labels = make_order_clusters()
    renamed = [f"{-label}" for label in labels]
    assert nature(make_corpus(texts, labels), jobs=1) == nature(
        make_corpus(texts[::-1], renamed[::-1]), jobs=3
    )


@pytest.mark.parametrize(
    ("texts", "finding"),
    [
        (["one text", "another"], "few documents"),
        (["the same text"] * 30, "few documents"),
        (list("abcdefgh"), "few words"),
        (["?" * length for length in range(1, 9)], "few words"),
        ([f"{'acgt'[n % 4] * n}{'gattaca' * 9}\n" * 30 for n in range(8)], "no words"),
    ],
)
def test_degenerate_corpus_is_inconclusive(texts, finding):
    verdict = nature(texts)
    assert verdict.finding == finding
    assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["verdict"] == "inconclusive"


@pytest.mark.parametrize("labels", [["one"] * 36, range(36), [1, 2] + [None] * 34])
def test_labels_without_comparable_pairs_are_ignored(labels):
    assert nature(make_corpus(make_keyword_clusters()[0], labels)).basis == "halves"


def test_bag_of_words_measure_raises():
    with pytest.raises(InputError, match="needs a compressor"):
        nature(["a", "b"], measure="tfidf")


def test_sample_keeps_pairs_of_rare_labels(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", 30)
    texts = TextBatch([f"text {index}" for index in range(3000)])
    sample = sampling.draw_sample(texts, [str(index // 3) for index in range(3000)])
    assert np.bincount(sample.label_codes).tolist() == [3] * 10


def test_single_pass_matches_signal_of_each_order():
    texts, labels = make_order_clusters()
    sample = sampling.draw_sample(TextBatch(texts), [str(label) for label in labels])
    expected = {
        order: Signal(sample, Measure("ppm", order)).score(sample.texts)[0] for order in (1, 4)
    }
    assert Signal(sample, Measure("ppm", 6)).score_orders([1, 4]) == expected
