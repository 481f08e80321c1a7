"""Documents as unit vectors along principal components, whichever measure they came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import get_unique_indices
from textnature.linalg.landmark_mds import LandmarkMds
from textnature.linalg.vectors import convert_to_unit_components, normalize_rows
from textnature.measures.pairwise import CosineDistance, PairwiseDistance
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints
from textnature.utils.progress import track_stage

# Above this many texts, each is compared with landmarks only.
_MAX_ALL_PAIRS_COUNT = 2000
_LANDMARK_COUNT = 500
_BATCH_SIZE = 4000
# The weight of the vectors' cosine beside the keywords', if they derive from those and if not.
_LATENT_WEIGHT = 0.3
_DENSE_WEIGHT = 3.0
# A flattened component has at most this multiple of the median standard deviation.
_MAX_DEVIATION_RATIO = 1.3
_MAX_FLATTENED_COUNT = 12
_POINTS_PER_FLATTENED_COMPONENT = 8


@dataclass(frozen=True, eq=False)
class ReducedFeatures:
    """The row order must be independent of the clusters, since the first rows serve as a sample."""

    # (documents, components): centered, of unit length, in order of decreasing variance.
    vectors: Floats
    # The keyword weights of a measure that has them.
    sparse_weights: csr_array | None = None
    # Whether `vectors` only approximate `sparse_weights`, and add nothing to them.
    is_latent: bool = False
    # Whether these are the styles of long texts, of which two or three can form a cluster.
    is_steady_style: bool = False

    @classmethod
    def from_vectors(cls, vectors: Floats) -> Self:
        return cls(_center(vectors.copy()))

    @classmethod
    def from_distances(cls, distances: Floats) -> Self:
        """From any symmetric matrix of distances."""
        return cls.from_vectors(LandmarkMds.fit(distances)[1])

    @classmethod
    def from_pairwise(cls, distance: PairwiseDistance, rows: Ints) -> Self:
        if distance.vectors is not None:
            weights = None if distance.sparse_weights is None else distance.sparse_weights[rows]
            return cls(_center(distance.vectors[rows]), weights, distance.is_latent)
        if len(rows) <= _MAX_ALL_PAIRS_COUNT:
            return cls.from_distances(distance.compute_matrix(rows))
        landmarks, *batches = np.split(rows, range(_LANDMARK_COUNT, len(rows), _BATCH_SIZE))
        scaling, landmark_coordinates = LandmarkMds.fit(distance.compute_matrix(landmarks))
        coordinates = [landmark_coordinates]
        with track_stage("Placing texts", len(batches)) as advance:
            for batch in batches:
                coordinates.append(scaling.transform(distance.compute_block(batch, landmarks)))
                advance()
        return cls.from_vectors(np.vstack(coordinates))

    def __len__(self) -> int:
        return len(self.vectors)

    def compute_similarities(self, rows: Ints, columns: Ints) -> Floats:
        """(rows, columns). Shared rare words, which `vectors` lose, mark the nearest neighbors."""
        similarities: Floats = self.vectors[rows] @ self.vectors[columns].T
        if self.sparse_weights is None:
            return similarities
        similarities *= _LATENT_WEIGHT if self.is_latent else _DENSE_WEIGHT
        similarities += (self.sparse_weights[rows] @ self.sparse_weights[columns].T).toarray()
        return similarities

    def flatten_components(self) -> Self:
        """Shrink the dominant components, which in style reflect period and genre, not author."""
        deviations = self.vectors.std(axis=0)
        flattened_count = min(_MAX_FLATTENED_COUNT, len(self) // _POINTS_PER_FLATTENED_COMPONENT)
        limit = max(
            _MAX_DEVIATION_RATIO * np.median(deviations), deviations[: flattened_count + 1].min()
        )
        scales = limit / np.maximum(deviations, limit)
        return replace(self, vectors=normalize_rows(self.vectors * scales))

    def take(self, rows: Ints) -> Self:
        """These rows alone, with their own mean and components."""
        weights = None if self.sparse_weights is None else self.sparse_weights[rows]
        return replace(self, vectors=_center(self.vectors[rows]), sparse_weights=weights)

    def take_prefix(self, row_count: int) -> Self:
        """The first rows, along the same components."""
        weights = None if self.sparse_weights is None else self.sparse_weights[:row_count]
        return replace(self, vectors=self.vectors[:row_count], sparse_weights=weights)


def to_cosine_distance(texts: TextBatch, distance: PairwiseDistance) -> CosineDistance:
    """`distance` itself, or else the cosine distance of its classical scaling."""
    if isinstance(distance, CosineDistance):
        return distance
    vectors = ReducedFeatures.from_pairwise(distance, texts.unique_rows).vectors
    vectors[distance.find_featureless(texts.unique_rows)] = 0
    return CosineDistance(vectors[get_unique_indices(texts)])


def _center(vectors: Floats) -> Floats:
    """It may overwrite `vectors`."""
    return convert_to_unit_components(vectors.astype(np.float32, copy=False))
