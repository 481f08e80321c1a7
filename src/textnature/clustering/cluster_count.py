"""The search for the best cut through the hierarchy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textnature.clustering.cut_scores import MIN_SUBSTANTIAL_SILHOUETTE, CutScorer, CutStatistics
from textnature.clustering.hierarchy import Hierarchy
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.topic_sizes import correct_topic_sizes
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel, split_into_batches

_MAX_SEARCHED_COUNT = 300
_GRID_RATIO = 1.12
_STYLE_GRID_RATIO = 1.06
_FINE_GRID_RATIO = 1.025
_COUNTS_PER_BATCH = 6
# Among many points, the search ends at this multiple of the best count, once the scores have
# fallen to this share of the best.
_STOP_COUNT_RATIO = 3
_STOP_SCORE_RATIO = 0.8
_MAX_FULL_SEARCH_SIZE = 500
MAX_SMALL_CORPUS_SIZE = 50
_MIN_SUBSTANTIAL_MODULARITY = 0.5
# Fewer points give too few pairs to standardize the link strengths.
_MIN_POINTS_FOR_LINKS = 8


@dataclass(frozen=True, eq=False)
class CountScores:
    """Cuts of `hierarchy`: the labels of its sample, and their scores."""

    hierarchy: Hierarchy
    cuts: list[Ints]
    scores: Floats
    statistics: list[CutStatistics]
    # Whether clusters of the best cut were merged, as they held one homogeneous topic.
    has_dominant_topic: bool

    @property
    def is_low_signal(self) -> bool:
        """The corpus is small and no cut separates it well, so only strong links are reliable."""
        points = self.hierarchy.points
        return (
            _MIN_POINTS_FOR_LINKS <= len(points) <= MAX_SMALL_CORPUS_SIZE
            and not points.is_steady_style
            and all(cut.silhouette < MIN_SUBSTANTIAL_SILHOUETTE for cut in self.statistics)
            and all(cut.modularity < _MIN_SUBSTANTIAL_MODULARITY for cut in self.statistics)
        )

    @property
    def counts(self) -> Ints:
        return np.array([labels.max() + 1 for labels in self.cuts])

    @property
    def best_index(self) -> int:
        return int(self.scores.argmax())

    @property
    def best_count(self) -> int:
        return int(self.counts[self.best_index])

    def get_labels(self, index: int) -> Ints:
        """The labels of all points in the cut at `index`."""
        return self.hierarchy.extend(self.cuts[index])


def partition_points(points: ReducedFeatures, cluster_count: int) -> Ints:
    """The default algorithm for a given count."""
    hierarchy = Hierarchy.fit(points)
    return hierarchy.extend(hierarchy.cut(cluster_count))


def search_counts(points: ReducedFeatures, max_count: int | None = None) -> CountScores:
    """Score cuts into 2 clusters up to two thirds of the points: on a grid, then near the best."""
    hierarchy = Hierarchy.fit(points)
    scorer = CutScorer(hierarchy)
    counts: list[int] = []
    cuts: list[Ints] = []
    statistics: list[CutStatistics] = []

    def add_cuts(new_counts: Sequence[int]) -> Floats:
        """Return the scores of all cuts so far."""
        new_cuts = map_parallel(hierarchy.cut, new_counts)
        counts.extend(new_counts)
        cuts.extend(new_cuts)
        statistics.extend(map_parallel(scorer.compute_statistics, new_cuts))
        return scorer.score_cuts(statistics)

    count_limit = max_count or len(points)
    max_count = min(count_limit, _MAX_SEARCHED_COUNT, max(2, 2 * len(points) // 3))
    ratio = _STYLE_GRID_RATIO if points.is_steady_style else _GRID_RATIO
    for batch in split_into_batches(_make_grid(2, max_count, ratio), _COUNTS_PER_BATCH):
        scores = add_cuts(batch)
        best_count = counts[scores.argmax()]
        is_far = batch[-1] >= _STOP_COUNT_RATIO * best_count
        is_low = scores[-len(batch) :].max() < _STOP_SCORE_RATIO * scores.max()
        if is_far and is_low and len(points) > _MAX_FULL_SEARCH_SIZE:
            break
    stop = min(best_count * ratio, max_count)
    nearby_counts = _make_grid(max(best_count / ratio, 2), stop, _FINE_GRID_RATIO)
    scores = add_cuts([count for count in nearby_counts if count not in counts])
    best_index = scores.argmax()
    labels = correct_topic_sizes(hierarchy.sample, cuts[best_index])
    if labels.max() >= count_limit:
        labels = cuts[best_index]
    has_dominant_topic = bool(np.bincount(labels).max() > np.bincount(cuts[best_index]).max())
    if has_dominant_topic:
        # Other cuts would divide a topic that has been found homogeneous.
        scores[np.arange(len(scores)) != best_index] = 0
    cuts[best_index] = labels
    return CountScores(hierarchy, cuts, scores, statistics, has_dominant_topic)


def _make_grid(start: float, stop: float, ratio: float) -> list[int]:
    steps = np.geomspace(start, stop, int(np.log(stop / start) / np.log(ratio)) + 2)
    return sorted({round(step) for step in steps.tolist()})
