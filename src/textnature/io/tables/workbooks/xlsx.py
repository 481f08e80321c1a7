"""Excel workbooks in Office Open XML (ECMA-376)."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import IO
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

from textnature.io.tables.workbooks.number_formats import (
    BUILTIN_FORMATS,
    GENERAL,
    create_boolean_cell,
    create_number_cell,
)
from textnature.io.tables.workbooks.sheet import Sheet

_DIGITS = "0123456789"


@dataclass(frozen=True)
class _Workbook:
    """The data shared by all sheets."""

    namespace: str  # In braces. It differs between strict and transitional files.
    shared_strings: list[str]
    number_formats: list[str]  # Indexed by cell style.
    date1904: bool


def read_xlsx(archive: ZipFile) -> Iterator[Sheet]:
    # Some writers differ from their own references in letter case, or use backslashes.
    entries = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def open_part(path: str) -> IO[bytes]:
        return archive.open(entries[path.lower()])

    workbook_path = dict(_read_relationships(open_part, "").values())["officeDocument"]
    relationships = _read_relationships(open_part, workbook_path)
    paths = {kind: path for kind, path in relationships.values() if path.lower() in entries}
    root = parse(open_part(workbook_path)).getroot()
    namespace = root.tag.removesuffix("workbook")
    shared_strings = []
    number_formats = []
    if "sharedStrings" in paths:
        items = parse(open_part(paths["sharedStrings"])).iter(f"{namespace}si")
        shared_strings = [_read_string(item, namespace) for item in items]
    if "styles" in paths:
        number_formats = _read_number_formats(parse(open_part(paths["styles"])).getroot())
    date1904 = any(p.get("date1904") in ("1", "true") for p in root.iterfind("{*}workbookPr"))
    workbook = _Workbook(namespace, shared_strings, number_formats, date1904)
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        kind, path = next(relationships[id] for key, id in entry.items() if key.endswith("}id"))
        if kind == "worksheet":
            sheet = Sheet(entry.attrib["name"], entry.get("state", "visible") != "visible")
            with open_part(path) as stream:
                _read_cells(stream, workbook, sheet)
            yield sheet


def _read_relationships(
    open_part: Callable[[str], IO[bytes]], path: str
) -> dict[str, tuple[str, str]]:
    """The kind and the path of each part that the part at `path` refers to, by id."""
    directory, name = posixpath.split(path)
    root = parse(open_part(posixpath.join(directory, "_rels", f"{name}.rels"))).getroot()
    return {
        entry.attrib["Id"]: (
            posixpath.basename(entry.attrib["Type"]),
            posixpath.normpath(posixpath.join("/", directory, entry.attrib["Target"])).lstrip("/"),
        )
        for entry in root
    }


def _read_number_formats(styles: Element) -> list[str]:
    formats = BUILTIN_FORMATS | {
        int(entry.attrib["numFmtId"]): entry.attrib["formatCode"]
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
    return [formats.get(int(style.get("numFmtId", 0)), GENERAL) for style in cell_styles]


def _read_cells(stream: IO[bytes], workbook: _Workbook, sheet: Sheet) -> None:
    row_tag, merge_tag = (workbook.namespace + name for name in ("row", "mergeCell"))
    row_index = -1
    for _, element in iterparse(stream):
        if element.tag == row_tag:
            # A row or a cell without a reference follows the one before it.
            row_index = int(element.get("r", row_index + 2)) - 1
            column_index = -1
            cells = sheet.cells.setdefault(row_index, {})
            for cell in element:
                letters = cell.get("r", "").rstrip(_DIGITS)
                column_index = _parse_column(letters) if letters else column_index + 1
                if text := _format_cell(cell, workbook):
                    cells[column_index] = text
            element.clear()
        elif element.tag == merge_tag:
            corners = re.findall(r"([A-Z]+)(\d+)", element.attrib["ref"])
            (letters, first), (_, last) = corners[0], corners[-1]
            sheet.merged_ranges.append((int(first) - 1, int(last) - 1, _parse_column(letters)))


def _format_cell(cell: Element, workbook: _Workbook) -> str:
    kind = cell.get("t", "n")
    namespace = workbook.namespace
    if (inline := cell.find(f"{namespace}is")) is not None:
        return _read_string(inline, namespace)
    value = cell.findtext(f"{namespace}v")
    if not value:
        return ""
    if kind == "s":
        return workbook.shared_strings[int(value)]
    if kind == "b":
        return create_boolean_cell(value in ("1", "true"))
    if kind != "n":  # The result of a formula, an error such as #N/A, or an ISO date.
        return _unescape_string(value)
    style = int(cell.get("s", 0))
    formats = workbook.number_formats
    number_format = formats[style] if style < len(formats) else GENERAL
    return create_number_cell(value, number_format, workbook.date1904)


def _read_string(item: Element, namespace: str) -> str:
    """Plain text or formatted runs, without phonetic guides."""
    runs = [item, *item.findall(f"{namespace}r")]
    return _unescape_string("".join([run.findtext(f"{namespace}t", "") for run in runs]))


def _unescape_string(text: str) -> str:
    """`_x000D_` is a UTF-16 code unit that XML cannot hold."""
    if "_x" not in text:
        return text
    units = re.sub(r"_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@cache
def _parse_column(letters: str) -> int:
    """A is 0, and AA is 26."""
    return sum((int(letter, 36) - 9) * 26**power for power, letter in enumerate(letters[::-1])) - 1
