"""A contrast as a table or as a figure."""

from pathlib import Path

from textnature.api.contrast import Contrast
from textnature.figures.canvas import FIGURE_SUFFIXES
from textnature.figures.contrast import render_contrast
from textnature.output.suffixes import check_suffix
from textnature.output.table import encode_csv
from textnature.storage.writing import write_file

_COLUMNS = ("feature", "kind", "favours", "score", "zeta", "log_odds")


def check_contrast_path(path: Path) -> None:
    check_suffix(path, (".csv", *FIGURE_SUFFIXES), "a contrast")


def write_contrast(result: Contrast, path: Path) -> None:
    check_contrast_path(path)
    suffix = path.suffix.lower()
    if suffix in FIGURE_SUFFIXES:
        write_file(path, render_contrast(result, suffix))
        return
    header = *_COLUMNS, *(f"per 1,000 words in {label}" for label in result.sizes)
    rows = (
        (*(getattr(entry, name) for name in _COLUMNS), *entry.rates.values())
        for entry in result.features
    )
    write_file(path, encode_csv(header, rows))
