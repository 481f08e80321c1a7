"""`ngrams`: TF-IDF of words, punctuation and their bigrams, for short texts such as questions."""

from collections.abc import Collection
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import (
    count_document_frequencies,
    map_columns,
    repeat_for_entries,
)
from textnature.feature_extraction.features import Features
from textnature.measures.lsa import build_latent_distance
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.text.words import normalize_word
from textnature.utils.arrays import Floats, Ints

_MAX_FEATURE_COUNT = 100_000
# In place of the previous token's hash: for a unigram, and for the first token of a text.
_UNIGRAM = 0
_START = 1


@dataclass(frozen=True, eq=False)
class NgramVectorizer(Vectorizer):
    stop_words: tuple[str, ...]
    # Sorted. The previous token's 31-bit hash, followed by the token's own.
    keys: Ints
    idf: Floats
    # The weight in a text's norm of an n-gram that is not among `keys`.
    unknown_idf: float

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["NgramVectorizer"]:
        counts, keys = _count_ngrams(texts, options.stop_words)
        document_counts = count_document_frequencies(counts[texts.unique_rows])
        columns = np.sort(np.argsort(-document_counts, kind="stable")[:_MAX_FEATURE_COUNT])
        columns = columns[document_counts[columns] >= options.min_document_count]
        idf = 1 + np.log((1 + len(texts.unique_rows)) / (1 + document_counts[columns]))
        unknown_idf = float(idf.max(initial=0)) if options.min_document_count == 1 else 0.0
        stop_words = tuple(sorted(options.stop_words))
        vectorizer = cls(stop_words, keys[columns], idf.astype(np.float32), unknown_idf)
        weights = vectorizer._weigh(counts, keys)
        return FittedMeasure(
            vectorizer, Features(sparse=weights), lambda: build_latent_distance(texts, weights)
        )

    def transform(self, texts: TextBatch) -> Features:
        return Features(sparse=self._weigh(*_count_ngrams(texts, frozenset(self.stop_words))))

    def _weigh(self, counts: csr_array, keys: Ints) -> csr_array:
        columns = np.where(np.isin(keys, self.keys), np.searchsorted(self.keys, keys), -1)
        weights = map_columns(counts, columns, len(self.keys)).sorted_indices()
        weights.data = (1 + np.log(weights.data)) * self.idf[weights.indices]
        unknown_counts = np.diff(counts.indptr) - np.diff(weights.indptr)
        norms = np.sqrt(weights.power(2).sum(axis=1) + unknown_counts * self.unknown_idf**2)
        weights.data /= repeat_for_entries(norms, weights)
        return weights


def _count_ngrams(texts: TextBatch, stop_words: Collection[str]) -> tuple[csr_array, Ints]:
    """(texts, n-grams) counts, and the sorted key of each column."""
    words = texts.words
    tokens = ["".join(normalize_word(token).split()) for token in words.token_strings]
    hashes = np.array([crc32(token.encode(errors="replace")) >> 1 for token in tokens], np.int64)
    is_counted = np.array([bool(token) and token not in stop_words for token in tokens], bool)
    positions = np.flatnonzero(is_counted[words.token_ids])
    rows = np.searchsorted(words.starts, positions, side="right") - 1
    sequence = hashes[words.token_ids[positions]]
    previous = np.where(np.diff(rows, prepend=-1) > 0, _START, np.roll(sequence, 1))
    all_keys = np.concatenate([_UNIGRAM << 31 | sequence, previous << 31 | sequence])
    keys, columns = np.unique(all_keys, return_inverse=True)
    entries = np.ones(len(columns), np.float32), (np.tile(rows, 2), columns)
    return csr_array(entries, (len(texts), len(keys))), keys
