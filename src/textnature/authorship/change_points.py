"""Segmentation of a text by author, from the label scores and similarities of its segments.

The scores propose changes. The similarities locate them, and reveal those at which the nearest
label stays the same, as when a text's subject shifts all its scores toward one label.
"""

from itertools import pairwise

import numpy as np

from textnature.authorship.split_statistics import MAX_LEAD, SplitStatistics
from textnature.utils.arrays import Floats, Ints

# In windows, a proposal costs this times the logarithm of half the number of disjoint windows.
_PENALTY_SLOPE = 0.15
_MIN_PENALTY = 0.075
# The shortest passage, in windows.
_MIN_PASSAGE_LENGTH = 0.75
# Fewer segments leave too few degrees of freedom for the variance within a passage.
_MIN_PASSAGE_SIZE = 3


def find_change_points(
    scores: Floats,
    gram: Floats,
    segment_length: float,
    window_length: int,
    is_smoothed: bool = False,
) -> list[tuple[int, int, int]]:
    """For each change: the first segment after it, and the labels before and after it.

    `scores` is (segments, labels) and `gram` is (segments, segments), for disjoint segments of
    `segment_length` words. If `is_smoothed`, the scores are those of the window around each.
    """
    window_size = window_length / segment_length
    min_size = max(round(_MIN_PASSAGE_LENGTH * window_size), _MIN_PASSAGE_SIZE)
    if len(scores) < 2 * min_size or scores.shape[1] < 2:
        return []
    width = max(round(window_size), 1)
    window_scores = scores if is_smoothed else _compute_moving_average(scores, width)
    penalty = max(_PENALTY_SLOPE * np.log(len(scores) / width / 2), _MIN_PENALTY) * width
    statistics = SplitStatistics(scores, window_scores, gram, segment_length, min_size, 2 * penalty)
    bounds = _prune_bounds(statistics, _propose_bounds(window_scores, penalty, min_size))
    bounds = _split_passages(statistics, bounds)
    labels = _label_passages(statistics, bounds)
    return list(zip(bounds[1:-1], labels[:-1], labels[1:], strict=True))


def _compute_moving_average(scores: Floats, width: int) -> Floats:
    padded = np.pad(scores, ((width // 2, (width - 1) // 2), (0, 0)), "reflect")
    means: Floats = np.lib.stride_tricks.sliding_window_view(padded, width, axis=0).mean(axis=2)
    return means


def _propose_bounds(scores: Floats, penalty: float, min_size: int) -> list[int]:
    """The first segment of each run of one label, then the segment count."""
    deficits = np.minimum(scores.max(axis=1, keepdims=True) - scores, MAX_LEAD)
    bounds = [0]
    for split in np.flatnonzero(np.diff(find_best_path(-deficits, penalty))) + 1:
        if bounds[-1] + min_size <= split <= len(scores) - min_size:
            bounds.append(int(split))
    return [*bounds, len(scores)]


def _prune_bounds(statistics: SplitStatistics, bounds: list[int]) -> list[int]:
    """Relocate the changes and remove the weakest one, until all are accepted."""
    bounds = list(bounds)
    while len(bounds) > 2:
        for index in range(1, len(bounds) - 1):
            bounds[index] = statistics.locate_split(bounds[index - 1], bounds[index + 1])
        evidence = _score_changes(statistics, bounds)
        if min(evidence) > 0:
            break
        del bounds[1 + int(np.argmin(evidence))]
    return bounds


def _split_passages(statistics: SplitStatistics, bounds: list[int]) -> list[int]:
    """Binary segmentation: add each passage's best split if all changes are then accepted."""
    index = 0
    while index < len(bounds) - 1:
        start, stop = bounds[index : index + 2]
        if stop - start >= 2 * statistics.min_size:
            candidate = sorted([*bounds, statistics.locate_split(start, stop)])
            if min(_score_changes(statistics, candidate)) > 0:
                bounds = candidate
                continue
        index += 1
    return bounds


def _score_changes(statistics: SplitStatistics, bounds: list[int]) -> list[float]:
    labels = _label_passages(statistics, bounds)
    changes = zip(bounds, bounds[1:], bounds[2:], labels, labels[1:], strict=False)
    return [statistics.score_change(*change) for change in changes]


def _label_passages(statistics: SplitStatistics, bounds: list[int]) -> list[int]:
    return find_best_alternation([statistics.average_scores(*span) for span in pairwise(bounds)])


def find_best_alternation(gains: list[Floats]) -> list[int]:
    """By Viterbi: the column for each row that maximizes the gains, with none twice in a row."""
    totals = gains[0]
    leaders = []
    for row_gains in gains[1:]:
        best, second = np.argsort(-totals, kind="stable")[:2].tolist()
        leaders.append((best, second))
        totals = row_gains + np.where(np.arange(len(totals)) == best, totals[second], totals[best])
    path = [int(totals.argmax())]
    for best, second in reversed(leaders):
        path.append(second if path[-1] == best else best)
    return path[::-1]


def find_best_path(gains: Floats, penalty: float) -> Ints:
    """By Viterbi: the column for each row that maximizes the gains less `penalty` per change."""
    columns = np.arange(gains.shape[1])
    predecessors = np.empty(gains.shape, np.int64)
    totals = np.zeros(len(columns))
    for row, row_gains in enumerate(gains):
        switched_total = totals.max() - penalty
        predecessors[row] = np.where(totals >= switched_total, columns, totals.argmax())
        totals = np.maximum(totals, switched_total) + row_gains
    path = np.full(len(gains), totals.argmax())
    for row in range(len(gains) - 1, 0, -1):
        path[row - 1] = predecessors[row, path[row]]
    return path
