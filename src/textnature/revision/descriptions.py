"""Keywords and typical documents of clusters whose members have changed."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from textnature.clustering.naming import KeywordExtractor
from textnature.feature_extraction.features import Features
from textnature.measures.tfidf import TfidfVectorizer
from textnature.measures.vectorizer import FitOptions
from textnature.revision.hierarchy import Level
from textnature.revision.stored_run import StoredRun
from textnature.text.stop_words import normalize_stop_words
from textnature.utils.arrays import Ints

_TYPICAL_COUNT = 3


class ClusterDescriber:
    """It reads the run's texts on first use, and needs neither the measure nor its vectors."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._stop_words = normalize_stop_words(run.origin.stop_words)

    def extract_keywords(self, level: Level, numbers: Collection[int]) -> dict[int, list[str]]:
        if not numbers:
            return {}
        unique_numbers = level.numbers[self._run.data.texts.unique_rows]
        present, labels = np.unique(unique_numbers, return_inverse=True)
        keywords = dict(
            zip(present.tolist(), self._extractor.extract_keywords(labels), strict=True)
        )
        return {number: list(keywords.get(number, ())) for number in numbers}

    def sort_by_centrality(self, rows: Ints) -> list[int]:
        """`rows` by the cosine of their keywords with their centroid, the highest first."""
        matrix = self._keyword_features.to_matrix(rows).sparse
        sorted_rows: list[int] = rows[
            np.argsort(-matrix @ matrix.sum(axis=0), kind="stable")
        ].tolist()
        return sorted_rows

    def find_typical_rows(self, rows: Ints) -> list[int]:
        distinct = np.unique(self._run.data.texts.digests[rows], return_index=True)[1]
        return self.sort_by_centrality(rows[distinct])[:_TYPICAL_COUNT]

    @cached_property
    def _extractor(self) -> KeywordExtractor:
        texts = self._run.data.texts
        return KeywordExtractor(texts, texts.unique_rows, self._stop_words)

    @cached_property
    def _keyword_features(self) -> Features:
        return TfidfVectorizer.fit(self._run.data.texts, FitOptions(self._stop_words)).features
