"""Delimited text: detecting the separator and the quoting.

`csv.Sniffer` counts characters, which fails on prose; here each candidate dialect is scored by the
rows that it parses.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from textnature.exceptions import InputError
from textnature.io.sources import limits
from textnature.io.tables import header
from textnature.io.tables.options import TableOptions
from textnature.io.tables.table import Table, has_content

SEPARATORS = "\t,;|"
MIN_CONSISTENT_ROW_FRACTION = 0.9
_ONE_COLUMN = "\ufdd0"  # A noncharacter: the separator that never occurs.
_SAMPLE_LENGTH = 4_000_000

_STANDARD: dict[str, Any] = {}
_BACKSLASH: dict[str, Any] = {"escapechar": "\\"}
_APOSTROPHE: dict[str, Any] = {"quotechar": "'"}
_UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}


@dataclass(frozen=True)
class _SeparatorScore:
    """Statistics of the first rows when split at one separator."""

    separator: str
    # Cells of the header, if one is known by its names.
    named_column_count: int
    # Fractions of the rows: with the modal cell count, if that is 2 or more; with the first
    # separator not followed by a space, as it would be in prose; with quotes inside a cell.
    modal_fraction: float
    unspaced_fraction: float
    quote_fraction: float


def parse_delimited(name: str, text: str, options: TableOptions) -> Table:
    with _raise_field_limit():
        if declared := re.match(r'"?sep=(.)"?\r*\n?', text):  # Excel's way to state the separator.
            separator = declared[1]
            text = text[declared.end() :]
        else:
            separator = _find_separator(text[:_SAMPLE_LENGTH], options)
        table = header.build_table(_parse_rows(name, text, separator, options), options)
    return replace(table, separator=separator if separator != _ONE_COLUMN else ",")


def _find_separator(sample: str, options: TableOptions) -> str:
    scores = [_score_separator(sample, separator, options) for separator in SEPARATORS]
    best = max(
        scores,
        key=lambda s: (
            s.named_column_count,
            s.modal_fraction + s.unspaced_fraction,
            -s.quote_fraction,
        ),
    )
    if best.named_column_count > 1:
        return best.separator
    if best.named_column_count == 1 and best.unspaced_fraction < 0.5:
        return _ONE_COLUMN
    candidates = [
        score
        for score in scores
        if score.modal_fraction >= MIN_CONSISTENT_ROW_FRACTION or score.unspaced_fraction > 0.5
    ]
    if not candidates:
        return _ONE_COLUMN
    return max(
        candidates, key=lambda s: (s.modal_fraction + s.unspaced_fraction, -s.quote_fraction)
    ).separator


def _score_separator(sample: str, separator: str, options: TableOptions) -> _SeparatorScore:
    sample, quoting = next(_list_quotings(sample, separator))
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, **quoting)
    rows = list(
        filter(has_content, islice(reader, (options.header or 1) - 1, 2 * header.SAMPLE_ROW_COUNT))
    )
    start = header.find_named_header([[cell.strip(' "') for cell in row] for row in rows], options)
    rows = rows[start or 0 :]
    # A character that only ends lines, such as a stray tab, separates nothing.
    split_rows = (
        [row for row in rows if len(row) > 1] if any(has_content(r[1:]) for r in rows) else []
    )
    row_count = len(rows) or 1
    return _SeparatorScore(
        separator,
        named_column_count=0 if start is None else len(rows[0]),
        modal_fraction=max(Counter(map(len, split_rows)).values(), default=0) / row_count,
        unspaced_fraction=sum(not row[1].startswith(" ") for row in split_rows) / row_count,
        quote_fraction=sum(any('"' in cell for cell in row) for row in rows) / row_count,
    )


def _parse_rows(name: str, text: str, separator: str, options: TableOptions) -> header.Grid:
    """The rows under the first quoting style that parses all of them."""
    first_line = text[:1000].lstrip().partition("\n")[0]
    is_spaced = 0 < first_line.count(separator) == first_line.count(f"{separator} ")
    errors = []
    for source, quoting in _list_quotings(text, separator):
        reader = csv.reader(
            io.StringIO(source, newline=""),
            delimiter=separator,
            strict=True,
            skipinitialspace=is_spaced,
            **quoting,
        )
        rows = []
        row_numbers = []
        line_numbers = []
        line_number = 1
        try:
            for row_number, row in enumerate(reader, 1):
                if has_content(row):
                    rows.append(row)
                    row_numbers.append(row_number)
                    line_numbers.append(line_number)
                    if len(rows) > limits.MAX_DOCUMENT_COUNT:
                        limits.check_document_count(name, len(rows) - 1)  # Excludes the header.
                line_number = reader.line_num + 1
        except csv.Error:
            errors.append(f"Line {line_number} of {name} has a quote that does not close its cell")
            continue
        grid = header.Grid(name, rows, row_numbers)
        index = _find_ragged_row(grid, options, allow_short=not errors)
        if index is None:
            return grid
        errors.append(
            f"Line {line_numbers[index]} of {name} has more cells than the table has columns"
        )
    raise InputError(
        f"{errors[0]}; put each text in double quotes, and double the quotes inside it."
    )


def _list_quotings(text: str, separator: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The candidate quoting styles of `text`, most likely first, each with the text to parse."""
    # Not for an apostrophe that starts a word or escapes a formula.
    if re.match(rf"'(?![-=+@])[^\r\n]*?'(?:[\r\n]|{re.escape(separator)})", text):
        yield text, _APOSTROPHE
    escapable = rf'"{re.escape(separator)}'
    has_escapes = '\\"' in text or f"\\{separator}" in text
    # A writer that escapes with backslashes doubles the others, so `C:\temp` rules one out.
    is_escaped = has_escapes and "\\" not in re.sub(rf"\\[\\\r\n{escapable}]", "", text)
    # Standard quoting would have doubled this quote. Most TSV is not quoted at all.
    is_quoted = separator != "\t" or text.startswith('"')
    if is_escaped and is_quoted and re.search(rf'\\"[^\r\n{escapable}]', text):
        yield text, _BACKSLASH
    if separator == "\t" and _has_unpaired_quotes_in_whole_rows(text):
        yield text, _UNQUOTED
    yield text, _STANDARD
    if is_escaped:
        yield text, _BACKSLASH
    if has_escapes:
        yield re.sub(rf"\\(?![{escapable}])", r"\\\\", text), _BACKSLASH
    if f"{separator}'" in text:
        yield text, _APOSTROPHE
    # Where most lines have a quoted cell, a quote that does not fit is damage, not text.
    if text.count(f'{separator}"') + text.count('\n"') <= (text.count("\n") + 1) / 2:
        yield text, _UNQUOTED


def _has_unpaired_quotes_in_whole_rows(text: str) -> bool:
    """If TSV is not quoted, two texts with one quote each would swallow the rows between them."""
    lines = [line for line in re.split(r"[\r\n]+", text) if line.strip()]
    tab_counts = {line.count("\t") for line in lines}
    return len(tab_counts) == 1 and tab_counts != {0} and any(line.count('"') % 2 for line in lines)


def _find_ragged_row(grid: header.Grid, options: TableOptions, allow_short: bool) -> int | None:
    """The index of the first row that does not have the table's number of columns."""
    rows = grid.rows
    if not rows:
        return None
    start = header.find_header(grid, options)
    if start is None:
        start = 0
        width = Counter(map(len, rows)).most_common(1)[0][0]
    else:
        width = len(rows[start]) + header.has_row_names(rows[start], rows[start + 1 :])
        start += 1
    for index, row in enumerate(rows[start:], start):
        if has_content(row[width:]) or (len(row) < width and not allow_short):
            return index
    return None


@contextmanager
def _raise_field_limit() -> Iterator[None]:
    """The csv module's limit on a cell is shared with the calling program, so it is restored."""
    previous_limit = csv.field_size_limit(limits.MAX_CORPUS_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)
