"""Removing the effect of a column's values from the features that are clustered."""

from dataclasses import replace

import numpy as np

from textnature.clustering.centroids import compact_labels, sum_by_cluster
from textnature.clustering.cluster_count import search_counts
from textnature.clustering.reduced_features import ReducedFeatures, to_cosine_distance
from textnature.clustering.specific_words import adjust_weights, find_specific_words
from textnature.clustering.text_clusters import has_steady_style
from textnature.feature_extraction.counts import (
    get_unique_indices,
)
from textnature.linalg.vectors import compute_top_eigenpairs, normalize_rows
from textnature.measures.lsa import build_latent_distance
from textnature.measures.pairwise import CosineDistance
from textnature.measures.registry import Measure
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints

# As many clusters as fit on one screen are always allowed.
_MIN_COUNT_LIMIT = 15
# A value's own axes are sought if it has this many texts.
_MIN_AXIS_TEXT_COUNT = 60
_MAX_AXIS_TEXT_COUNT = 1000
_AXIS_COUNT = 30


def fit_adjusted_measure(
    texts: TextBatch,
    measure: Measure,
    options: FitOptions,
    row_values: Ints,
    distance: CosineDistance,
    fitted: FittedMeasure[Vectorizer],
) -> tuple[FittedMeasure[Vectorizer], frozenset[str]]:
    """Return `fitted` with an adjusted distance, and the words that are specific to a value.

    `row_values` has the index of each text's value, and `distance` is that of `fitted`. Only the
    distance uses the values: the features, and so a model, remain a function of the text alone.
    """
    # Copies are one text, so they take the lowest of their values, whatever their order.
    values = np.full(len(texts.unique_rows), row_values.max())
    np.minimum.at(values, get_unique_indices(texts), row_values)
    values = compact_labels(values)
    if not values.any():
        return replace(fitted, build_distance=lambda: distance), frozenset()
    specific_words = frozenset() if texts.binary else find_specific_words(texts, values)
    if specific_words and measure.spec.intent == "topic" and fitted.features.sparse is not None:
        fitted = measure.fit(
            texts, replace(options, stop_words=options.stop_words | specific_words)
        )
        if not distance.is_latent:
            distance = to_cosine_distance(texts, fitted.build_distance())
    weights = fitted.features.sparse if distance.is_latent else distance.sparse_weights
    if weights is not None:
        weights = adjust_weights(texts, weights, values)
    if weights is not None and distance.is_latent:
        adjusted = build_latent_distance(texts, weights)
    else:
        adjusted = CosineDistance(adjust_vectors(texts, distance.vectors, values), weights)
    return replace(fitted, build_distance=lambda: adjusted), specific_words


def estimate_max_count(texts: TextBatch, distance: CosineDistance, intent: str) -> int:
    """Limit the adjusted clusters to the count that the unadjusted `distance` gives.

    Where the column was the main structure, the search would otherwise prefer many small clusters,
    each of which again has a single value.
    """
    rows = texts.unique_rows[~distance.find_featureless(texts.unique_rows)]
    if len(rows) <= _MIN_COUNT_LIMIT:
        return _MIN_COUNT_LIMIT
    points = ReducedFeatures.from_pairwise(distance, rows)
    if not points.vectors.any():
        return _MIN_COUNT_LIMIT
    points = replace(points, is_steady_style=has_steady_style(texts, intent))
    return max(search_counts(points).best_count, _MIN_COUNT_LIMIT)


def adjust_vectors(texts: TextBatch, vectors: Floats, values: Ints) -> Floats:
    """Subtract each value's mean, and shrink the axes along which only its own texts vary."""
    unique_vectors = vectors[texts.unique_rows]
    adjusted = unique_vectors - unique_vectors.mean(axis=0)
    sizes = np.bincount(values)
    means = sum_by_cluster(adjusted, values) / sizes[:, None]
    variance = np.square(adjusted - means[values]).sum() / max(len(values) - len(sizes), 1)
    # James and Stein's estimator, since the mean of a few texts is mostly their own topics.
    noise_shares = variance / sizes / np.maximum(np.square(means).sum(axis=1), 1e-12)
    adjusted -= (means * np.maximum(1 - noise_shares, 0)[:, None])[values]
    scatter = adjusted.T @ adjusted
    for value in np.flatnonzero(sizes >= _MIN_AXIS_TEXT_COUNT):
        is_member = values == value
        adjusted[is_member] = _shrink_own_axes(adjusted[is_member], scatter, len(values))
    adjusted[~unique_vectors.any(axis=1)] = 0
    return normalize_rows(adjusted)[get_unique_indices(texts)]


def _shrink_own_axes(members: Floats, scatter: Floats, text_count: int) -> Floats:
    """`scatter` is that of all texts. Half of `members` give the axes, and half their variance."""
    sample = members[:_MAX_AXIS_TEXT_COUNT:2]
    eigenvalues, loadings = compute_top_eigenpairs(sample @ sample.T, _AXIS_COUNT)
    axes = sample.T @ (loadings / np.sqrt(eigenvalues))
    coordinates = members @ axes
    other_squares = np.einsum("ij,ij->j", axes, scatter @ axes) - np.square(coordinates).sum(axis=0)
    other_variances = np.maximum(other_squares, 0) / (text_count - len(members))
    ratios = other_variances / np.maximum(np.square(coordinates[1::2]).mean(axis=0), 1e-12)
    excess = coordinates * (1 - np.sqrt(np.minimum(ratios, 1)))
    shrunk: Floats = members - excess @ axes.T
    return shrunk
