"""Elements shared by tree and map figures: markers, document names, legend and title."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from textnature.figures.canvas import MUTED_COLOR, sanitize_label
from textnature.figures.palette import Series
from textnature.utils.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Above this count, markers are rasterized in vector formats.
_MAX_VECTOR_MARKERS = 20_000
_LEGEND_MARKER_AREA = 30


def draw_markers(axes: "Axes", points: Floats, all_series: Sequence[Series], area: float) -> None:
    """Draw a marker at each of `points` (n, 2), and a legend to the right of `axes`."""
    handles = [
        axes.scatter(
            points[series.rows, 0],
            points[series.rows, 1],
            s=area,
            color=series.color,
            marker=series.marker,
            edgecolors="white",
            linewidths=0.3 if area > 10 else 0,
            zorder=3 if series.is_label else 2.5,
            clip_on=False,
            rasterized=len(points) > _MAX_VECTOR_MARKERS,
        )
        for series in all_series
    ]
    if all_series[0].name is not None:
        legend = axes.figure.legend(
            handles,
            [""] * len(handles),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            bbox_transform=axes.transAxes,
            markerscale=(_LEGEND_MARKER_AREA / area) ** 0.5,
            handletextpad=0.2,
            borderpad=0,
        )
        # Set afterwards, because Matplotlib before 3.10 drops a label that starts with `_`.
        for text, series in zip(legend.get_texts(), all_series, strict=True):
            text.set_text(sanitize_label(series.name or "", 40))


def draw_title(axes: "Axes", title: str, captions: Sequence[str]) -> None:
    axes.set_title(title, fontweight="bold", pad=22)
    axes.annotate(
        "  ·  ".join(captions),
        (0, 1),
        (0, 9),
        xycoords="axes fraction",
        textcoords="offset points",
        color=MUTED_COLOR,
        fontsize=8,
    )


def shorten_ids(ids: Sequence[str]) -> list[str]:
    """Strip `.txt` from file ids, and their directories too if the names stay unique."""
    names = [id.removesuffix(".txt") for id in ids]
    if all(id.endswith(".txt") for id in ids):
        stems = [PurePosixPath(name).name for name in names]
        ids = stems if len(set(stems)) == len(ids) else names
    return [sanitize_label(id) for id in ids]
