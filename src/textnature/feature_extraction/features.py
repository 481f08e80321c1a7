"""Feature vectors of texts, computed a few rows at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import BoolArray, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Maps row indices of a batch to their dense (rows, features) values.
View: TypeAlias = Callable[[Ints], Floats]


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """The float32 matrix [dense, sparse], whose rows have at most unit length."""

    dense: Floats
    sparse: "csr_array"

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: Ints) -> "FeatureMatrix":
        return FeatureMatrix(self.dense[rows], self.sparse[rows])

    def find_zero_rows(self) -> BoolArray:
        is_zero: BoolArray = ~self.dense.any(axis=1) & (np.diff(self.sparse.indptr) == 0)
        return is_zero

    def compute_gram_matrix(self) -> Floats:
        gram: Floats = self.dense @ self.dense.T + (self.sparse @ self.sparse.T).toarray()
        return gram.astype(np.float64)

    def multiply(self, weights: Floats) -> Floats:
        """self @ weights, for (features, k) `weights`."""
        dense_weights, sparse_weights = np.split(weights, [self.dense.shape[1]])
        product: Floats = self.dense @ dense_weights + self.sparse @ sparse_weights
        return product

    def multiply_transposed(self, weights: Floats) -> Floats:
        """self.T @ weights, for (rows, k) `weights`."""
        return np.vstack([self.dense.T @ weights, self.sparse.T @ weights])


@dataclass(frozen=True, eq=False)
class Features:
    """Blocks of features for each text of a batch. A block's weight is its share of the cosine."""

    views: Sequence[tuple[float, View]] = ()
    # (texts, features), in rows of at most unit length.
    sparse: "csr_array | None" = None
    sparse_weight: float = 1.0

    def stack_views(self, rows: Ints) -> Floats:
        blocks = [weight**0.5 * normalize_rows(view(rows)) for weight, view in self.views]
        return np.hstack(blocks) if blocks else np.zeros((len(rows), 0), np.float32)

    def to_matrix(self, rows: Ints) -> FeatureMatrix:
        from scipy.sparse import csr_array

        total_weight = sum(weight for weight, _ in self.views)
        if self.sparse is None:
            sparse = csr_array((len(rows), 0))
        else:
            total_weight += self.sparse_weight
            sparse = self.sparse[rows] * (self.sparse_weight / total_weight) ** 0.5
        dense = self.stack_views(rows) / total_weight**0.5
        return FeatureMatrix(dense.astype(np.float32, copy=False), sparse.astype(np.float32))
