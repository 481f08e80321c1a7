"""No structure, floods of copies, non-answers, and small topics beside a large one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from tests.clustering.reference import is_same_partition, make_blobs
from tests.invented import make_keyword_clusters, make_order_clusters, make_vocabulary
from textnature import cluster
from textnature.api.cluster import ISOLATED_NAME
from textnature.clustering import homogeneity
from textnature.clustering.algorithms import ALGORITHMS
from textnature.clustering.homogeneity import are_words_random
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.topic_sizes import correct_topic_sizes
from textnature.text.batch import TextBatch


def deal_words(texts, seed):
    words = np.random.default_rng(seed).permutation(" ".join(texts).split())
    bounds = np.cumsum([len(text.split()) for text in texts])[:-1]
    return [" ".join(part) for part in np.split(words, bounds)]


def make_topics(sizes, seed=0):
    """Texts of 4 to 7 distinct keywords, from 15 for each topic."""
    rng = np.random.default_rng(seed)
    vocabulary = list(dict.fromkeys(make_vocabulary(rng, 30 * len(sizes))))
    keywords = np.reshape(vocabulary[: 15 * len(sizes)], (-1, 15))
    labels = np.repeat(range(len(sizes)), sizes).tolist()
    texts = [" ".join(rng.choice(keywords[x], rng.integers(4, 8), replace=False)) for x in labels]
    return texts, labels


@pytest.mark.parametrize("word_count", [12, 300])
def test_dealt_words_are_random_and_their_source_is_not(word_count):
    texts, _ = make_keyword_clusters(cluster_size=25, draw_word_count=lambda rng: word_count)
    assert not are_words_random(TextBatch(texts))
    assert sum(are_words_random(TextBatch(deal_words(texts, seed))) for seed in range(20)) >= 19


def test_compounds_that_are_dealt_whole_are_random():
    rng = np.random.default_rng(0)
    compounds = ["-".join(pair) for pair in np.reshape(make_vocabulary(rng, 200), (-1, 2))]
    assert are_words_random(TextBatch([" ".join(rng.choice(compounds, 20)) for _ in range(50)]))


def test_word_order_alone_is_not_random():
    assert not are_words_random(TextBatch(make_order_clusters()[0]))


def test_lines_that_never_recur_are_not_tested():
    rng = np.random.default_rng(0)
    lines = ["".join(rng.choice(list("ACGT"), 60)) for _ in range(400)]
    assert not are_words_random(TextBatch(["\n".join(lines[i::10]) for i in range(10)]))


def test_random_words_form_one_cluster_unless_a_count_is_given():
    texts, _ = make_keyword_clusters()
    assert cluster(texts).structure == "clear"
    result = cluster(deal_words(texts, 0))
    assert (result.to_dict()["structure"], len(result.groups), result.levels) == ("none", 1, {})
    result = cluster(deal_words(texts, 0), clusters=3)
    assert (result.structure, len(result.groups)) == ("weak", 3)
    assert any("at random" in note for note in result.notes)


def test_small_topics_survive_beside_a_large_one():
    whole_count = 0
    for seed in range(5):
        texts, labels = make_topics((250, 14, 10, 8), seed)
        assignments = cluster(texts).assignments
        assert is_same_partition(assignments[250:], labels[250:])
        assert set(assignments[:250]).isdisjoint(assignments[250:])
        whole_count += len(set(assignments[:250])) == 1
    assert whole_count >= 4  # The test of homogeneity has an error rate.


@pytest.mark.parametrize("suffix", ["", " {}"])
def test_flood_forms_its_own_cluster(suffix):
    texts, labels = make_topics((40, 40, 40, 40))
    reply = "Thank you for your message, we are out of the office and will answer you on Monday"
    flood = [reply + suffix.format(number) for number in range(400)]
    result = cluster(texts + flood)
    assert is_same_partition(result.assignments, labels + [4] * 400)
    assert result.groups[0].keywords


def test_non_answers_join_no_topic():
    texts, labels = make_topics((40, 40, 40))
    result = cluster([*texts, "No comment", "no comment.", "Nothing", "nothing to add", "N/A"])
    assert is_same_partition(result.assignments[:120], labels)
    assert set(result.assignments[:120]).isdisjoint(result.assignments[120:])
    assert result.names[-1] == ISOLATED_NAME


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.sets(st.integers(0, 7), min_size=1), min_size=1, max_size=8))
def test_swaps_keep_both_margins(documents):
    terms = np.array([term for document in documents for term in document])
    indptr = np.cumsum([0, *map(len, documents)])
    rows = np.repeat(range(len(documents)), np.diff(indptr))
    partners = np.random.default_rng(0).integers(len(terms), size=(3, len(terms)))
    swapped = homogeneity._swap_entries(terms, rows, partners)
    assert sorted(swapped) == sorted(terms)
    assert csr_array((np.ones(len(terms)), (rows, swapped))).max() == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_two_pairs_are_found_by_every_algorithm(algorithm):
    result = cluster(["aa bb", "aa cc", "dd ee", "dd ff", "zz"], algorithm=algorithm)
    assert is_same_partition(result.assignments, [0, 0, 1, 1, 2])


def test_topics_of_one_keyword_each_are_not_homogeneous():
    rng = np.random.default_rng(0)
    presence = np.hstack([np.eye(3)[np.arange(150) % 3], rng.random((150, 200)) < 0.02])
    assert not homogeneity.is_homogeneous(csr_array(presence))
    assert homogeneity.is_homogeneous(csr_array(1.0 * (rng.random((150, 30)) < 0.2)))


def test_many_topics_of_one_keyword_each_are_not_merged():
    rng = np.random.default_rng(0)
    labels = np.arange(1200) % 30
    weights = csr_array(np.hstack([np.eye(30)[labels], rng.random((1200, 2000)) < 0.002]))
    points = ReducedFeatures(np.zeros((1200, 1)), weights, is_latent=True)
    assert is_same_partition(correct_topic_sizes(points, labels), labels)


def test_texts_that_differ_only_in_a_link_are_not_exact_copies():
    texts = [f"My card is lost, see https://example.com/{page}" for page in "aab"]
    result = cluster([*texts, "The printer is jammed", "The printer is slow"])
    assert result.duplicates == (("0", "1"),)
    assert result.near_duplicates == (("0", "1", "2"),)


@pytest.mark.parametrize("cluster_count", [15, 25])
def test_requested_count_is_met_beside_a_flood(cluster_count):
    texts, _ = make_topics((20, 20, 20))
    reply = "Thank you for your message, we are out of the office and will answer you on"
    texts += [f"{reply} {text.split()[0]} {index}" for index, text in enumerate(texts[:40])]
    result = cluster(texts, measure="tfidf", clusters=cluster_count, keep_shared_text=True)
    assert len(result.groups) == cluster_count


def test_given_vectors_decide_among_texts_that_differ_only_in_a_link():
    vectors, labels = make_blobs(3, 20, noise=0.1)
    texts = [f"see https://example.com/image{index}.png" for index in range(60)]
    assert is_same_partition(cluster(texts, vectors=vectors).assignments, labels)
