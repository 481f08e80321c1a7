"""Mean feature vectors of groups of segments."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from textnature.feature_extraction.features import FeatureMatrix, Features
from textnature.utils.arrays import Ints

# Segments whose dense features are in memory at once, unless one group has more.
_BATCH_SIZE = 2000


def iterate_batches(
    features: Features, groups: Sequence[Ints]
) -> Iterator[tuple[FeatureMatrix, Ints]]:
    """The rows of several consecutive `groups` at a time, and the size of each of those groups."""
    sizes = np.array([len(rows) for rows in groups])
    batch_indices = (np.cumsum(sizes) - sizes) // _BATCH_SIZE
    for indices in np.split(np.arange(len(groups)), np.flatnonzero(np.diff(batch_indices)) + 1):
        yield features.to_matrix(np.concatenate([groups[i] for i in indices])), sizes[indices]


def average_rows(matrix: FeatureMatrix, sizes: Ints) -> FeatureMatrix:
    """The mean of each run of rows, for consecutive runs of these `sizes`."""
    if len(sizes) == len(matrix):
        return matrix
    weights = np.repeat(1 / sizes, sizes).astype(np.float32)
    pooling = csr_array((weights, np.arange(len(matrix)), np.append(0, np.cumsum(sizes))))
    return FeatureMatrix(pooling @ matrix.dense, pooling @ matrix.sparse)


def stack_matrices(matrices: Sequence[FeatureMatrix]) -> FeatureMatrix:
    if len(matrices) == 1:
        return matrices[0]
    dense = np.vstack([matrix.dense for matrix in matrices])
    return FeatureMatrix(dense, vstack([matrix.sparse for matrix in matrices], format="csr"))
