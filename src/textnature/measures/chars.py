"""`chars`: style, from the rates of the most frequent character n-grams."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

from textnature.feature_extraction.char_ngrams import count_char_ngrams
from textnature.feature_extraction.features import Features, View
from textnature.feature_extraction.profiles import CountFunction, RateTable, reduce_views
from textnature.feature_extraction.rate_scaler import RateScaler
from textnature.measures.pairwise import CosineDistance
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.text.words import normalize_word
from textnature.utils.arrays import Ints

_FEATURE_COUNT = 10_000


@dataclass(frozen=True, eq=False)
class CharProfile:
    """Standard scores of hashed n-grams in `strings`, which stand for the rows of `texts`."""

    buckets: Ints
    scaler: RateScaler

    @classmethod
    def fit(
        cls, texts: TextBatch, strings: Sequence[str], feature_count: int, options: FitOptions
    ) -> tuple[Self, View]:
        table = RateTable.fit(
            texts, _make_counter(strings), feature_count, options.min_document_count
        )
        scaler = table.fit_scaler()
        return cls(table.columns, scaler), table.to_view(scaler)

    def transform(self, texts: TextBatch, strings: Sequence[str]) -> View:
        return RateTable(texts, _make_counter(strings), self.buckets).to_view(self.scaler)


@dataclass(frozen=True, eq=False)
class CharVectorizer(Vectorizer):
    stop_words: tuple[str, ...]
    profile: CharProfile

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["CharVectorizer"]:
        texts = texts.unquoted
        strings = _remove_words(texts, options.stop_words)
        profile, view = CharProfile.fit(texts, strings, _FEATURE_COUNT, options)
        features = Features([(1, view)])
        vectorizer = cls(tuple(sorted(options.stop_words)), profile)
        return FittedMeasure(
            vectorizer, features, lambda: CosineDistance(reduce_views(texts, features))
        )

    def transform(self, texts: TextBatch) -> Features:
        texts = texts.unquoted
        strings = _remove_words(texts, frozenset(self.stop_words))
        return Features([(1, self.profile.transform(texts, strings))])


def replace_tokens(texts: TextBatch, token_strings: list[str]) -> Sequence[str]:
    """The texts with `token_strings` in place of their token types."""
    return TextBatch.from_tokens(replace(texts.words, token_strings=token_strings)).strings


def _remove_words(texts: TextBatch, stop_words: Collection[str]) -> Sequence[str]:
    if not stop_words:
        return texts.strings
    tokens = texts.words.token_strings
    return replace_tokens(texts, ["" if normalize_word(x) in stop_words else x for x in tokens])


def _make_counter(strings: Sequence[str]) -> CountFunction:
    return lambda rows: count_char_ngrams([strings[row] for row in rows])
