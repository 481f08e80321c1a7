"""A table of categories: their names, each with any number of keywords or examples."""

from contextlib import suppress
from pathlib import Path

from textnature.exceptions import InputError
from textnature.io.tables.column_roles import select_by_name
from textnature.io.tables.label_table import read_table
from textnature.io.tables.options import ID_NAMES, LABEL_NAMES, NO_HEADER, TEXT_NAMES, TableOptions
from textnature.io.tables.table import Table
from textnature.io.tables.table_corpus import drop_repeated_headers, read_labels

_FURTHER_LABEL_NAMES = ("categories", "theme", "themes", "topics", "intent", "name", "names")
_FURTHER_TEXT_NAMES = ("keyword", "keywords", "example", "examples")


def read_category_table(path: Path) -> tuple[list[str | None], list[str]]:
    """Return the label and the text of each text cell; the text is empty for a name alone.

    Unless a header names them, the first column has the labels and all others have texts.
    """
    table, _ = drop_repeated_headers(_read_with_known_header(path))
    if not table.rows:
        return [], []
    columns = list(range(len(table.header)))
    text_columns = select_by_name(table, columns, {*TEXT_NAMES, *_FURTHER_TEXT_NAMES})
    id_columns = select_by_name(table, columns, ID_NAMES)
    other_columns = [index for index in columns if index not in (*text_columns, *id_columns)]
    label_column = [*_find_label_columns(table), *other_columns, *id_columns, *columns][0]
    text_columns = [index for index in text_columns or other_columns if index != label_column]
    labels = read_labels(table, label_column)
    texts = [cell for index in text_columns for cell in table.get_column(index)]
    return labels * max(len(text_columns), 1), texts or [""] * len(labels)


def _read_with_known_header(path: Path) -> Table:
    """A first row of unknown names is a category, since a wrong guess would drop one silently."""
    with suppress(InputError):  # Any error but an ambiguous header is raised again below.
        table = read_table(path, TableOptions(text=(*_FURTHER_LABEL_NAMES, *_FURTHER_TEXT_NAMES)))
        columns = range(len(table.header))
        if _find_label_columns(table) or select_by_name(table, columns, {"text"}):
            return table
    return read_table(path, TableOptions(header=NO_HEADER))


def _find_label_columns(table: Table) -> list[int]:
    """The most likely first."""
    columns = range(len(table.header))
    name_sets = {"label"}, LABEL_NAMES, _FURTHER_LABEL_NAMES
    return [index for names in name_sets for index in select_by_name(table, columns, names)]
