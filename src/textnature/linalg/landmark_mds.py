"""Classical scaling of landmarks, extended to other points by their distances to the landmarks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textnature.linalg.vectors import MAX_COMPONENTS, compute_top_eigenpairs
from textnature.utils.arrays import Floats


@dataclass(frozen=True, eq=False)
class LandmarkMds:
    """A distance is taken for a squared length, as a cosine distance is one."""

    # Both (landmarks,).
    self_distances: Floats
    mean_distances: Floats
    # (landmarks, components)
    projection: Floats

    @classmethod
    def fit(cls, distances: Floats) -> tuple[Self, Floats]:
        """The scaling of a square matrix, and the coordinates of its rows."""
        distances = distances.copy()
        if len(distances) > 3:
            # A compressor finds a text far nearer to itself than to its nearest neighbor, which
            # would give every text a component of its own.
            np.fill_diagonal(distances, np.partition(distances, 1, axis=1)[:, 1])
        mean_distances = distances.mean(axis=0)
        gram = mean_distances - distances
        gram -= gram.mean(axis=1, keepdims=True)
        scale = np.abs(gram).max() or 1
        variances, eigenvectors = compute_top_eigenpairs(gram / scale, MAX_COMPONENTS)
        # What was removed from the diagonal is noise, which weak components must not amplify.
        noise = distances.diagonal().mean() / scale
        projection = eigenvectors / np.sqrt(variances + noise) / scale
        scaling = cls(distances.diagonal().copy(), mean_distances, projection)
        return scaling, scaling.transform(distances)

    def transform(self, distances: Floats) -> Floats:
        """(points, components), from (points, landmarks) `distances`."""
        return (self.mean_distances - distances) @ self.projection
