"""Clustering by second-order similarity, for small corpora with weak clusters."""

import numpy as np

from textnature.clustering.agglomeration import Dendrogram
from textnature.linalg.offsets import remove_offsets
from textnature.utils.arrays import Floats, Ints

# The diagonal value in each iteration, in standard deviations.
_SELF_SIMILARITIES = (4, 8)
_MIN_LINK_STRENGTH = 0.9


def compute_link_strengths(similarities: Floats) -> Floats:
    """Return (points, points): z-scores of the correlations between rows of `similarities`.

    The correlation of two rows is less noisy than the pair's single similarity.
    """
    strengths = standardize_similarities(similarities.astype(np.float64))
    for diagonal in _SELF_SIMILARITIES:
        correlations = np.corrcoef(strengths + diagonal * np.eye(len(strengths)))
        strengths = standardize_similarities(np.asarray(correlations))
    return strengths


def cluster_by_links(similarities: Floats, cluster_count: int | None = None) -> Ints:
    """Apply average linkage down to `cluster_count`, or by default to _MIN_LINK_STRENGTH."""
    strengths = compute_link_strengths(similarities)
    max_strength = max(strengths.max(), _MIN_LINK_STRENGTH)
    dendrogram = Dendrogram.from_average_linkage(max_strength - strengths)
    if cluster_count:
        return dendrogram.cut_by_count(cluster_count)
    return dendrogram.cut_by_height(max_strength - _MIN_LINK_STRENGTH)


def standardize_similarities(similarities: Floats) -> Floats:
    """Return off-diagonal z-scores, after removing each document's additive offset (hubness)."""
    off_diagonal = ~np.eye(len(similarities), dtype=bool)
    scores: Floats = np.where(off_diagonal, similarities - similarities[off_diagonal].mean(), 0)
    if len(similarities) > 3:
        scores, _ = remove_offsets(scores)
    return scores / max(float(scores[off_diagonal].std()), 1e-5)
