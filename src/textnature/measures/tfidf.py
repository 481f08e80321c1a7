"""`tfidf`: topic, from BM25 weights of word stems."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import (
    count_document_frequencies,
    look_up_names,
    map_columns,
    repeat_for_entries,
)
from textnature.feature_extraction.features import Features
from textnature.measures.lsa import build_latent_distance
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.text.stems import rank_terms, stem_terms, stem_words
from textnature.utils.arrays import BoolArray, Floats

# By rank in the language: more frequent words than the first are stop words, and a word at the
# second has half the weight of a rare one.
_STOP_RANK = 100
_HALF_RANK = 200
# The usual values of BM25's parameters.
_K1 = 1.2
_B = 0.75
# Above 1, so that words common to all topics do not take the leading latent components.
_IDF_EXPONENT = 1.25
_MIN_TEXTS_FOR_PRUNING = 8


@dataclass(frozen=True, eq=False)
class TfidfVectorizer(Vectorizer):
    language: str | None
    # The user's stop words, and the language's.
    stop_words: tuple[str, ...]
    stems: tuple[str, ...]
    stem_weights: Floats
    mean_length: float
    # A new stem's weight in a text's norm. It is that of a stem of one training text, so that new
    # texts resemble the training texts no more than these resemble each other.
    unknown_stem_weight: float
    # None in a model that predates mixed languages, which stems in `language` alone.
    languages: tuple[str, ...] | None = None

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["TfidfVectorizer"]:
        term_counts, terms = texts.words.count_terms()
        ranks = rank_terms(terms, texts.languages)
        # The lists omit numbers. They are common, but "404" can be a topic, so they stay counted.
        ranks[np.array([term.isdigit() for term in terms], bool) & np.isinf(ranks)] = _STOP_RANK
        is_counted = np.array([term not in options.stop_words for term in terms], bool)
        if (ranks[is_counted] >= _STOP_RANK).any():  # Otherwise there is nothing else to count.
            is_counted &= ranks >= _STOP_RANK
        term_stems = stem_terms(list(compress(terms, is_counted)), texts.languages)
        stems = list(dict.fromkeys(term_stems))
        columns = np.full(len(terms), -1)
        columns[is_counted] = look_up_names(term_stems, stems)
        stem_ranks = np.full(len(stems), np.inf)
        np.minimum.at(stem_ranks, columns[is_counted], ranks[is_counted])
        counts = map_columns(term_counts, columns, len(stems))
        lengths = counts.sum(axis=1)
        unique_counts = counts[texts.unique_rows]
        is_selected = _select_stems(unique_counts, options.min_document_count)
        selected_counts = unique_counts[:, is_selected]
        stem_weights = _weigh_stems(selected_counts, stem_ranks[is_selected])
        single_weights = stem_weights[count_document_frequencies(selected_counts) == 1]
        has_single_stems = options.min_document_count == 1 and len(single_weights)
        vectorizer = cls(
            texts.language,
            tuple(sorted(options.stop_words.union(compress(terms, ~is_counted)))),
            tuple(compress(stems, is_selected)),
            stem_weights,
            float(lengths[texts.unique_rows].mean()),
            float(np.median(single_weights)) if has_single_stems else 0.0,
            texts.languages,
        )
        weights = vectorizer._apply_bm25(counts[:, is_selected], lengths, np.zeros_like(lengths))
        return FittedMeasure(
            vectorizer, Features(sparse=weights), lambda: build_latent_distance(texts, weights)
        )

    def transform(self, texts: TextBatch) -> Features:
        term_counts, terms = texts.words.count_terms()
        is_counted = look_up_names(terms, self.stop_words) < 0
        if self.languages is None:
            stems = stem_words(terms, self.language)
        else:
            stems = stem_terms(terms, self.languages)
        columns = look_up_names(stems, self.stems)
        counts = map_columns(term_counts, np.where(is_counted, columns, -1), len(self.stems))
        lengths = term_counts @ is_counted.astype(np.float32)
        unknown_counts = (term_counts > 0) @ (is_counted & (columns < 0)).astype(np.float32)
        return Features(sparse=self._apply_bm25(counts.sorted_indices(), lengths, unknown_counts))

    def _apply_bm25(self, weights: csr_array, lengths: Floats, unknown_counts: Floats) -> csr_array:
        """Turn counts into weights in place, in rows of at most unit length."""
        if weights.nnz:
            half_saturation = _K1 * (1 - _B + _B * lengths / self.mean_length)
            weights.data /= weights.data + repeat_for_entries(half_saturation, weights)
            weights.data *= self.stem_weights[weights.indices]
            unknown = unknown_counts * (self.unknown_stem_weight / (1 + half_saturation)) ** 2
            norms = np.sqrt(weights.power(2).sum(axis=1) + unknown)
            weights.data /= repeat_for_entries(norms, weights)
        return weights


def _select_stems(counts: csr_array, min_document_count: int) -> BoolArray:
    is_shared = count_document_frequencies(counts) >= min_document_count
    if counts.shape[0] >= _MIN_TEXTS_FOR_PRUNING:
        return is_shared
    # Without their own stems, a few texts that share one word would be identical.
    connected_rows = np.flatnonzero(counts[:, is_shared].sum(axis=1))
    return count_document_frequencies(counts[connected_rows]) > 0


def _weigh_stems(counts: csr_array, ranks: Floats) -> Floats:
    text_count = counts.shape[0]
    idf = np.log((text_count + 1) / count_document_frequencies(counts))
    # Residual IDF: the excess over a Poisson model. Keywords occur in bursts.
    burstiness = np.maximum(idf + np.log(-np.expm1(-counts.sum(axis=0) / text_count)), 0)
    # A few texts cannot show that "however" is a common word, but the language's list does.
    language_rarity = 1 - _HALF_RANK / (ranks + 1 + _HALF_RANK)
    weights: Floats = idf**_IDF_EXPONENT * (burstiness + 0.1) ** (1 / 3) * language_rarity
    return weights
