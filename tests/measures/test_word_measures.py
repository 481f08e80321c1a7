from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import poisson

from tests.invented import make_keyword_clusters
from textnature.feature_extraction import profiles, rate_scaler
from textnature.feature_extraction.char_ngrams import MAX_NGRAM_LENGTH, count_char_ngrams
from textnature.feature_extraction.rate_scaler import compute_expected_roots
from textnature.measures.pairs import PairVectorizer
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions
from textnature.text.batch import TextBatch
from textnature.text.stems import get_frequency_ranks, stem_words

MEASURES = ("tfidf", "delta", "burrows", "chars", "delta+chars", "pairs")


def compute_distances(measure, strings, stop_words=()):
    pairwise_distance = parse_measure(measure).fit_distance(
        TextBatch(strings), stop_words=stop_words
    )
    return pairwise_distance.compute_matrix(np.arange(len(strings)))


def compute_shared_word_rates(strings):
    counts = [Counter(string.split()) for string in strings]
    words = [word for word in sum(counts, Counter()) if sum(word in c for c in counts) >= 2]
    return np.array([[count[word] / count.total() for word in words] for count in counts])


def compute_z_scores(table):
    table = table[:, table.std(axis=0) > 1e-9]
    return (table - table.mean(axis=0)) / table.std(axis=0)


def test_delta_and_burrows_match_definitions():
    strings, _ = make_keyword_clusters(cluster_size=4)
    rates = compute_shared_word_rates(strings)
    rate_z_scores, root_z_scores = compute_z_scores(rates), compute_z_scores(np.sqrt(rates))
    burrows = cdist(rate_z_scores, rate_z_scores, "cityblock") / rates.shape[1]
    assert compute_distances("burrows", strings) == pytest.approx(burrows, abs=1e-5)
    # For equal-length texts, `delta` differs only by its minimum standard deviation.
    assert compute_distances("delta", strings) == pytest.approx(
        cdist(root_z_scores, root_z_scores, "cosine"), abs=0.05
    )


def test_expected_roots_match_poisson_expectation():
    lengths, counts = np.geomspace(1, 10_000, 30), np.arange(300)
    expected = poisson.pmf(counts, 0.01 * lengths[:, None]) @ np.sqrt(counts) / np.sqrt(lengths)
    assert compute_expected_roots(np.array([0.01]), lengths).ravel() == pytest.approx(
        expected, rel=0.005
    )


@pytest.mark.parametrize("text", ["", "a", "abracadabra", "字字 \U0001f600字 a b a b"])
def test_count_char_ngrams_matches_slicing(text):
    sizes = range(1, MAX_NGRAM_LENGTH + 1)
    ngram_counts = Counter(
        text[offset : offset + size] for size in sizes for offset in range(len(text) - size + 1)
    )
    assert sorted(count_char_ngrams(["before", text, "after"])[[1]].data) == sorted(
        ngram_counts.values()
    )


@given(st.lists(st.text(" \t\n\x1c\x85\u2003\u3000\u3001a\U0001f600", max_size=8), min_size=1))
def test_count_char_ngrams_collapses_whitespace(texts):
    for counts, text in zip(count_char_ngrams(texts), texts, strict=True):
        normalized = " ".join(text.split())
        assert counts.sum() == sum(
            max(0, len(normalized) - offset) for offset in range(MAX_NGRAM_LENGTH)
        )
        assert (counts != count_char_ngrams([normalized])[0]).nnz == 0


def test_rate_scaler_recovers_mean_rates_across_lengths(monkeypatch):
    monkeypatch.setattr(rate_scaler, "_CELLS_PER_SLICE", 1000)
    rng, mean_rates = np.random.default_rng(0), np.geomspace(1e-4, 0.1, 20)
    lengths = np.geomspace(50, 50_000, 3000).astype(np.float32)
    rates = (rng.poisson(np.outer(lengths, mean_rates)) / lengths[:, None]).astype(np.float32)
    scaler = rate_scaler.RateScaler.fit(rates, lengths)
    assert scaler.mean_rates == pytest.approx(mean_rates, rel=0.05)
    assert np.abs(scaler.transform(rates, lengths)[:1000].mean(axis=0)).max() < 0.15


