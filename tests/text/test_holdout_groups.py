"""Near duplicates do not inflate any score that is computed from labels."""

from dataclasses import replace

import numpy as np

from tests.clustering.reference import is_same_partition
from textnature import Corpus
from textnature.classification.label_errors import LabelError, find_label_errors
from textnature.experiments.compare import compare_measures
from textnature.measures.vectorizer import FitOptions
from textnature.model.training import TrainingSet, fit_label_model
from textnature.text.batch import TextBatch
from textnature.text.holdout_groups import find_holdout_groups


def make_randomly_labelled_copies():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{index}" for index in rng.integers(300, size=20)) for _ in range(45)]
    copies = [template.format(text) for template in ("{}", "Fwd: {}", "{} Bye") for text in texts]
    return Corpus.from_texts(copies, labels=[*"abc" * 45])


def test_groups_link_chunks_through_near_duplicates():
    sentence = "one two three four five six seven eight nine ten"
    texts = ["first", sentence, f"{sentence} more", "second", "third", "fourth"]
    sources = dict(zip("01234", "aabbc", strict=True))
    corpus = replace(Corpus.from_texts(texts), source_id_by_chunk=sources)
    assert is_same_partition(find_holdout_groups(corpus, TextBatch(texts)), [0, 0, 0, 0, 1, 2])


def test_held_out_accuracy_on_random_labels_is_near_chance():
    data, _ = TrainingSet.from_corpus(make_randomly_labelled_copies(), keep_shared_text=True)
    validation = fit_label_model(data, "tfidf", FitOptions()).classifier.validation
    assert validation.example_count == 135
    assert validation.accuracy < 0.5


def test_comparison_scores_one_document_per_set():
    comparison = compare_measures(
        make_randomly_labelled_copies(), measures=["tfidf"], algorithms=["kmeans"], clusters=3
    )
    assert comparison.results[0].documents == 45
    assert any(note.endswith("left out: 90.") for note in comparison.notes)


def test_near_duplicate_cannot_confirm_a_label_and_a_set_votes_once():
    labels = [*"aaabbbb"]
    neighbors = np.tile([1, 3, 4, 5, 6], (7, 1))
    neighbors[1, 0] = 0
    assert find_label_errors(labels, neighbors) == ()
    errors = find_label_errors(labels, neighbors, np.array([0, 0, 1, 2, 3, 4, 5]))
    assert errors == (LabelError(0, "b", 4), LabelError(1, "b", 4))
    assert find_label_errors(labels, neighbors, np.array([0, 0, 1, 2, 2, 3, 4])) == ()


def test_near_duplicates_can_contradict_a_label():
    neighbors = np.tile([2, 3, 4, 5], (6, 1))
    errors = find_label_errors([*"aabbbb"], neighbors, np.array([0, 1, 0, 0, 0, 0]))
    assert errors == (LabelError(0, "b", 4),)
