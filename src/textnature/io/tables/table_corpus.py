"""Converting the rows of a table to documents."""

from dataclasses import replace
from operator import eq

from textnature.exceptions import InputError
from textnature.io.assembly import assemble_record
from textnature.io.origin import Origin
from textnature.io.records import CorpusRecord, Listing
from textnature.io.sources.decoding import UnreadableError, normalize_text
from textnature.io.tables.cells import MISSING_VALUES
from textnature.io.tables.column_roles import (
    find_column,
    format_columns,
    guess_id_column,
    guess_label_column,
    list_text_candidates,
    select_by_name,
)
from textnature.io.tables.options import TableOptions, fold_name
from textnature.io.tables.table import Table


def convert_table(name: str, table: Table, options: TableOptions) -> CorpusRecord:
    """A document for each row, from the columns in `options` or else from inferred ones."""
    body, repeat_indices = drop_repeated_headers(table)
    if not body.rows:
        raise InputError(f"{name} has no rows of data; provide one text per row.")
    label_column, id_column = (
        None if column is None else find_column(name, body, column)
        for column in (options.label, options.id)
    )
    free_columns = [
        index for index in range(len(body.header)) if index not in (label_column, id_column)
    ]
    text_columns, notes = _select_text_columns(name, body, free_columns, options)
    free_columns = [index for index in free_columns if index not in text_columns]
    if id_column is None:
        reference_matches = select_by_name(
            body, free_columns, [*map(fold_name, options.reference_id_columns)]
        )
        id_column = (
            reference_matches[0] if reference_matches else guess_id_column(body, free_columns)
        )
    if label_column is None and options.guess_labels:
        label_column, label_notes = guess_label_column(
            body, [i for i in free_columns if i != id_column]
        )
        notes += label_notes

    texts: list[str | UnreadableError] = [*_join_columns(body, text_columns)]
    ids = read_ids(body, id_column)
    labels = read_labels(body, label_column)
    for number, index in enumerate(repeat_indices, 2):
        texts.insert(index, UnreadableError("a repeat of the header"))
        ids.insert(index, f"header {number}")
        labels.insert(index, None)
    listing = Listing(
        table.header, table.rows, tuple(ids), table.separator, text_columns, id_column
    )
    source = None if label_column is None else f"the column '{table.column_names[label_column]}'"
    record = assemble_record(name, texts, ids, labels, source, listing=listing)
    text_names = tuple(table.column_names[index] for index in text_columns)
    origin = Origin(
        text=text_names, id=None if id_column is None else table.column_names[id_column]
    )
    notes = [*table.notes, *notes, *record.notes]
    return replace(record, notes=tuple(notes), origin=origin, has_private_ids=options.id is None)


def drop_repeated_headers(table: Table) -> tuple[Table, list[int]]:
    """The table without repeats of its header, as concatenated exports have, and their indices."""
    named_columns = [index for index, cell in enumerate(table.header) if cell]
    if len(named_columns) < 2:
        return table, []
    first_column = named_columns[0]
    header = [cell or None for cell in table.header]
    # Columns that textnature has added do not repeat their names.
    repeat_indices = {
        index
        for index, row in enumerate(table.rows)
        if row[first_column] == header[first_column] and sum(map(eq, row, header)) >= 2
    }
    rows = tuple(row for index, row in enumerate(table.rows) if index not in repeat_indices)
    return replace(table, rows=rows), sorted(repeat_indices)


def read_ids(table: Table, index: int | None) -> list[str]:
    """The cells of a column; an empty cell, or no column, gives the row's number."""
    cells = _read_names(table, index)
    prefix = "row " if any(map(str.isdecimal, cells)) else ""  # Avoids collision with numeric ids.
    return [cell or f"{prefix}{number}" for number, cell in enumerate(cells, 1)]


def read_labels(table: Table, index: int | None) -> list[str | None]:
    return [None if cell in MISSING_VALUES else cell for cell in _read_names(table, index)]


def _read_names(table: Table, index: int | None) -> list[str]:
    if index is None:
        return [""] * len(table.rows)
    return [normalize_text(cell).strip() for cell in table.get_column(index)]


def _select_text_columns(
    name: str, table: Table, indices: list[int], options: TableOptions
) -> tuple[tuple[int, ...], list[str]]:
    """The columns, and a note if they are inferred and not obvious."""
    if options.text:
        return tuple(dict.fromkeys(find_column(name, table, text) for text in options.text)), []
    reference_matches = [
        select_by_name(table, indices, {fold_name(text)}) for text in options.reference_text_columns
    ]
    if reference_matches and all(len(matches) == 1 for matches in reference_matches):
        columns = [matches[0] for matches in reference_matches]
    else:
        columns = list_text_candidates(table, indices)
        if not columns:
            raise InputError(f"{name} has no column left for the text; select one with `text`.")
        if len(columns) > 1:
            raise InputError(
                f"The text of {name} could be in {format_columns(table, columns)}; "
                "select one or several with `text`."
            )
        other_names = {*map(fold_name, options.reference_header)}
        other_names -= {*map(fold_name, options.reference_text_columns)}
        if options.reference_text_columns and select_by_name(table, columns, other_names):
            raise InputError(
                f"The known texts come from '{' and '.join(options.reference_text_columns)}', "
                f"which {name} lacks; select its text column with `text`."
            )
    is_obvious = len(table.header) == 1 or select_by_name(table, columns, {"text"}) == columns
    column_list = format_columns(table, columns, "and")
    note = (
        f"Texts come from the column{'s' * (len(columns) > 1)} {column_list}; --text names another."
    )
    return tuple(columns), [] if is_obvious else [note]


def _join_columns(table: Table, indices: tuple[int, ...]) -> list[str]:
    if len(indices) == 1:
        return table.get_column(indices[0])
    return ["\n\n".join(row[i] for i in indices if row[i].strip()) for row in table.rows]
