"""Tables that open correctly in a spreadsheet."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from typing import BinaryIO

from textnature.corpus.corpus import Corpus
from textnature.io.records import Listing
from textnature.io.tables.cells import is_missing
from textnature.io.tables.formulas import escape_formula
from textnature.io.tables.result_table import TEXT_COLUMNS, format_text_columns, split_long_cells
from textnature.io.tables.table import Table

# A spreadsheet program may split at any of the usual separators, not only at the file's own.
_NEEDS_QUOTES = re.compile(r'[,;\t|"\r\n]')


def encode_csv(header: Sequence[object], rows: Iterable[Iterable[object]]) -> bytes:
    """Encode values as CSV. None and NaN become empty cells."""
    cells = tuple(tuple(map(_format_value, row)) for row in rows)
    return encode_table_csv(Table(tuple(map(str, header)), cells))


def encode_table_csv(table: Table) -> bytes:
    """Encode `table` with its separator, as UTF-8 with the BOM that Excel needs."""
    if table.separator:  # The input was CSV, so its long cells are not split.
        return _encode_rows(chain([table.header], table.rows), table.separator)
    return _encode_rows(split_long_cells(table), ",")


def encode_clusters_csv(corpus: Corpus, columns: Mapping[str, Iterable[object]]) -> bytes:
    return encode_table_csv(build_result_table(corpus, columns))


def build_result_table(corpus: Corpus, columns: Mapping[str, Iterable[object]]) -> Table:
    """Return the input rows in order, with `columns` (one value per document) appended.

    Skipped rows get their reason in an extra column. An appended column whose name is already in
    the header is prefixed with `textnature_`.
    """
    listing = get_listing(corpus)
    new_columns = {
        name: dict(zip(corpus.ids, values, strict=True)) for name, values in columns.items()
    }
    if listing.id_column is None:
        new_columns = {"id": {id: id for id in listing.ids}, **new_columns}
    if corpus.skipped:
        new_columns["skipped"] = {entry.id: entry.reason for entry in corpus.skipped}
    if "cluster" in columns and (text_columns := format_text_columns(listing)):
        new_columns[TEXT_COLUMNS] = dict.fromkeys(corpus.ids, text_columns)
    header = list(listing.header)
    for name in new_columns:
        header.append(make_unique_name(name, header))
    rows = tuple(
        (*row, *[_format_value(values.get(id)) for values in new_columns.values()])
        for id, row in zip(listing.ids, listing.rows, strict=True)
    )
    return Table(tuple(header), rows, separator=listing.separator)


def make_unique_name(name: str, header: Sequence[str]) -> str:
    """Prefix the `name` of an added column until it differs from every name in `header`."""
    while name.casefold() in (existing.strip().casefold() for existing in header):
        name = f"textnature_{name}"
    return name


def get_listing(corpus: Corpus) -> Listing:
    """Return the input rows of all documents, skipped ones included, in input order."""
    ids = dict.fromkeys((*corpus.ids, *(entry.id for entry in corpus.skipped)))
    listing = corpus.listing
    if listing is None or not ids.keys() <= set(listing.ids):  # They were not read from a file.
        labels = dict(zip(corpus.ids, corpus.labels, strict=True))
        return Listing(("id", "label"), tuple((id, labels.get(id) or "") for id in ids), (*ids,))
    rows = {id: row for id, row in zip(listing.ids, listing.rows, strict=True) if id in ids}
    return replace(listing, rows=(*rows.values(),), ids=(*rows,))


def escape_cell(cell: str, separator: str = ",") -> str:
    """Escape `cell` so that a spreadsheet neither splits it nor evaluates it as a formula."""
    cell = escape_formula(cell)
    if _NEEDS_QUOTES.search(cell) or separator in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell


def write_fields(file: BinaryIO, rows: Iterable[Iterable[object]], separator: str = ",") -> None:
    """Write rows of numbers and of strings already escaped by `escape_cell`."""
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
    # Readers skip empty lines, so a single empty field is quoted.
    text.writelines((separator.join(map(str, row)) or '""') + "\r\n" for row in rows)
    text.detach()  # This flushes it, and leaves `file` open.


def _encode_rows(rows: Iterable[Iterable[str]], separator: str) -> bytes:
    buffer = io.BytesIO()
    # Most cells are repeats, such as a cluster's number and name.
    escape = lru_cache(maxsize=4096)(partial(escape_cell, separator=separator))
    write_fields(buffer, (map(escape, row) for row in rows), separator)
    return buffer.getvalue()


def _format_value(value: object) -> str:
    return str(value) if isinstance(value, str | int) or not is_missing(value) else ""
