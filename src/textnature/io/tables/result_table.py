"""The columns that make a clusters.csv self-contained, each with its writer and reader."""

from collections.abc import Iterator
from itertools import count, takewhile

from textnature.io.records import Listing
from textnature.io.tables.column_roles import list_text_candidates
from textnature.io.tables.label_table import find_added_column
from textnature.io.tables.table import Table

TEXT_COLUMNS = "text_columns"
# Excel spills a longer cell into the rows below, as new cells. It counts UTF-16 code units.
MAX_CELL_LENGTH = 32_767
_NAME_SEPARATOR = " + "


def format_text_columns(listing: Listing) -> str | None:
    """The value of the column TEXT_COLUMNS; None if the reader infers the same columns."""
    table = Table(listing.header, listing.rows)
    indices = [*listing.text_columns]
    if not indices or indices == list_text_candidates(table, [*range(len(table.header))]):
        return None
    names = table.column_names
    return _NAME_SEPARATOR.join(
        names[i] if names.count(names[i]) == 1 and _NAME_SEPARATOR not in names[i] else str(i + 1)
        for i in indices
    )


def read_text_columns(table: Table, first_result_column: int) -> tuple[str, ...]:
    """A column before `first_result_column` is the record of an older run."""
    index = find_added_column(table, [TEXT_COLUMNS]) or 0
    cell = "" if index <= first_result_column else next(filter(None, table.get_column(index)), "")
    return tuple(cell.split(_NAME_SEPARATOR)) if cell else ()


def split_long_cells(table: Table) -> Iterator[tuple[str, ...]]:
    """The header and the rows, with the rest of each overlong cell in further columns."""
    # One code unit is left for the apostrophe that escapes a formula.
    length = MAX_CELL_LENGTH - 1
    part_counts = {
        index: max(len(_split_cell(row[index], length)) for row in table.rows)
        for index in range(len(table.header))
        if any(2 * len(row[index]) > length for row in table.rows)
    }
    parts = [(index, part) for index, total in part_counts.items() for part in range(1, total)]
    yield (
        *table.header,
        *(_format_part_name(table.column_names[index], part) for index, part in parts),
    )
    for row in table.rows:
        split = {index: _split_cell(row[index], length) for index in part_counts}
        first_parts = (split[i][0] if i in split else cell for i, cell in enumerate(row))
        yield (*first_parts, *("".join(split[index][part : part + 1]) for index, part in parts))


def join_long_cells(table: Table) -> Table:
    """The inverse of `split_long_cells`, except that the further columns stay."""
    indices = {name: index for index, name in enumerate(table.column_names)}
    columns = [
        [
            index,
            *takewhile(bool, (indices.get(_format_part_name(name, part), 0) for part in count(1))),
        ]
        for index, name in enumerate(table.column_names)
    ]
    if all(len(parts) == 1 for parts in columns):
        return table
    rows = (tuple("".join(row[i] for i in parts) for parts in columns) for row in table.rows)
    return Table(table.header, tuple(rows))


def _format_part_name(name: str, part: int) -> str:
    return f"{name} (part {part + 1})"


def _split_cell(cell: str, unit_count: int) -> list[str]:
    parts = []
    start = 0
    while start < len(cell):
        units = cell[start : start + unit_count].encode("utf-16-le", "replace")[: 2 * unit_count]
        stop = start + len(units.decode("utf-16-le", "ignore"))
        parts.append(cell[start:stop])
        start = stop
    return parts or [""]
