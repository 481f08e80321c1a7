from functools import partial
from statistics import fmean

import numpy as np
import pytest
from sklearn.cluster import AffinityPropagation, KMeans, SpectralClustering, affinity_propagation

from tests.invented import make_keyword_clusters, make_order_clusters
from textnature.api.cluster import cluster
from textnature.clustering.algorithms import ALGORITHMS
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.experiments.compare import compare_measures, ranking, run_paper_comparison
from textnature.experiments.compare.augmented_tfidf import compute_augmented_similarities
from textnature.experiments.compare.samples import sample_by_label, truncate_texts
from textnature.metrics.partitions import score_partition
from textnature.text.batch import TextBatch


def make_corpus(texts, labels):
    return Corpus.from_texts(texts, labels=labels)


LOW_SIGNAL_CORPUS = make_corpus(
    *make_keyword_clusters(cluster_size=7, draw_word_count=lambda rng: 70, weight=1)
)


def test_paper_protocol_matches_scikit_learn():
    corpus = LOW_SIGNAL_CORPUS.take(TextBatch.from_corpus(LOW_SIGNAL_CORPUS).canonical_order)
    matrix = compute_augmented_similarities(TextBatch.from_corpus(corpus))
    exemplars = AffinityPropagation(affinity="precomputed", random_state=0).fit_predict(matrix)
    cluster_count = exemplars.max() + 1
    spectral = SpectralClustering(cluster_count, affinity="precomputed", n_init=100, random_state=0)
    expected = {
        "affinity": exemplars,
        "kmeans": KMeans(cluster_count, n_init=300, random_state=0).fit_predict(matrix),
        "spectral": spectral.fit_predict(matrix),
    }
    assert {
        trial.algorithm: trial.scores for trial in run_paper_comparison(LOW_SIGNAL_CORPUS).results
    } == {
        name: score_partition(corpus.labels, cluster_labels)
        for name, cluster_labels in expected.items()
    }


def test_disconnected_graph_is_clustered_with_a_note():
    result = run_paper_comparison(make_corpus(["a b", "a c", "a d", "x y", "x z", "x w"], "pppqqq"))
    assert "2 sets" in result.notes[0]
    assert [trial.scores.bcubed.precision for trial in result.results] == [1, 1, 1]


@pytest.mark.parametrize("texts", [["?", "!", "."], ["a b", "b a", "a b a"]])
def test_empty_vocabulary_raises(texts):
    with pytest.raises(InputError, match="weights are all 0"):
        run_paper_comparison(make_corpus(texts, "ppq"))


def test_nonconvergence_raises_in_protocol_and_is_noted_in_ranking(monkeypatch):
    def fail_to_converge(similarities, max_iter, **_):
        return [], np.full(len(similarities), -1), max_iter

    monkeypatch.setattr("sklearn.cluster.affinity_propagation", fail_to_converge)
    with pytest.raises(InputError, match="does not converge"):
        run_paper_comparison(LOW_SIGNAL_CORPUS)
    result = compare_measures(
        LOW_SIGNAL_CORPUS, measures=["tfidf"], algorithms=["affinity", "auto"]
    )
    assert [trial.algorithm for trial in result.results] == ["auto"]
    assert result.notes[0] == (
        "No result for tfidf with affinity: Affinity Propagation found no clusters for these texts."
    )


@pytest.mark.filterwarnings("error")
def test_paper_protocol_notes_nonconvergence_without_warning(monkeypatch):
    assert run_paper_comparison(LOW_SIGNAL_CORPUS).notes == ()
    # Require more stable iterations than the iteration limit allows.
    replacement = partial(affinity_propagation, convergence_iter=1000)
    monkeypatch.setattr("sklearn.cluster.affinity_propagation", replacement)
    result = run_paper_comparison(LOW_SIGNAL_CORPUS)
    [note] = result.notes
    assert note.startswith("Affinity Propagation did not converge")
    assert {trial.algorithm for trial in result.results} == {"affinity", "kmeans", "spectral"}


def test_compare_ranks_every_measure_and_algorithm():
    result = compare_measures(make_corpus(*make_order_clusters(cluster_size=5)), clusters=3)
    scores = {(trial.measure, trial.algorithm): trial.scores.bcubed.f for trial in result.results}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    for measure in ("ppm:6", "ppmd:6", "lzma", "bzip2", "deflate", "tfidf", "delta", "chars"):
        assert all((measure, algorithm) in scores for algorithm in ALGORITHMS)
    assert scores["ppm:6", "auto"] == 1
    assert scores["delta", "auto"] < 0.7


@pytest.mark.parametrize("cluster_count", [None, 3])
def test_trial_scores_match_cluster(cluster_count):
    corpus = make_corpus(
        [*LOW_SIGNAL_CORPUS.texts, LOW_SIGNAL_CORPUS.texts[0], "unheard"],
        [*LOW_SIGNAL_CORPUS.labels, "2", "1"],
    )
    for trial in compare_measures(
        corpus, measures=["tfidf", "ppm"], clusters=cluster_count
    ).results:
        clustering = cluster(
            corpus, measure=trial.measure, algorithm=trial.algorithm, clusters=cluster_count
        )
        assert trial.scores == score_partition(corpus.labels, clustering.assignments)


def test_sampling_is_noted_and_independent_of_input_order(monkeypatch):
    monkeypatch.setattr(ranking, "_MAX_PAIRWISE_DOCUMENTS", 10)
    options = {"measures": ["deflate", "tfidf"], "algorithms": ["auto"], "documents": 15}
    result = compare_measures(LOW_SIGNAL_CORPUS, jobs=1, **options)
    assert [(trial.documents, trial.reduced) for trial in result.results] == [
        (15, False),
        (10, True),
    ]
    assert "15 of the 21" in result.notes[0] and "For scale, tfidf" in result.notes[1]
    assert (
        compare_measures(LOW_SIGNAL_CORPUS.take(reversed(range(21))), jobs=2, **options) == result
    )


def test_parallel_measures_give_same_results_with_one_search_each(monkeypatch):
    searches = []
    search = ranking.search_counts
    monkeypatch.setattr(
        ranking, "search_counts", lambda points: searches.append(1) or search(points)
    )
    measures = ["tfidf", "ppm:3", "delta", "chars"]
    result = compare_measures(LOW_SIGNAL_CORPUS, measures=measures, jobs=1)
    assert len(searches) == len(measures)
    assert compare_measures(LOW_SIGNAL_CORPUS, measures=measures, jobs=3) == result


def test_collection_scores_are_means():
    problems = {"one": LOW_SIGNAL_CORPUS, "two": LOW_SIGNAL_CORPUS.take(range(12))}
    result = compare_measures(problems, measures=["tfidf"], algorithms=["auto"])
    problem_scores = [problem.results[0].scores.bcubed.f for problem in result.problems.values()]
    assert (result.results[0].scores.bcubed.f, result.results[0].documents) == (
        fmean(problem_scores),
        33,
    )


def test_truncation_affects_longest_texts_at_character_boundaries():
    corpus = Corpus.from_texts(["ab", "0123456789", "é" * 10])
    assert truncate_texts(corpus, 32) == (corpus, None)
    assert truncate_texts(corpus, 12)[0].texts == ("ab", "23456", "éé")
    assert truncate_texts(corpus, 100, max_text_bytes=10)[0].texts == ("ab", "0123456789", "éééé")


def test_small_sample_drops_whole_labels():
    corpus = make_corpus(map(str, range(300)), [row % 15 for row in range(300)])
    assert sorted(sample_by_label(corpus, 30).labels) == [*"0" * 10, *"1" * 10, *"2" * 10]
