"""A further column of a corpus, such as a date, named in its table or given as values."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io.tables.cells import MISSING_VALUES, format_cell
from textnature.io.tables.column_roles import find_column
from textnature.io.tables.table import Table

ColumnLike: TypeAlias = str | Iterable[object]


@dataclass(frozen=True)
class Column:
    name: str
    # One for each document; None where the cell is empty.
    values: tuple[str | None, ...]


def select_column(corpus: Corpus, column: ColumnLike, parameter: str) -> Column:
    """`column` is a name or number in the corpus's table, or a value for each input row.

    `parameter` names the caller's parameter, in errors and as the name of given values.
    """
    name, cells = select_cells(corpus, column, parameter)
    values = (cell.strip() for cell in cells)
    return Column(name, tuple(None if value in MISSING_VALUES else value for value in values))


def select_cells(corpus: Corpus, column: ColumnLike | int, parameter: str) -> tuple[str, list[str]]:
    """As `select_column`, but return the name and the unchanged cells. An integer is an index."""
    listing = corpus.listing
    if isinstance(column, str | int):
        if column == "label" and any(corpus.labels) and not (listing and listing.text_columns):
            return "label", [label or "" for label in corpus.labels]
        if listing is None or not listing.text_columns:
            raise InputError(
                f"`{parameter}` is '{column}', but {corpus.name} was not read from a table."
            )
        table = Table(listing.header, listing.rows)
        index = column if isinstance(column, int) else find_column(corpus.name, table, column)
        name = table.column_names[index]
        cells = table.get_column(index)
    else:
        name = parameter
        cells = [format_cell(value) for value in column]
    if len(cells) != len(corpus) or isinstance(column, str | int):
        input_ids = listing.ids if listing else corpus.ids
        if len(cells) != len(input_ids):
            raise InputError(
                f"`{parameter}` has {len(cells):,} values for {len(input_ids):,} texts; "
                "give one for each text, in input order."
            )
        cell_by_id = dict(zip(input_ids, cells, strict=True))
        cells = [cell_by_id[id] for id in corpus.ids]
    return name, cells