def test_rate_scaler_lookup_table_matches_formula():
    rng = np.random.default_rng(0)
    lengths = rng.integers(20, 20_000, 50).astype(np.float32)
    counts = 1 + rng.poisson(np.outer(lengths, np.geomspace(1e-5, 0.3, 30)))
    counts[2:] -= 1
    rates = (counts / lengths[:, None]).astype(np.float32)
    weights = lengths**rate_scaler._LENGTH_POWER / (lengths**rate_scaler._LENGTH_POWER).sum()
    mean_rates = weights @ rates
    for _ in range(rate_scaler._ITERATION_COUNT):
        ratios = weights @ np.sqrt(rates) / (weights @ compute_expected_roots(mean_rates, lengths))
        mean_rates *= ratios**rate_scaler._STEP_SIZE
    assert rate_scaler.RateScaler.fit(rates, lengths).mean_rates == pytest.approx(
        mean_rates, rel=1e-4
    )


def test_profiles_do_not_depend_on_batch_cache(monkeypatch):
    strings, _ = make_keyword_clusters(cluster_size=4)
    monkeypatch.setattr(profiles, "_CHARACTERS_PER_BATCH", 1000)
    expected = compute_distances("chars", strings)
    monkeypatch.setattr(profiles, "_MAX_CACHED_BATCH_COUNT", 2)
    assert np.array_equal(compute_distances("chars", strings), expected)


def test_count_char_ngrams_ignores_line_wrapping():
    counts = count_char_ngrams(["to be or not", "to be\r\n  or\tnot\n"]).toarray()
    assert np.array_equal(*counts)


def test_pair_vectorizer_subtracts_expected_shuffled_counts():
    texts = TextBatch(["a b c", "a b c d", "c b a"])
    # "a b" and "b c" are in two texts. In three words, each bigram has expected count 1/3.
    expected = [(observed - 1 / 3) / np.sqrt(1 + observed + 1 / 3) for observed in (1, 1, 0, 0)]
    [(_, view)] = PairVectorizer.fit(texts, FitOptions()).features.views
    assert view(np.array([0, 2])).ravel() == pytest.approx(expected)


@pytest.mark.parametrize("measure", MEASURES)
def test_distances_ignore_input_order_and_duplicates(measure):
    strings, _ = make_keyword_clusters(cluster_size=10)
    rows = np.random.default_rng(0).permutation([*range(30), 3, 3, 7])
    distances, resampled_distances = (
        compute_distances(measure, strings),
        compute_distances(measure, [strings[row] for row in rows]),
    )
    assert np.array_equal(distances, distances.T)
    assert resampled_distances == pytest.approx(distances[np.ix_(rows, rows)], abs=1e-5)


@pytest.mark.parametrize("measure", MEASURES[:-1])
def test_out_of_sample_texts_have_nearest_neighbor_in_same_cluster(monkeypatch, measure):
    monkeypatch.setattr(profiles, "_SAMPLE_SIZE", 12)
    strings, labels = make_keyword_clusters()
    nearest = (compute_distances(measure, strings) + 9 * np.eye(len(strings))).argmin(axis=1)
    assert [labels[row] for row in nearest] == labels


@pytest.mark.parametrize("measure", ["tfidf", "chars", "pairs"])
def test_stop_words_do_not_affect_distances(measure):
    strings, _ = make_keyword_clusters(cluster_size=3)
    prefixes = [["xx xx ", "yy yy "][row % 2] * 20 for row in range(9)]
    mixed_prefix_texts = [prefix + string for prefix, string in zip(prefixes, strings, strict=True)]
    same_prefix_texts = [prefixes[0] + string for string in strings]
    expected = compute_distances(measure, same_prefix_texts, {"xx", "yy"})
    assert compute_distances(measure, mixed_prefix_texts, {"xx", "yy"}) == pytest.approx(
        expected, abs=1e-4
    )
    assert compute_distances(measure, mixed_prefix_texts) != pytest.approx(expected, abs=1e-2)


def test_stems_and_frequency_ranks_depend_on_language():
    assert stem_words(["running", "cats"], "en") == ["run", "cat"]
    assert stem_words(["bilene"], "nb") == ["bil"]
    assert stem_words(["running"], "ko") == stem_words(["running"], None) == ["running"]
    the_rank, house_rank, unknown_rank = get_frequency_ranks(["the", "house", "zzyzxq"], "en")
    assert the_rank == 0 < house_rank < 1000
    assert unknown_rank == np.inf
