"""The files from which `assign`, `revise` and the user continue a clustering."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from textnature.corpus.corpus import Corpus
from textnature.io import CLUSTERS_FILENAME
from textnature.io.tables.label_table import find_added_column
from textnature.io.tables.table import Table
from textnature.model import MODEL_FILENAME
from textnature.model.file_format import encode_archive
from textnature.model.model import Model
from textnature.model.table_layout import TableLayout
from textnature.output.table import build_result_table, encode_table_csv
from textnature.output.table_history import TableHistory, TableVersion


def encode_run_files(
    corpus: Corpus, columns: Mapping[str, Iterable[object]], model: Model, directory: Path
) -> dict[str, bytes]:
    """The table with its hidden records, and the model, by file name within `directory`."""
    content, model = attach_table(model, build_result_table(corpus, columns))
    files = {CLUSTERS_FILENAME: content, MODEL_FILENAME: encode_archive(model)}
    cells = zip(map(str, columns["cluster"]), map(str, columns["cluster_name"]), strict=True)
    history = TableHistory(list(corpus.ids), [TableVersion.from_cells(cells)])
    return files | history.to_files() | corpus.origin.to_files(directory)


def attach_table(model: Model, table: Table) -> tuple[bytes, Model]:
    """Encode `table`, and record its hash and layout in a copy of `model`."""
    content = encode_table_csv(table)
    layout = TableLayout(
        table.header, table.separator, _read_parents(table), _read_categories(table)
    )
    sha256 = hashlib.sha256(content).hexdigest()
    return content, replace(model, table_sha256=sha256, table_layout=layout)


def _read_categories(table: Table) -> tuple[int, ...]:
    number, name, label, nearest = (
        find_added_column(table, [column]) or 0
        for column in ("cluster", "cluster_name", "predicted_label", "nearest_label")
    )
    if label <= number or nearest > number:  # It is from the input, or from an attribution.
        return ()
    return tuple(sorted({int(row[number]) for row in table.rows if row[label] == row[name] != ""}))


def _read_parents(table: Table) -> dict[int, tuple[int, str]]:
    child, parent, name = (
        find_added_column(table, [column]) or 0
        for column in ("cluster", "coarser_cluster", "coarser_cluster_name")
    )
    if not child < parent < name:  # Any such columns are from the input.
        return {}
    return {int(row[child]): (int(row[parent]), row[name]) for row in table.rows if row[parent]}
