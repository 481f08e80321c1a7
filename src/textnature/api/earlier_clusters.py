"""An earlier clusters.csv as a corpus whose labels are its clusters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io import CLUSTERS_FILENAME
from textnature.io.origin import Origin
from textnature.io.tables.formats import TABLE_READERS
from textnature.io.tables.label_table import find_added_column, read_table
from textnature.io.tables.options import TableOptions, fold_name
from textnature.io.tables.result_table import TEXT_COLUMNS, join_long_cells, read_text_columns
from textnature.io.tables.table import Table
from textnature.io.tables.table_corpus import convert_table, read_ids, read_labels
from textnature.preprocessing.chunking import CHUNK_COLUMNS, split_into_chunks

# The columns that list the documents of a directory; a table's own columns include its texts.
_DIRECTORY_COLUMNS = {*CHUNK_COLUMNS, "label"}
_CLUSTER_COLUMNS = ("cluster", "cluster_name")


@dataclass(frozen=True)
class EarlierClusters:
    """The labels of `corpus` are the cluster numbers, which `names` explains."""

    corpus: Corpus
    names: Mapping[str, str]
    # The id in `corpus` of each row of the table.
    row_ids: Sequence[str]


def read_earlier_clusters(
    path: Path, text: tuple[str, ...] = (), texts: Path | None = None
) -> EarlierClusters | None:
    """None unless `path` is a clusters.csv, under any name and format, or a directory with one.

    `text` names its text columns, and `texts` the directory that it lists, in place of what the
    earlier run recorded. The corpus's origin has that run's settings.
    """
    if (path / CLUSTERS_FILENAME).is_file():
        path /= CLUSTERS_FILENAME
    if path.suffix.lower() not in TABLE_READERS or not path.is_file():
        return None
    try:
        table = read_table(path, TableOptions(_CLUSTER_COLUMNS))
    except InputError:
        if path.name == CLUSTERS_FILENAME:
            raise
        return None  # Reading it as a corpus, with the user's options, reports any fault.
    cluster_column, name_column = (
        find_added_column(table, [column]) for column in _CLUSTER_COLUMNS
    )
    if cluster_column is None or (
        name_column is None and find_added_column(table, [TEXT_COLUMNS]) is None
    ):
        return None
    origin = Origin.read(path.parent)
    labels = read_labels(table, cluster_column)
    input_table = Table(
        table.header[:cluster_column],
        tuple(row[:cluster_column] for row in join_long_cells(table).rows),
    )
    if input_table.header[:1] == ("id",) and set(input_table.header) <= _DIRECTORY_COLUMNS:
        row_ids = tuple(read_ids(table, 0))
        label_by_id = dict(zip(row_ids, labels, strict=True))
        corpus = _read_listed_files(path, label_by_id, origin, texts)
    else:
        recorded = read_text_columns(table, cluster_column)
        expected = origin.text if path.name == CLUSTERS_FILENAME else ()
        if not text and (missing := _list_missing(recorded or expected, input_table)):
            raise InputError(
                f"{path} was clustered by the column '{missing[0]}', which it no longer has; "
                "name its text columns with `known_text`."
            )
        corpus = _read_input_rows(path, input_table, text or recorded, origin)
        assert corpus.listing
        row_ids = corpus.listing.ids
        label_by_id = dict(zip(row_ids, labels, strict=True))
    corpus = replace(
        corpus,
        labels=tuple(map(label_by_id.get, corpus.ids)),
        label_source="the earlier groups",
        name=str(path),
        sources=(*corpus.sources, path.resolve()),
        origin=replace(origin, text=corpus.origin.text),
    )
    pairs = () if name_column is None else zip(labels, table.get_column(name_column), strict=True)
    # A row whose number was changed still has its former name, so the commonest name wins.
    names = {label: name for (label, name), _ in reversed(Counter(pairs).most_common()) if label}
    return EarlierClusters(corpus, names, row_ids)


def _list_missing(column_names: tuple[str, ...], table: Table) -> list[str]:
    present = set(map(fold_name, table.column_names))
    return [
        name for name in column_names if fold_name(name) not in present and not name.isdecimal()
    ]


def _read_listed_files(
    table: Path, label_by_id: Mapping[str, str | None], origin: Origin, texts: Path | None
) -> Corpus:
    paths = [texts] if texts else list(map(Path, origin.paths))
    if not paths or not all(path.exists() for path in paths):
        cause = f"they are no longer in {paths[0]}" if paths else "no record says where they are"
        raise InputError(f"{table} lists files, but {cause}; name their folder with `texts`.")
    corpus = Corpus.read(paths, binary=origin.binary)
    if origin.samples:
        corpus = split_into_chunks(corpus, origin.samples, origin.keep_shared_text)
    if missing := {id for id, label in label_by_id.items() if label} - set(corpus.ids):
        raise InputError(
            f"{table} lists {min(missing)}, which {corpus.name} lacks; delete that row, or name "
            "the right folder with `texts`."
        )
    return corpus


def _read_input_rows(path: Path, table: Table, text: tuple[str, ...], origin: Origin) -> Corpus:
    has_chunks = table.header[:2] == CHUNK_COLUMNS
    options = TableOptions(
        text,
        id="id" if has_chunks else None,
        guess_labels=False,
        reference_text_columns=origin.text,
    )
    source_ids = {row[0]: row[1] for row in table.rows} if has_chunks else {}
    corpus = Corpus(**vars(convert_table(str(path), table, options)))
    return replace(corpus, source_id_by_chunk=source_ids, notes=())
