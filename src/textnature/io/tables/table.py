"""Rows of text cells under a header, independent of the file format."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from textnature.io.sources import limits
from textnature.io.tables.options import fold_name


@dataclass(frozen=True)
class Table:
    """Every row is as long as the header. All cells are as they were written."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    notes: tuple[str, ...] = ()
    # None unless the source is delimited text.
    separator: str | None = None
    # Whether formulas are known not to be escaped, as in a workbook that textnature wrote.
    is_verbatim: bool = False

    @staticmethod
    def from_records(
        records: Sequence[Mapping[str, object]], format_cell: Callable[[object], str]
    ) -> "Table":
        """A column for every key; nested keys are joined by dots."""
        records = [_flatten_record(record) for record in records]
        header = tuple(dict.fromkeys(key for record in records for key in record))
        limits.check_cell_count(len(header) * len(records))
        rows = (tuple([format_cell(record.get(key)) for key in header]) for record in records)
        return Table(header, tuple(rows))

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        """The column names in options and messages."""
        return tuple(cell.strip() or f"column {n}" for n, cell in enumerate(self.header, 1))

    def get_column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


def stack_tables(tables: Mapping[str, Table], source_column: str) -> Table:
    """One table from several, with a last column for the name of each row's own table."""
    first = next(iter(tables.values()))
    if len(tables) == 1:
        return first
    keys = {
        name: deduplicate_names([*map(fold_name, table.column_names)])
        for name, table in tables.items()
    }
    header: dict[str, str] = {}
    for name, table in tables.items():
        for key, cell in zip(keys[name], table.header, strict=True):
            header.setdefault(key, cell)
    while fold_name(source_column) in header:
        source_column = f"source {source_column}"
    limits.check_cell_count(len(header) * sum(len(table.rows) for table in tables.values()))
    rows = []
    for name, table in tables.items():
        for row in table.rows:
            cells = dict(zip(keys[name], row, strict=True))
            rows.append((*[cells.get(key, "") for key in header], name))
    notes = tuple(dict.fromkeys(note for table in tables.values() for note in table.notes))
    return replace(first, header=(*header.values(), source_column), rows=tuple(rows), notes=notes)


def _flatten_record(record: Mapping[str, object]) -> Mapping[str, object]:
    flat: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells = {f"{key}.{inner}": cell for inner, cell in _flatten_record(value).items()}
            # The key "a.b" and the key "b" inside "a" must not share a column.
            if cells.keys().isdisjoint(record):
                flat |= cells
                continue
        flat[key] = value
    return flat


def deduplicate_names(names: Sequence[str]) -> tuple[str, ...]:
    """Turn the second `a` into `a (2)`, avoiding every name that is already in use."""
    used_names = set(names)
    if len(used_names) == len(names):
        return tuple(names)
    counts: Counter[str] = Counter()
    unique_names = []
    for name in names:
        counts[name] += 1
        unique_name = name
        if counts[name] > 1:
            while (unique_name := f"{name} ({counts[name]})") in used_names:
                counts[name] += 1
            used_names.add(unique_name)
        unique_names.append(unique_name)
    return tuple(unique_names)


def has_content(row: Sequence[str]) -> bool:
    return any(map(str.strip, row))
