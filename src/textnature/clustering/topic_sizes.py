"""Corrections for topics of very unequal sizes, as k-means favors equal clusters."""

import numpy as np
from scipy.sparse import csr_array

from textnature.clustering.agglomeration import Dendrogram
from textnature.clustering.centroids import compact_labels, compute_centroid_cosines
from textnature.clustering.homogeneity import is_homogeneous
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.feature_extraction.counts import count_document_frequencies
from textnature.utils.arrays import Ints

_MIN_TOPIC_SIZE = 6
# In a larger cluster, a small topic is a matter for the finer level.
_MAX_CLUSTER_SIZE = 400
# Parts are cut where the mean cosine between them falls to this share of the cluster's.
_PART_COSINE_RATIO = 0.5
# With a lower cosine between their centroids, two sets of texts share next to no keywords.
_MAX_DISJOINT_COSINE = 0.08
# With fewer texts, the test of homogeneity has too little power.
_MIN_MERGED_TEXT_COUNT = 80
_MIN_MERGED_SHARE = 0.5
# One topic has a word in this share of its texts. Many topics of one keyword each have none, and
# the test could miss them.
_MIN_WORD_SHARE = 0.25


def correct_topic_sizes(points: ReducedFeatures, labels: Ints) -> Ints:
    """Separate small topics and reunite a dominant one, if the measure is keywords alone."""
    weights = points.sparse_weights
    if weights is None or not points.is_latent:
        return labels
    return _merge_dominant_topic(weights, _split_disjoint_topics(weights, labels))


def _split_disjoint_topics(weights: csr_array, labels: Ints) -> Ints:
    """Give a cluster to each part of a cluster that shares next to no keywords with the rest.

    Average linkage finds the parts, since Ward's method would rather halve a large topic.
    """
    new_labels = labels.copy()
    sizes = np.bincount(labels)
    for label in np.flatnonzero((sizes >= 2 * _MIN_TOPIC_SIZE) & (sizes <= _MAX_CLUSTER_SIZE)):
        rows = np.flatnonzero(labels == label)
        members = weights[rows]
        cosines = (members @ members.T).toarray()
        dendrogram = Dendrogram.from_average_linkage(1 - cosines)
        parts = dendrogram.cut_by_height(1 - _PART_COSINE_RATIO * cosines.mean())
        part_sizes = np.bincount(parts)
        part_sizes[part_sizes.argmax()] = 0
        for part in np.flatnonzero(part_sizes >= _MIN_TOPIC_SIZE):
            is_member = parts == part
            cosine = compute_centroid_cosines(members, is_member.astype(int))[0, 1]
            if cosine < _MAX_DISJOINT_COSINE:
                new_labels[rows[is_member]] = new_labels.max() + 1
    return compact_labels(new_labels)


def _merge_dominant_topic(weights: csr_array, labels: Ints) -> Ints:
    """Merge related clusters with most of the texts, if their words co-occur as by chance.

    Any algorithm divides a dominant topic. Sets are tested from the root of their tree down, so
    that a set is not selected by the words under test.
    """
    sizes = np.bincount(labels)
    min_size = max(_MIN_MERGED_TEXT_COUNT, _MIN_MERGED_SHARE * len(labels))
    dendrogram = Dendrogram.from_average_linkage(1 - compute_centroid_cosines(weights, labels))
    clusters = np.arange(len(sizes))
    for branch_count in range(2, len(sizes)):
        branches = dendrogram.cut_by_count(branch_count)
        largest = np.flatnonzero(branches == np.bincount(branches, sizes).argmax())
        if len(largest) == 1 or sizes[largest].sum() < min_size:
            break
        if len(largest) == len(clusters):
            continue
        clusters = largest
        is_member = np.isin(labels, clusters)
        members = weights[is_member]
        has_common_word = (
            count_document_frequencies(members).max() >= _MIN_WORD_SHARE * is_member.sum()
        )
        if has_common_word and is_homogeneous(members):
            return compact_labels(np.where(is_member, clusters[0], labels))
    return labels
