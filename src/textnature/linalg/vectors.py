"""Normalization and principal component analysis of row vectors."""

import numpy as np

from textnature.utils.arrays import Floats
from textnature.utils.parallel import map_row_batches

# The maximum number of components kept for any measure.
MAX_COMPONENTS = 150
# Norms, and relative eigenvalues, below this threshold are rounding error.
_EPSILON = 1e-5


def normalize_rows(vectors: Floats) -> Floats:
    """Scale each row to unit L2 norm; rows with a negligible norm become zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    normalized: Floats = vectors / np.where(norms > _EPSILON, norms, np.inf)[:, None]
    return normalized


def compute_top_eigenpairs(gram_matrix: Floats, max_count: int) -> tuple[Floats, Floats]:
    """Return up to `max_count` positive eigenvalues, descending, and their eigenvectors."""
    eigenvalues, eigenvectors = np.linalg.eigh(gram_matrix.astype(np.float64))
    indices = np.flatnonzero(eigenvalues > _EPSILON * eigenvalues.max(initial=_EPSILON))[::-1][
        :max_count
    ]
    return eigenvalues[indices], eigenvectors[:, indices]


def compute_principal_components(vectors: Floats) -> Floats:
    """Center `vectors` and project them onto their principal axes, by descending variance."""
    centered = vectors.copy()
    components: Floats = centered @ _center_and_find_axes(centered)
    return components


def convert_to_unit_components(vectors: Floats) -> Floats:
    """`compute_principal_components` with rows of unit length, in the memory of `vectors`."""
    axes = _center_and_find_axes(vectors)
    components = vectors[:, : axes.shape[1]]

    def convert_rows(rows: slice) -> None:
        components[rows] = normalize_rows(vectors[rows] @ axes)

    map_row_batches(convert_rows, len(vectors))
    return np.ascontiguousarray(components)


def _center_and_find_axes(vectors: Floats) -> Floats:
    vectors -= vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
    _, eigenvectors = compute_top_eigenpairs(vectors.T @ vectors, vectors.shape[1])
    return eigenvectors.astype(vectors.dtype)
