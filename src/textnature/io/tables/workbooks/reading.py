"""The table in a workbook of any format."""

import zlib
from contextlib import suppress
from dataclasses import replace
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from textnature.exceptions import InputError
from textnature.io.sources.archives import open_zip
from textnature.io.sources.decoding import UnreadableError
from textnature.io.sources.files import File
from textnature.io.tables.header import (
    SAMPLE_ROW_COUNT,
    Grid,
    Row,
    build_table,
    create_default_header,
)
from textnature.io.tables.options import TableOptions, fold_name
from textnature.io.tables.table import Table, stack_tables
from textnature.io.tables.workbooks.binary import read_xls, read_xlsb
from textnature.io.tables.workbooks.ods import read_ods
from textnature.io.tables.workbooks.sheet import DAMAGED, Sheet
from textnature.io.tables.workbooks.xlsx import read_xlsx


def read_workbook(file: File, options: TableOptions) -> Table:
    """The sheet with the chosen text column, or else the most text, and those with its header."""
    sheets = [sheet for sheet in _read_sheets(file) if sheet.count_characters()]
    has_summary = len(sheets) > 1 and any(sheet.is_summary for sheet in sheets)
    if has_summary:
        sheets = [sheet for sheet in sheets if not sheet.is_summary]
    visible = sorted((s for s in sheets if not s.is_hidden), key=lambda s: -s.count_characters())
    if not visible:
        return Table((), ())
    grids = {sheet.name: sheet.to_grid(file.id) for sheet in visible}
    main_name, main_table = _select_main_table(grids, options)
    tables = {
        name: main_table if name == main_name else _build_matching_table(grid, main_table, options)
        for name, grid in grids.items()
    }
    selected = {sheet.name: table for sheet in sheets if (table := tables.get(sheet.name))}
    table = stack_tables(selected, "sheet")
    notes = list(table.notes)
    if others := ", ".join(repr(sheet.name) for sheet in visible if sheet.name not in selected):
        notes.append(
            f"Left out the sheets with other columns: {others}; "
            "--text with a column picks its sheet."
        )
    if hidden := ", ".join(repr(sheet.name) for sheet in sheets if sheet.is_hidden):
        notes.append(f"Left out the hidden sheets: {hidden}.")
    return replace(table, notes=tuple(notes), is_verbatim=has_summary)


def _select_main_table(grids: dict[str, Grid], options: TableOptions) -> tuple[str, Table]:
    if text_names := {*map(fold_name, options.text or options.reference_text_columns)}:
        for name, grid in grids.items():
            with suppress(InputError):  # An ambiguous cover sheet is not an error.
                table = build_table(grid, options)
                if text_names.intersection(_fold_names(table.header)):
                    return name, table
    name = next(iter(grids))
    return name, build_table(grids[name], options)


def _build_matching_table(grid: Grid, main_table: Table, options: TableOptions) -> Table | None:
    """The table in `grid`, if it has the columns of `main_table`."""
    names = _fold_names(main_table.header)
    for row_number, row in zip(grid.row_numbers, grid.rows[:SAMPLE_ROW_COUNT], strict=False):
        if _fold_names(row) == names:
            return build_table(grid, replace(options, header=row_number))
    # Without a header, only the widths are compared. An ambiguous first row then raises.
    if not grid.rows or _fold_names(create_default_header(len(grid.rows[0]))) != names:
        return None
    table = build_table(grid, options)
    return table if table.header == main_table.header else None


def _read_sheets(file: File) -> list[Sheet]:
    """The content decides the format, since exports often have the wrong suffix."""
    data = file.read_bytes()
    if not data.startswith(b"PK"):
        return list(read_xls(data))
    archive = open_zip(file.id, data)
    if "xl/workbook.bin" in archive.namelist():
        return list(read_xlsb(data))
    read = read_ods if "content.xml" in archive.namelist() else read_xlsx
    try:
        return list(read(archive))
    except InputError:
        raise
    except (ParseError, BadZipFile, zlib.error, LookupError, ValueError, RuntimeError) as error:
        raise UnreadableError(DAMAGED) from error


def _fold_names(header: Row) -> list[str]:
    """Of the named columns only, so that a stray cell does not prevent a match."""
    return sorted(fold_name(cell) for cell in header if cell.strip())
