"""Tree figure: a rectangular layout for few leaves, and a circular one for many."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from textnature.api.tree import TreeResult
from textnature.figures.canvas import MUTED_COLOR, render_figure
from textnature.figures.marks import draw_markers, draw_title, shorten_ids
from textnature.figures.palette import Series, split_series
from textnature.utils.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_ROWS = 60
_MAX_NAMED_LEAVES = 600
_ROW_INCHES = 0.2
_RECTANGLE_WIDTH = 4.0
_CIRCLE_WIDTH = 8.0
_BRANCH_COLOR = "#8A8A8A"
# Branches with lower support are dotted.
_SUPPORT_THRESHOLD = 0.5


def render_tree(result: TreeResult, suffix: str) -> bytes:
    leaf_count = len(result.ids)
    figsize = (
        (_RECTANGLE_WIDTH, _ROW_INCHES * leaf_count)
        if leaf_count <= _MAX_ROWS
        else (_CIRCLE_WIDTH,) * 2
    )
    return render_figure(partial(_draw_tree, result), figsize, suffix)


def _draw_tree(result: TreeResult, figure: "Figure") -> None:
    from matplotlib.transforms import Bbox

    leaf_count = len(result.ids)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    if leaf_count <= _MAX_ROWS:
        axes.set(xlim=(-0.01, 1.02), ylim=(leaf_count - 0.5, -0.5))
        points_per_leaf = 72 * _ROW_INCHES
    else:
        axes.set(xlim=(-1.02, 1.02), ylim=(-1.02, 1.02))
        points_per_leaf = 72 * np.pi * _CIRCLE_WIDTH / leaf_count
    font_size = min(8.5, 0.85 * points_per_leaf)
    all_series = split_series(result.labels, leaf_count)
    _draw_branches(axes, result, all_series, width=np.clip(points_per_leaf / 8, 0.4, 1.3))
    if result.support is not None and leaf_count <= _MAX_ROWS:
        _draw_support(axes, result, result.support)
    if leaf_count <= _MAX_NAMED_LEAVES:
        _draw_names(axes, result, font_size)

    # The names extend beyond the axes, so the title and legend attach to their bounding box.
    extent = Bbox.union([axes.bbox, *(text.get_window_extent() for text in axes.texts)])
    frame = figure.add_axes(extent.transformed(figure.transFigure.inverted()).bounds)
    frame.set_axis_off()
    (left, bottom), (right, top) = axes.transData.inverted().transform(extent.get_points())
    frame.set(xlim=(left, right), ylim=(bottom, top))
    leaf_points = _project_points(
        result.layout.x[:leaf_count], result.layout.y[:leaf_count], leaf_count
    )
    draw_markers(frame, leaf_points, all_series, area=np.clip(0.9 * points_per_leaf, 2.5, 5.5) ** 2)
    captions = [] if result.support is None else [f"dotted: support under {_SUPPORT_THRESHOLD:.0%}"]
    draw_title(frame, result.title, result.caption_parts + captions)


def _project_points(x: Floats, y: Floats, leaf_count: int) -> Floats:
    """Map layout coordinates to (n, 2) data coordinates; circles run clockwise from the top."""
    if leaf_count <= _MAX_ROWS:
        return np.column_stack([x, y])
    angles = 2 * np.pi * (y + 1) / (leaf_count + 1)
    return np.column_stack([x * np.sin(angles), x * np.cos(angles)])


def _draw_branches(
    axes: "Axes", result: TreeResult, all_series: list[Series], width: float
) -> None:
    """Draw the branches, in a label's color where all descendant leaves have that label."""
    from matplotlib.collections import LineCollection

    leaf_count = len(result.ids)
    layout = result.layout
    node_series: list[Series | None] = [None] * leaf_count
    for series in all_series:
        for row in series.rows:
            node_series[row] = series if series.is_label else None
    for left_child, right_child in result.tree.joins:
        node_series.append(
            node_series[left_child] if node_series[left_child] is node_series[right_child] else None
        )
    lines = []
    for node, parent in enumerate(layout.parents[:-1]):
        step_count = 2 + int(200 * abs(layout.y[node] - layout.y[parent]) / leaf_count) * (
            leaf_count > _MAX_ROWS
        )
        x = np.append(np.full(step_count, layout.x[parent]), layout.x[node])
        y = np.append(np.linspace(layout.y[parent], layout.y[node], step_count), layout.y[node])
        lines.append(_project_points(x, y, leaf_count))
    support = np.ones(len(node_series)) if result.support is None else result.support
    branches = LineCollection(
        lines,
        colors=[series.color if series else _BRANCH_COLOR for series in node_series[:-1]],
        linestyles=["-" if value >= _SUPPORT_THRESHOLD else ":" for value in support[:-1]],
        linewidths=width,
    )
    axes.add_collection(branches, autolim=False)


def _draw_support(axes: "Axes", result: TreeResult, support: Floats) -> None:
    layout = result.layout
    for node in range(len(result.ids), result.tree.root):
        # Annotate the side of the branch opposite the line from its parent.
        is_above = layout.y[node] < layout.y[layout.parents[node]]
        axes.annotate(
            f"{100 * support[node]:.0f}",
            (layout.x[node], layout.y[node]),
            (-1.5, 1.5 if is_above else -2),
            textcoords="offset points",
            ha="right",
            va="bottom" if is_above else "top",
            fontsize=6,
            color=MUTED_COLOR,
        )


def _draw_names(axes: "Axes", result: TreeResult, font_size: float) -> None:
    leaf_count = len(result.ids)
    positions = _project_points(
        np.full(leaf_count, 1.03 if leaf_count <= _MAX_ROWS else 1.02),
        result.layout.y[:leaf_count],
        leaf_count,
    )
    for name, (x, y) in zip(shorten_ids(result.ids), positions, strict=True):
        # Rotate names on the left half of a circle by 180 degrees to keep them upright.
        angle = 0 if leaf_count <= _MAX_ROWS else np.degrees(np.arctan2(y, x)) + 180 * (x < 0)
        axes.text(
            x,
            y,
            name,
            fontsize=font_size,
            rotation=angle,
            rotation_mode="anchor",
            ha="right" if x < 0 else "left",
            va="center_baseline",
        )
