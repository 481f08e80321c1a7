from dataclasses import replace

import numpy as np
import pytest

from tests.invented import make_keyword_clusters, make_order_clusters
from textnature.api.analyze import analyze
from textnature.api.assign import assign
from textnature.classification import classifier
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.model import training
from textnature.preprocessing.chunking import split_into_chunks


def assign_unlabeled(corpus, **options):
    unlabelled = corpus.take(row for row, label in enumerate(corpus.labels) if label is None)
    return assign(unlabelled, corpus, **options)


def mask_labels(texts, labels, masked_rows):
    known = [None if row in masked_rows else label for row, label in enumerate(labels)]
    return Corpus.from_texts(texts, labels=known)


def get_nearest_labels(result):
    return [int(prediction.nearest) for prediction in result.predictions]


def test_assign_selects_measure_by_cross_validation():
    texts, labels = make_order_clusters()
    result = assign_unlabeled(mask_labels(texts, labels, range(0, 36, 4)))
    assert get_nearest_labels(result) == labels[::4]
    assert result.accuracy == result.trials[result.measure] == 1
    assert result.trials["tfidf"] < 0.7


def test_unseen_class_is_rejected():
    texts, labels = make_keyword_clusters(cluster_count=4, cluster_size=25)
    result = assign_unlabeled(mask_labels(texts, labels, {*range(0, 75, 5), *range(75, 100)}))
    in_distribution, out_of_distribution = result.predictions[:15], result.predictions[15:]
    assert (
        sum(prediction.label == str(labels[int(prediction.id)]) for prediction in in_distribution)
        >= 13
    )
    assert {prediction.label for prediction in out_of_distribution} == {None}
    assert min(prediction.margin for prediction in in_distribution) > max(
        prediction.margin for prediction in out_of_distribution
    )


@pytest.mark.parametrize("sample_size", [4, 18, 19, 200])
def test_lower_bound_matches_false_rejection_rate(sample_size):
    samples = np.random.default_rng(0).normal(size=(3000, sample_size + 1))
    rejections = [values[0] < classifier.estimate_lower_bound(values[1:]) for values in samples]
    assert np.mean(rejections) == pytest.approx(classifier.FALSE_REJECTION_RATE, abs=0.012)


def test_cross_validation_groups_chunks_by_source():
    texts, _ = make_keyword_clusters(
        cluster_count=13, cluster_size=1, draw_word_count=lambda rng: 800
    )
    chunks = split_into_chunks(Corpus.from_texts(texts, labels=[*"abc" * 4, None]), 200)
    assert assign_unlabeled(replace(chunks, source_id_by_chunk={}), measure="tfidf").accuracy == 1
    assert assign_unlabeled(chunks, measure="tfidf").accuracy < 0.6


def test_duplicates_are_validated_once_and_propagate_labels():
    texts, labels = make_keyword_clusters(cluster_size=4)
    result = assign_unlabeled(
        Corpus.from_texts(texts * 2 + texts[-1:], labels=[*labels, *labels, None])
    )
    assert result.tested == 12
    assert (result.predictions[0].label, result.predictions[0].margin) == ("2", 1)


def test_assign_ignores_input_order_and_jobs():
    corpus = mask_labels(
        *make_keyword_clusters(weight=1, draw_word_count=lambda rng: 30), range(0, 36, 3)
    )
    expected = assign_unlabeled(corpus, jobs=1)
    reversed_result = assign_unlabeled(corpus.take(reversed(range(36))), jobs=2)
    assert replace(reversed_result, predictions=reversed_result.predictions[::-1]) == expected


def test_large_corpus_is_subsampled_only_for_measure_selection(monkeypatch):
    monkeypatch.setattr(training, "MAX_VALIDATED_COUNT", 20)
    texts, labels = make_keyword_clusters()
    result = assign_unlabeled(mask_labels(texts, labels, range(0, 36, 4)))
    assert (get_nearest_labels(result), result.tested) == (labels[::4], 27)


def test_one_example_per_label_skips_validation():
    texts, labels = make_keyword_clusters(cluster_size=2)
    result = assign(texts[1::2], Corpus.from_texts(texts[::2], labels=labels[::2]))
    assert [prediction.label for prediction in result.predictions] == ["0", "1", "2"]
    assert (result.accuracy, result.detects_strangers) == (None, False)


def test_text_without_features_gets_no_label():
    texts, labels = make_keyword_clusters()
    [prediction] = assign(
        ["?!"], Corpus.from_texts(texts, labels=labels), measure="tfidf"
    ).predictions
    assert (prediction.label, prediction.margin) == (None, 0)


@pytest.mark.parametrize(
    "texts", [["a", "b", "c"], ["1", "1", "1"], ["the", "of", "the of"], ["x y", "x y", "z"], "?!."]
)
def test_degenerate_texts_get_valid_prediction(texts):
    [prediction] = assign_unlabeled(
        Corpus.from_texts(list(texts), labels=["p", "q", None])
    ).predictions
    assert prediction.nearest in "pq" and 0 <= prediction.margin <= 2


@pytest.mark.parametrize("labels", [["p", "p", None], ["p", "q", "q"], [None] * 3])
def test_attribution_requires_two_labels_and_unlabeled_document(labels):
    corpus = Corpus.from_texts(["a", "b", "c"], labels=labels)
    assert analyze(corpus).attribution is None
    with pytest.raises(InputError):
        assign_unlabeled(corpus)


def test_analyze_applies_length_correction_to_attribution():
    texts, labels = make_keyword_clusters(draw_word_count=lambda rng: rng.integers(20, 300))
    corpus = mask_labels(texts, labels, range(0, 36, 4))
    corrected, uncorrected = (
        analyze(corpus, measure="ppm", length_correction=flag).attribution for flag in (True, False)
    )
    assert corrected.predictions == assign_unlabeled(corpus, measure="ppm").predictions
    assert uncorrected.predictions != corrected.predictions


def test_disputed_federalist_papers_are_attributed_to_madison(data):
    result = assign_unlabeled(Corpus.read(data / "federalist", unlabelled="disputed"))
    assert [prediction.label for prediction in result.predictions].count("madison") >= 11


def test_shared_license_does_not_affect_prediction():
    texts, labels = make_keyword_clusters(
        cluster_count=2, cluster_size=7, draw_word_count=lambda rng: 80
    )
    license_text = " ".join(f"clause{number}" for number in range(300))
    texts = [f"{license_text}\n\n{text}" if row < 8 else text for row, text in enumerate(texts)]
    known = Corpus.from_texts(texts[:7] + texts[8:], labels=labels[:7] + labels[8:])
    assert get_nearest_labels(assign(texts[7:8], known, measure="tfidf")) == [1]
    assert get_nearest_labels(
        assign(texts[7:8], known, measure="tfidf", keep_shared_text=True)
    ) == [0]


@pytest.mark.parametrize("measure", ["ppm", "tfidf", "delta"])
def test_assign_accepts_texts_of_separable_labels(measure):
    texts, labels = make_keyword_clusters(cluster_size=6)
    result = assign_unlabeled(mask_labels(texts, labels, range(0, 18, 2)), measure=measure)
    assert [prediction.label for prediction in result.predictions] == list(map(str, labels[::2]))
