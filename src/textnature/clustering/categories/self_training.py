"""Assigning texts to categories by their seeds, and then by the texts that were assigned."""

import numpy as np
from scipy.sparse import csr_array

from textnature.clustering.categories.background import (
    cut_like_categories,
    find_background_clusters,
)
from textnature.clustering.categories.similarities import SeedSimilarities
from textnature.clustering.centroids import compact_labels
from textnature.clustering.hierarchy import Hierarchy
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.feature_extraction.features import FeatureMatrix
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel

NO_CATEGORY = -1

_ITERATION_COUNT = 3
_BATCH_SIZE = 2000
# The weight of the seeds' cosine beside the centroid's.
_SEED_WEIGHT = 1.25
# A background cluster has no seeds. It gets this share of its texts' best cosine to a category's.
_BACKGROUND_SEED_RATIO = 0.4
# A text with less than this share of its category's median score is an outlier.
_MIN_SCORE_RATIO = 0.2


def assign_categories(similarities: SeedSimilarities, points: ReducedFeatures) -> Ints:
    """Return (texts,): the index of each text's category, or NO_CATEGORY.

    The clusters that no category describes compete with the categories for every text. Without
    them, a category would drift to the nearest topics that were not given.
    """
    is_matched = similarities.matches.any(axis=0)
    if not is_matched.any():
        return np.full(len(points), NO_CATEGORY)
    matches = similarities.matches[:, is_matched]
    seed_scores = _compute_seed_scores(similarities.cosines[:, is_matched])
    category_count = seed_scores.shape[1]
    labels, background_scores = _initialize_labels(
        seed_scores, matches, points, similarities.is_dense
    )
    for _ in range(_ITERATION_COUNT):
        labels, scores = _reassign_texts(
            similarities.features, labels, seed_scores, background_scores
        )
    labels[labels >= category_count] = NO_CATEGORY
    for label in np.unique(labels[labels != NO_CATEGORY]):
        rows = np.flatnonzero(labels == label)
        labels[rows[scores[rows] < _MIN_SCORE_RATIO * np.median(scores[rows])]] = NO_CATEGORY
    labels = np.where(labels == NO_CATEGORY, NO_CATEGORY, np.flatnonzero(is_matched)[labels])
    # All scores are relative to the corpus, so they miss a keyword that most texts have.
    hits = similarities.keyword_hits
    rows = np.flatnonzero((labels == NO_CATEGORY) & (hits.sum(axis=1) > 0))
    labels[rows] = hits[rows].toarray().argmax(axis=1)
    return labels


def _compute_seed_scores(cosines: Floats) -> Floats:
    """Center the cosines, and halve the log ratios of the categories' standard deviations.

    A name of common words resembles more texts than a specific one. Equal deviations would
    instead assume categories of equal size.
    """
    deviations = np.maximum(cosines.std(axis=0), 1e-6)
    scales = _SEED_WEIGHT * np.sqrt(deviations.mean() / deviations)
    scores: Floats = (cosines - cosines.mean(axis=0)) * scales
    return scores


def _initialize_labels(
    seed_scores: Floats, matches: Floats, points: ReducedFeatures, is_dense: bool
) -> tuple[Ints, Floats]:
    """Label a sample with categories, or with background clusters, which are numbered after them.

    Also return (background clusters,): the score that stands in for that of seeds.
    """
    hierarchy = Hierarchy.fit(points)
    rows = np.arange(len(hierarchy.sample))
    propagated = hierarchy.graph.propagate(seed_scores[rows])
    propagated /= np.maximum(propagated.std(axis=0), 1e-9)
    labels = np.full(len(points), NO_CATEGORY)
    labels[rows] = np.where(propagated.max(axis=1) > 0, propagated.argmax(axis=1), NO_CATEGORY)
    cluster_labels = cut_like_categories(hierarchy, matches[rows], is_dense)
    rows = rows[find_background_clusters(matches[rows], cluster_labels)[cluster_labels]]
    background_labels = compact_labels(cluster_labels[rows])
    labels[rows] = seed_scores.shape[1] + background_labels
    totals = np.bincount(background_labels, seed_scores[rows].max(axis=1))
    return labels, _BACKGROUND_SEED_RATIO * totals / np.bincount(background_labels)


def _reassign_texts(
    features: FeatureMatrix, labels: Ints, seed_scores: Floats, background_scores: Floats
) -> tuple[Ints, Floats]:
    """Return each text's best label and its score: that of the seeds, plus a centroid's cosine.

    A centroid is m = sum(q x) over all texts x, where q is 1 for a member, less the share of
    members. A text is left out of it: x.(m - q x) / |m - q x|.
    """
    category_count = seed_scores.shape[1]
    label_count = category_count + len(background_scores)
    rows = np.flatnonzero(labels != NO_CATEGORY)
    entries = np.ones(len(rows), np.float32), (labels[rows], rows)
    membership = csr_array(entries, (label_count, len(labels)))
    shares = membership.sum(axis=1) / len(labels)
    dense_sums = membership @ features.dense
    sparse_sums = csr_array((membership @ features.sparse).T)
    total = features.multiply_transposed(np.ones((len(labels), 1), np.float32))
    total_products = features.multiply(total)[:, 0].astype(np.float64)
    centroid_squares = (
        np.square(dense_sums).sum(axis=1)
        + sparse_sums.power(2).sum(axis=0)
        - 2 * shares * (membership @ total_products)
        + shares**2 * total_products.sum()
    )

    def assign_batch(batch_rows: Ints) -> tuple[Ints, Floats]:
        batch = features.take(batch_rows)
        products = batch.dense @ dense_sums.T + (batch.sparse @ sparse_sums).toarray()
        products -= np.outer(total_products[batch_rows], shares)
        squares = np.square(batch.dense).sum(axis=1) + batch.sparse.power(2).sum(axis=1)
        weights = (labels[batch_rows, None] == np.arange(label_count)) - shares
        own_products = weights * squares[:, None]
        remainders = centroid_squares - weights * (2 * products - own_products)
        scores = (products - own_products) / np.sqrt(np.maximum(remainders, 1e-3))
        scores[:, :category_count] += seed_scores[batch_rows]
        scores[:, category_count:] += background_scores
        return scores.argmax(axis=1), scores.max(axis=1)

    batches = np.split(np.arange(len(labels)), range(_BATCH_SIZE, len(labels), _BATCH_SIZE))
    best_labels, scores = map(
        np.concatenate, zip(*map_parallel(assign_batch, batches), strict=True)
    )
    return np.where(scores > 0, best_labels, NO_CATEGORY), scores
