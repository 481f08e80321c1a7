"""Coarser and finer cuts of the hierarchy, made to nest with the main one."""

import numpy as np

from textnature.clustering.centroids import compact_labels, compute_centroids
from textnature.clustering.cluster_count import CountScores
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.stability import compute_contingency
from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.parallel import map_row_batches

# Another level must differ in cluster count by this factor, and reach this fraction of the score.
_MIN_COUNT_RATIO = 2
_MIN_SCORE_RATIO = 0.6
_MAX_FINE_COUNT_RATIO = 5
# So that the coarser level of many clusters fits on one screen.
_MAX_COARSE_COUNT = 15


def find_hierarchy_levels(
    points: ReducedFeatures, labels: Ints, search: CountScores
) -> dict[str, Ints]:
    """Return "coarser" and "finer" labels, each only if a cut on that side scores well.

    More clusters than fit on one screen get a coarser level from any cut that scores above 0.
    """
    cluster_count = int(labels.max()) + 1
    levels = {}
    max_coarse_count = min(cluster_count / _MIN_COUNT_RATIO, _MAX_COARSE_COUNT)
    min_ratio = _MIN_SCORE_RATIO if cluster_count <= _MAX_COARSE_COUNT else 0
    coarse_labels = _find_best_cut(search, search.counts <= max_coarse_count, min_ratio)
    if coarse_labels is not None:
        overlaps = compute_contingency(labels, coarse_labels, cluster_count)
        levels["coarser"] = compact_labels(overlaps.argmax(axis=1)[labels])
    ratios = search.counts / cluster_count
    is_finer = (ratios >= _MIN_COUNT_RATIO) & (ratios <= _MAX_FINE_COUNT_RATIO)
    if (fine_labels := _find_best_cut(search, is_finer, _MIN_SCORE_RATIO)) is not None:
        levels["finer"] = _nest_labels(points, labels, fine_labels)
    return {
        name: level for name, level in levels.items() if level.max() + 1 not in (1, cluster_count)
    }


def _find_best_cut(search: CountScores, is_candidate: BoolArray, min_ratio: float) -> Ints | None:
    scores = np.where(is_candidate, search.scores, 0)
    if scores.max() <= max(min_ratio * search.scores.max(), 0):
        return None
    return search.get_labels(int(scores.argmax()))


def _nest_labels(points: ReducedFeatures, labels: Ints, fine_labels: Ints) -> Ints:
    """Make each fine cluster a child of its majority cluster, and reassign its other points."""
    parents = compute_contingency(labels, fine_labels, int(labels.max()) + 1).argmax(axis=0)
    mismatched = np.flatnonzero(parents[fine_labels] != labels)
    centroids = compute_centroids(points.vectors, fine_labels)
    child_labels = fine_labels.copy()

    def reassign(batch: slice) -> None:
        rows = mismatched[batch]
        similarities = points.vectors[rows] @ centroids.T
        similarities[labels[rows, None] != parents] = -np.inf
        child_labels[rows] = similarities.argmax(axis=1)  # A childless cluster is not split.

    map_row_batches(reassign, len(mismatched))
    return compact_labels(labels * len(parents) + child_labels)
