"""One clustering of the categories and of the texts that fit none."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from textnature.clustering.categories.self_training import NO_CATEGORY
from textnature.clustering.centroids import compact_labels, compute_centralities
from textnature.clustering.grouping import ClusteringFit, Partition
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.stability import compute_confidences
from textnature.clustering.text_clusters import TextClusters
from textnature.feature_extraction.counts import get_unique_indices
from textnature.measures.pairwise import CosineDistance
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Ints

ClusterFunction = Callable[[TextBatch, CosineDistance, int | None], TextClusters]


def cluster_remainder(
    texts: TextBatch,
    distance: CosineDistance,
    points: ReducedFeatures,
    categories: Ints,
    cluster_count: int | None,
    cluster_subset: ClusterFunction,
) -> TextClusters:
    """Make a cluster of each category, at every level, and cluster the other texts.

    `points` and `categories` have a row for each unique text. `cluster_count` limits the further
    clusters, which `cluster_subset` finds.
    """
    is_remaining = categories == NO_CATEGORY
    if is_remaining.all():
        return cluster_subset(texts, distance, cluster_count)
    rows = np.flatnonzero(is_remaining[get_unique_indices(texts)])
    is_featureless = distance.find_featureless(texts.unique_rows[is_remaining])
    connected_count = int(np.count_nonzero(~is_featureless))
    if connected_count > 1:
        count = cluster_count and min(cluster_count, connected_count)
        weights = None if distance.sparse_weights is None else distance.sparse_weights[rows]
        subset_distance = CosineDistance(distance.vectors[rows], weights, distance.is_latent)
        subset = cluster_subset(texts.take(rows), subset_distance, count)
    else:
        zeros = np.zeros(len(is_featureless))
        partition = Partition(zeros.astype(int), zeros, zeros + np.nan)
        subset = TextClusters(ClusteringFit(partition, {}, zeros, is_featureless), "weak", False)

    def add_categories(partition: Partition) -> Partition:
        labels = categories.copy()
        labels[is_remaining] = categories.max() + 1 + partition.cluster_labels
        labels = compact_labels(labels)
        centrality = compute_centralities(points.vectors, labels)
        centrality[is_remaining] = partition.centrality
        stability = np.full(len(labels), np.nan)
        stability[is_remaining] = partition.stability
        return Partition(labels, centrality, stability)

    main = add_categories(subset.fit.main)
    is_isolated = np.zeros(len(categories), bool)
    is_isolated[is_remaining] = subset.fit.is_isolated
    fit = replace(
        subset.fit,
        main=main,
        levels={name: add_categories(level) for name, level in subset.fit.levels.items()},
        confidences=np.where(is_isolated, 0, compute_confidences(points, main.cluster_labels)),
        is_isolated=is_isolated,
    )
    is_clear = is_remaining.mean() < 0.5 or subset.structure == "clear"
    return TextClusters(fit, "clear" if is_clear else "weak", False)
