"""What `assign --to` names: a stored model, an earlier table of clusters or a labelled corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from textnature.api.earlier_clusters import read_earlier_clusters
from textnature.cli.options import ReadOptions
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io import CLUSTERS_FILENAME
from textnature.io.origin import Origin
from textnature.io.records import Skipped
from textnature.io.tables.formats import TABLE_READERS
from textnature.measures.registry import parse_measure
from textnature.model import MODEL_FILENAME
from textnature.model.file_format import has_model_signature
from textnature.model.model import Model
from textnature.model.table_layout import SourceColumns
from textnature.storage.manifest import hash_file


@dataclass(frozen=True)
class Known:
    source: Corpus | Model
    columns: SourceColumns
    # The name of each cluster by its number; empty for labels.
    names: Mapping[str, str]
    paths: Sequence[Path]
    # The settings of an earlier run that is fitted again.
    origin: Origin = field(default_factory=Origin)
    skipped: Sequence[Skipped] = ()
    notes: Sequence[str] = ()


def read_known(
    path: Path,
    reading: ReadOptions,
    measure: str | None,
    needs_refit: bool,
    text_columns: list[str] | None,
    texts_directory: Path | None,
    encoder: str | None,
) -> Known:
    """A run's model is used, with any edits in its table, unless options call for another fit."""
    table_path = path / CLUSTERS_FILENAME if path.is_dir() else path
    model_path = table_path.with_name(MODEL_FILENAME)
    if path.suffix.lower() == Path(MODEL_FILENAME).suffix or has_model_signature(path):
        return _describe_model(Model.load(path), path)
    ignores_model = reading.label or (needs_refit and table_path.exists())
    if table_path.name == CLUSTERS_FILENAME and model_path.is_file() and not ignores_model:
        model = Model.load(model_path)
        if path.is_dir() and not table_path.exists():
            return _describe_model(model, model_path)
        if measure is None or str(parse_measure(measure)) == model.measure:
            if hash_file(table_path) == model.table_sha256:
                return _describe_model(model, model_path)
            if known := _apply_table_edits(table_path.parent, encoder):
                return known
    if not reading.label:
        earlier = read_earlier_clusters(path, tuple(text_columns or ()), texts_directory)
        if earlier:
            return _describe_corpus(earlier.corpus, earlier.names)
    if texts_directory:
        raise InputError(f"{path} is not read as a clusters.csv; leave out --texts.")
    is_table = path.suffix.lower() in TABLE_READERS
    text = (text_columns or reading.text) if is_table else text_columns
    header = reading.header if is_table else None
    reading = replace(reading, text=text, id=None, header=header, no_labels=False)
    return _describe_corpus(reading.read([path]), {})


def _apply_table_edits(directory: Path, encoder: str | None) -> Known | None:
    """`revise --from` in memory. None if the table has other rows, or labels as numbers."""
    from textnature.revision.cluster_table import ClusterTable
    from textnature.revision.edits import Editor
    from textnature.revision.stored_run import StoredRun, UnmatchedTableError

    try:
        has_numbers = ClusterTable.read(directory / CLUSTERS_FILENAME).read_level() is not None
    except InputError:
        return None  # Reading it as a labelled corpus reports any fault.
    if not has_numbers:
        return None
    run = StoredRun.read(directory, None, encoder)
    try:
        editor = Editor(run, vectors=None, seed=0)
    except UnmatchedTableError:
        return None
    editor.apply_table(run.table)
    model = replace(editor.model, table_layout=run.model.table_layout)
    notes = [f"{run.table.path}: {change}" for change in editor.changes]
    if notes:
        notes.append(f"textnature revise {directory} --from {run.table.path} stores these edits.")
    known = _describe_model(model, directory / MODEL_FILENAME)
    return replace(known, paths=[*known.paths, run.table.path], notes=notes)


def _describe_model(model: Model, path: Path) -> Known:
    names = {str(number): name for number, name in model.name_by_number.items()}
    return Known(model, model.columns, names, [path])


def _describe_corpus(corpus: Corpus, names: Mapping[str, str]) -> Known:
    notes = list(corpus.notes)
    if unlabelled_count := corpus.labels.count(None):
        notes.append(f"documents with no label, which are not used: {unlabelled_count:,}.")
    if corpus.skipped:
        first = corpus.skipped[0]
        notes.append(f"skipped {len(corpus.skipped):,}, such as {first.id}: {first.reason}.")
    notes = [f"{corpus.name}: {note}" for note in notes]
    columns = SourceColumns.from_corpus(corpus)
    return Known(corpus, columns, names, corpus.sources, corpus.origin, corpus.skipped, notes)
