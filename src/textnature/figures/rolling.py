"""Rolling attribution: each label's probability along a text, in one panel for each text."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from textnature.figures.canvas import MUTED_COLOR, TEXT_COLOR, render_figure, sanitize_label
from textnature.figures.palette import COLORS
from textnature.model.predictions import ChangePoint, Rolling, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_PANEL_COUNT = 12
_MAX_ROW_COUNT = 7
_MAX_ANNOTATION_COUNT = 6
_REJECTED_ALPHA = 0.3
_ROW_HEIGHT = 0.75


def render_rolling(rolling: Rolling, names: Mapping[str, str], suffix: str) -> bytes:
    """`names` replaces the labels that it has, such as cluster numbers."""
    windows_by_id = defaultdict(list)
    for window in rolling.windows:
        windows_by_id[window.id].append(window)
    counts = Counter(sorted(window.nearest for window in rolling.windows))
    # The label of a passage need not be the nearest of any window.
    counts.update(label for point in rolling.change_points for label in (point.before, point.after))
    labels = sorted(label for label, _ in counts.most_common(_MAX_ROW_COUNT))
    row_names = [sanitize_label(names.get(label, label), 30) for label in labels]
    if len(counts) > len(labels):
        row_names.append("other labels")
    figsize = 7.0, 0.8 + len(windows_by_id) * (0.7 + 0.4 * len(row_names))
    draw = partial(_draw_panels, rolling, windows_by_id, labels, row_names)
    return render_figure(draw, figsize, suffix)


def _draw_panels(
    rolling: Rolling,
    windows_by_id: Mapping[str, list[Window]],
    labels: list[str],
    row_names: list[str],
    figure: "Figure",
) -> None:
    figure.set_layout_engine("constrained", hspace=0.08)
    panels = figure.subplots(len(windows_by_id), squeeze=False)[:, 0]
    for axes, (id, windows) in zip(panels, windows_by_id.items(), strict=True):
        points = [point for point in rolling.change_points if point.id == id]
        _draw_windows(axes, windows, labels)
        _draw_passages(axes, points, windows[-1].end, labels)
        _draw_change_points(axes, points)
        axes.set_title(sanitize_label(id), pad=14)
        axes.set(xlim=(0, max(windows[-1].end, 1)), ylim=(0.85 - len(row_names), 0.9))
        axes.set_yticks([0.4 - row for row in range(len(row_names))], row_names)
        axes.hlines(range(0, -len(row_names), -1), 0, windows[-1].end, MUTED_COLOR, linewidth=0.4)
        axes.tick_params(axis="y", length=0)
        _draw_scale(axes, len(row_names))
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    panels[-1].set_xlabel("Position in words")
    caption = f"Windows of {rolling.window:,} words, {rolling.step:,} apart. Pale: rejected."
    if rolling.change_points:
        caption += " Dashed: change point. Thick line: the nearest label of a passage."
    figure.supxlabel(caption, fontsize=7.5)


def _draw_scale(axes: "Axes", row_count: int) -> None:
    scale = axes.secondary_yaxis("right")
    ticks = [height - row for row in range(row_count) for height in (0, _ROW_HEIGHT)]
    scale.set_yticks(ticks, ["0", "1"] * row_count, fontsize=6)
    scale.set_ylabel("Probability", fontsize=7)


def _draw_windows(axes: "Axes", windows: list[Window], labels: list[str]) -> None:
    centers = [(window.start + window.end) / 2 for window in windows]
    edges = [0, *((left + right) / 2 for left, right in pairwise(centers)), windows[-1].end]
    rows = [labels.index(w.nearest) if w.nearest in labels else len(labels) for w in windows]
    series = [(row, window.label is not None) for row, window in zip(rows, windows, strict=True)]
    for row, is_accepted in sorted(set(series)):
        heights = [
            _ROW_HEIGHT * window.probability * (key == (row, is_accepted)) - row
            for key, window in zip(series, windows, strict=True)
        ]
        color = COLORS[row] if row < len(labels) else MUTED_COLOR
        alpha = 1 if is_accepted else _REJECTED_ALPHA
        axes.stairs(heights, edges, baseline=-row, fill=True, color=color, alpha=alpha, linewidth=0)


def _draw_passages(
    axes: "Axes", points: list[ChangePoint], word_count: int, labels: list[str]
) -> None:
    if not points:
        return
    spans = pairwise([0, *(point.word for point in points), word_count])
    for label, span in zip([points[0].before, *(p.after for p in points)], spans, strict=True):
        row = labels.index(label) if label in labels else len(labels)
        axes.hlines(-row - 0.04, *span, TEXT_COLOR, linewidth=2)


def _draw_change_points(axes: "Axes", points: list[ChangePoint]) -> None:
    for point in points:
        axes.axvline(point.word, color=TEXT_COLOR, linestyle="--", linewidth=0.8)
        if len(points) <= _MAX_ANNOTATION_COUNT:
            position = point.word, 1.02
            transform = axes.get_xaxis_transform()
            axes.text(*position, f"{point.word:,}", transform=transform, ha="center", fontsize=7)
