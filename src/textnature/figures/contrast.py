"""Diverging bars of the features that separate two labels, in one panel for each kind."""

from functools import partial
from typing import TYPE_CHECKING

from textnature.api.contrast import Contrast
from textnature.authorship.named_features import FeatureKind
from textnature.figures.canvas import MUTED_COLOR, render_figure, sanitize_label
from textnature.figures.palette import COLORS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KIND_TITLES: dict[FeatureKind, str] = {
    "word": "Words",
    "phrase": "Phrases",
    "characters": "Character n-grams",
}
_MAX_BARS_PER_LABEL = 15
_INCHES_PER_BAR = 0.16


def render_contrast(result: Contrast, suffix: str) -> bytes:
    longest = max(
        len(result.select_features(label, kind)) for label in result.sizes for kind in KIND_TITLES
    )
    bar_count = min(max(longest, 1), _MAX_BARS_PER_LABEL)
    figsize = 7.0, 1.6 + 2 * bar_count * _INCHES_PER_BAR
    return render_figure(partial(_draw_contrast, result, bar_count), figsize, suffix)


def _draw_contrast(result: Contrast, bar_count: int, figure: "Figure") -> None:
    from matplotlib.patches import Patch
    from matplotlib.ticker import FuncFormatter

    figure.set_layout_engine("constrained")
    limit = 1.05 * max((entry.score for entry in result.features), default=1)
    panels = figure.subplots(1, len(KIND_TITLES))
    for axes, (kind, title) in zip(panels, KIND_TITLES.items(), strict=True):
        for label, sign, color in zip(result.sizes, (1, -1), COLORS, strict=False):
            for rank, entry in enumerate(result.select_features(label, kind)[:bar_count]):
                height = sign * (bar_count - rank - 0.4)
                axes.barh(height, sign * entry.score, 0.75, color=color)
                axes.annotate(
                    sanitize_label(entry.feature, 30),
                    (0, height),
                    (-3 * sign, 0),
                    textcoords="offset points",
                    ha="right" if sign > 0 else "left",
                    va="center",
                    fontsize=8,
                )
        axes.axvline(0, color=MUTED_COLOR, linewidth=0.6)
        axes.set(title=title, xlim=(-limit, limit), ylim=(-bar_count - 0.4, bar_count + 0.4))
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):g}"))
    panels[0].set_ylabel("Feature, by rank")
    panels[1].set_xlabel("Difference in the square root of the rate, in standard errors")
    names = [sanitize_label(label, 30) for label in result.sizes]
    figure.suptitle(f"Features that separate {names[0]} from {names[1]}", x=0.01, ha="left")
    figure.legend(
        [Patch(color=color) for color in COLORS[:2]],
        [
            f"More frequent in {name} (n = {size:,})"
            for name, size in zip(names, result.sizes.values(), strict=True)
        ],
        loc="outside lower center",
        ncols=2,
    )
