"""`delta`: Cosine Delta on the most frequent words and punctuation marks."""

from dataclasses import dataclass

from textnature.feature_extraction.features import Features
from textnature.feature_extraction.profiles import reduce_views
from textnature.feature_extraction.rate_scaler import RateScaler
from textnature.measures.pairwise import CosineDistance
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.measures.word_rates import WordRates
from textnature.text.batch import TextBatch

_TOKEN_COUNT = 2000


@dataclass(frozen=True, eq=False)
class DeltaVectorizer(Vectorizer):
    rates: WordRates
    scaler: RateScaler

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["DeltaVectorizer"]:
        texts = texts.unquoted
        rates, table = WordRates.fit(texts, _TOKEN_COUNT, counts_punctuation=True, options=options)
        scaler = table.fit_scaler()
        features = Features([(1, table.to_view(scaler))])
        return FittedMeasure(
            cls(rates, scaler), features, lambda: CosineDistance(reduce_views(texts, features))
        )

    def transform(self, texts: TextBatch) -> Features:
        return Features([(1, self.rates.transform(texts.unquoted).to_view(self.scaler))])
