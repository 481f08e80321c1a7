"""The nearest-neighbor graph of the points: diffusion along it, and its modularity."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from textnature.clustering.reduced_features import ReducedFeatures
from textnature.linalg.vectors import compute_principal_components, normalize_rows
from textnature.neighbors import find_nearest_neighbors
from textnature.utils.arrays import Floats, Ints

_MAX_NEIGHBOR_COUNT = 60
_DIFFUSION_NEIGHBOR_COUNT = 10
# A smaller corpus diffuses over fewer neighbors, as its clusters can be smaller.
_POINTS_PER_NEIGHBOR = 20
_DIFFUSION_STEP_COUNT = 10
_PROPAGATION_STEP_COUNT = 6
_PROPAGATED_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class NeighborGraph:
    """Both (points, neighbors), the most similar first."""

    indices: Ints
    similarities: Floats

    @classmethod
    def from_points(cls, points: ReducedFeatures) -> Self:
        neighbors = find_nearest_neighbors(
            lambda rows, columns: -points.compute_similarities(rows, columns),
            np.arange(len(points)),
            min(_MAX_NEIGHBOR_COUNT, -(-len(points) // 3)),
            exact=True,
        )
        return cls(neighbors.indices, -neighbors.distances)

    def diffuse(self, vectors: Floats) -> Floats:
        """Average `vectors` along a lazy random walk; return centered unit principal components.

        What neighbors do not share cancels out, so a text gains the keywords that it omits.
        """
        transitions = self._build_transitions()
        if transitions is None:
            return vectors
        for _ in range(_DIFFUSION_STEP_COUNT):
            vectors = normalize_rows(vectors + transitions @ vectors)
        return normalize_rows(compute_principal_components(vectors))

    def propagate(self, scores: Floats) -> Floats:
        """Label spreading: mix each point's own `scores` with the results of its neighbors."""
        transitions = self._build_transitions()
        propagated = scores.copy()
        if transitions is not None:
            for _ in range(_PROPAGATION_STEP_COUNT):
                propagated = scores + _PROPAGATED_SHARE * (transitions @ propagated - scores)
        return propagated

    def _build_transitions(self) -> csr_array | None:
        """(points, points): a random walk's matrix; None if there are too few points for one."""
        point_count = len(self.indices)
        neighbor_count = min(_DIFFUSION_NEIGHBOR_COUNT, point_count // _POINTS_PER_NEIGHBOR)
        if not neighbor_count:
            return None
        weights = np.maximum(self.similarities[:, :neighbor_count], 0).astype(np.float32)
        indptr = np.arange(point_count + 1) * neighbor_count
        adjacency = csr_array(
            (weights.ravel(), self.indices[:, :neighbor_count].ravel(), indptr),
            (point_count, point_count),
        )
        adjacency = adjacency + adjacency.T
        return csr_array(diags_array(1 / np.maximum(adjacency.sum(axis=1), 1e-9)) @ adjacency)

    def compute_modularity(self, labels: Ints) -> float:
        """The share of edges inside clusters, minus that in a random graph of the same degrees.

        An edge weighs 1 / rank, so that no single neighborhood size decides.
        """
        weights = 1 / np.arange(1, self.indices.shape[1] + 1)
        weights /= weights.sum() * len(labels)
        neighbor_labels = labels[self.indices]
        inside_share = ((neighbor_labels == labels[:, None]) @ weights).sum()
        in_degrees = np.bincount(
            neighbor_labels.ravel(), np.tile(weights, len(labels)), labels.max() + 1
        )
        degrees = (in_degrees + np.bincount(labels) / len(labels)) / 2
        return float(inside_share - degrees @ degrees)
