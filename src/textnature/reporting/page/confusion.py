"""Pairs of labels that the nearest neighbors confuse."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ConfusedPair:
    """`counts[0]` documents of `labels[0]` lie among those of `labels[1]`, and vice versa."""

    labels: tuple[int, int]
    counts: tuple[int, int]


def find_confused_pairs(
    labels: Sequence[int], neighbors: Sequence[Sequence[int]]
) -> list[ConfusedPair]:
    """Return the pairs by descending count. Document i has `labels[i]`, or -1 for no label.

    A document counts if most of its labeled neighbors have one other label.
    """
    error_counts: Counter[tuple[int, int]] = Counter()
    for label, rows in zip(labels, neighbors, strict=True):
        votes = [labels[row] for row in rows if labels[row] >= 0]
        if label >= 0 and votes:
            winner = max(votes, key=votes.count)
            if winner != label and 2 * votes.count(winner) > len(votes):
                error_counts[label, winner] += 1
    pairs = [
        ConfusedPair((first, second), (count, error_counts[second, first]))
        for (first, second), count in error_counts.items()
        # Keeps the more frequent direction of each pair.
        if (count, second) > (error_counts[second, first], first)
    ]
    return sorted(pairs, key=lambda pair: (-sum(pair.counts), pair.labels))
