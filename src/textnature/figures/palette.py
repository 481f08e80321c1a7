"""A color and a marker for each label, so that labels never differ by color alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

# The Okabe-Ito colorblind-safe palette, without yellow, which has low contrast on white.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# One fewer than the colors, so that cycling through both gives every combination.
_MARKERS = "os^DvP"
_MAX_SERIES = 30


@dataclass(frozen=True)
class Series:
    """Documents that share a color and a marker. `name` is the legend entry, or None."""

    name: str | None
    rows: list[int]
    color: str
    marker: str
    is_label: bool = False


def split_series(labels: Sequence[str | None] | None, document_count: int) -> list[Series]:
    """Return the most frequent labels in name order, then gray series for other and no labels."""
    counts = Counter(sorted(label for label in labels or () if label is not None))
    if labels is None or not counts:
        return [Series(None, list(range(document_count)), COLORS[0], "o")]
    top_labels = [label for label, _ in counts.most_common(_MAX_SERIES)]
    rows_by_label: dict[str, list[int]] = {
        label: [] for label in sorted(top_labels, key=_get_natural_sort_key)
    }
    others = Series(f"{len(counts) - len(rows_by_label):,} other labels", [], "#BBBBBB", "o")
    unlabeled = Series("no label", [], "#888888", "X")
    for row, label in enumerate(labels):
        (unlabeled.rows if label is None else rows_by_label.get(label, others.rows)).append(row)
    label_series = [
        Series(label, rows, COLORS[index % len(COLORS)], _MARKERS[index % len(_MARKERS)], True)
        for index, (label, rows) in enumerate(rows_by_label.items())
    ]
    return label_series + [series for series in (others, unlabeled) if series.rows]


def _get_natural_sort_key(label: str) -> str:
    """Return a key that sorts "group 2" before "group 10"."""
    return re.sub(r"\d+", lambda match: match[0].zfill(20), label.casefold())
