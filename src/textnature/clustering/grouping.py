"""Clustering with a fitted measure: labels, hierarchy levels, stability and confidence."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from textnature.clustering.algorithms import plan_clustering
from textnature.clustering.centroids import compact_labels, compute_centralities
from textnature.clustering.cluster_count import search_counts
from textnature.clustering.levels import find_hierarchy_levels
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.stability import compute_confidences, compute_stabilities
from textnature.exceptions import InputError
from textnature.measures.pairwise import PairwiseDistance
from textnature.utils.arrays import BoolArray, Floats, Ints


@dataclass(frozen=True, eq=False)
class Partition:
    """All (texts,): the cluster label, the cosine to its centroid, and the cluster's stability."""

    cluster_labels: Ints
    centrality: Floats
    stability: Floats

    def take(self, rows: Ints) -> "Partition":
        labels = compact_labels(self.cluster_labels[rows])
        return Partition(labels, self.centrality[rows], self.stability[rows])


@dataclass(frozen=True, eq=False)
class ClusteringFit:
    main: Partition
    levels: dict[str, Partition]
    confidences: Floats
    # (texts,): whether a text shares no feature with any other, so that its vector is zero.
    is_isolated: BoolArray
    # False if `main` comes from an Affinity Propagation run that did not converge.
    converged: bool = True

    def take(self, rows: Ints) -> "ClusteringFit":
        return ClusteringFit(
            self.main.take(rows),
            {name: level.take(rows) for name, level in self.levels.items()},
            self.confidences[rows],
            self.is_isolated[rows],
            self.converged,
        )


def fit_clusters(
    space: PairwiseDistance,
    rows: Ints,
    algorithm: str = "auto",
    cluster_count: int | None = None,
    seed: int = 0,
    is_steady_style: bool = False,
    max_cluster_count: int | None = None,
) -> ClusteringFit:
    """Cluster the texts at `rows`, which are in canonical order.

    Isolated texts form an extra, last cluster, or join the largest if `cluster_count` is given.
    If all texts are isolated, each is a singleton. `max_cluster_count` limits the search.
    """
    is_isolated = space.find_featureless(rows)
    connected = np.flatnonzero(~is_isolated)
    if cluster_count == len(rows) or (cluster_count is None and not len(connected)):
        return _make_trivial_result(np.arange(len(rows)), is_isolated)
    if cluster_count == 1 and not len(connected):
        return _make_trivial_result(np.zeros(len(rows), int), is_isolated)
    if cluster_count and cluster_count > len(connected):
        raise InputError(
            f"Only {len(connected):,} texts share features under this measure, too few for "
            f'{cluster_count:,} clusters; lower `clusters`, or use `measure="ppm"`.'
        )
    points = ReducedFeatures.from_pairwise(space, rows[connected])
    points = replace(points, is_steady_style=is_steady_style)

    def fill_isolated(values: Floats, fill_value: float) -> Floats:
        filled = np.full(len(rows), fill_value, float)
        filled[connected] = values
        return filled

    def build_partition(labels: Ints, stabilities: Floats) -> Partition:
        isolated_label = int(np.bincount(labels).argmax() if cluster_count else labels.max() + 1)
        all_labels = fill_isolated(labels.astype(float), isolated_label).astype(int)
        centrality = fill_isolated(compute_centralities(points.vectors, labels), -1)
        return Partition(all_labels, centrality, np.append(stabilities, np.nan)[all_labels])

    # If all texts but two are isolated, those two form one cluster.
    is_single_pair = len(connected) == 2 < len(rows)
    planned_count = cluster_count or (1 if is_single_pair else None)
    search = partial(search_counts, max_count=max_cluster_count)
    plan = plan_clustering(points, algorithm, planned_count, search)
    labels, converged = plan.fit_labels(points, seed)
    levels = find_hierarchy_levels(points, labels, plan.count_scores) if plan.count_scores else {}
    corrects_sizes = bool(
        algorithm == "auto" and plan.count_scores and plan.count_scores.has_dominant_topic
    )
    stabilities = compute_stabilities(points, labels, plan.algorithm, seed, corrects_sizes)
    return ClusteringFit(
        build_partition(labels, stabilities),
        {
            name: build_partition(level_labels, np.full(level_labels.max() + 1, np.nan))
            for name, level_labels in levels.items()
        },
        fill_isolated(compute_confidences(points, labels), 0),
        is_isolated,
        converged,
    )


def _make_trivial_result(labels: Ints, is_isolated: BoolArray) -> ClusteringFit:
    zeros = np.zeros(len(labels))
    return ClusteringFit(Partition(labels, zeros, zeros + np.nan), {}, zeros, is_isolated)
