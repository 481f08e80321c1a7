"""The similarity of each text to each category's seeds, and the features to learn from."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from textnature.clustering.categories.phrases import vectorize_phrases
from textnature.clustering.categories.seeds import Seeds
from textnature.clustering.centroids import compute_centroids
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.feature_extraction.features import FeatureMatrix, Features
from textnature.linalg.vectors import normalize_rows
from textnature.measures.embedding import EmbeddingVectorizer
from textnature.measures.vectorizer import FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.utils.arrays import BoolArray, Floats, Ints

# Shares of the cosine: of dense vectors, and of the measure's keywords among the sparse features.
_DENSE_SHARE = 0.8
_KEYWORD_SHARE = 1 / 3
_BATCH_SIZE = 1000
_NEIGHBOR_COUNT = 5
_REFERENCE_COUNT = 200
# A category is absent if its seeds' nearest texts are further than those of nearly every text.
# A name is not a text, so it may fall short by a ratio; copies in a corpus must not raise the bar.
_ISOLATION_QUANTILE = 0.05
_MAX_ISOLATION_COSINE = 0.5
_MIN_NEIGHBOR_RATIO = 0.8


@dataclass(frozen=True, eq=False)
class SeedSimilarities:
    """Each has a row for each unique text."""

    # (texts, categories)
    cosines: Floats
    # (texts, categories): near 0 unless a text matches the seeds.
    matches: Floats
    features: FeatureMatrix
    # (texts, categories): positive where a text has one of the category's keywords.
    keyword_hits: csr_array
    # Whether the seeds were embedded too, so that a text can match without sharing a word.
    is_dense: bool = False


def compute_seed_similarities(
    texts: TextBatch,
    seeds: Seeds,
    fitted: FittedMeasure[Vectorizer],
    points: ReducedFeatures,
    stop_words: Collection[str],
) -> SeedSimilarities:
    """`points` are the measure's vectors of the unique texts."""
    rows = texts.unique_rows
    vectorizer = fitted.vectorizer
    if seeds.compares_form:
        cosines = _compare_forms(fitted.features, rows, vectorizer.transform(seeds.texts), seeds)
        features = FeatureMatrix(points.vectors, csr_array((len(rows), 0), dtype=np.float32))
        return SeedSimilarities(cosines, np.maximum(cosines, 0), features, csr_array(cosines.shape))
    sparse, prototypes, hits = vectorize_phrases(texts, seeds, stop_words)
    cosines = (sparse @ prototypes.T).toarray()
    if points.sparse_weights is not None:
        blocks = sparse * (1 - _KEYWORD_SHARE) ** 0.5, points.sparse_weights * _KEYWORD_SHARE**0.5
        sparse = csr_array(hstack(blocks, "csr", np.float32))
    if points.is_latent:
        features = FeatureMatrix(np.zeros((len(rows), 0), np.float32), sparse)
        return SeedSimilarities(cosines, cosines, features, hits)
    is_embedded = isinstance(vectorizer, EmbeddingVectorizer) and vectorizer.keywords is not None
    dense = normalize_rows(fitted.features.stack_views(rows)) if is_embedded else points.vectors
    features = FeatureMatrix(dense * _DENSE_SHARE**0.5, sparse * (1 - _DENSE_SHARE) ** 0.5)
    if not is_embedded:
        return SeedSimilarities(cosines, cosines, features, hits)
    seed_features = vectorizer.transform(seeds.texts)
    seed_vectors = normalize_rows(seed_features.stack_views(np.arange(len(seeds.texts))))
    dense_cosines = dense @ compute_centroids(seed_vectors, seeds.labels).T
    is_present = _find_present_categories(dense, seed_vectors, seeds.labels)
    dense_cosines *= is_present
    # Embeddings are all somewhat alike; the square makes them as selective as shared words are.
    matches = np.where(is_present, np.maximum(dense_cosines, 0) ** 2, cosines)
    cosines = _DENSE_SHARE * dense_cosines + (1 - _DENSE_SHARE) * cosines
    return SeedSimilarities(cosines, matches, features, hits, is_dense=True)


def _compare_forms(features: Features, rows: Ints, seed_features: Features, seeds: Seeds) -> Floats:
    """The cosines to each category's mean example. Style has too many features for one matrix."""
    batches = np.split(rows, range(_BATCH_SIZE, len(rows), _BATCH_SIZE))
    mean = features.stack_views(batches[0]).mean(axis=0)
    examples = seed_features.stack_views(np.arange(len(seeds.texts)))
    prototypes = compute_centroids(normalize_rows(examples - mean), seeds.labels)
    return np.vstack(
        [normalize_rows(features.stack_views(batch) - mean) @ prototypes.T for batch in batches]
    )


def _find_present_categories(vectors: Floats, seed_vectors: Floats, labels: Ints) -> BoolArray:
    """(categories,): whether the seeds have texts about as near as the texts themselves have."""
    if len(vectors) < _REFERENCE_COUNT:  # The categories may have too few texts to be neighbors.
        return np.ones(labels.max() + 1, bool)

    def get_nearest_cosines(queries: Floats, count: int) -> Floats:
        batches = np.split(queries, range(_REFERENCE_COUNT, len(queries), _REFERENCE_COUNT))
        nearest = (np.partition(batch @ vectors.T, -count)[:, -count:] for batch in batches)
        return np.vstack([np.sort(cosines) for cosines in nearest])

    references = get_nearest_cosines(vectors[:_REFERENCE_COUNT], _NEIGHBOR_COUNT + 1)[:, :-1]
    bound = min(np.quantile(references.mean(axis=1), _ISOLATION_QUANTILE), _MAX_ISOLATION_COSINE)
    seed_cosines = get_nearest_cosines(seed_vectors, _NEIGHBOR_COUNT).mean(axis=1)
    mean_cosines = np.bincount(labels, seed_cosines) / np.bincount(labels)
    is_present: BoolArray = mean_cosines >= _MIN_NEIGHBOR_RATIO * bound
    return is_present
