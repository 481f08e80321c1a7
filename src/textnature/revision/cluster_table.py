"""A clusters.csv as cells, so that its result columns change and the user's own do not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from textnature.exceptions import InputError
from textnature.io.tables.label_table import find_added_column, read_table
from textnature.io.tables.options import TableOptions
from textnature.io.tables.table import Table
from textnature.model.baseline import UNASSIGNED
from textnature.output.table import make_unique_name
from textnature.output.table_history import Cells
from textnature.revision.hierarchy import LEVEL_NAMES, Hierarchy, Level

_PREFIX_BY_LEVEL = {name: f"{name}_" for name in LEVEL_NAMES}


@dataclass(frozen=True, eq=False)
class ClusterTable:
    path: Path
    table: Table
    # The index of the first result column.
    cluster_column: int

    @classmethod
    def read(cls, path: Path) -> Self:
        table = read_table(path, TableOptions(("cluster", "cluster_name")))
        cluster_column = find_added_column(table, ["cluster"])
        if cluster_column is None or find_added_column(table, ["cluster_name"]) is None:
            raise InputError(
                f"{path} lacks the column 'cluster' or 'cluster_name'; name a table that "
                "textnature wrote, with both columns and their names kept."
            )
        return cls(path, table, cluster_column)

    @cached_property
    def document_rows(self) -> list[int]:
        """The rows that were not skipped."""
        index = self.find_result_column("skipped")
        return [row for row, cells in enumerate(self.table.rows) if not (index and cells[index])]

    def find_result_column(self, name: str) -> int | None:
        index = find_added_column(self.table, [name])
        is_required = name in ("cluster", "cluster_name")
        return index if is_required or (index or 0) > self.cluster_column else None

    def get_cells(self, name: str) -> list[str]:
        """A result column's cell for each document; all empty if there is no such column."""
        index = self.find_result_column(name)
        rows = self.table.rows
        return ["" if index is None else rows[row][index].strip() for row in self.document_rows]

    def read_cells(self) -> list[Cells]:
        """Each document's number, in canonical spelling, and name."""
        numbers = (str(parse_number(cell) or cell) for cell in self.get_cells("cluster"))
        return list(zip(numbers, self.get_cells("cluster_name"), strict=True))

    def read_level(self, prefix: str = "") -> Level | None:
        """None unless the columns with `prefix` exist and hold cluster numbers."""
        numbers = [parse_number(cell) for cell in self.get_cells(f"{prefix}cluster")]
        if None in numbers or not any(numbers):
            return None
        array = np.array(numbers)
        names = zip(array.tolist(), self.get_cells(f"{prefix}cluster_name"), strict=True)
        return Level.from_numbers(array, dict(names))

    def read_levels(self) -> dict[str, Level]:
        levels = {name: self.read_level(prefix) for name, prefix in _PREFIX_BY_LEVEL.items()}
        return {name: level for name, level in levels.items() if level}

    def update(self, hierarchy: Hierarchy, other_columns: Mapping[str, Sequence[str]]) -> Table:
        """Replace result columns. Those of the levels follow `confidence`, as they first did."""
        columns = _format_level(hierarchy.main, "") | dict(other_columns)
        level_columns: dict[str, Sequence[str]] = {}
        for name, prefix in _PREFIX_BY_LEVEL.items():
            if name in hierarchy.levels:
                level_columns |= _format_level(hierarchy.levels[name], prefix)
        old_indices = {
            self.find_result_column(f"{prefix}{suffix}")
            for prefix in _PREFIX_BY_LEVEL.values()
            for suffix in ("cluster", "cluster_name")
        }
        name_by_index = {self.find_result_column(name): name for name in columns}
        last_index = self.find_result_column("confidence") or self.cluster_column + 1
        output = []
        for index, heading in enumerate(self.table.header):
            if index in name_by_index:
                output.append((heading, *self._expand(columns[name_by_index[index]])))
            elif index not in old_indices:
                output.append((heading, *self.table.get_column(index)))
            if index == last_index:
                used_names = [column[0] for column in output]
                output += [
                    (make_unique_name(name, used_names), *self._expand(cells))
                    for name, cells in level_columns.items()
                ]
        header, *rows = zip(*output, strict=True)
        return replace(self.table, header=header, rows=tuple(rows))

    def _expand(self, cells: Sequence[str]) -> list[str]:
        cell_by_row = dict(zip(self.document_rows, cells, strict=True))
        return [cell_by_row.get(row, "") for row in range(len(self.table.rows))]


def parse_number(cell: str) -> int | None:
    """UNASSIGNED for an empty cell, and None for other text. pandas saves 3 as 3.0."""
    digits = cell.removesuffix(".0")
    if digits.isdecimal() and len(digits) < 10:
        return int(digits)
    return None if cell else UNASSIGNED


def _format_level(level: Level, prefix: str) -> dict[str, Sequence[str]]:
    numbers = level.numbers.tolist()
    return {
        f"{prefix}cluster": [str(number) if number in level.names else "" for number in numbers],
        f"{prefix}cluster_name": [level.names.get(number, "") for number in numbers],
    }
