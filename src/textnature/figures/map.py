"""Scatter plot of a map, annotated with document ids if few and with labels otherwise."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from textnature.api.map import MapResult
from textnature.figures.canvas import MUTED_COLOR, render_figure, sanitize_label
from textnature.figures.marks import draw_markers, draw_title, shorten_ids
from textnature.figures.palette import Series, split_series
from textnature.utils.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

_MAX_ANNOTATED_POINTS = 60
_FIGSIZE = (6.5, 6.0)
# Candidate annotation offsets in order of preference: directions, and gaps in points.
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = (5.5, 12, 20, 30, 42)


def render_map(result: MapResult, suffix: str) -> bytes:
    return render_figure(partial(_draw_map, result), _FIGSIZE, suffix)


def _draw_map(result: MapResult, figure: "Figure") -> None:
    point_count = len(result.ids)
    axes = figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[])
    for spine in axes.spines.values():
        spine.set(visible=True, color="#DDDDDD")
    all_series = split_series(result.labels, point_count)
    draw_markers(axes, result.points, all_series, area=np.clip(600 / point_count**0.55, 0.5, 45))
    axes.margins(0.14 if point_count <= _MAX_ANNOTATED_POINTS else 0.07)
    axes.set_aspect("equal", adjustable="datalim")
    axes.apply_aspect()
    if point_count <= _MAX_ANNOTATED_POINTS:
        _draw_names(axes, result.points, shorten_ids(result.ids))
    else:
        _draw_labels(axes, result.points, all_series)
    caveats = ["the widths of gaps mean little"] if result.method == "tsne" else []
    draw_title(axes, result.title, result.caption_parts + caveats)


def _draw_labels(axes: "Axes", points: Floats, all_series: Sequence[Series]) -> None:
    """Annotate each label at its density peak, unless that overlaps an earlier annotation."""
    from matplotlib.patheffects import withStroke
    from scipy.spatial.distance import cdist

    # An opaque background could hide all points of a small label, so outline the text.
    outline = [withStroke(linewidth=2, foreground="white")]
    bandwidth = np.ptp(points, axis=0).max() / 15 or 1.0
    occupied_boxes: list[Bbox] = []
    for series in sorted(all_series, key=lambda series: -len(series.rows)):
        if not series.is_label:
            continue
        label_points = points[series.rows]
        label_points = label_points[np.lexsort(label_points.T)][:: 1 + len(label_points) // 500]
        weights = np.exp(-cdist(label_points, label_points, "sqeuclidean") / bandwidth**2)
        x, y = np.average(label_points, axis=0, weights=weights[weights.sum(axis=1).argmax()])
        text = axes.annotate(
            sanitize_label(series.name or "", 32),
            (x, y),
            (0, 7),
            textcoords="offset points",
            fontsize=7.5,
            ha="center",
            va="bottom",
            path_effects=outline,
            zorder=4,
        )
        box = text.get_window_extent().padded(axes.figure.dpi / 36)
        if box.count_overlaps(occupied_boxes):
            text.remove()
        else:
            occupied_boxes.append(box)


def _draw_names(axes: "Axes", points: Floats, names: Sequence[str]) -> None:
    """Annotate each point at the nearest free offset, with a leader line if it is distant."""
    from matplotlib.transforms import Bbox

    pixels_per_point = axes.figure.dpi / 72
    centers = axes.transData.transform(points)
    occupied_boxes = [Bbox([center, center]).padded(4.5 * pixels_per_point) for center in centers]
    unit_vectors = _DIRECTIONS / np.hypot(*_DIRECTIONS.T)[:, None]
    for row in np.lexsort(points.T):
        text = axes.text(
            0, 0, sanitize_label(names[row], 32), fontsize=7.5, ha="center", va="center"
        )
        half_size = (np.array(text.get_window_extent().size) + pixels_per_point) / 2
        candidates = [
            (gap, centers[row] + unit * gap * pixels_per_point, direction * half_size)
            for gap in _GAPS
            for unit, direction in zip(unit_vectors, _DIRECTIONS, strict=True)
        ]
        boxes = [
            Bbox([edge + shift - half_size, edge + shift + half_size])
            for _, edge, shift in candidates
        ]
        overlap_counts = [
            box.count_overlaps(occupied_boxes) + (axes.bbox.count_contains(box.get_points()) < 2)
            for box in boxes
        ]
        best_index = int(np.argmin(overlap_counts))
        gap, edge, shift = candidates[best_index]
        occupied_boxes.append(boxes[best_index])
        to_data = axes.transData.inverted().transform
        text.set_position(tuple(to_data(edge + shift)))
        if gap > _GAPS[0]:
            line = to_data([centers[row], edge]).T
            axes.plot(*line, color=MUTED_COLOR, linewidth=0.4, scalex=False, scaley=False)
