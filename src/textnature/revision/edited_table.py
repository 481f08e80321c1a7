"""Matching the rows of an edited table, sorted or filtered, with the documents of its run."""

from collections.abc import Iterator, Sequence

from textnature.exceptions import InputError
from textnature.io.tables.column_roles import select_by_name
from textnature.io.tables.options import fold_name
from textnature.io.tables.table import deduplicate_names
from textnature.revision.cluster_table import ClusterTable
from textnature.revision.stored_run import StoredRun, strip_leading_zeros


def match_rows(run: StoredRun, edited: ClusterTable) -> list[int]:
    """The index among the run's documents of each document of `edited`."""
    if edited is run.table:
        return list(range(len(run.ids)))
    unknown_key = ""
    for known_keys, keys in zip(_list_keys(run, run.table), _list_keys(run, edited), strict=False):
        index_by_key = {key: index for index, key in enumerate(deduplicate_names(known_keys))}
        indices = [index_by_key.get(key, -1) for key in deduplicate_names(keys)]
        if keys and -1 not in indices:
            return indices
        if keys and not unknown_key:
            unknown_key = run.read_ids(edited)[indices.index(-1)]
    raise InputError(
        f"{edited.path} has the row '{unknown_key}', which {run.table.path} lacks; name an edited "
        "copy of that table. For new rows, use textnature assign."
    )


def _list_keys(run: StoredRun, table: ClusterTable) -> Iterator[Sequence[str]]:
    """Ids can repeat, and a spreadsheet program can change them. A missing column gives no keys."""
    ids = list(map(strip_leading_zeros, run.read_ids(table)))
    names = {fold_name(name) for name in run.origin.text}
    columns = select_by_name(table.table, range(len(table.table.header)), names)
    rows = (table.table.rows[row] for row in table.document_rows if columns)
    texts = [" ".join(" ".join(row[index] for index in columns).split()) for row in rows]
    yield [f"{id}\0{text}" for id, text in zip(ids, texts, strict=False)]
    yield ids
    yield texts
