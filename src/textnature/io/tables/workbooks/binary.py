"""Excel's binary formats, .xls and .xlsb."""

import io
from collections.abc import Iterator
from datetime import date
from typing import Any

from textnature.io.sources.decoding import UnreadableError
from textnature.io.tables.cells import NumberCell, format_cell
from textnature.io.tables.workbooks.number_formats import (
    BUILTIN_FORMATS,
    GENERAL,
    create_boolean_cell,
    create_date_cell,
    create_number_cell,
)
from textnature.io.tables.workbooks.sheet import DAMAGED, Sheet


def read_xls(data: bytes) -> Iterator[Sheet]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # xlrd reports damage with a dozen unrelated types.
        raise UnreadableError(DAMAGED) from error
    formats = {key: entry.format_str for key, entry in book.format_map.items()} | BUILTIN_FORMATS

    def format_xls_cell(cell: Any) -> str:
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            number_format = formats.get(book.xf_list[cell.xf_index].format_key) or GENERAL
            return create_number_cell(repr(cell.value), number_format, bool(book.datemode))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return create_boolean_cell(bool(cell.value))
        is_error = cell.ctype == xlrd.XL_CELL_ERROR
        return str(xlrd.error_text_from_code[cell.value] if is_error else cell.value)

    for sheet in book.sheets():
        cells = {
            index: {i: text for i, cell in enumerate(row) if (text := format_xls_cell(cell))}
            for index, row in enumerate(sheet.get_rows())
        }
        merged_ranges = [(first, stop - 1, column) for first, stop, column, _ in sheet.merged_cells]
        yield Sheet(sheet.name, bool(sheet.visibility), cells, merged_ranges)


def read_xlsb(data: bytes) -> Iterator[Sheet]:
    """calamine gives the stored values, without number formats or merged ranges."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                rows = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                cells = {
                    index: {i: _convert_value(value) for i, value in enumerate(row) if value != ""}
                    for index, row in enumerate(rows)
                }
                yield Sheet(sheet.name, sheet.visible != SheetVisibleEnum.Visible, cells)
    except CalamineError as error:
        raise UnreadableError(DAMAGED) from error


def _convert_value(value: object) -> str:
    text = format_cell(value)
    if isinstance(value, date):
        return create_date_cell(text, value)
    return NumberCell.create(text, value, None, False) if isinstance(value, float) else text
