"""Correcting the clusters of an output directory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from textnature.corpus.corpus import PathName
from textnature.exceptions import InputError
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.feature_extraction.encoder_vectors import VectorsLike
from textnature.model.baseline import UNASSIGNED
from textnature.model.model import Model
from textnature.output.suffixes import check_suffix
from textnature.revision.cluster_table import ClusterTable
from textnature.revision.edits import Editor
from textnature.revision.rewriting import rewrite_run
from textnature.revision.stored_run import StoredRun
from textnature.storage.destinations import check_output_file, check_replaceable
from textnature.utils.parallel import limit_threads
from textnature.utils.seeds import check_seed


@dataclass(frozen=True)
class RevisedRun:
    """The clusters after `revise`."""

    # A sentence for each change.
    changes: tuple[str, ...]
    # By cluster number.
    names: dict[int, str]
    sizes: dict[int, int]
    ids: tuple[str, ...] = field(repr=False)
    # None for a document that has no cluster.
    assignments: tuple[int | None, ...] = field(repr=False)
    model: Model
    # The files that were written, and sentences for the user.
    paths: tuple[Path, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        documents = zip(self.ids, self.assignments, strict=True)
        return {
            "changes": list(self.changes),
            "clusters": [
                {"cluster": number, "name": name, "size": self.sizes[number]}
                for number, name in self.names.items()
            ],
            "documents": [{"id": id, "cluster": number} for id, number in documents],
            "notes": list(self.notes),
        }


def revise(
    directory: PathName,
    *,
    rename: Mapping[int, str] | None = None,
    merge: Iterable[Sequence[int]] = (),
    split: int | Iterable[int] = (),
    drop: int | Iterable[int] = (),
    level: str | None = None,
    from_table: PathName | None = None,
    output: PathName | None = None,
    texts: PathName | None = None,
    encoder: EncoderName | None = None,
    vectors: VectorsLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> RevisedRun:
    """Edit clusters, and rewrite the model, the table and the page together.

    Clusters that are not named keep their numbers and members. The edits apply in the order
    `merge`, `split`, `drop`, `rename`. Nothing is written unless all of them are valid.

    Parameters
    ----------
    directory : str or path-like
        What `write_analysis`, ``analyze -o`` or ``cluster -o`` wrote.
    rename : mapping of int to str, optional
        New names, by cluster number.
    merge : iterable of sequences of int
        Groups of clusters to merge. The first of each keeps its number and name.
    split : int or iterable of int
        Clusters to divide in two. The smaller part gets a new number.
    drop : int or iterable of int
        Clusters to remove. Their documents, and new ones like them, get no cluster.
    level : {"coarser", "finer"}, optional
        Make that level the main one. It cannot be combined with other edits.
    from_table : str or path-like, optional
        The run's table, or a copy in any table format, with edited ``cluster`` or ``cluster_name``
        cells. It cannot be combined with other edits.
    output : str or path-like, optional
        An .xlsx file to which to write the table too, with a summary. It needs no edit.
    texts : str or path-like, optional
        The directory of files that the table lists, if it has moved.
    encoder, vectors
        As in `cluster`, for a model that was fitted with an encoder's directory or on vectors.
    seed : int
        The seed of all random choices.
    jobs : int, optional
        The number of cores to use; all by default.

    Returns
    -------
    RevisedRun
        The ``changes``, the clusters' ``names`` and ``sizes``, the ``assignments`` and the
        ``model``.

    Raises
    ------
    InputError
        If an edit is invalid or contradicts another, or if a file of the run was edited and is
        not `from_table`.
    """
    check_seed(seed)
    merge = list(merge)
    if any(np.ndim(group) == 0 for group in merge):
        raise InputError(f"`merge` takes groups of cluster numbers, as in [(2, 3)], got {merge}.")
    split = list(dict.fromkeys([split] if isinstance(split, int) else split))
    drop = list(dict.fromkeys([drop] if isinstance(drop, int) else drop))
    kind_count = bool(rename or merge or split or drop) + bool(level) + bool(from_table)
    if kind_count > 1 or not (kind_count or output):
        raise InputError(
            "Give any of `rename`, `merge`, `split` and `drop`, or else `level` alone, or "
            "`from_table` alone."
        )
    workbook = None if output is None else Path(output)
    if workbook:
        check_suffix(workbook, [".xlsx"], "the workbook")
        check_output_file(workbook, [Path(from_table)] if from_table else [])
        check_replaceable(workbook.parent, [workbook.name])
    run = StoredRun.read(Path(directory), None if texts is None else Path(texts), encoder)
    edited = None if from_table is None else _read_edited_table(run, Path(from_table))
    if run.is_edited and edited is not run.table:
        raise InputError(
            f"{run.table.path} was saved since textnature wrote it; first take it in with "
            f"`from_table={run.table.path}`."
        )
    with limit_threads(jobs):
        editor = Editor(run, vectors, seed)
        if edited:
            editor.apply_table(edited)
        elif level:
            editor.change_level(level)
        else:
            run.model.check_clusters([*split, *drop, *(rename or ())])  # As they are numbered now.
            editor.merge_clusters(merge)
            for number in split:
                editor.split_cluster(number)
            for number in drop:
                editor.drop_cluster(number)
            editor.rename_clusters(rename or {})
        model, paths = rewrite_run(editor, workbook)
    main = editor.hierarchy.main
    return RevisedRun(
        tuple(editor.changes),
        main.names,
        {number: int(np.count_nonzero(main.numbers == number)) for number in main.names},
        tuple(run.ids),
        tuple(None if number == UNASSIGNED else number for number in main.numbers.tolist()),
        model,
        paths,
        tuple(editor.notes),
    )


def _read_edited_table(run: StoredRun, path: Path) -> ClusterTable:
    is_own_table = path.is_file() and path.samefile(run.table.path)
    return run.table if is_own_table else ClusterTable.read(path)
