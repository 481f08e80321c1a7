"""Cluster keywords and names, from typical and distinctive words and collocations."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import combinations, product, starmap
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from textnature.clustering.centroids import sum_by_cluster
from textnature.clustering.collocations import CollocationFinder, Ngram, WordClass
from textnature.feature_extraction.counts import (
    count_document_frequencies,
    map_columns,
    repeat_for_entries,
)
from textnature.text.batch import TextBatch
from textnature.text.function_words import ENGLISH_FUNCTION_WORDS
from textnature.text.near_duplicates import find_near_duplicates
from textnature.text.stems import rank_terms, stem_terms
from textnature.utils.arrays import Floats, Ints

_MAX_KEYWORD_COUNT = 8
_KEYWORDS_PER_NAME = 3
_CANDIDATE_COUNT = 20
_MAX_WORD_LENGTH = 30
_FUNCTION_WORD_COUNT = 200
# Words up to this frequency rank are vague, or contractions if they have an apostrophe.
_COMMON_WORD_COUNT = 1000
_MAX_CONTRACTION_RANK = 4000
_WORDS_PER_OCCURRENCE = 5000
_WORDS_PER_REPETITION = 100
# A keyword is at least this many times as frequent inside its cluster as outside.
_MIN_RATE_RATIO = 1.5
_MIN_TEXT_SHARE = 0.05
# In an unidentified language, a word in a larger share of all texts counts as a function word.
_MAX_TEXT_SHARE = 0.9
# In a smaller cluster, a word of a single text can be a keyword.
_MIN_SIZE_FOR_SHARED_WORDS = 4
_COLLOCATION_WEIGHT = 1.5
_MIN_VARIANT_LENGTH = 4
_ABBREVIATION_PATTERN = re.compile(r"([a-z]{2}|[b-df-hj-np-tv-xz]{3})\d?")


class KeywordExtractor:
    """Extracts keywords for any partition of the texts at `rows`, which are in random order."""

    def __init__(self, texts: TextBatch, rows: Ints, stop_words: Collection[str] = ()) -> None:
        self._rows = rows
        counts, terms = texts.words.count_terms()
        counts = counts[rows]
        # A flood of near copies must not make its own words look like function words.
        _, distinct = np.unique(find_near_duplicates(texts)[rows], return_index=True)
        ranks = _rank_terms(terms, counts[distinct], texts.languages)
        classes = _classify_terms(terms, ranks, stop_words, texts.binary)
        is_content = classes == WordClass.CONTENT
        # Only content words are stemmed, so each stem has one class.
        stem_ids: dict[str | int, int] = {}
        stem_by_term = np.array(
            [
                stem_ids.setdefault(stem if is_content[index] else index, len(stem_ids))
                for index, stem in enumerate(stem_terms(terms, texts.languages))
            ],
            np.int64,
        )
        first_terms = np.unique(stem_by_term, return_index=True)[1]
        self._base_forms = [terms[index] if is_content[index] else "" for index in first_terms]
        self._finder = CollocationFinder(texts.words, rows, stem_by_term, classes[first_terms])

        weights = map_columns(counts, np.where(is_content, stem_by_term, -1), len(stem_ids))
        lengths = texts.words.word_counts[rows]
        self._priors = _compute_frequency_priors(terms, ranks)[first_terms]
        self._priors *= _compute_repetition_priors(weights, lengths)
        # Term frequency saturates as in BM25; a long text needs more occurrences for equal weight.
        half_saturation = 0.25 + lengths / (lengths.mean() or 1) + lengths / _WORDS_PER_OCCURRENCE
        weights.data /= weights.data + repeat_for_entries(half_saturation, weights)
        self._weights: csr_array = weights

    def extract_keywords(self, labels: Ints) -> list[tuple[str, ...]]:
        """Select the words and phrases that are typical of each cluster and rarer elsewhere.

        Parameters
        ----------
        labels : ndarray of shape (rows,)
            Cluster labels, consecutive from 0.

        Returns
        -------
        list of tuple of str
            The keywords of each cluster, the best first, spelled as its texts usually spell them.
        """
        sums = csr_array(sum_by_cluster(self._weights, labels)).sorted_indices()
        text_counts = csr_array(sum_by_cluster(self._weights.sign(), labels)).sorted_indices()
        totals = self._weights.sum(axis=0)
        sorted_rows = self._rows[np.argsort(labels, kind="stable")]
        cluster_keywords = []
        for label, rows in enumerate(np.split(sorted_rows, np.cumsum(np.bincount(labels))[:-1])):
            entries = slice(sums.indptr[label], sums.indptr[label + 1])
            stems = sums.indices[entries]
            scores = _score_terms(sums.data[entries], totals[stems], len(rows), len(labels))
            scores = scores * self._priors[stems]
            is_candidate = (scores > 0) & (text_counts.data[entries] >= _get_min_count(len(rows)))
            indices = np.flatnonzero(is_candidate)
            top = indices[np.argsort(-scores[indices], kind="stable")[:_CANDIDATE_COUNT]]
            cluster_keywords.append(self._select_keywords(stems[top], scores[top], rows))
        return cluster_keywords

    def _select_keywords(self, stems: Ints, scores: Floats, rows: Ints) -> tuple[str, ...]:
        """Let the candidate `stems` compete with their collocations, and skip redundant ones."""
        sample = self._finder.sample_words(rows)
        unigrams = {
            stem: Ngram((stem,), np.flatnonzero(sample.stems == stem)) for stem in stems.tolist()
        }
        score_by_stem = dict(zip(stems.tolist(), scores.tolist(), strict=True))

        def score_ngram(ngram: Ngram) -> float:
            # A collocation inherits its words' scores, discounted by the uses that it omits.
            score: float = sum(
                score_by_stem[stem] * (len(ngram.starts) / len(unigrams[stem].starts)) ** 0.5
                for stem in set(ngram.stems) & unigrams.keys()
            )
            return score * (_COLLOCATION_WEIGHT if len(ngram.stems) > 1 else 1)

        ngrams = [
            *(unigram for unigram in unigrams.values() if len(unigram.starts)),
            *self._finder.find_collocations(sample, stems, _get_min_count(sample.text_count)),
        ]
        keywords: list[str] = []
        used_words: list[str] = []
        for ngram in sorted(ngrams, key=score_ngram, reverse=True):
            strings = [string for stem in ngram.stems if (string := self._base_forms[stem])]
            is_redundant = any(starmap(_are_variants, product(strings, used_words)))
            if is_redundant or self._finder.is_fragment(sample, ngram):
                continue
            form, form_share = self._finder.get_spelling(sample, ngram)
            if form_share * sample.count_texts(ngram.starts) >= _MIN_TEXT_SHARE * sample.text_count:
                keywords.append(form)
                used_words += strings
            if len(keywords) == _MAX_KEYWORD_COUNT:
                break
        return tuple(keywords)


def make_cluster_names(keywords: list[tuple[str, ...]]) -> list[str]:
    """Name each cluster by the first set of its keywords that no earlier cluster has.

    Parameters
    ----------
    keywords : list of tuple of str
        The keywords of each cluster, the best first.

    Returns
    -------
    list of str
        Unique names. Where the keywords cannot give one, it includes the cluster's number.
    """
    names = []
    used_sets: set[frozenset[str]] = {frozenset()}
    for number, words in enumerate(keywords, 1):
        for selection in combinations(words, min(len(words), _KEYWORDS_PER_NAME)):
            if (word_set := frozenset(map(str.lower, selection))) not in used_sets:
                used_sets.add(word_set)
                names.append(", ".join(selection))
                break
        else:
            name = ", ".join(words[:_KEYWORDS_PER_NAME])
            names.append(f"{name} ({number})" if name else f"group {number}")
    return names


def _rank_terms(terms: list[str], counts: csr_array, languages: Sequence[str]) -> Floats:
    """Return (terms,): frequency ranks in `languages`, or 0 for other likely function words."""
    if not languages:
        is_function_word = count_document_frequencies(counts) > _MAX_TEXT_SHARE * counts.shape[0]
    else:
        function_words = ENGLISH_FUNCTION_WORDS if "en" in languages else frozenset()
        is_function_word = np.array([term in function_words for term in terms], bool)
    return np.where(is_function_word, 0, rank_terms(terms, languages))


def _classify_terms(
    terms: list[str], ranks: Floats, stop_words: Collection[str], binary: bool
) -> Ints:
    """Return (terms,): the `WordClass` of each. If none is a content word, all allowed ones are."""
    is_allowed = np.array(
        [not binary and len(term) <= _MAX_WORD_LENGTH and term not in stop_words for term in terms],
        bool,
    )
    is_word = np.array([_is_word(term) for term in terms], bool)
    min_ranks = [_MAX_CONTRACTION_RANK if "'" in term else _FUNCTION_WORD_COUNT for term in terms]
    is_content = is_allowed & is_word & (ranks >= min_ranks)
    return np.select(
        [is_content if is_content.any() else is_allowed, is_allowed],
        [WordClass.CONTENT, WordClass.FUNCTION],
        WordClass.EXCLUDED,
    )


def _is_word(term: str) -> bool:
    """Reject numbers, stray combining marks, and single letters in ASCII, which are initials."""
    if term.isascii():
        return len(term) > 1 and not term.isdigit()
    return not term.isdigit() and not unicodedata.category(term[0]).startswith("M")


def _compute_frequency_priors(terms: list[str], ranks: Floats) -> Floats:
    """Return (terms,): score factors that discount common words and single letters."""
    is_letter = np.array([len(term) == 1 and term.isalpha() for term in terms], bool)
    priors: Floats = np.sqrt(np.minimum((ranks + 1) / _COMMON_WORD_COUNT, 1)) / (1 + is_letter)
    return priors


def _compute_repetition_priors(counts: csr_array, lengths: Ints) -> Floats:
    """Return (columns,): score factors that discount words which long texts do not repeat.

    A text repeats its subject, but not a word of a signature, a form or a pasted log.
    """
    expected_counts = (1 + lengths / _WORDS_PER_REPETITION) @ counts.sign()
    priors: Floats = np.minimum(counts.sum(axis=0) / np.maximum(expected_counts, 1), 1)
    return priors


def _get_min_count(text_count: int) -> int:
    """Return the number of texts, out of `text_count`, in which a keyword must occur."""
    return max(ceil(_MIN_TEXT_SHARE * text_count), 1 + (text_count >= _MIN_SIZE_FOR_SHARED_WORDS))


def _score_terms(sums: Floats, totals: Floats, cluster_size: int, text_count: int) -> Floats:
    """Return each term's contribution to the KL divergence of a cluster from the other texts."""
    if cluster_size == text_count:
        return sums
    rate = sums / cluster_size
    background_rate = (totals - sums + rate / 2) / (text_count - cluster_size + 1)
    scores: Floats = rate * np.log(rate / (_MIN_RATE_RATIO * background_rate))
    return scores


def _are_variants(word: str, other: str) -> bool:
    """Match what stemming misses: "atheist" and "atheism", or "svn" and "subversion"."""
    shorter, longer = sorted((word, other), key=len)
    if len(shorter) < _MIN_VARIANT_LENGTH:
        letters = iter(longer)
        abbreviation = _ABBREVIATION_PATTERN.fullmatch(shorter)
        is_abbreviation = abbreviation and all(letter in letters for letter in abbreviation[1])
        return shorter == longer or bool(is_abbreviation)
    prefix = shorter[: max(_MIN_VARIANT_LENGTH + 1, len(shorter) - 1)]
    return shorter in longer or longer.startswith(prefix)
