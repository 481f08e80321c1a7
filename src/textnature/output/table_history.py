"""The hidden record of a clusters.csv's cells, against which the user's edits are found."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeAlias

import msgspec

HISTORY_FILENAME = ".textnature-history.json"
_MAX_VERSION_COUNT = 20

# The cells of `cluster` and `cluster_name`.
Cells: TypeAlias = tuple[str, str]


class TableVersion(msgspec.Struct, frozen=True):
    distinct_cells: list[Cells]
    # For each document, an index into `distinct_cells`.
    indices: list[int]

    @classmethod
    def from_cells(cls, cells: Iterable[Cells]) -> Self:
        index_by_cells: dict[Cells, int] = {}
        indices = [index_by_cells.setdefault(pair, len(index_by_cells)) for pair in cells]
        return cls(list(index_by_cells), indices)

    def get_cells(self, document: int) -> Cells:
        return self.distinct_cells[self.indices[document]]


class TableHistory(msgspec.Struct, frozen=True):
    # The documents in input order, as in result.json, however the table was sorted since.
    ids: list[str]
    # The tables that were written, and the edited copies that were read. The last is the present.
    versions: list[TableVersion]

    @classmethod
    def read(cls, directory: Path) -> Self | None:
        """None if the file is missing or damaged."""
        with suppress(OSError, msgspec.DecodeError):
            history = msgspec.json.decode((directory / HISTORY_FILENAME).read_bytes(), type=cls)
            if history.versions and all(
                len(version.indices) == len(history.ids)
                and set(version.indices) <= set(range(len(version.distinct_cells)))
                for version in history.versions
            ):
                return history
        return None

    def append(self, version: TableVersion) -> Self:
        versions = [*(other for other in self.versions if other != version), version]
        return type(self)(self.ids, versions[-_MAX_VERSION_COUNT:])

    def find_base(self, cells: Mapping[int, Cells]) -> TableVersion:
        """The latest of the versions from which the fewest of `cells`, by document, differ."""

        def count_differences(version: TableVersion) -> int:
            return sum(
                cell != old_cell
                for document, pair in cells.items()
                for cell, old_cell in zip(pair, version.get_cells(document), strict=True)
            )

        return min(reversed(self.versions), key=count_differences)

    def to_files(self) -> dict[str, bytes]:
        # A file name that is not valid Unicode holds lone surrogates.
        ids = [id if id.isascii() else id.encode(errors="replace").decode() for id in self.ids]
        return {HISTORY_FILENAME: msgspec.json.encode(type(self)(ids, self.versions))}
