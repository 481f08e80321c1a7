"""Rolling attribution as a table of windows or as a figure."""

from collections.abc import Mapping
from pathlib import Path

from textnature.exceptions import InputError
from textnature.figures.canvas import FIGURE_SUFFIXES
from textnature.figures.rolling import MAX_PANEL_COUNT, render_rolling
from textnature.model.predictions import Rolling
from textnature.output.suffixes import check_suffix
from textnature.output.table import encode_csv
from textnature.storage.writing import write_file


def check_rolling_path(path: Path) -> None:
    check_suffix(path, (".csv", *FIGURE_SUFFIXES), "windows")


def check_panel_count(path: Path, text_count: int) -> None:
    if path.suffix.lower() in FIGURE_SUFFIXES and text_count > MAX_PANEL_COUNT:
        raise InputError(
            f"A figure shows up to {MAX_PANEL_COUNT} texts, not {text_count:,}; "
            "give fewer, or write a .csv file."
        )


def write_rolling(rolling: Rolling, names: Mapping[str, str], path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in FIGURE_SUFFIXES:
        write_file(path, render_rolling(rolling, names, suffix))
        return
    rows = [window.to_dict() for window in rolling.windows]
    write_file(path, encode_csv(tuple(rows[0]), (tuple(row.values()) for row in rows)))
