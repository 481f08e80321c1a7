"""The Matplotlib set-up that every figure shares."""

import io
import logging
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from textnature.figures.palette import COLORS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_SUFFIXES = (".svg", ".pdf", ".png")
TEXT_COLOR = "#222222"
MUTED_COLOR = "#666666"

_RC_PARAMS: dict[str, Any] = {
    "text.parse_math": False,  # `$x$` in a name is not a formula.
    "text.color": TEXT_COLOR,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "savefig.bbox": "tight",
    "figure.dpi": 200,
    # Keep text searchable and editable, and the output deterministic.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "textnature",
}
_METADATA_WITHOUT_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
# Fallbacks, where installed, for scripts that Matplotlib's default font lacks.
_FALLBACK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("Arial Unicode MS", "Microsoft YaHei", "Nirmala UI", "Leelawadee UI"),
)
_MISSING_GLYPH = re.compile(r"Glyph (\d+) .*missing from")
# Characters that are invalid in XML or have no glyph.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\ufffe\uffff]")


def render_figure(
    draw: Callable[["Figure"], None], figsize: tuple[float, float], suffix: str
) -> bytes:
    """Call `draw` on a new figure and return the encoded file. Global rcParams are unchanged."""
    from matplotlib import font_manager, rcsetup, style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    installed_fonts = set(font_manager.get_font_names())
    fonts = [
        "DejaVu Sans",
        *(font for font in _FALLBACK_FONTS if font in installed_fonts),
        "sans-serif",
    ]
    rc_params = {
        **_RC_PARAMS,
        "font.family": fonts,
        "axes.prop_cycle": rcsetup.cycler(color=COLORS),
    }
    with style.context(["default", rc_params]), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("ignore", "Matplotlib currently does not")
        warnings.filterwarnings("default", _MISSING_GLYPH.pattern)
        figure = Figure(figsize)
        # Without a canvas, measuring each text allocates a bitmap of the whole figure.
        FigureCanvasAgg(figure)
        draw(figure)
        buffer = io.BytesIO()
        figure.savefig(buffer, format=suffix[1:], metadata=_METADATA_WITHOUT_DATE.get(suffix))
    _report_warnings(caught, suffix)
    return buffer.getvalue()


def _report_warnings(caught: list[warnings.WarningMessage], suffix: str) -> None:
    """Log one warning for all missing glyphs, and show other warnings unchanged."""
    code_points = []
    for warning in caught:
        if match := _MISSING_GLYPH.match(str(warning.message)):
            code_points.append(int(match[1]))
        else:
            warnings.showwarning(
                warning.message, warning.category, warning.filename, warning.lineno
            )
    if code_points and suffix != ".svg":  # An SVG viewer uses its own fonts.
        logging.getLogger("textnature").warning(
            "The figure's fonts lack characters such as %r, so it shows boxes; write it as .svg.",
            chr(code_points[0]),
        )


def sanitize_label(name: str, max_length: int = 60) -> str:
    """Replace unprintable characters, and elide the middle of a name over `max_length`."""
    name = _UNPRINTABLE.sub(" ", name)
    half = max_length // 2
    return name if len(name) <= max_length else f"{name[:half]}…{name[-half:]}"
