"""`burrows`: Burrows's Delta, the Manhattan distance of z-scores of the most frequent words."""

from dataclasses import dataclass

import numpy as np

from textnature.feature_extraction.counts import get_unique_indices
from textnature.feature_extraction.features import Features
from textnature.measures.pairwise import ManhattanDistance
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.measures.word_rates import WordRates
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats

_WORD_COUNT = 500


@dataclass(frozen=True, eq=False)
class BurrowsVectorizer(Vectorizer):
    rates: WordRates
    means: Floats
    deviations: Floats

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["BurrowsVectorizer"]:
        rates, table = WordRates.fit(texts, _WORD_COUNT, counts_punctuation=False, options=options)
        values, _ = table.compute_rates(texts.unique_rows)
        deviations = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
        vectorizer = cls(rates, values.mean(axis=0), deviations)
        scores = vectorizer._standardize(values)[get_unique_indices(texts)]
        features = Features([(1, scores.__getitem__)])
        return FittedMeasure(vectorizer, features, lambda: ManhattanDistance(scores))

    def transform(self, texts: TextBatch) -> Features:
        table = self.rates.transform(texts)
        return Features([(1, lambda rows: self._standardize(table.compute_rates(rows)[0]))])

    def _standardize(self, values: Floats) -> Floats:
        return (values - self.means) / self.deviations
