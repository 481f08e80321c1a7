"""The output directory of `cluster` or `analyze`, read for editing."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from textnature.api.earlier_clusters import read_earlier_clusters
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.io import CLUSTERS_FILENAME
from textnature.io.origin import Origin
from textnature.io.tables.column_roles import select_by_name
from textnature.io.tables.label_table import find_added_column
from textnature.io.tables.options import fold_name
from textnature.io.tables.table import deduplicate_names
from textnature.io.tables.table_corpus import read_ids
from textnature.model import MODEL_FILENAME
from textnature.model.baseline import UNASSIGNED
from textnature.model.model import Model
from textnature.model.training import TrainingSet
from textnature.output.table_history import HISTORY_FILENAME, TableHistory, TableVersion
from textnature.revision.cluster_table import ClusterTable, parse_number
from textnature.revision.hierarchy import Hierarchy, Level
from textnature.storage.manifest import hash_file


class UnmatchedTableError(InputError):
    """The rows of an edited clusters.csv cannot be matched with those that were written."""


@dataclass(frozen=True, eq=False)
class StoredRun:
    """Its documents are the rows of `table` that were not skipped."""

    directory: Path
    model: Model
    table: ClusterTable
    origin: Origin
    # In place of the directory of texts that `origin` records.
    texts_directory: Path | None

    @classmethod
    def read(
        cls, directory: Path, texts_directory: Path | None, encoder: EncoderName | None
    ) -> Self:
        for name in (CLUSTERS_FILENAME, MODEL_FILENAME):
            if not (directory / name).is_file():
                raise InputError(
                    f"{directory} has no {name}; name a directory that analyze -o or cluster -o "
                    "wrote, or run one of them again."
                )
        model = Model.load(directory)
        return cls(
            directory,
            model if encoder is None else model.with_encoder(encoder),
            ClusterTable.read(directory / CLUSTERS_FILENAME),
            Origin.read(directory),
            texts_directory,
        )

    @cached_property
    def is_edited(self) -> bool:
        """Whether the table was saved after textnature wrote it."""
        return hash_file(self.table.path) != self.model.table_sha256

    @cached_property
    def ids(self) -> tuple[str, ...]:
        ids = deduplicate_names(read_ids(self.table.table, self._find_id_column(self.table)))
        return tuple(ids[row] for row in self.table.document_rows)

    def read_ids(self, table: ClusterTable) -> list[str]:
        """The id cells of the documents of this run's table or a copy; none without the column."""
        index = self._find_id_column(table)
        ids = read_ids(table.table, index)
        return [] if index is None else [ids[row] for row in table.document_rows]

    @cached_property
    def history(self) -> TableHistory:
        if history := TableHistory.read(self.directory):
            return history
        if self.is_edited:
            raise UnmatchedTableError(
                f"{self.table.path} was edited, but its record {HISTORY_FILENAME} is missing; move "
                "it elsewhere, run analyze or cluster again, and give it as `from_table`."
            )
        return TableHistory(list(self.ids), [TableVersion.from_cells(self.table.read_cells())])

    @cached_property
    def input_indices(self) -> list[int]:
        """The index of each document in `history.ids`."""
        for normalize in (str, strip_leading_zeros):
            index_by_id = {normalize(id): index for index, id in enumerate(self.history.ids)}
            indices = [index_by_id.get(normalize(id), -1) for id in self.ids]
            if -1 not in indices and len(set(indices)) == len(indices):
                return indices
        if not self.is_edited and len(self.ids) == len(self.history.ids):
            return list(range(len(self.ids)))
        raise UnmatchedTableError(
            f"{self.table.path} has the id '{self.ids[int(np.argmin(indices))]}', which it was not "
            "written with; restore the ids, and remove added rows."
        )

    @cached_property
    def corpus(self) -> Corpus:
        """The documents as they were read. Edits that need no text do not load it."""
        earlier = read_earlier_clusters(self.table.path, (), self.texts_directory)
        assert earlier
        row_by_id = {id: row for row, id in enumerate(earlier.corpus.ids)}
        ids = [earlier.row_ids[row] for row in self.table.document_rows]
        if missing_ids := [id for id in ids if id not in row_by_id]:
            raise InputError(
                f"{self.table.path} has no text for '{missing_ids[0]}'; restore it, or delete "
                "that row."
            )
        return earlier.corpus.take(row_by_id[id] for id in ids)

    @cached_property
    def data(self) -> TrainingSet:
        preprocessor = self.model.preprocessor
        corpus, _ = preprocessor.transform(self.corpus)
        return TrainingSet(preprocessor, corpus, preprocessor.make_batch(corpus))

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The clusters as textnature last wrote them."""
        version = self.history.versions[-1]
        numbers = [parse_number(version.get_cells(i)[0]) or UNASSIGNED for i in self.input_indices]
        main = Level(np.array(numbers), self.model.name_by_number)
        return Hierarchy(main, self.table.read_levels())

    def _find_id_column(self, table: ClusterTable) -> int | None:
        name = "id" if self.origin.samples else self.origin.id
        if name is None:
            return find_added_column(table.table, ["id"])
        indices = range(len(table.table.header))
        return next(iter(select_by_name(table.table, indices, {fold_name(name)})), None)


def strip_leading_zeros(id: str) -> str:
    """A spreadsheet program saves the id 007 as 7."""
    return id.lstrip("0") if id.isdecimal() else id
