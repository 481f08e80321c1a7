"""A distortion grid as figures: error curves, bars of DSC^r, and curves by order."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from textnature.experiments.distortion_grid.running import GridResult
from textnature.experiments.distortion_grid.scores import SHUFFLES
from textnature.figures.canvas import MUTED_COLOR, TEXT_COLOR, render_figure, sanitize_label
from textnature.figures.palette import COLORS
from textnature.text.distortions import TECHNIQUES, Technique

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TECHNIQUE_LABELS = {
    "oo": "OO: original order",
    "rpa": "RPA: masks shuffled",
    "rprw": "RPRW: other words shuffled",
    "rpe": "RPE: all shuffled",
}
_MARKERS = "os^Dv"
_TECHNIQUE_COLORS = dict(zip(TECHNIQUES, (TEXT_COLOR, *COLORS), strict=False))
# From the shortest context to the longest.
_ORDER_COLORS = ("#E69F00", "#7FB069", "#2A9D8F", "#3566A8", "#2D1160")
_FIGURE_WIDTH = 7.0
_LEVEL_LABEL = "Level of masking"
_BAR_WIDTH = 0.26


def render_errors(result: GridResult, suffix: str, measure: str) -> bytes:
    return render_figure(partial(_draw_errors, result, measure), (_FIGURE_WIDTH, 5.8), suffix)


def render_relative_dsc(result: GridResult, suffix: str) -> bytes:
    width = max(_FIGURE_WIDTH * 0.8, 1.4 * len(result.scores.measures))
    return render_figure(partial(_draw_relative, result), (width, 3.6), suffix)


def render_orders(result: GridResult, suffix: str) -> bytes:
    return render_figure(partial(_draw_orders, result), (_FIGURE_WIDTH, 3.5), suffix)


def _draw_errors(result: GridResult, measure: str, figure: "Figure") -> None:
    captions = [result.plan.format_measure(measure), "lower is better"]
    if result.plan.repeats > 1:
        captions.append(f"mean and range of {result.plan.repeats} shuffles")
    *panels, summary_axes = _create_panels(
        figure, (2, 2), "What masking and shuffling do to the tree", captions
    )
    for letter, technique, axes in zip("abc", SHUFFLES, panels, strict=True):
        axes.sharey(panels[0])
        axes.set(
            title=f"({letter}) {_TECHNIQUE_LABELS[technique]}",
            xlabel=_LEVEL_LABEL,
            ylabel="Clustering error",
        )
        for curve_technique in (technique, "oo"):
            curve = result.scores.get_curve(measure, curve_technique, "clustering_error")
            _draw_curve(axes, curve, show_range=True, **_get_line_style(curve_technique))
    _set_count_axis(panels[0])
    summary_axes.set(title="(d) All techniques", xlabel=_LEVEL_LABEL, ylabel="1 − DSC")
    for technique in TECHNIQUES:
        dsc = result.scores.get_curve(measure, technique, "dsc")
        curve = {level: [1 - score for score in repeats] for level, repeats in dsc.items()}
        _draw_curve(
            summary_axes, curve, label=_TECHNIQUE_LABELS[technique], **_get_line_style(technique)
        )
    _draw_legend(figure, summary_axes)


def _draw_relative(result: GridResult, figure: "Figure") -> None:
    scores = result.scores
    repeats = result.plan.repeats
    captions = ["0 is no harm", *([f"dots: each of {repeats} repeats"] if repeats > 1 else [])]
    [axes] = _create_panels(figure, (1, 1), "Harm done by each shuffle", captions)
    for index, technique in enumerate(SHUFFLES):
        positions = np.arange(len(scores.measures)) + (index - 1) * _BAR_WIDTH
        heights = [relative[technique] for relative in scores.dsc_relative.values()]
        axes.bar(
            positions,
            heights,
            0.9 * _BAR_WIDTH,
            color=_TECHNIQUE_COLORS[technique],
            label=_TECHNIQUE_LABELS[technique],
        )
        for measure, position, height in zip(scores.measures, positions, heights, strict=True):
            repeat_scores = scores.compute_relative_dsc_by_repeat(measure, technique)
            if repeats > 1:
                dot_positions = position + np.linspace(-0.25, 0.25, repeats) * _BAR_WIDTH
                axes.scatter(
                    dot_positions,
                    repeat_scores,
                    11,
                    "white",
                    edgecolors=TEXT_COLOR,
                    linewidths=0.6,
                    zorder=3,
                )
            axes.annotate(
                f"{height:z.2f}".replace("-", "−"),
                (position, max(0, height, *repeat_scores)),
                (0, 4),
                textcoords="offset points",
                ha="center",
                fontsize=8,
            )
    names = [result.plan.format_measure(measure).replace(", ", "\n") for measure in scores.measures]
    axes.set_xticks(range(len(names)), names)
    axes.tick_params(axis="x", length=0)
    axes.spines["bottom"].set_visible(False)
    axes.axhline(0, color=TEXT_COLOR, linewidth=0.8)
    # A minimum y range keeps noise from looking like an effect.
    low, high = axes.get_ylim()
    axes.set(xlim=(-0.7, len(names) - 0.3), ylim=(low, max(0.21, 1.08 * high)))
    axes.set_ylabel("Relative loss of DSC (DSCʳ)")
    _draw_legend(figure, axes)


def _draw_orders(result: GridResult, figure: "Figure") -> None:
    scores = result.scores
    captions = [
        result.plan.format_measure(result.plan.sweep[0].name),
        _TECHNIQUE_LABELS["oo"],
        "lower is better",
    ]
    error_axes, mean_axes = _create_panels(
        figure, (1, 2), "What the length of the context does", captions
    )
    error_axes.set(title="(a) At each level", xlabel=_LEVEL_LABEL, ylabel="Clustering error")
    mean_axes.set(title="(b) Mean over the levels", xlabel="Order", ylabel="1 − DSC")
    losses = {order: 1 - dsc for order, dsc in scores.dsc_by_order.items()}
    mean_axes.plot(list(losses), list(losses.values()), color=MUTED_COLOR, linewidth=1)
    for rank, (order, measure) in enumerate(scores.sweep.items()):
        style: dict[str, Any] = {"color": _ORDER_COLORS[rank], "marker": _MARKERS[rank]}
        curve = scores.get_curve(measure, "oo", "clustering_error")
        # Orders often tie, so each is drawn smaller than the one beneath it.
        _draw_curve(error_axes, curve, label=f"order {order}", markersize=7.5 - rank, **style)
        mean_axes.plot(order, losses[order], **style)
    _set_count_axis(error_axes)
    low, high = mean_axes.get_ylim()
    mean_axes.set(xticks=list(losses), ylim=(low - 0.02, high + 0.02))
    _draw_legend(figure, error_axes)


def _create_panels(
    figure: "Figure", shape: tuple[int, int], title: str, captions: Sequence[str]
) -> list["Axes"]:
    height = figure.get_figheight()
    layout_rect = (0, 0, 1, 1 - 0.42 / height)
    figure.set_layout_engine("constrained", rect=layout_rect, wspace=0.07, hspace=0.07)
    figure.text(0.008, 1, title, va="top", fontsize=10, fontweight="bold")
    subtitle = sanitize_label("  ·  ".join(captions), 120)
    figure.text(0.008, 1 - 0.2 / height, subtitle, va="top", fontsize=8, color=MUTED_COLOR)
    panels: list[Axes] = list(figure.subplots(*shape, squeeze=False).flat)
    for axes in panels:
        axes.grid(axis="y", color="#E8E8E8", linewidth=0.6)
        axes.set_axisbelow(True)
    return panels


def _get_line_style(technique: Technique) -> dict[str, Any]:
    marker = _MARKERS[TECHNIQUES.index(technique)]
    baseline_style = {"linestyle": "--", "markerfacecolor": "white", "zorder": 3}
    return {
        "color": _TECHNIQUE_COLORS[technique],
        "marker": marker,
        **(baseline_style if technique == "oo" else {}),
    }


def _draw_curve(
    axes: "Axes", curve: dict[float, list[float]], show_range: bool = False, **style: Any
) -> None:
    levels = list(curve)
    values = np.array(list(curve.values()))
    axes.plot(levels, values.mean(axis=1), **{"linewidth": 1.3, "markersize": 4, **style})
    if show_range:
        low = values.min(axis=1)
        high = values.max(axis=1)
        axes.fill_between(levels, low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.set_xlim(-0.04, 1.04)


def _set_count_axis(axes: "Axes") -> None:
    top = max(4.0, axes.get_ylim()[1])
    axes.set_ylim(-0.04 * top, top)
    axes.locator_params(axis="y", integer=True)


def _draw_legend(figure: "Figure", axes: "Axes") -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), columnspacing=1.4)
