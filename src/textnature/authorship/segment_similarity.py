"""Inner products of a text's segments, without the variation that any one text has.

Dialogue and narration differ as much as two authors do, but they also alternate within the known
texts. Those directions are scaled down (within-class covariance normalization).
"""

import numpy as np

from textnature.feature_extraction.features import FeatureMatrix
from textnature.utils.arrays import Floats, Ints

# The ridge of the covariance, relative to a segment's mean squared deviation from its text.
_SHRINKAGE = 0.2


def fit_nuisance_basis(segments: Floats, sources: Ints) -> Floats:
    """(segments, features): B such that I - B'B is the inverse within-source covariance, scaled.

    With deviations Z, that is (I + Z'Z / r)^-1 = I - Z'(ZZ' + rI)^-1 Z by the Woodbury identity.
    """
    is_same_source = sources[:, None] == sources
    weights = is_same_source / is_same_source.sum(axis=1, keepdims=True)
    deviations = segments - weights.astype(segments.dtype) @ segments
    gram = (deviations @ deviations.T).astype(np.float64)
    ridge = _SHRINKAGE * gram.diagonal().mean() or 1
    factor = np.linalg.cholesky(gram + ridge * np.eye(len(gram)))
    basis: Floats = np.linalg.inv(factor).astype(segments.dtype) @ deviations
    return basis


def compute_segment_gram(segments: FeatureMatrix, nuisance_basis: Floats | None) -> Floats:
    """(segments, segments). Sparse features are keywords, so dense ones are preferred."""
    if not segments.dense.shape[1]:
        return segments.compute_gram_matrix()
    gram: Floats = segments.dense @ segments.dense.T
    if nuisance_basis is not None:
        projections = segments.dense @ nuisance_basis.T
        gram -= projections @ projections.T
    return gram.astype(np.float64)
