"""`delta+chars`: style, from frequent words and character n-grams together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textnature.feature_extraction.features import Features, View
from textnature.feature_extraction.profiles import reduce_views
from textnature.measures.chars import CharProfile, CharVectorizer, replace_tokens
from textnature.measures.delta import DeltaVectorizer
from textnature.measures.pairwise import CosineDistance
from textnature.measures.tfidf import TfidfVectorizer
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.text.stems import rank_terms
from textnature.utils.arrays import Floats

# At this median word count, `shortness` is 1/2.
_HALF_WORD_COUNT = 300
# A word of this rank in the language has half the weight of the most frequent one.
_HALF_RANK = 200
# Below this median word count, typography and omitted accents are evidence of the writer. In longer
# texts they come from the edition.
_MAX_VERBATIM_WORD_COUNT = 150
_SHAPE_FEATURE_COUNT = 500


@dataclass(frozen=True, eq=False)
class StyleVectorizer(Vectorizer):
    """Combines `chars` with a Cosine Delta that emphasizes function words.

    Word frequencies are noisy in a paragraph, so the shorter the training texts, the more weight
    goes to characters, keywords, and patterns of punctuation and capitalization.
    """

    shortness: float
    chars: CharVectorizer
    delta: DeltaVectorizer
    # For each token of `delta`; low for words that are rare in the language, and so topical.
    token_weights: Floats
    keywords: TfidfVectorizer
    shapes: CharProfile
    uses_verbatim: bool = False

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["StyleVectorizer"]:
        median_word_count = float(np.median(texts.unquoted.words.word_counts[texts.unique_rows]))
        uses_verbatim = median_word_count < _MAX_VERBATIM_WORD_COUNT
        if uses_verbatim and texts.verbatim:
            texts = texts.verbatim
            options = replace(options, shared_fits=None)
        chars = CharVectorizer.fit_once(texts, options)
        delta = DeltaVectorizer.fit_once(texts, options)
        keywords = TfidfVectorizer.fit_once(texts, options)
        shapes, shape_view = CharProfile.fit(
            texts, _extract_shapes(texts), _SHAPE_FEATURE_COUNT, options
        )
        vectorizer = cls(
            _HALF_WORD_COUNT / (_HALF_WORD_COUNT + median_word_count),
            chars.vectorizer,
            delta.vectorizer,
            _weigh_tokens(delta.vectorizer.rates.tokens, texts),
            keywords.vectorizer,
            shapes,
            uses_verbatim,
        )
        features = vectorizer._combine(
            chars.features, delta.features, keywords.features, shape_view
        )

        def build_distance() -> CosineDistance:
            latent_vectors = keywords.build_distance().vectors
            assert latent_vectors is not None
            views = list(features.views)
            views.insert(2, (features.sparse_weight, latent_vectors.__getitem__))
            return CosineDistance(reduce_views(texts, Features(views)))

        return FittedMeasure(vectorizer, features, build_distance)

    def transform(self, texts: TextBatch) -> Features:
        if self.uses_verbatim and texts.verbatim:
            texts = texts.verbatim
        return self._combine(
            self.chars.transform(texts),
            self.delta.transform(texts),
            self.keywords.transform(texts),
            self.shapes.transform(texts, _extract_shapes(texts)),
        )

    def _combine(
        self, chars: Features, delta: Features, keywords: Features, shape_view: View
    ) -> Features:
        [(_, char_view)] = chars.views
        [(_, delta_view)] = delta.views
        views: list[tuple[float, View]] = [
            (0.2 + self.shortness, char_view),
            ((1 - self.shortness) ** 3, lambda rows: delta_view(rows) * self.token_weights),
            (0.25 * self.shortness**2, shape_view),
        ]
        return Features(views, keywords.sparse, 0.6 * self.shortness)


def _weigh_tokens(tokens: Sequence[str], texts: TextBatch) -> Floats:
    ranks = np.arange(len(tokens), dtype=float)
    if texts.languages:
        terms = set(texts.words.terms)
        is_word = [token in terms for token in tokens]
        # Punctuation marks count as the most frequent words.
        ranks = np.where(is_word, rank_terms(list(tokens), texts.languages), 0)
    return np.sqrt(_HALF_RANK / (_HALF_RANK + ranks), dtype=np.float32)


def _extract_shapes(texts: TextBatch) -> Sequence[str]:
    """The texts with each word reduced to "A", "a" or "0", by its first character."""
    texts = texts.unquoted
    words = texts.words
    shapes = [
        _classify_initial(token[0]) if is_word else token
        for token, is_word in zip(words.token_strings, words.is_word.tolist(), strict=True)
    ]
    return replace_tokens(texts, shapes)


def _classify_initial(initial: str) -> str:
    return "A" if initial.isupper() else "0" if initial.isdigit() else "a"
