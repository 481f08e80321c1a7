"""Printing. Results go to standard output; notes and progress go to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

# Control characters and bidirectional overrides, with which a text could alter the display.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def print_lines(*lines: str) -> None:
    _write_lines(lines, sys.stdout)


def print_notes(*lines: str) -> None:
    _write_lines(lines, sys.stderr)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Format aligned lines. A column is right-aligned if its first value is a number."""
    from rich.cells import cell_len

    body = list(rows)
    is_numeric = [isinstance(cell, int | float) for cell in (body[0] if body else header)]
    cells = [[_format_cell(cell) for cell in row] for row in [header, *body]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad_cell(cell: str, width: int, align_right: bool) -> str:
        spaces = " " * (width - cell_len(cell))
        return spaces + cell if align_right else cell + spaces

    return ["  " + "  ".join(map(pad_cell, row, widths, is_numeric)).rstrip() for row in cells]


def _escape_controls(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else _escape_controls(str(value))


def _write_lines(lines: Iterable[str], stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    for line in lines:
        print(
            _escape_controls(line).encode(encoding, "backslashreplace").decode(encoding),
            file=stream,
        )
