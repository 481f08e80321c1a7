"""Tables of ids and labels, with or without texts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from textnature.exceptions import InputError
from textnature.io.assembly import merge_case_variants
from textnature.io.sources.decoding import require_readable
from textnature.io.sources.directories import find_files
from textnature.io.tables.column_roles import guess_id_column, list_key_columns
from textnature.io.tables.formats import TABLE_READERS
from textnature.io.tables.formulas import unescape_formula
from textnature.io.tables.options import TableOptions
from textnature.io.tables.table import Table, deduplicate_names
from textnature.io.tables.table_corpus import drop_repeated_headers, read_ids, read_labels


def read_table(path: Path, options: TableOptions) -> Table:
    """The cells of a table, with formula escaping removed."""
    files, _, _ = find_files([path])
    if path.is_dir():
        raise InputError(f"{path} is a directory; pass a table, such as a clusters.csv.")
    with require_readable(str(path)):
        table = TABLE_READERS.get(files[0].suffix, TABLE_READERS[".csv"])(files[0], options)
    if table.is_verbatim:
        return table
    header, *rows = (
        tuple([unescape_formula(cell) for cell in row]) for row in (table.header, *table.rows)
    )
    return replace(table, header=header, rows=tuple(rows))


def find_added_column(table: Table, names: Sequence[str]) -> int | None:
    """The column with the first of `names` that occurs.

    An added column gets a prefix if its name is taken, so the last match is the added one.
    """
    for name in names:
        for index in reversed(range(len(table.header))):
            if re.fullmatch(f"(textnature_)*{name}", table.column_names[index].lower()):
                return index
    return None


def index_labels(name: str, table: Table, column: int) -> list[dict[str, str | None]]:
    """The cells of `column` by id, once for each column that may be the id, most likely first."""
    table, _ = drop_repeated_headers(table)
    if not table.rows:
        raise InputError(f"{name} has no rows of data; provide one id and label per row.")
    other_columns = [index for index in range(len(table.header)) if index != column]
    # A column such as "document" holds ids, not texts, if its cells are single words.
    key_columns: list[int | None] = [*list_key_columns(table, other_columns)]
    key_columns += [
        index
        for index in other_columns
        if TableOptions().is_text_name(table.column_names[index])
        and all(len(cell.split()) < 2 for cell in table.get_column(index))
    ]
    if guess_id_column(table, other_columns) is None:
        key_columns.append(None)  # The row numbers, which a corpus from this table has as its ids.
    labels, _ = merge_case_variants(read_labels(table, column))
    return [
        dict(zip(deduplicate_names(read_ids(table, key)), labels, strict=True))
        for key in key_columns
    ]
