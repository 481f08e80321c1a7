"""A matrix as CSV, with the names along the first row and down the first column."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile, repeat

from textnature.io.tables.formulas import escape_formula, unescape_formula
from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices.rows import (
    MatrixFormatError,
    RawMatrix,
    format_named_rows,
    is_number,
    make_square,
    parse_rows,
)

_DELIMITERS = ",;\t|"


def format_matrix(distances: Distances) -> Iterator[str]:
    cells = [_quote_cell(name) for name in distances.ids]
    yield "\ufeff" + ",".join(["id", *cells])  # Excel needs the BOM to read UTF-8.
    yield from format_named_rows(cells, distances.values, ",")


def parse_matrix(text: str) -> RawMatrix:
    delimiter, _ = _detect_layout(text) or (",", 0)
    records = _read_records(text, delimiter)
    names: list[str] = []

    def read_rows(header: list[str]) -> Iterator[list[str]]:
        for column_name, (row_name, *cells) in zip(
            chain(header, repeat("")), records, strict=False
        ):
            if _normalize_name(row_name) != _normalize_name(column_name):
                raise MatrixFormatError(
                    "has different names in its first row and its first column "
                    f"({column_name[:60]!r} and {row_name[:60]!r})"
                )
            # Padding that only one of the two has is not part of the name.
            names.append(
                unescape_formula(row_name if row_name == column_name else column_name.strip())
            )
            yield cells

    try:
        header = next(records, [""])[1:]
        # Spreadsheets separate with `;` only where the comma is the decimal mark.
        values = parse_rows(header, read_rows(header), make_square(len(header)), delimiter == ";")
    except csv.Error as error:
        raise MatrixFormatError(f"is not valid CSV ({error})") from None
    return RawMatrix(names, values)


def detect_row_count(head: str) -> int | None:
    """Return the row count, or None if `head` does not start with a matrix header and row."""
    layout = _detect_layout(head)
    return layout[1] if layout else None


def _detect_layout(text: str) -> tuple[str, int] | None:
    """Return the delimiter for which the first row and column names match, and the row count."""
    for delimiter in _DELIMITERS:
        records = _read_records(text, delimiter)
        with suppress(csv.Error, StopIteration, ValueError):
            _, *names = next(records)
            row_name, cell, *_ = next(records)
            if _normalize_name(row_name) == _normalize_name(names[0]) and is_number(cell):
                return delimiter, len(names)
    return None


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def _quote_cell(name: str) -> str:
    return '"' + escape_formula(name).replace('"', '""') + '"'


def _read_records(text: str, delimiter: str) -> Iterator[list[str]]:
    """Yield the records from the header on, without empty rows and trailing empty cells."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    # A title or Excel's `sep=;` has fewer cells than the smallest header.
    return dropwhile(lambda cells: len(cells) < 3, filter(None, map(_trim_record, reader)))


def _trim_record(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells
