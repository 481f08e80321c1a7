"""Latent semantic analysis of sparse weights."""

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import get_unique_indices
from textnature.linalg.vectors import MAX_COMPONENTS, compute_top_eigenpairs, normalize_rows
from textnature.measures.pairwise import CosineDistance
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats
from textnature.utils.parallel import map_parallel, map_row_batches

_MAX_EXACT_ROW_COUNT = 500
# The components come from at most this many texts.
_SAMPLE_SIZE = 200_000
_OVERSAMPLE_COUNT = 10
_POWER_ITERATION_COUNT = 5
_COLUMN_BLOCK_COUNT = 4


def build_latent_distance(texts: TextBatch, weights: csr_array) -> CosineDistance:
    """`weights` has a row of unit or zero length for each of `texts`."""
    if weights.nnz and len(texts.unique_rows) > _MAX_EXACT_ROW_COUNT:
        vectors = _project(weights, _compute_components(weights[texts.unique_rows[:_SAMPLE_SIZE]]))
    else:
        vectors = _compute_exact_vectors(weights[texts.unique_rows])[get_unique_indices(texts)]
    return CosineDistance(vectors, weights, is_latent=True)


def _compute_exact_vectors(weights: csr_array) -> Floats:
    if not weights.nnz:
        return np.zeros((weights.shape[0], 1), np.float32)
    gram = (weights @ weights.T).toarray()
    variances, eigenvectors = compute_top_eigenpairs(gram, MAX_COMPONENTS)
    return normalize_rows((eigenvectors * np.sqrt(variances)).astype(np.float32))


def _project(weights: csr_array, components: Floats) -> Floats:
    vectors = np.empty((weights.shape[0], components.shape[1]), np.float32)

    def project_rows(rows: slice) -> None:
        vectors[rows] = normalize_rows(weights[rows] @ components)

    map_row_batches(project_rows, len(vectors))
    return vectors


def _compute_components(weights: csr_array) -> Floats:
    """(features, components), by subspace iteration. Importing scikit-learn's takes longer."""
    rank = min(MAX_COMPONENTS + _OVERSAMPLE_COUNT, *weights.shape)
    basis: Floats = np.random.default_rng(0).standard_normal((weights.shape[1], rank), np.float32)
    transposed = weights.T.tocsr()
    for _ in range(_POWER_ITERATION_COUNT):
        basis = _multiply(transposed, _multiply(weights, basis)).astype(np.float64)
        variances, rotation = np.linalg.eigh(basis.T @ basis)
        is_nonzero = variances > 1e-12 * variances[-1]
        whitening = rotation[:, is_nonzero] / np.sqrt(variances[is_nonzero])
        basis = (basis @ whitening).astype(np.float32)
    projected = _multiply(weights, basis)
    _, rotation = compute_top_eigenpairs(projected.T @ projected, MAX_COMPONENTS)
    return basis @ rotation.astype(np.float32)


def _multiply(sparse: csr_array, dense: Floats) -> Floats:
    blocks = np.array_split(dense, _COLUMN_BLOCK_COUNT, axis=1)
    return np.hstack(map_parallel(lambda block: sparse @ block, blocks))
