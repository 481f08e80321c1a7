"""An .xlsx workbook with a table of the documents and a summary of their clusters."""

import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import chain
from textwrap import wrap

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from textnature.exceptions import InputError
from textnature.io.tables.cells import NumberCell
from textnature.io.tables.label_table import find_added_column
from textnature.io.tables.result_table import MAX_CELL_LENGTH, split_long_cells
from textnature.io.tables.table import Table
from textnature.io.tables.workbooks.number_formats import GENERAL, find_number_format
from textnature.io.tables.workbooks.sheet import SUMMARY_HEADER, SUMMARY_SHEET_NAME

_DATA_SHEET_NAME = "Documents"
_MAX_ROW_COUNT = 1_048_575
_MAX_COLUMN_COUNT = 16_384
# Widths are in characters, and heights in points.
_MAX_COLUMN_WIDTH = 60
_TEXT_WIDTH = 45
_LINE_HEIGHT = 15
# Some versions of Excel display a longer cell in the Text format as ###.
_MAX_TEXT_FORMAT_LENGTH = 255
# The General format displays these unchanged; it rounds numbers of over 11 characters.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,10}")
_DECIMAL = re.compile(_INTEGER.pattern + r"|(?=.{,11}$)-?(?!0\.0000)(0|[1-9][0-9]*)\.[0-9]*[1-9]")
_FLOAT = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?(e-[0-9]+)?")
# XlsxWriter does not escape a literal _xHHHH that the next escape sequence's underscore completes.
_OVERLAPPING_ESCAPE = re.compile(
    r"_x[0-9A-Fa-f]{4}(_x[0-9A-Fa-f]{4}_|[\x00-\x08\x0b-\x1f\ufffe\uffff])"
)
_CSV_ADVICE = "name a directory as the output, which gets a CSV file"
_HEADER_STYLE = {"bold": True, "bg_color": "#E8EDF2", "bottom": 1}


@dataclass(frozen=True)
class SummaryRow:
    # None for the documents that have no cluster.
    number: int | None
    name: str
    size: int
    share: float
    direction: str | None = None
    examples: Sequence[str] = ()


def check_sheet_size(row_count: int, column_count: int = 0) -> None:
    """Raise InputError if a table, without its header, does not fit in a worksheet."""
    limits = {"rows": (row_count, _MAX_ROW_COUNT), "columns": (column_count, _MAX_COLUMN_COUNT)}
    for noun, (count, limit) in limits.items():
        if count > limit:
            raise InputError(
                f"The table has {count:,} {noun}, and a worksheet holds {limit:,}; {_CSV_ADVICE}."
            )


def encode_workbook(
    table: Table, numeric_columns: Collection[str], summary: Sequence[SummaryRow]
) -> bytes:
    """Encode `table` and `summary` as two sheets. Equal input gives equal bytes.

    `numeric_columns` names the added columns that hold numbers, without any `textnature_` prefix;
    absent names are ignored. Any other cell is stored as text, unless it was a number in a
    workbook, or is in a CSV column that consists of numbers which display as they are written.
    """
    header, *rows = split_long_cells(table)
    check_sheet_size(len(rows), len(header))
    numeric_indices = {find_added_column(table, [name]) for name in numeric_columns}
    numeric_indices.update(_find_lossless_columns(table))
    buffer = io.BytesIO()
    workbook = Workbook(buffer, {"in_memory": True, "use_zip64": True})
    # The default is the current time.
    workbook.set_properties({"created": datetime(2000, 1, 1)})
    _write_documents(workbook, header, rows, numeric_indices)
    _write_summary(workbook, summary)
    workbook.close()
    return buffer.getvalue()


def _find_lossless_columns(table: Table) -> Iterable[int]:
    """Whole columns, so that 10001 is text if its column has 00501."""
    if table.separator is None:
        return
    # Where semicolons separate cells, a point may separate thousands.
    pattern = _INTEGER if table.separator == ";" else _DECIMAL
    for index in range(len(table.header)):
        if all(pattern.fullmatch(row[index]) for row in table.rows if row[index]):
            yield index


