"""`embedding`: topic, from a pretrained sentence encoder and keywords together."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from textnature.exceptions import InputError
from textnature.feature_extraction.counts import get_unique_indices
from textnature.feature_extraction.encoder_source import EmbeddingSource, EncoderName
from textnature.feature_extraction.features import Features
from textnature.linalg.vectors import normalize_rows
from textnature.measures.pairwise import CosineDistance
from textnature.measures.tfidf import TfidfVectorizer
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats

# The encoder captures synonyms, and keywords the corpus's own names and jargon.
_KEYWORD_WEIGHT = 0.6
# In distances, the weight of the keywords' latent vectors beside the embeddings.
_LATENT_WEIGHT = 0.4


@dataclass(frozen=True, eq=False)
class EmbeddingVectorizer(Vectorizer):
    """Stop words apply to the keywords only; the encoder reads the whole text."""

    mean_embedding: Floats
    # None for a fit on the user's vectors, which are used alone.
    keywords: TfidfVectorizer | None
    # Of a named encoder. A directory has a fingerprint only, since no path is stored.
    hub_name: str | None = None
    fingerprint: Floats | None = None
    # Model files without this field were fitted on at most four chunks of a text.
    max_chunk_count: int | None = 4
    # Set on an instance by `_with_source`. Without an annotation, it is not a stored field.
    _source = cast("EmbeddingSource | None", None)

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["EmbeddingVectorizer"]:
        if texts.binary:
            raise InputError("The embedding measure reads words; omit `binary=True`, or use ppm.")
        source = options.embeddings or EmbeddingSource()
        embeddings = source.embed([texts.strings[row] for row in texts.unique_rows], store=True)
        unique_indices = get_unique_indices(texts)
        if source.is_precomputed:
            vectorizer = cls(embeddings.mean(axis=0), None)
            features = vectorizer._combine(embeddings[unique_indices], None)
            return FittedMeasure(
                vectorizer,
                features,
                lambda: CosineDistance(normalize_rows(features.stack_views(np.arange(len(texts))))),
            )
        keywords = TfidfVectorizer.fit(texts, options)
        vectorizer = cls(
            embeddings.mean(axis=0),
            keywords.vectorizer,
            hub_name=source.encoder if isinstance(source.encoder, str) else None,
            fingerprint=source.compute_fingerprint(),
            max_chunk_count=None,
        )._with_source(source)
        features = vectorizer._combine(embeddings[unique_indices], keywords.features)

        def build_distance() -> CosineDistance:
            latent = keywords.build_distance()
            assert latent.vectors is not None
            meanings = normalize_rows(embeddings - vectorizer.mean_embedding)[unique_indices]
            vectors = normalize_rows(np.hstack([meanings, latent.vectors * _LATENT_WEIGHT**0.5]))
            return CosineDistance(vectors, latent.sparse_weights)

        return FittedMeasure(vectorizer, features, build_distance)

    def transform(self, texts: TextBatch) -> Features:
        if self.keywords is None:
            raise InputError(
                "The model was fitted on vectors; give `vectors` for the new texts too, from the "
                "same encoder."
            )
        source = self._source or self._load_source(self.hub_name)
        return self._combine(source.embed(texts.strings), self.keywords.transform(texts))

    def transform_vectors(self, vectors: Floats) -> Features:
        """`transform` for a fit on the user's vectors."""
        if vectors.shape[1] != len(self.mean_embedding):
            raise InputError(
                f"`vectors` has {vectors.shape[1]:,} dimensions and the model was fitted on "
                f"{len(self.mean_embedding):,}; use the same encoder for both."
            )
        return self._combine(vectors, None)

    def with_encoder(self, encoder: EncoderName) -> Self:
        """A copy that uses `encoder`, which must match the fingerprint."""
        return self._with_source(self._load_source(encoder))

    def _with_source(self, source: EmbeddingSource) -> Self:
        vectorizer = replace(self)
        object.__setattr__(vectorizer, "_source", source)
        return vectorizer

    def _load_source(self, encoder: EncoderName | None) -> EmbeddingSource:
        if self.fingerprint is None:
            return EmbeddingSource(max_chunk_count=self.max_chunk_count)
        if encoder is None:
            raise InputError(
                "The model was fitted with an encoder from a directory; name it with `encoder`."
            )
        source = EmbeddingSource.from_encoder(encoder)
        if not source.has_fingerprint(self.fingerprint):
            raise InputError(
                f"{encoder} gives other embeddings than the encoder that the model was fitted with "
                f"({self.hub_name or 'a directory'}); name that one with `encoder`, or fit again."
            )
        return source

    def _combine(self, embeddings: Floats, keywords: Features | None) -> Features:
        centered = embeddings - self.mean_embedding
        if keywords is None:
            return Features([(1.0, centered.__getitem__)])
        return Features(
            [(1 - _KEYWORD_WEIGHT, centered.__getitem__)], keywords.sparse, _KEYWORD_WEIGHT
        )
