"""One interface to the clustering algorithms, selected by name."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from textnature.clustering import classic
from textnature.clustering.centroids import assign_nearest_centroid
from textnature.clustering.cluster_count import (
    MAX_SMALL_CORPUS_SIZE,
    CountScores,
    partition_points,
    search_counts,
)
from textnature.clustering.links import cluster_by_links
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.exceptions import InputError
from textnature.utils.arrays import Ints

ALGORITHMS = ("auto", "affinity", "kmeans", "spectral", "hierarchical", "leiden")
MAX_CLUSTER_COUNT = 1000
# These use a pairwise matrix of a sample; the remaining points go to the nearest centroid.
PAIRWISE_ALGORITHMS = ("affinity", "spectral", "hierarchical", "leiden")
MAX_PAIRWISE_POINTS = 2000


@dataclass(frozen=True, eq=False)
class ClusteringPlan:
    """`algorithm` is in ALGORITHMS or "links"; it determines a `cluster_count` that is None."""

    algorithm: str
    cluster_count: int | None
    # The search that selected `cluster_count`, for the points that the plan is run on.
    count_scores: CountScores | None = None

    def run(self, points: ReducedFeatures, seed: int = 0) -> Ints:
        """Return the labels. There are fewer than `cluster_count` only if points coincide."""
        return self.fit_labels(points, seed)[0]

    def fit_labels(self, points: ReducedFeatures, seed: int = 0) -> tuple[Ints, bool]:
        """Return the labels, and False if Affinity Propagation did not converge, else True."""
        if self.cluster_count == 1 or not points.vectors.any():
            return np.zeros(len(points), int), True
        seed = int(seed) % 2**32  # scikit-learn's range.
        cluster_count = self.cluster_count and min(self.cluster_count, len(points))
        if self.count_scores and self.algorithm == "auto":
            return self.count_scores.get_labels(self.count_scores.best_index), True
        if cluster_count and self.algorithm == "auto":
            return partition_points(points, cluster_count), True
        if cluster_count and self.algorithm == "kmeans":
            return classic.kmeans(points.vectors, cluster_count, seed), True
        sample = points.vectors[:MAX_PAIRWISE_POINTS]
        # Centering lowers each cosine by about this much, which can make even neighbors' negative.
        similarities = sample @ sample.T + 1 / max(1, len(sample) - 1)
        converged = True
        if cluster_count and self.algorithm == "spectral":
            labels = classic.spectral(similarities, cluster_count, seed)
        elif cluster_count and self.algorithm == "hierarchical":
            labels = classic.ward(sample, cluster_count)
        elif self.algorithm == "affinity":
            labels, converged = classic.fit_affinity(similarities, cluster_count, seed)
        elif self.algorithm == "leiden":
            labels = classic.leiden(similarities, cluster_count, seed)
        else:
            labels = cluster_by_links(similarities, cluster_count)
        return assign_nearest_centroid(points.vectors, labels), converged


def check_algorithm(algorithm: str, cluster_count: int | None = None) -> None:
    if algorithm not in ALGORITHMS:
        raise InputError(
            f"There is no algorithm {algorithm!r}; "
            f"set `algorithm` to one of {', '.join(ALGORITHMS)}."
        )
    is_valid = isinstance(cluster_count, Integral) and 1 <= cluster_count <= MAX_CLUSTER_COUNT
    if cluster_count is not None and not is_valid:
        raise InputError(
            f"Cannot make {cluster_count!r} groups; "
            f"`clusters` must be an integer from 1 to {MAX_CLUSTER_COUNT:,}."
        )


def plan_clustering(
    points: ReducedFeatures,
    algorithm: str = "auto",
    cluster_count: int | None = None,
    search: Callable[[ReducedFeatures], CountScores] = search_counts,
) -> ClusteringPlan:
    """Select the cluster count if `algorithm` needs one; "auto" may resolve to "links"."""
    check_algorithm(algorithm, cluster_count)
    may_link = algorithm == "auto" and len(points) <= MAX_SMALL_CORPUS_SIZE
    needs_search = algorithm not in ("affinity", "leiden") and (may_link or not cluster_count)
    if not needs_search or not points.vectors.any():
        return ClusteringPlan(algorithm, cluster_count)
    count_scores = search(points)
    if may_link and count_scores.is_low_signal:
        return ClusteringPlan("links", cluster_count)
    if cluster_count:
        return ClusteringPlan(algorithm, cluster_count)
    return ClusteringPlan(algorithm, count_scores.best_count, count_scores)


def cluster_points(
    points: ReducedFeatures,
    algorithm: str = "auto",
    cluster_count: int | None = None,
    seed: int = 0,
) -> Ints:
    return plan_clustering(points, algorithm, cluster_count).run(points, seed)