def _write_documents(
    workbook: Workbook,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    numeric_indices: Collection[int | None],
) -> None:
    sheet = _add_sheet(workbook, _DATA_SHEET_NAME, header, len(rows))
    get_style = cache(lambda number_format: workbook.add_format({"num_format": number_format}))
    for column_index, name in enumerate(header):
        cells = [row[column_index] for row in rows]
        # The filter's button covers the end of the name.
        width = max(chain([len(name) + 2], map(len, cells))) + 2
        sheet.set_column(column_index, column_index, min(width, _MAX_COLUMN_WIDTH))
        for row_index, cell in enumerate(cells, 1):
            if isinstance(cell, NumberCell) and isinstance(cell.value, bool):
                sheet.write_boolean(row_index, column_index, cell.value)
            elif isinstance(cell, NumberCell) and (number_format := find_number_format(cell)):
                sheet.write_number(row_index, column_index, cell.value, get_style(number_format))
            elif column_index in numeric_indices and _FLOAT.fullmatch(cell):
                sheet.write_number(row_index, column_index, float(cell))
            elif cell:
                # The Text format keeps 00501 a text when the user edits it.
                style = get_style("@" if len(cell) <= _MAX_TEXT_FORMAT_LENGTH else GENERAL)
                _write_text(sheet, row_index, column_index, cell, style)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _write_summary(workbook: Workbook, summary: Sequence[SummaryRow]) -> None:
    trend_header = ["Trend"] if any(row.direction for row in summary) else []
    example_count = max((len(row.examples) for row in summary), default=0)
    example_header = [f"Example {number}" for number in range(1, example_count + 1)]
    header = [*SUMMARY_HEADER, *trend_header, *example_header]
    sheet = _add_sheet(workbook, SUMMARY_SHEET_NAME, header, len(summary))
    text_style = workbook.add_format({"valign": "top", "text_wrap": True})
    number_styles = {
        index: workbook.add_format({"valign": "top", "align": "left", "num_format": number_format})
        for index, number_format in ((0, "0"), (2, "#,##0"), (3, "0.0%"))
    }
    widths = [10, _TEXT_WIDTH, 14, 10, *[10] * len(trend_header), *[_TEXT_WIDTH] * example_count]
    for index, width in enumerate(widths):
        sheet.set_column(index, index, width)
    for row_index, row in enumerate(summary, 1):
        # Not every program fits a row to wrapped text.
        line_count = max(len(wrap(text, _TEXT_WIDTH)) for text in (row.name, *row.examples))
        sheet.set_row(row_index, _LINE_HEIGHT * (line_count + 1))
        trend = [row.direction] * len(trend_header)
        values = [row.number, row.name, row.size, row.share, *trend, *row.examples]
        for index, value in enumerate(values):
            if isinstance(value, str):
                _write_text(sheet, row_index, index, value, text_style)
            elif value is not None:
                sheet.write_number(row_index, index, value, number_styles[index])
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _add_sheet(workbook: Workbook, name: str, header: Sequence[str], row_count: int) -> Worksheet:
    sheet = workbook.add_worksheet(name)
    style = workbook.add_format(_HEADER_STYLE)
    for index, cell in enumerate(header):
        _write_text(sheet, 0, index, cell, style)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row_count, len(header) - 1)
    return sheet


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: object) -> None:
    # A file name that is not valid Unicode holds lone surrogates.
    if sheet.write_string(row, column, text.encode(errors="replace").decode(), style):
        cause = f"is over {MAX_CELL_LENGTH:,} characters long"
    elif match := _OVERLAPPING_ESCAPE.search(text):
        cause = f"has {match[0]!r}, which would be read as an escape sequence"
    else:
        return
    raise InputError(
        f"Cell {xl_rowcol_to_cell(row, column)} of the sheet '{sheet.name}' {cause}; {_CSV_ADVICE}."
    )
