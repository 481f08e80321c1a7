"""Formatting and parsing of numeric matrix rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias

import msgspec
import numpy as np

from textnature.utils.arrays import Floats

# For each row of a file, the columns of the square matrix that it holds.
Shape: TypeAlias = list[range]
_THOUSANDS = re.compile(r"\s*[1-9]\d{0,2},\d{3}\s*")


class MatrixFormatError(Exception):
    """An invalid matrix file. The message is a predicate that follows the file's path."""


@dataclass(frozen=True, eq=False)
class RawMatrix:
    """A parsed square matrix, not yet validated as distances."""

    names: Sequence[str]
    values: Floats
    labels: tuple[str | None, ...] | None = None


def format_row(row: Floats, separator: str) -> str:
    """Format the shortest digits that round-trip. msgspec is much faster than `repr` at this."""
    array = msgspec.json.encode(np.asarray(row, dtype=np.float64).tolist())
    return array[1:-1].decode().replace(",", separator)


def format_named_rows(names: Sequence[str], values: Floats, separator: str = " ") -> Iterator[str]:
    for name, row in zip(names, values, strict=True):
        yield name + separator + format_row(row, separator)


def is_number(text: str) -> bool:
    """Return whether `text` is a float with a decimal point or a decimal comma."""
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def parse_count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise MatrixFormatError(f"has {text[:40]!r} where the number of rows should be")
    return int(text)


def parse_leading_count(head: str) -> int:
    """Return the integer at the start of `head`, or 0."""
    match = re.match(r"\s*(\d{1,9})", head)
    return int(match[1]) if match else 0


def make_square(row_count: int) -> Shape:
    return [range(row_count)] * row_count


def make_lower_triangle(row_count: int, has_diagonal: bool) -> Shape:
    return [range(row + has_diagonal) for row in range(row_count)]


def make_upper_triangle(row_count: int, has_diagonal: bool) -> Shape:
    return [range(row + 1 - has_diagonal, row_count) for row in range(row_count)]


def parse_rows(
    names: Sequence[str], rows: Iterable[Sequence[str]], shape: Shape, decimal_comma: bool = False
) -> Floats:
    """Parse `rows`, laid out as `shape`, into an (n, n) matrix; a triangle is mirrored.

    Rows are consumed lazily, because cells need ten times the memory as strings.
    `decimal_comma` means that a comma is known not to be a thousands separator.
    """
    parsed_rows = []
    for index, (name, row) in enumerate(zip_longest(names, _replace_commas(rows, decimal_comma))):
        if name is None or row is None:
            raise MatrixFormatError(f"does not have one row for each of its {len(names)} names")
        parsed_rows.append(_parse_row(name, row, len(shape[index])))
    values = np.zeros((len(names), len(names)))
    for index, columns in enumerate(shape):
        values[index, columns.start : columns.stop] = parsed_rows[index]
    if shape != make_square(len(names)):
        values += np.where(np.eye(len(names), dtype=bool), 0, values.T)
    return values


def _replace_commas(rows: Iterable[Sequence[str]], decimal_comma: bool) -> Iterator[Sequence[str]]:
    """Yield `rows` with decimal points. Ambiguous commas raise after the last row."""
    example = ""
    has_point = False
    for row in rows:
        joined = "".join(row)
        has_point = has_point or "." in joined
        if "," in joined and (cells := [cell for cell in row if "," in cell and is_number(cell)]):
            example = example or cells[0]
            decimal_comma = decimal_comma or not all(map(_THOUSANDS.fullmatch, cells))
            row = [cell.replace(",", ".") if is_number(cell) else cell for cell in row]
        yield row
    if example and has_point:
        raise MatrixFormatError(f"has both decimal points and commas, as in {example[:40]!r}")
    if example and not decimal_comma:
        raise MatrixFormatError(f"has {example!r}, whose comma may mark decimals or thousands")


def _parse_row(name: str, cells: Sequence[str], expected_count: int) -> Floats:
    location = f"in the row of {name[:60]!r}"
    if len(cells) != expected_count:
        raise MatrixFormatError(f"has {len(cells)} values instead of {expected_count} {location}")
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        cell = next(cell for cell in cells if not is_number(cell))
        raise MatrixFormatError(f"has {cell[:40]!r}, which is not a number, {location}") from None
