"""The rates of the most frequent words, which `delta` and `burrows` share."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from textnature.exceptions import InputError
from textnature.feature_extraction.counts import look_up_names
from textnature.feature_extraction.profiles import RateTable
from textnature.measures.vectorizer import FitOptions
from textnature.text.batch import TextBatch


@dataclass(frozen=True, eq=False)
class WordRates:
    # Words and punctuation marks, the most frequent first.
    tokens: tuple[str, ...]
    stop_words: tuple[str, ...]
    counts_punctuation: bool

    @classmethod
    def fit(
        cls, texts: TextBatch, token_count: int, counts_punctuation: bool, options: FitOptions
    ) -> tuple[Self, RateTable]:
        counts, names = _count_tokens(texts, options.stop_words, counts_punctuation)
        token_count = options.word_count or token_count
        table = RateTable.fit(
            texts, counts.__getitem__, token_count, options.min_document_count, options.culling
        )
        if options.culling and not len(table.columns):
            raise InputError(
                f"No word occurs in {options.culling}% of the texts; lower the culling."
            )
        tokens = tuple(names[column] for column in table.columns)
        return cls(tokens, tuple(sorted(options.stop_words)), counts_punctuation), table

    def transform(self, texts: TextBatch) -> RateTable:
        counts, names = _count_tokens(texts, frozenset(self.stop_words), self.counts_punctuation)
        # An empty last column, at index -1, stands for the tokens that this batch lacks.
        counts.resize((len(texts), len(names) + 1))
        return RateTable(texts, counts.__getitem__, look_up_names(self.tokens, names))


def _count_tokens(
    texts: TextBatch, stop_words: Collection[str], counts_punctuation: bool
) -> tuple[csr_array, list[str]]:
    counts, terms = texts.words.count_terms()
    counts = counts[:, np.array([term not in stop_words for term in terms], bool)]
    names = [term for term in terms if term not in stop_words]
    if not counts_punctuation:
        return counts, names
    mark_counts, marks = texts.words.count_punctuation()
    return hstack([counts, mark_counts], format="csr"), names + marks
