"""A corpus's documents by period and by the values of a column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from textnature.corpus.columns import ColumnLike, select_cells, select_column
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io.assembly import merge_case_variants
from textnature.io.tables.cells import MISSING_VALUES
from textnature.io.tables.column_roles import format_columns
from textnature.io.tables.dates.detection import list_date_columns
from textnature.io.tables.dates.parsing import DATE_ORDERS, AmbiguousDateOrderError, parse_dates
from textnature.io.tables.table import Table, deduplicate_names
from textnature.stats.periods import Unit, divide_into_periods, find_outliers
from textnature.stats.trends import Trend, find_trends

_MAX_FACET_VALUE_COUNT = 30
_MAX_QUOTED_LENGTH = 40


@dataclass(frozen=True)
class Timeline:
    """Consecutive periods, and the period of each document."""

    column: str
    # Whether the column was found, instead of being named by the user.
    is_inferred: bool
    unit: Unit
    # In ISO 8601.
    starts: tuple[str, ...]
    # Indices into `starts`; None for a document without a usable date.
    period_indices: tuple[int | None, ...] = field(repr=False)

    def find_trends(
        self, cluster_numbers: Sequence[int | None], groups: Sequence[int] | None = None
    ) -> tuple[Trend, ...]:
        return find_trends(cluster_numbers, self.period_indices, self.starts, groups)

    def to_dict(self) -> dict[str, Any]:
        sizes = Counter(self.period_indices)
        periods = [{"start": start, "size": sizes[i]} for i, start in enumerate(self.starts)]
        return {
            "column": self.column,
            "inferred": self.is_inferred,
            "unit": self.unit,
            "periods": periods,
        }


@dataclass(frozen=True)
class Facet:
    """The values of a column, the most frequent first, and the value of each document."""

    column: str
    values: tuple[str, ...]
    # Indices into `values`; None for an empty cell.
    value_indices: tuple[int | None, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"column": self.column, "values": list(self.values)}


def read_timeline(
    corpus: Corpus, date: ColumnLike | None = None, date_order: str | None = None
) -> tuple[Timeline | None, list[str]]:
    """Return the timeline, if the documents span several periods, and notes for the user.

    If `date` is None, a date column is searched for, and its faults become notes. Otherwise
    InputError is raised if it is missing, has no dates, or needs `date_order`.
    """
    if date_order not in (None, *DATE_ORDERS):
        raise InputError(f"`date_order` must be dmy, mdy or ymd, not '{date_order}'.")
    if date is not None:
        return _build_timeline(corpus, date, date_order)
    listing = corpus.listing
    if listing is None or not listing.text_columns or not set(corpus.ids) <= set(listing.ids):
        return None, []
    table = Table(listing.header, listing.rows)
    indices = [index for index in range(len(table.header)) if index not in listing.text_columns]
    candidates = list_date_columns(table, indices)
    if len(candidates) > 1:
        column_list = format_columns(table, candidates)
        return None, [f"Dates could be in {column_list}; for trends, --date chooses a column."]
    if not candidates:
        return None, ["No column has dates; --date names one."] if date_order else []
    try:
        return _build_timeline(corpus, candidates[0], date_order)
    except AmbiguousDateOrderError as error:
        return None, [error.to_note()]


def read_facet(corpus: Corpus, facet: ColumnLike | None) -> tuple[Facet | None, list[str]]:
    """Return the facet, unless `facet` is None, and notes for the user. Rare values are pooled."""
    if facet is None:
        return None, []
    column = select_column(corpus, facet, "facet")
    cells, _ = merge_case_variants(column.values)
    counts = Counter(filter(None, cells))
    if not counts:
        raise InputError(f"The column '{column.name}' is empty; choose another `facet`.")
    values = sorted(counts, key=lambda value: (-counts[value], value))
    index_by_value: dict[str | None, int] = {
        value: min(index, _MAX_FACET_VALUE_COUNT - 1) for index, value in enumerate(values)
    }
    notes = []
    if len(values) > _MAX_FACET_VALUE_COUNT:
        notes.append(
            f"The column '{column.name}' has {len(values):,} values; all but the "
            f"{_MAX_FACET_VALUE_COUNT - 1} most frequent are counted together."
        )
        values[_MAX_FACET_VALUE_COUNT - 1 :] = ["(other)"]
    if empty_count := cells.count(None):
        notes.append(f"Documents with no value in '{column.name}': {empty_count:,}.")
    value_indices = tuple(map(index_by_value.get, cells))
    return Facet(column.name, deduplicate_names(values), value_indices), notes


def _build_timeline(
    corpus: Corpus, date: ColumnLike | int, date_order: str | None
) -> tuple[Timeline | None, list[str]]:
    """An integer `date` is the index of an inferred column."""
    name, cells = select_cells(corpus, date, "date")
    times = np.array(parse_dates(cells, name, date_order), "datetime64[s]")
    is_empty = np.array([cell.strip() in MISSING_VALUES for cell in cells])
    is_parsed = ~np.isnat(times)
    if not is_parsed.any():
        example = _quote(cells[is_empty.argmin()])
        cause = "is empty" if is_empty.all() else f"has values such as {example}, and no dates"
        if isinstance(date, int):
            return None, [f"The column '{name}' {cause}."]
        raise InputError(f"The column '{name}' {cause}; `date` needs dates such as 2024-03-04.")
    is_outlier = np.zeros(len(cells), bool)
    is_outlier[is_parsed] = find_outliers(times[is_parsed])
    is_used = is_parsed & ~is_outlier
    unit, starts, indices = divide_into_periods(times[is_used])
    exclusions = {
        "is empty": is_empty,
        "is not a date": ~is_parsed & ~is_empty,
        "is far from the other dates": is_outlier,
    }
    notes = [
        f"Documents left out of the trends because '{name}' {reason}: {mask.sum():,}"
        + ("." if mask is is_empty else f", such as {_quote(cells[mask.argmax()])}.")
        for reason, mask in exclusions.items()
        if mask.any()
    ]
    if len(starts) == 1:
        return None, [*notes, f"The dates in '{name}' are too close together for trends."]
    period_indices = np.full(len(cells), None)
    period_indices[is_used] = indices.tolist()
    return Timeline(name, isinstance(date, int), unit, tuple(starts), tuple(period_indices)), notes


def _quote(cell: str) -> str:
    return f"'{cell.strip()[:_MAX_QUOTED_LENGTH]}'"
