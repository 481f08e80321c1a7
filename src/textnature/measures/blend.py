"""`blend`: style, keywords and word pairs together, for labels that may reflect any of them."""

from dataclasses import dataclass

from scipy.sparse import hstack

from textnature.feature_extraction.features import Features
from textnature.feature_extraction.profiles import reduce_views
from textnature.measures.lsa import build_latent_distance
from textnature.measures.ngrams import NgramVectorizer
from textnature.measures.pairwise import CosineDistance
from textnature.measures.style import StyleVectorizer
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch

# The rest goes to `delta+chars`, which has keywords of its own.
_KEYWORD_WEIGHT = 0.3
_NGRAM_WEIGHT = 0.3


@dataclass(frozen=True, eq=False)
class BlendVectorizer(Vectorizer):
    style: StyleVectorizer
    ngrams: NgramVectorizer

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["BlendVectorizer"]:
        style = StyleVectorizer.fit_once(texts, options)
        ngrams = NgramVectorizer.fit_once(texts, options)
        features = _combine(style.features, ngrams.features)

        def build_distance() -> CosineDistance:
            assert features.sparse is not None
            latent_vectors = build_latent_distance(texts, features.sparse).vectors
            views = [*features.views, (features.sparse_weight, latent_vectors.__getitem__)]
            return CosineDistance(reduce_views(texts, Features(views)))

        return FittedMeasure(cls(style.vectorizer, ngrams.vectorizer), features, build_distance)

    def transform(self, texts: TextBatch) -> Features:
        return _combine(self.style.transform(texts), self.ngrams.transform(texts))


def _combine(style: Features, ngrams: Features) -> Features:
    assert style.sparse is not None and ngrams.sparse is not None
    style_total = style.sparse_weight + sum(weight for weight, _ in style.views)
    style_scale = (1 - _KEYWORD_WEIGHT - _NGRAM_WEIGHT) / style_total
    keyword_weight = _KEYWORD_WEIGHT + style_scale * style.sparse_weight
    sparse_weight = keyword_weight + _NGRAM_WEIGHT
    blocks = [
        style.sparse * (keyword_weight / sparse_weight) ** 0.5,
        ngrams.sparse * (_NGRAM_WEIGHT / sparse_weight) ** 0.5,
    ]
    views = [(style_scale * weight, view) for weight, view in style.views]
    return Features(views, hstack(blocks, format="csr"), sparse_weight)
