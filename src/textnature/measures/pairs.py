"""`pairs`: word order alone, from which words follow each other more often than by chance."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import count_document_frequencies, look_up_names
from textnature.feature_extraction.features import Features
from textnature.feature_extraction.profiles import reduce_views
from textnature.measures.pairwise import CosineDistance
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints

_PAIR_COUNT = 2000


@dataclass(frozen=True, eq=False)
class PairVectorizer(Vectorizer):
    """The most widespread bigrams: a text's count, less its expectation under shuffling.

    A text's topic affects both, and cancels.
    """

    first_words: tuple[str, ...]
    second_words: tuple[str, ...]

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["PairVectorizer"]:
        terms = texts.words.terms
        counts, keys = _count_bigrams(texts, options.stop_words)
        document_counts = count_document_frequencies(counts[texts.unique_rows])
        pair_count = min(_PAIR_COUNT, int((document_counts >= options.min_document_count).sum()))
        columns = np.argsort(-document_counts, kind="stable")[:pair_count]
        firsts, seconds = np.divmod(keys[columns], max(len(terms), 1))
        vectorizer = cls(tuple(terms[i] for i in firsts), tuple(terms[i] for i in seconds))
        features = _build_features(texts, counts[:, columns], firsts, seconds)
        return FittedMeasure(
            vectorizer, features, lambda: CosineDistance(reduce_views(texts, features))
        )

    def transform(self, texts: TextBatch) -> Features:
        terms = texts.words.terms
        firsts = look_up_names(self.first_words, terms)
        seconds = look_up_names(self.second_words, terms)
        counts, keys = _count_bigrams(texts, ())
        expected_keys = np.where((firsts < 0) | (seconds < 0), -1, firsts * len(terms) + seconds)
        columns = np.where(np.isin(expected_keys, keys), np.searchsorted(keys, expected_keys), -1)
        counts.resize((len(texts), len(keys) + 1))  # Column -1 is empty.
        return _build_features(texts, counts[:, columns], firsts, seconds)


def _count_bigrams(texts: TextBatch, stop_words: Collection[str]) -> tuple[csr_array, Ints]:
    """(texts, bigrams) counts, and the sorted keys: first term index * terms + second."""
    words = texts.words
    sequence = words.get_term_sequence().astype(np.int64)
    rows = np.repeat(np.arange(len(words)), words.word_counts)
    is_allowed = np.array([term not in stop_words for term in words.terms], bool)[sequence]
    starts = np.flatnonzero((rows[:-1] == rows[1:]) & is_allowed[:-1] & is_allowed[1:])
    all_keys = sequence[starts] * len(words.terms) + sequence[starts + 1]
    keys, columns = np.unique(all_keys, return_inverse=True)
    entries = np.ones(len(starts), np.float32), (rows[starts], columns)
    return csr_array(entries, (len(words), len(keys))), keys


def _build_features(texts: TextBatch, counts: csr_array, firsts: Ints, seconds: Ints) -> Features:
    """`firsts` and `seconds` are the term indices of each column of `counts`, or -1."""
    term_counts, terms = texts.words.count_terms()
    term_counts.resize((len(texts), len(terms) + 1))
    first_counts = term_counts[:, firsts]
    second_counts = term_counts[:, seconds]
    word_counts = np.maximum(texts.words.word_counts, 1)

    def compute_residuals(rows: Ints) -> Floats:
        observed = counts[rows].toarray()
        first_rates = first_counts[rows].toarray() / word_counts[rows, None]
        expected = (first_rates * second_counts[rows].toarray()).astype(np.float32)
        residuals: Floats = (observed - expected) / np.sqrt(1 + observed + expected)
        return residuals

    return Features([(1, compute_residuals)])
