"""A color for each cluster or label, and the map coordinates that anchor its name."""

from dataclasses import dataclass

import numpy as np

from textnature.utils.arrays import Floats, Ints

# styles/base.css defines these for the light and the dark theme.
PALETTE = tuple(f"var(--series-{number})" for number in range(1, 16))
_MAX_SAMPLE_SIZE = 200
_MAX_OPTIMIZED_COLORS = 500


@dataclass(frozen=True)
class LegendEntry:
    name: str
    color: str
    anchor: tuple[float, float]


def build_legend(names: list[str], indices: Ints, points: Floats) -> list[LegendEntry]:
    """Build one entry per name. Document i is at `points[i]`, with `names[indices[i]]` unless -1.

    Once the palette is exhausted, each entry takes the color whose nearest use is farthest away.
    """
    sort_order = np.argsort(indices, kind="stable")
    offsets = np.searchsorted(indices[sort_order], np.arange(len(names)))
    members = np.split(points[sort_order], offsets)[1:]
    anchors = np.array([_find_anchor(member_points) for member_points in members])
    colors = np.arange(len(names)) % len(PALETTE)
    for index in range(len(PALETTE), min(len(names), _MAX_OPTIMIZED_COLORS)):
        min_distances = np.full(len(PALETTE), np.inf)
        np.minimum.at(
            min_distances, colors[:index], np.hypot(*(anchors[:index] - anchors[index]).T)
        )
        colors[index] = min_distances.argmax()
    return [
        LegendEntry(name, PALETTE[color], (round(x, 4), round(y, 4)))
        for name, color, (x, y) in zip(names, colors, anchors.tolist(), strict=True)
    ]


def _find_anchor(points: Floats) -> tuple[float, float]:
    """Return the top of the densest region, since the centroid may lie in another cluster."""
    if len(points) < 2:
        return tuple(points[0]) if len(points) else (0.5, 0.5)
    points = points[:: -(-len(points) // _MAX_SAMPLE_SIZE)]
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    is_near = distances <= 0.08
    x, y = points[is_near[is_near.sum(axis=1).argmax()]].T
    return float(np.median(x)), float(np.quantile(y, 0.05, method="lower"))
