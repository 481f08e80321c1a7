"""The default algorithm: Ward's tree of the diffused points, whose cuts are refined."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from textnature.clustering.agglomeration import Dendrogram
from textnature.clustering.centroids import (
    assign_nearest_centroid,
    refine_labels,
    run_spherical_kmeans,
    sum_by_cluster,
)
from textnature.clustering.graph import NeighborGraph
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import Floats, Ints

_SAMPLE_SIZE = 4000
_TREE_SIZE = 2000
_MAX_KMEANS_SIZE = 100_000
# Among few texts, neighbors are unreliable, so the undiffused points give a second start.
_MAX_TWO_START_SIZE = 1000
# Smaller clusters of style are sought along flattened components.
_MIN_LARGE_CLUSTER_SIZE = 10
# The weight of the diffused vectors beside the original ones.
_DIFFUSED_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """`sample` is a prefix of `points`; the other fields describe the sample."""

    points: ReducedFeatures
    sample: ReducedFeatures
    graph: NeighborGraph
    diffused: Floats
    dendrogram: Dendrogram

    @classmethod
    def fit(cls, points: ReducedFeatures) -> Self:
        sample = points.take_prefix(_SAMPLE_SIZE)
        graph = NeighborGraph.from_points(sample)
        diffused = graph.diffuse(sample.vectors)
        dendrogram = Dendrogram.from_ward_linkage(diffused[:_TREE_SIZE])
        return cls(points, sample, graph, diffused, dendrogram)

    @cached_property
    def flattened(self) -> ReducedFeatures:
        return self.sample.flatten_components()

    def cut(self, cluster_count: int) -> Ints:
        """The labels of the sample. There are fewer clusters only if points coincide."""
        if self._is_flattened(cluster_count):
            vectors = self.flattened.vectors
            labels = self._flattened_dendrogram.cut_by_count(cluster_count)
            return refine_labels(csr_array(vectors), assign_nearest_centroid(vectors, labels))
        labels = assign_nearest_centroid(self.diffused, self.dendrogram.cut_by_count(cluster_count))
        starts = [run_spherical_kmeans(self.diffused, labels)]
        if len(self.sample) <= _MAX_TWO_START_SIZE:
            leading = normalize_rows(self.sample.vectors[:, :cluster_count])
            labels = Dendrogram.from_ward_linkage(leading).cut_by_count(cluster_count)
            starts.append(run_spherical_kmeans(leading, labels))
        weights = self.sample.sparse_weights
        if weights is not None and self.sample.is_latent:
            return _select_best(weights, [refine_labels(weights, start) for start in starts])
        refined = [run_spherical_kmeans(self._blended, start) for start in starts]
        return _select_best(self.sample.vectors, refined)

    def extend(self, labels: Ints) -> Ints:
        """Extend the labels of the sample to all points, and refine them on all features."""
        points = self.points
        weights = points.sparse_weights
        if len(labels) < len(points):
            vectors = points.vectors
            sample = vectors[:_MAX_KMEANS_SIZE]
            labels = run_spherical_kmeans(sample, assign_nearest_centroid(sample, labels))
            labels = assign_nearest_centroid(vectors, labels)
            if weights is not None and points.is_latent:
                return refine_labels(weights, labels)
        else:
            vectors = self._blended
        if weights is None or points.is_latent:
            return labels
        return refine_labels(hstack([weights, csr_array(vectors)], "csr"), labels)

    def _is_flattened(self, cluster_count: int) -> bool:
        has_small_clusters = len(self.points) < _MIN_LARGE_CLUSTER_SIZE * cluster_count
        return self.points.is_steady_style and has_small_clusters

    @cached_property
    def _flattened_dendrogram(self) -> Dendrogram:
        return Dendrogram.from_ward_linkage(self.flattened.vectors[:_TREE_SIZE])

    @cached_property
    def _blended(self) -> Floats:
        blocks = self.sample.vectors, _DIFFUSED_WEIGHT**0.5 * self.diffused
        return normalize_rows(np.hstack(blocks))


def _select_best(matrix: Floats | csr_array, candidates: list[Ints]) -> Ints:
    """The labels with the largest total norm of cluster sums, which k-means maximizes."""
    if len(candidates) == 1:
        return candidates[0]
    return max(
        candidates,
        key=lambda labels: np.sqrt((sum_by_cluster(matrix, labels) ** 2).sum(axis=1)).sum(),
    )
