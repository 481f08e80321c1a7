"""A worksheet, stored sparsely so that a stray cell in a far corner costs nothing."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from textnature.io.sources import limits
from textnature.io.tables.header import Grid

DAMAGED = "not a workbook, damaged, or protected by a password"
# The name and the first columns of the summary in a workbook that textnature writes.
SUMMARY_SHEET_NAME = "Summary"
SUMMARY_HEADER = ("Group", "Theme", "Documents", "Share")
# A longer run of empty columns leads to a stray cell, and is dropped.
_MAX_EMPTY_COLUMN_COUNT = 10


@dataclass
class Sheet:
    """Rows and columns are indexed from 0."""

    name: str
    is_hidden: bool = False
    # Row index to column index to text, for cells that are not empty.
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    # (first row, last row, first column) of each merged range.
    merged_ranges: list[tuple[int, int, int]] = field(default_factory=list)

    @property
    def is_summary(self) -> bool:
        """Recognized by its content, which survives saving in another program or format."""
        header = tuple(self.cells.get(0, {}).values())
        return self.name == SUMMARY_SHEET_NAME and header[: len(SUMMARY_HEADER)] == SUMMARY_HEADER

    def count_characters(self) -> int:
        return sum(sum(map(len, row.values())) for row in self.cells.values())

    def to_grid(self, file_name: str) -> Grid:
        indices = sorted(i for i, row in self.cells.items() if any(map(str.strip, row.values())))
        rows = [self.cells[index] for index in indices]
        used = sorted({column for row in rows for column in row})
        columns = used[:1]
        for left, right in pairwise(used):
            is_near = right - left <= _MAX_EMPTY_COLUMN_COUNT + 1
            columns += range(left + 1, right + 1) if is_near else [right]
        limits.check_cell_count(len(rows) * len(columns))
        merged_cells = [
            (range(bisect_left(indices, first), bisect_right(indices, last)), columns.index(column))
            for first, last, column in self.merged_ranges
            if self.cells.get(first, {}).get(column, "").strip()
        ]
        dense_rows = [[row.get(column, "") for column in columns] for row in rows]
        name = f"{file_name} (sheet '{self.name}')"
        return Grid(name, dense_rows, [index + 1 for index in indices], merged_cells)
