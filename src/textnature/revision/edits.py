"""Each kind of edit, applied to a run's model and to its documents' clusters alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from textnature.exceptions import InputError
from textnature.feature_extraction.encoder_vectors import VectorsLike
from textnature.measures.registry import parse_measure
from textnature.model.baseline import UNASSIGNED
from textnature.model.cluster_training import fit_named_clusters
from textnature.model.model import Model
from textnature.output.table_history import Cells, TableHistory, TableVersion
from textnature.revision.cluster_table import ClusterTable, parse_number
from textnature.revision.descriptions import ClusterDescriber
from textnature.revision.edited_table import match_rows
from textnature.revision.hierarchy import Hierarchy, Level
from textnature.revision.stored_run import StoredRun
from textnature.revision.table_edits import (
    EditedRow,
    fold_cluster_name,
    interpret_edits,
    restore_name,
)
from textnature.utils.arrays import BoolArray, Ints

_KEYWORDS_PER_NAME = 3


@dataclass
class Editor:
    """The state of a run between edits, with a sentence for each change so far."""

    run: StoredRun
    vectors: VectorsLike | None
    seed: int

    def __post_init__(self) -> None:
        self.model: Model = self.run.model
        self.hierarchy: Hierarchy = self.run.hierarchy
        self.describer = ClusterDescriber(self.run)
        self.is_moved_by_user: BoolArray = np.zeros(len(self.run.ids), bool)
        self.history: TableHistory = self.run.history
        self.changes: list[str] = []
        self.notes: list[str] = []
        self._has_changed_level = False

    def name_categories(self) -> list[str | None] | None:
        """Each document's `predicted_label`, if the run had categories."""
        layout = self.run.model.table_layout
        if not layout or not layout.category_numbers:
            return None
        main = self.hierarchy.main
        if self._has_changed_level:  # The numbers are others, so the categories are told by name.
            old_names = set(map(self.run.model.name_by_number.get, layout.category_numbers))
            numbers = tuple(number for number, name in main.names.items() if name in old_names)
            layout = replace(layout, category_numbers=numbers)
        return layout.name_categories(main.numbers.tolist(), main.names)

    def merge_clusters(self, groups: Iterable[Sequence[int]]) -> None:
        """Groups that share a cluster are joined."""
        targets: dict[int, int] = {}
        for group in groups:
            self.run.model.merge_clusters(group)  # Checks the numbers as they were given.
            target, *sources = dict.fromkeys(targets.get(number, number) for number in group)
            if not sources:
                continue
            targets = {old: target if new in sources else new for old, new in targets.items()}
            targets |= dict.fromkeys(sources, target)
            source_list = " and ".join(map(self._format_cluster, sources))
            self.changes.append(f"Merged {source_list} into {self._format_cluster(target)}.")
            numbers = self.hierarchy.main.numbers
            self.model = self.model.merge_clusters(target, *sources)
            self._set_numbers(np.where(np.isin(numbers, sources), target, numbers))

    def drop_cluster(self, number: int) -> None:
        model = self.model.drop_cluster(number)
        numbers = self.hierarchy.main.numbers
        self.changes.append(
            f"Dropped {self._format_cluster(number)}; its documents have no group now: "
            f"{np.count_nonzero(numbers == number):,}."
        )
        self.model = model
        self._set_numbers(np.where(numbers == number, UNASSIGNED, numbers))

    def split_cluster(self, number: int) -> None:
        self.model.check_clusters([number])
        description = self._format_cluster(number)
        new_number = self.model.next_number
        self.model = self.model.split_cluster(
            number,
            self.run.corpus,
            vectors=self.vectors,
            stop_words=self.run.origin.stop_words,
            seed=self.seed,
        )
        numbers = self.hierarchy.main.numbers.copy()
        is_member = numbers == number
        for row, label in self.model.recall_labels(self.run.data.texts).items():
            if is_member[row] and label == new_number:
                numbers[row] = new_number
        self._set_numbers(numbers, is_member)
        parts = " and ".join(map(self._format_cluster, (number, new_number)))
        self.changes.append(f"Split {description} into {parts}.")

    def rename_clusters(self, names: Mapping[int, str]) -> None:
        for number, name in names.items():
            model = self.model.rename_cluster(number, name)
            self.changes.append(f"Renamed {self._format_cluster(number)} to '{name.strip()}'.")
            self.model = model
        for number in names:
            name = self.model.name_by_number[number]
            duplicate_numbers = [
                other_number
                for other_number, other in self.model.name_by_number.items()
                if fold_cluster_name(other) == fold_cluster_name(name)
            ]
            if duplicate_numbers[1:]:
                raise InputError(
                    f"Clusters {duplicate_numbers[0]} and {duplicate_numbers[1]} would both be "
                    f"named '{name}'; choose another name, or join them with `merge`."
                )
        self._set_numbers(self.hierarchy.main.numbers)

    def change_level(self, level_name: str) -> None:
        self.hierarchy = self.hierarchy.change_level(level_name)
        self._has_changed_level = True
        self._refit(self.hierarchy.main, max_retired_number=0)
        self.changes.append(f"The {level_name} level is now the main one, with its own numbers.")

    def apply_table(self, edited: ClusterTable) -> None:
        indices = match_rows(self.run, edited)
        is_copy = edited is not self.run.table
        old = self.hierarchy.main
        rows = self._find_edited_rows(indices, edited.read_cells(), is_copy)
        main = interpret_edits(old, rows, self.model.next_number)
        if not main.names:
            raise InputError(f"{edited.path} leaves no row in a cluster; fill in 'cluster'.")
        unnamed = [number for number, name in main.names.items() if not name]
        for number, keywords in self.describer.extract_keywords(main, unnamed).items():
            main.names[number] = ", ".join(keywords[:_KEYWORDS_PER_NAME]) or f"group {number}"
        self.is_moved_by_user = main.numbers != old.numbers
        self.changes += _describe_changes(old, main)
        if is_copy:
            self._rename_levels(edited, indices)
        elif deleted_count := self._count_deleted_rows():
            self.changes.append(f"Deleted rows, which have no group now: {deleted_count:,}.")
        if edited.path.suffix.lower() == ".xlsx":
            self.notes.append("Of a workbook, only the documents' groups are read, not a summary.")
        self.hierarchy = self.hierarchy.replace_main(main, self.is_moved_by_user)
        has_other_texts = not is_copy and not np.array_equal(
            np.unique(self.run.data.texts.digests), self.model.training_digests
        )
        if self.is_moved_by_user.any() or has_other_texts or main.names.keys() != old.names.keys():
            self._refit(main, self.model.next_number - 1)
        else:
            self.model = replace(self.model, names=tuple(main.names.values()))

    def _find_edited_rows(
        self, indices: list[int], cells: list[Cells], is_copy: bool
    ) -> dict[int, EditedRow]:
        """A three-way merge. A copy may be older than the table, or may have been read before."""
        input_indices = self.run.input_indices
        known_names = {name for v in self.history.versions for _, name in v.distinct_cells}
        names = {name: restore_name(name, known_names) for name in {name for _, name in cells}}
        edited = {
            input_indices[index]: (number, names[name])
            for index, (number, name) in zip(indices, cells, strict=True)
        }
        present = self.history.versions[-1]
        base = self.history.find_base(edited)
        # An earlier version that is put back as it was undoes the revisions since.
        if not is_copy and all(base.get_cells(i) == pair for i, pair in edited.items()):
            base = present
        if base is not present:
            self.notes.append(
                "That table is from before the last revision, so only the cells that were changed "
                "in it since were taken."
            )
        rows = {}
        for index in indices:
            document = input_indices[index]
            triples = zip(
                edited[document], base.get_cells(document), present.get_cells(document), strict=True
            )
            number, name = (now if cell == before else cell for cell, before, now in triples)
            is_removed = (parse_number(number) or 0) not in (0, *self.model.labels)
            if is_removed and any(number == pair[0] for pair in base.distinct_cells):
                raise InputError(
                    f"The row '{self.run.ids[index]}' was moved to cluster {number}, which has "
                    "since been removed; choose another."
                )
            rows[index] = EditedRow(self.run.ids[index], number, name)
        documents = range(len(self.history.ids))
        version = TableVersion.from_cells(edited.get(i, base.get_cells(i)) for i in documents)
        self.history = self.history.append(version)
        return rows

    def _count_deleted_rows(self) -> int:
        deleted = set(range(len(self.history.ids))) - set(self.run.input_indices)
        present = self.run.history.versions[-1]
        return sum(bool(present.get_cells(document)[0]) for document in deleted)

    def _rename_levels(self, edited: ClusterTable, indices: list[int]) -> None:
        """The other levels follow from the main one, so only their names can be edited."""
        for level_name, typed in edited.read_levels().items():
            level = self.hierarchy.levels.get(level_name)
            for number, name in typed.names.items() if level else ():
                assert level
                is_same_cluster = (level.numbers[indices] == number) == (typed.numbers == number)
                is_renamed = name and restore_name(name, level.names.values()) != level.names.get(
                    number
                )
                if is_renamed and is_same_cluster.all():
                    self.changes.append(f"Renamed the {level_name} group {number} to '{name}'.")
                    level.names[number] = name

    def _set_numbers(self, numbers: Ints, is_regrouped: BoolArray | None = None) -> None:
        main = Level.from_numbers(numbers, self.model.name_by_number)
        mask = np.zeros(len(numbers), bool) if is_regrouped is None else is_regrouped
        self.hierarchy = self.hierarchy.replace_main(main, mask)

    def _refit(self, main: Level, max_retired_number: int) -> None:
        """Fit the classifier again, on the features that the model already has."""
        data = self.run.data
        model = self.model
        if model.needs_vectors and self.vectors is None:
            raise InputError(
                f"The model was fitted on vectors; to regroup the rows of {self.run.table.path}, "
                "give textnature revise their `vectors`."
            )
        vectors = model.read_vectors(self.vectors, self.run.corpus)
        features = model.vectorize(data.texts, vectors)
        measure = parse_measure(model.measure)
        numbers = main.numbers.tolist()
        refitted = fit_named_clusters(
            data, measure, model.vectorizer, features, numbers, main.names
        )
        self.model = replace(refitted, columns=model.columns, max_retired_number=max_retired_number)

    def _format_cluster(self, number: int) -> str:
        return f"{number} ({self.model.name_by_number[number]})"


def _describe_changes(old: Level, new: Level) -> list[str]:
    changes = [
        f"Renamed {number} ({old.names[number]}) to '{name}'."
        if number in old.names
        else f"Added {number} ({name})."
        for number, name in new.names.items()
        if name != old.names.get(number)
    ]
    changes += [f"Removed {n} ({name})." for n, name in old.names.items() if n not in new.names]
    if moved_count := np.count_nonzero(new.numbers != old.numbers):
        changes.append(f"Documents that changed group: {moved_count:,}.")
    return changes
