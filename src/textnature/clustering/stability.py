"""The stability of clusters, and the confidence of each document's assignment."""

import numpy as np

from textnature.clustering.algorithms import ClusteringPlan
from textnature.clustering.centroids import compute_leading_silhouettes
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.topic_sizes import correct_topic_sizes
from textnature.utils.arrays import BoolArray, Floats, Ints
from textnature.utils.parallel import map_parallel
from textnature.utils.tasks import map_serial

_SAMPLE_FRACTION = 0.8
_MAX_SAMPLE_SIZE = 1600
_MAX_TOTAL_SAMPLE_SIZE = 6400
_MAX_RESAMPLE_COUNT = 12


def compute_stabilities(
    points: ReducedFeatures,
    labels: Ints,
    algorithm: str,
    seed: int = 0,
    corrects_sizes: bool = False,
) -> Floats:
    """Return (clusters,): Hennig's mean best-match Jaccard index over reclustered subsamples.

    It is NaN for a cluster that was never sampled, and for a single one. `corrects_sizes` says
    whether `labels` owe a dominant cluster to `correct_topic_sizes`.
    """
    cluster_count = int(labels.max()) + 1
    if cluster_count == 1:
        return np.full(1, np.nan)
    sample_size = min(int(np.ceil(_SAMPLE_FRACTION * len(points))), _MAX_SAMPLE_SIZE)
    resample_count = min(_MAX_TOTAL_SAMPLE_SIZE // sample_size, _MAX_RESAMPLE_COUNT)
    rng = np.random.default_rng(seed)
    resamples = [rng.choice(len(points), sample_size, replace=False) for _ in range(resample_count)]

    def match_clusters(rows: Ints) -> tuple[Floats, BoolArray]:
        """Each cluster's best Jaccard index, and whether `rows` sample it."""
        sizes = np.bincount(labels[rows], minlength=cluster_count)
        sample = points.take(rows)
        sample_labels = ClusteringPlan(algorithm, int(np.count_nonzero(sizes))).run(sample, seed)
        if corrects_sizes:
            sample_labels = correct_topic_sizes(sample, sample_labels)
        intersections = compute_contingency(labels[rows], sample_labels, cluster_count)
        unions = sizes[:, None] + intersections.sum(axis=0) - intersections
        return (intersections / unions).max(axis=1), sizes > 0

    # scikit-learn's algorithms change the warning filters, which threads share.
    map_resamples = map_parallel if algorithm == "auto" else map_serial
    matches = list(map_resamples(match_clusters, resamples, "Testing stability"))
    jaccard_sums, sampled_counts = np.sum(matches, axis=0)
    stabilities: Floats = jaccard_sums / np.where(sampled_counts > 0, sampled_counts, np.nan)
    return stabilities


def compute_confidences(points: ReducedFeatures, labels: Ints) -> Floats:
    """Return (points,): the silhouette on the leading components, clipped to [0, 1]."""
    return np.clip(compute_leading_silhouettes(points.vectors, labels), 0, 1)


def compute_contingency(labels: Ints, other_labels: Ints, cluster_count: int) -> Ints:
    """Return the (cluster_count, other clusters) contingency matrix of two labelings."""
    column_count = int(other_labels.max()) + 1
    cells = labels * column_count + other_labels
    return np.bincount(cells, minlength=cluster_count * column_count).reshape(-1, column_count)
