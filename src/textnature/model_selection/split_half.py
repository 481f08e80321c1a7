"""Split-half reliability: structure in the texts' first halves must recur in the second halves."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textnature.clustering.links import standardize_similarities
from textnature.feature_extraction.profiles import RateTable
from textnature.linalg.vectors import normalize_rows
from textnature.measures.tfidf import TfidfVectorizer
from textnature.measures.vectorizer import FitOptions
from textnature.text.batch import TextBatch
from textnature.text.stems import get_frequency_ranks
from textnature.utils.arrays import Floats

_SAMPLE_SIZE = 300
# Words and separators: about 3,000 words on each side of a text's midpoint.
_MAX_TOKENS_PER_HALF = 6000
_FUNCTION_WORD_COUNT = 100


@dataclass(frozen=True, eq=False)
class SplitHalfSample:
    """Central `excerpts` of sampled texts, and their `halves`: all first, then all second ones."""

    excerpts: TextBatch
    halves: TextBatch

    @classmethod
    def from_texts(cls, texts: TextBatch) -> Self:
        words = texts.words
        rows = texts.unique_rows[:_SAMPLE_SIZE]
        midpoints = (words.starts[rows] + words.starts[rows + 1]) // 2
        starts = np.maximum(words.starts[rows], midpoints - _MAX_TOKENS_PER_HALF)
        stops = np.minimum(words.starts[rows + 1], midpoints + _MAX_TOKENS_PER_HALF)
        excerpts = TextBatch.from_tokens(words.slice_spans(starts, stops))
        halves = TextBatch.from_tokens(
            words.slice_spans(np.r_[starts, midpoints], np.r_[midpoints, stops])
        )
        excerpts.language = texts.language
        halves.language = texts.language
        return cls(excerpts, halves)

    def correlate_function_words(self) -> float:
        counts, terms = self.halves.words.count_terms()
        if self.halves.language:
            counts = counts[
                :, get_frequency_ranks(terms, self.halves.language) < _FUNCTION_WORD_COUNT
            ]
        table = RateTable.fit(self.halves, counts.__getitem__, _FUNCTION_WORD_COUNT)
        profiles = normalize_rows(table.to_view(table.fit_scaler())(np.arange(len(self.halves))))
        return _correlate_halves(profiles @ profiles.T)

    def correlate_keywords(self) -> float:
        weights = TfidfVectorizer.fit(self.halves, FitOptions()).features.sparse
        assert weights is not None
        return _correlate_halves((weights @ weights.T).toarray())


def _correlate_halves(similarities: Floats) -> float:
    """Correlate, over pairs of texts, the similarities of first halves and of second halves."""
    text_count = len(similarities) // 2
    first = standardize_similarities(similarities[:text_count, :text_count])
    second = standardize_similarities(similarities[text_count:, text_count:])
    return float((first * second).sum() / (text_count * (text_count - 1)))
