"""Style profiles that leave out names and subject matter.

A word that few reference texts use is replaced by a mask and its last letters, which keep its
inflection (after Stamatatos's text distortion). Letter case is folded.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from textnature.feature_extraction.counts import count_document_frequencies
from textnature.feature_extraction.rate_scaler import RateScaler
from textnature.measures.chars import CharProfile
from textnature.measures.vectorizer import FitOptions
from textnature.measures.word_rates import WordRates
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats

_MIN_DOCUMENT_SHARE = 0.05
_SUFFIX_LENGTH = 2
_TOKEN_COUNT = 2000
# The most frequent tokens form a view of their own, since a short text has few of the others.
_TOP_TOKEN_COUNT = 300
_NGRAM_COUNT = 5000


@dataclass(frozen=True, eq=False)
class StyleProfiler:
    """Standard scores of token and character n-gram rates, relative to reference texts."""

    vocabulary: tuple[str, ...]
    token_rates: WordRates
    token_scaler: RateScaler
    ngram_profile: CharProfile

    @classmethod
    def fit(cls, texts: TextBatch) -> Self:
        counts, terms = texts.words.count_terms()
        document_counts = count_document_frequencies(counts[texts.unique_rows])
        min_count = max(2, _MIN_DOCUMENT_SHARE * len(texts.unique_rows))
        vocabulary = tuple(terms[index] for index in np.flatnonzero(document_counts >= min_count))
        masked = _mask_rare_words(texts, vocabulary)
        token_rates, tokens = WordRates.fit(masked, _TOKEN_COUNT, True, FitOptions())
        ngram_profile, _ = CharProfile.fit(masked, masked.strings, _NGRAM_COUNT, FitOptions())
        return cls(vocabulary, token_rates, tokens.fit_scaler(), ngram_profile)

    def transform(self, texts: TextBatch) -> Floats:
        """(texts, features): each view has a mean square near 1 over the reference texts."""
        masked = _mask_rare_words(texts, self.vocabulary)
        rows = np.arange(len(texts))
        tokens = self.token_rates.transform(masked).to_view(self.token_scaler)(rows)
        ngrams = self.ngram_profile.transform(masked, masked.strings)(rows)
        views = tokens[:, :_TOP_TOKEN_COUNT], tokens, ngrams
        return np.hstack([view / max(view.shape[1], 1) ** 0.5 for view in views])

    def compute_atypicality(self, texts: TextBatch) -> Floats:
        """(texts,): the squared deviation from the reference texts, without sampling noise.

        The noise of a text's two halves is independent, so it cancels in their inner product.
        """
        starts = texts.words.starts[:-1]
        stops = texts.words.starts[1:]
        middles = (starts + stops) // 2
        first = self.transform(TextBatch.from_tokens(texts.words.slice_spans(starts, middles)))
        second = self.transform(TextBatch.from_tokens(texts.words.slice_spans(middles, stops)))
        products: Floats = np.einsum("ij,ij->i", first, second)
        return products


def _mask_rare_words(texts: TextBatch, vocabulary: tuple[str, ...]) -> TextBatch:
    words = texts.words
    common_terms = set(vocabulary)
    terms = [term if term in common_terms else f"*{term[-_SUFFIX_LENGTH:]}" for term in words.terms]
    strings = [
        string if index < 0 else terms[index]
        for string, index in zip(words.token_strings, words.term_indices.tolist(), strict=True)
    ]
    return TextBatch.from_tokens(replace(words, token_strings=strings))
