"""Finding the clusters that no category describes."""

import numpy as np
from scipy.special import rel_entr

from textnature.clustering.centroids import sum_by_cluster
from textnature.clustering.hierarchy import Hierarchy
from textnature.utils.arrays import BoolArray, Floats, Ints
from textnature.utils.parallel import map_parallel

_COUNT_RATIO = 2**0.5
_MAX_CLUSTER_COUNT = 200
_MIN_MEAN_CLUSTER_SIZE = 6
# The coarsest cut is selected whose score is this share of the best.
_MIN_SCORE_RATIO = 0.92
# A category describes the clusters that have this share of its highest density of matches.
_MIN_DENSITY_RATIO = 0.25
# A density counts if it rests on this many texts, or on this share of a cluster.
_MIN_MATCH_COUNT = 2
_MIN_MATCH_SHARE = 0.2


def cut_like_categories(hierarchy: Hierarchy, matches: Floats, is_dense: bool) -> Ints:
    """Cut the sample into clusters that are as broad as the categories are.

    That is where single clusters best capture each category's (texts, categories) `matches`, by
    Kulldorff's scan statistic. With `is_dense`, related topics match too, which makes categories
    seem broader than they are, so the next finer cut is returned.
    """
    text_count = len(matches)
    excess = _compute_excess(matches)
    excess = excess[:, excess.any(axis=0)]
    min_count = min(max(excess.shape[1], 2), text_count)
    max_count = min(_MAX_CLUSTER_COUNT, text_count // _MIN_MEAN_CLUSTER_SIZE)
    step_count = int(np.log(max(max_count / min_count, 1)) / np.log(_COUNT_RATIO)) + 1
    counts = np.round(min_count * _COUNT_RATIO ** np.arange(step_count)).astype(int)
    cuts = map_parallel(hierarchy.cut, counts.tolist())
    statistics = np.array([_compute_scan_statistics(excess, labels) for labels in cuts])
    scores = (statistics / np.maximum(statistics.max(axis=0), 1e-12)).sum(axis=1)
    index = int(np.argmax(scores >= _MIN_SCORE_RATIO * scores.max()))
    return cuts[min(index + is_dense, len(cuts) - 1)]


def find_background_clusters(matches: Floats, labels: Ints) -> BoolArray:
    """(clusters,): whether every category's matches are far denser in some other cluster."""
    # The square separates a match of a whole name from a match of one of its words.
    evidence = _compute_excess(matches).astype(np.float64) ** 2
    sizes = np.bincount(labels)[:, None]
    sums = sum_by_cluster(evidence, labels)
    effective_counts = sums**2 / np.maximum(sum_by_cluster(evidence**2, labels), 1e-300)
    is_supported = effective_counts >= np.minimum(_MIN_MATCH_COUNT, _MIN_MATCH_SHARE * sizes)
    densities = sums / sizes - evidence.mean(axis=0)
    is_described = (densities > 0) & (densities >= _MIN_DENSITY_RATIO * densities.max(axis=0))
    is_background: BoolArray = ~(is_described & is_supported).any(axis=1)
    return is_background


def _compute_excess(matches: Floats) -> Floats:
    excess: Floats = np.maximum(matches - matches.mean(axis=0), 0)
    return excess


def _compute_scan_statistics(excess: Floats, labels: Ints) -> Floats:
    """(categories,): the largest divergence of a cluster's share of `excess` from that of texts."""
    text_shares = np.bincount(labels)[:, None] / len(labels)
    shares = np.minimum(sum_by_cluster(excess, labels) / excess.sum(axis=0), 1)
    divergences = rel_entr(shares, text_shares) + rel_entr(1 - shares, 1 - text_shares)
    statistics: Floats = np.where(shares > text_shares, divergences, 0).max(axis=0)
    return statistics
