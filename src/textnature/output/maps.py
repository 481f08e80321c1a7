"""A map as a table of coordinates or as a figure."""

from pathlib import Path

from textnature.api.map import MapResult
from textnature.figures.canvas import FIGURE_SUFFIXES
from textnature.figures.map import render_map
from textnature.output.suffixes import check_suffix
from textnature.output.table import encode_csv
from textnature.storage.writing import write_file

MAP_COLUMNS = ("id", "label", "x", "y")


def check_map_path(path: Path) -> None:
    check_suffix(path, (".csv", *FIGURE_SUFFIXES), "a map")


def write_map(result: MapResult, path: Path) -> None:
    check_map_path(path)
    suffix = path.suffix.lower()
    if suffix in FIGURE_SUFFIXES:
        write_file(path, render_map(result, suffix))
    else:
        write_file(path, encode_csv(MAP_COLUMNS, get_map_rows(result)))


def get_map_rows(result: MapResult) -> list[tuple[str, str | None, float, float]]:
    labels = result.labels or (None,) * len(result.ids)
    return list(zip(result.ids, labels, *result.points.T.tolist(), strict=True))
