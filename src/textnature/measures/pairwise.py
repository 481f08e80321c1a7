"""Distances among the texts that a measure was fitted on, which are identified by row index."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from textnature.utils.arrays import BoolArray, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class PairwiseDistance(ABC):
    # (texts, dimensions), if the distances are cosine distances among such vectors.
    vectors: Floats | None = None
    # (texts, features): the keyword weights that `vectors` include, if there are such.
    sparse_weights: "csr_array | None" = None
    # Whether `vectors` are only a low-rank approximation of `sparse_weights`.
    is_latent = False

    @abstractmethod
    def compute_block(self, rows: Ints, columns: Ints) -> Floats:
        """(rows, columns): the distance from each of `rows` to each of `columns`."""

    def compute_exact_block(self, rows: Ints, columns: Ints) -> Floats:
        """`compute_block`, with the same bits for a pair in every block that has it."""
        return self.compute_block(rows, columns)

    def compute_matrix(self, rows: Ints) -> Floats:
        """(rows, rows): exactly symmetric and non-negative, with a zero diagonal."""
        distances = self.compute_exact_block(rows, rows)
        np.fill_diagonal(distances, 0)
        return distances

    def find_featureless(self, rows: Ints) -> BoolArray:
        """(rows,): the texts in which the measure finds nothing to compare."""
        return np.zeros(len(rows), bool)


class CosineDistance(PairwiseDistance):
    """The rows of `vectors` have unit or zero length."""

    vectors: Floats

    def __init__(
        self, vectors: Floats, sparse_weights: "csr_array | None" = None, is_latent: bool = False
    ) -> None:
        self.vectors = vectors
        self.sparse_weights = sparse_weights
        self.is_latent = is_latent

    def compute_block(self, rows: Ints, columns: Ints) -> Floats:
        cosines = self.vectors[rows] @ self.vectors[columns].T
        return np.maximum(1 - cosines, 0, dtype=np.float64)

    def compute_exact_block(self, rows: Ints, columns: Ints) -> Floats:
        # On a grid of 2 ** -24, products and their sums fit a double without rounding.
        left = np.rint(self.vectors[rows].astype(np.float64) * 2**24)
        right = np.rint(self.vectors[columns].astype(np.float64) * 2**24)
        distances: Floats = 1 - left @ right.T / 2**48
        distances[distances < 1e-6] = 0
        return distances

    def find_featureless(self, rows: Ints) -> BoolArray:
        is_zero: BoolArray = ~np.asarray(self.vectors.any(axis=1))[rows]
        return is_zero


class ManhattanDistance(PairwiseDistance):
    """The mean absolute difference between rows of the (texts, features) `scores`."""

    def __init__(self, scores: Floats) -> None:
        self.scores = scores

    def compute_block(self, rows: Ints, columns: Ints) -> Floats:
        from scipy.spatial.distance import cdist

        total: Floats = cdist(self.scores[rows], self.scores[columns], "cityblock")
        return total / max(1, self.scores.shape[1])

    def find_featureless(self, rows: Ints) -> BoolArray:
        is_zero: BoolArray = np.count_nonzero(self.scores, axis=1)[rows] == 0
        return is_zero
