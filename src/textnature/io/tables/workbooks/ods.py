"""OpenDocument spreadsheets, which store the displayed text of each cell."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from textnature.io.sources import limits
from textnature.io.tables.cells import NumberCell
from textnature.io.tables.workbooks.number_formats import create_date_cell
from textnature.io.tables.workbooks.sheet import Sheet

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_WHITESPACE = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_VALUE_ATTRIBUTES = ("string-value", "value", "date-value", "time-value", "boolean-value")
_MAX_SPACE_COUNT = 1000


def read_ods(archive: ZipFile) -> Iterator[Sheet]:
    root = fromstring(archive.read("content.xml"))
    hidden_styles = {
        style.get(f"{_STYLE}name")
        for style in root.iter(f"{_STYLE}style")
        if any(properties.get(f"{_TABLE}display") == "false" for properties in style)
    }
    cell_count = 0
    for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        is_hidden = table.get(f"{_TABLE}style-name") in hidden_styles
        sheet = Sheet(table.get(f"{_TABLE}name", ""), is_hidden)
        row_index = 0
        for row in table.iter(f"{_TABLE}table-row"):
            row_count = _get_count(row, "number-rows-repeated")
            column_index = 0
            for cell in row:
                column_count = _get_count(cell, "number-columns-repeated")
                if text := _read_cell(cell):
                    cell_count += row_count * column_count
                    limits.check_cell_count(cell_count)
                    limits.check_document_count(sheet.name, row_count)
                    columns = range(column_index, column_index + column_count)
                    for index in range(row_index, row_index + row_count):
                        sheet.cells.setdefault(index, {}).update(dict.fromkeys(columns, text))
                    if (span := _get_count(cell, "number-rows-spanned")) > 1:
                        last_index = row_index + span - 1
                        sheet.merged_ranges += [(row_index, last_index, i) for i in columns]
                column_index += column_count
            row_index += row_count
        yield sheet


def _get_count(element: Element, attribute: str) -> int:
    return int(element.get(_TABLE + attribute, 1))


def _read_cell(cell: Element) -> str:
    """The cell's paragraphs, without its comment; or its value, if it has none."""
    if cell.tag != f"{_TABLE}table-cell":  # It is covered by a merged cell.
        return ""
    values = (cell.get(_OFFICE + name) for name in _VALUE_ATTRIBUTES)
    text = "\n".join(map(_read_text, cell.findall(f"{_TEXT}p"))) or next(filter(None, values), "")
    with suppress(ValueError):
        if stored := cell.get(f"{_OFFICE}date-value"):
            return create_date_cell(text, datetime.fromisoformat(stored))
        if stored := cell.get(f"{_OFFICE}value"):
            return NumberCell.create(text, float(stored), None, False)
    return text


def _read_text(element: Element) -> str:
    if element.tag in _WHITESPACE:
        return _WHITESPACE[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), _MAX_SPACE_COUNT)
    return (element.text or "") + "".join(_read_text(c) + (c.tail or "") for c in element)
