"""Agglomerative clustering with Ward or average linkage.

The cluster count search runs about fifty of these in threads. SciPy's `linkage` holds the GIL.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textnature.clustering.centroids import compact_labels
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """The cluster of point i merges into that of the earlier point `parents[i]` at `heights[i]`.

    Both are (points,). Point 0 is the root, with an infinite height.
    """

    parents: Ints
    heights: Floats

    @classmethod
    def from_ward_linkage(cls, unit_vectors: Floats) -> Self:
        vectors = np.ascontiguousarray(unit_vectors, np.float32)  # Makes the product symmetric.
        distances = vectors @ vectors.T
        np.subtract(1, distances, out=distances)  # Half the squared Euclidean distances.
        return cls(*_merge_clusters(np.maximum(distances, 0, out=distances), True))

    @classmethod
    def from_average_linkage(cls, distances: Floats) -> Self:
        upper = np.triu(distances.astype(np.float32), 1)
        return cls(*_merge_clusters(upper + upper.T, False))

    def cut_by_count(self, cluster_count: int) -> Ints:
        """Return the labels of `cluster_count` clusters, or of fewer if heights are tied."""
        merge_count = len(self.parents) - cluster_count
        height = np.sort(self.heights)[merge_count - 1] if merge_count > 0 else -np.inf
        return self.cut_by_height(height)

    def cut_by_height(self, height: float) -> Ints:
        roots = np.where(self.heights <= height, self.parents, np.arange(len(self.parents)))
        while (roots != roots[roots]).any():
            roots = roots[roots]
        return compact_labels(roots)


@kernel
def _merge_clusters(distances: Floats, is_ward: bool) -> tuple[Ints, Floats]:
    """Run the nearest-neighbor chain algorithm; overwrites symmetric (points, points) `distances`.

    A cluster's id is its lowest point index. Distances decrease strictly along `chain[:length]`,
    so the chain ends in two reciprocal nearest neighbors.
    """
    point_count = len(distances)
    parents = np.zeros(point_count, np.int64)
    heights = np.full(point_count, np.inf)
    sizes = np.ones(point_count, np.float32)
    active = np.arange(point_count, dtype=np.uint32)
    chain = np.zeros(point_count, np.uint32)
    length = 1
    for point in range(point_count):
        distances[point, point] = np.inf
    for active_count in range(point_count, 1, -1):
        while True:
            row = distances[chain[length - 1]]
            nearest = chain[max(length - 2, 0)]
            height = row[nearest]
            for other in active[:active_count]:
                if row[other] < height:
                    nearest = other
                    height = row[other]
            if nearest == chain[max(length - 2, 0)]:
                break
            chain[length] = nearest
            length += 1
        parent = min(nearest, chain[length - 1])
        child = max(nearest, chain[length - 1])
        length = max(length - 2, 1)  # The chain starts at cluster 0, which is always active.
        parents[child] = parent
        heights[child] = height
        for index in range(active_count - 1):
            active[index] = active[index + 1] if active[index] >= child else active[index]
        for other in active[: active_count - 1]:  # The Lance-Williams update.
            to_parent = distances[parent, other]
            to_child = distances[child, other]
            weight = sizes[other] if is_ward else np.float32(0)
            total = (sizes[parent] + weight) * to_parent + (sizes[child] + weight) * to_child
            merged = (total - weight * height) / (sizes[parent] + sizes[child] + weight)
            # The chain requires that a merge reduces no distance, even by rounding.
            merged = max(merged, min(to_parent, to_child))
            distances[parent, other] = merged
            distances[other, parent] = merged
        sizes[parent] += sizes[child]
    return parents, heights
