"""The silhouette of labelled points on a map."""

from collections.abc import Sequence

import numpy as np

from textnature.utils.arrays import Floats

MAX_POINTS = 5_000


def compute_silhouette(points: Floats, labels: Sequence[str | None], seed: int = 0) -> float | None:
    """Return the mean silhouette coefficient of the labeled points, sampling `MAX_POINTS` at most.

    Returns None if there are fewer than two labels, or no two points share a label.
    """
    labeled_rows = np.flatnonzero([label is not None for label in labels])
    labeled_rows = labeled_rows[np.lexsort(points[labeled_rows].T)]
    sample_rows = np.random.default_rng(seed).permutation(labeled_rows)[:MAX_POINTS]
    sample_labels = [labels[row] for row in sample_rows]
    if not 1 < len(set(sample_labels)) < len(sample_labels):
        return None
    from sklearn.metrics import silhouette_score

    return float(silhouette_score(points[sample_rows], sample_labels))
