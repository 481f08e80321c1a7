"""Finding a table's header under any title rows, or finding that it has none.

A wrong guess loses rows, so a row is the header only on evidence that it differs from the rows
below it. Where that evidence is weak, InputError is raised.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, median_high
from typing import TypeAlias

from textnature.exceptions import InputError
from textnature.io.tables.cells import (
    MISSING_VALUES,
    has_digit,
    is_categorical,
    is_number,
    is_short_phrase,
    is_token,
)
from textnature.io.tables.options import NO_HEADER, TableOptions, fold_name, is_known_name
from textnature.io.tables.table import Table

Row: TypeAlias = Sequence[str]

SAMPLE_ROW_COUNT = 500
_MAX_TITLE_ROW_COUNT = 30
# Above a header that is not known by its names, more rows of full width than this are data.
_MAX_WIDE_TITLE_ROW_COUNT = 3
# Scores for the evidence that a cell is a column's name. Those of a row's cells add up.
_WEAK = 1
_STRONG = 2
_MAX_SIMILAR_FRACTION = 0.02


@dataclass(frozen=True)
class Grid:
    """The rows of a file that are not empty, which may differ in length."""

    name: str
    rows: Sequence[Row]
    # From 1, counting the empty rows too.
    row_numbers: Sequence[int]
    # For each cell that is merged over several rows: their indices in `rows`, and its column.
    merged_cells: Sequence[tuple[range, int]] = ()


def build_table(grid: Grid, options: TableOptions) -> Table:
    """Raises InputError if the header is ambiguous."""
    rows = grid.rows
    if not rows:
        return Table((), ())
    index = find_header(grid, options)
    header = () if index is None else rows[index]
    body = _fill_merged_cells(grid, 0 if index is None else index + 1)
    width = max(map(_measure_width, [header, *body]))
    notes = []
    names = [*filter(options.is_column_name, header)]
    is_certain = _are_conclusive(names, options) or "text" in map(fold_name, names)
    if options.header is None and not is_certain:
        subject = "No row" if index is None else f"The row {_quote_row(header)}"
        notes.append(f"{subject} is taken as the header; --header gives its number, or 0 for none.")
    if index:
        notes.append(f"Left out the rows above the header, from {_quote_row(rows[0])} on.")
    if has_row_names(header, body):
        header = ["", *header]
    padding = ("",) * width
    header = (*map(str, header or create_default_header(width)), *padding)[:width]
    return Table(header, tuple((*row, *padding)[:width] for row in body), tuple(notes))


def create_default_header(count: int) -> list[str]:
    """The header of a table that has none."""
    return [f"column {number}" for number in range(1, count + 1)]


def find_header(grid: Grid, options: TableOptions) -> int | None:
    """The header's index in `grid.rows`, or None if every row is data."""
    if options.header is not None:
        return _locate_row(grid, options.header)
    rows = grid.rows[:SAMPLE_ROW_COUNT]
    first_index = _find_full_row(rows)
    named_index = find_named_header(rows, options)
    if named_index is not None and named_index <= first_index:
        return named_index
    if (
        index := _find_header_under_wide_titles(grid, first_index, named_index, options)
    ) is not None:
        return index
    evidence = _score_header(rows[first_index], rows[first_index + 1 :])
    if evidence == _WEAK:
        raise _create_ambiguity_error(grid, first_index)
    return first_index if evidence else None


def find_named_header(rows: Sequence[Row], options: TableOptions) -> int | None:
    """The index of the first row with known column names, whatever stands above it."""
    rows = rows[:SAMPLE_ROW_COUNT]
    min_cell_count = min(2, median_high(map(_count_cells, rows or [()])))
    for index, row in enumerate(rows[:_MAX_TITLE_ROW_COUNT]):
        if not any(map(options.is_column_name, row)) or _count_cells(row) < min_cell_count:
            continue
        rows_below = rows[index + 1 :]
        # A name that is also a category, such as the label "review", is a value.
        names = [
            cell
            for cell, column in _pair_with_columns(row, rows_below)
            if options.is_column_name(cell) and not (cell in column and is_categorical(column))
        ]
        if not names:
            continue
        if _are_conclusive(names, options):
            is_header = index == 0 or not _matches_columns(row, rows_below)
        elif index == 0 and fold_name(names[0]) == "text" and not has_digit(row[0]):
            is_header = all(map(is_short_phrase, row)) or _score_header(row, rows_below) >= _STRONG
        else:
            is_header = all(map(is_short_phrase, row)) and not _resembles_data(row, rows_below)
        if is_header:
            return index
    return None


def has_row_names(header: Row, body: Sequence[Row]) -> bool:
    """Whether each row starts with a name that has no cell in the header, as R writes tables."""
    return (
        bool(header and body)
        and all(len(row) == len(header) + 1 and not row[-1].startswith(" ") for row in body)
        and len({row[0] for row in body if is_short_phrase(row[0])}) == len(body)
        and any(row[-1] for row in body)
    )


def _fill_merged_cells(grid: Grid, start: int) -> list[Row]:
    """The rows from index `start`, with each merged cell that begins there repeated in its rows."""
    rows = list(grid.rows)
    for indices, column in grid.merged_cells:
        for index in indices[1:] if indices.start >= start else ():
            cell = rows[indices.start][column]
            rows[index] = [*rows[index][:column], cell, *rows[index][column + 1 :]]
    return rows[start:]


def _locate_row(grid: Grid, row_number: int) -> int | None:
    if row_number == NO_HEADER:
        return None
    if row_number not in grid.row_numbers:
        raise InputError(
            f"Row {row_number} of {grid.name} is empty; set `header` to the number of the row "
            "with the column names, or to 0 for no header."
        )
    return grid.row_numbers.index(row_number)


def _find_full_row(rows: Sequence[Row]) -> int:
    """The index of the first row that is as wide as most are. Narrower ones may be titles."""
    width = median_high(map(_measure_width, rows))
    cell_count = min(2, median_high(map(_count_cells, rows)))
    is_full = (_measure_width(row) >= width and _count_cells(row) >= cell_count for row in rows)
    return next((index for index, full in enumerate(is_full) if full), 0)


def _find_header_under_wide_titles(
    grid: Grid, first_index: int, named_index: int | None, options: TableOptions
) -> int | None:
    """A header below row `first`, where the rows between are titles that span the table."""
    rows = grid.rows[:SAMPLE_ROW_COUNT]
    gaps = [after - before for before, after in pairwise(grid.row_numbers[:SAMPLE_ROW_COUNT])]

    def follows_data(index: int) -> bool:
        return any(_matches_columns(row, rows[index + 1 :]) for row in rows[first_index:index])

    if named_index and _are_conclusive(
        [*filter(options.is_column_name, rows[named_index])], options
    ):
        if follows_data(named_index):
            raise _create_ambiguity_error(grid, named_index)
        return named_index
    for index, row in list(enumerate(rows))[
        first_index + 1 : first_index + 1 + _MAX_WIDE_TITLE_ROW_COUNT
    ]:
        follows_empty_row = gaps[index - 1] > median(gaps)
        if not (index == named_index or follows_empty_row) or follows_data(index):
            continue
        if index == named_index and follows_empty_row:
            return index
        if _score_header(row, rows[index + 1 :]) >= _STRONG:
            if follows_empty_row and _count_cells(row) > 1 and all(map(is_short_phrase, row)):
                return index
            raise _create_ambiguity_error(grid, index)
    return None


def _are_conclusive(names: Sequence[str], options: TableOptions) -> bool:
    return len(names) > 1 or any(map(options.is_requested_name, names))


def _score_header(row: Row, rows_below: Sequence[Row]) -> int:
    """The total score of the cells of `row`; at most _WEAK if any cell resembles data."""
    cells = [cell for cell in row if cell]
    if len(cells) > 1 and cells == [*map(str, range(len(cells)))]:
        return _STRONG  # pandas numbers the columns that have no name.
    pairs = list(_pair_with_columns(row, rows_below))
    if _resembles_data(row, rows_below):
        scores = (_score_name(cell, column) for cell, column in pairs if not is_categorical(column))
        return _WEAK if _STRONG in scores else 0
    evidence = sum(_score_name(cell, column) for cell, column in pairs)
    return evidence or (_WEAK if any(_is_survey_question(*pair) for pair in pairs) else 0)


def _is_survey_question(cell: str, column: Sequence[str]) -> bool:
    question_count = sum(other.endswith("?") for other in column)
    return cell.endswith("?") and question_count < _MAX_SIMILAR_FRACTION * len(column)


def _score_name(cell: str, column: Sequence[str]) -> int:
    if len(column) < 2 or cell in MISSING_VALUES or is_number(cell):
        return 0
    if not has_digit(cell) and all(is_number(x) or (is_token(x) and has_digit(x)) for x in column):
        return _STRONG
    if not is_short_phrase(cell):
        return _WEAK if is_categorical(column) else 0
    words = re.findall(r"\w+", cell)
    if words and (len(words) == 1 or is_known_name(words[-1])):
        # The fraction of similar cells estimates the probability that this one is data.
        similar_count = sum(
            len(other) <= 2 * len(cell) and len(other.split()) <= len(words) for other in column
        )
        if similar_count <= _MAX_SIMILAR_FRACTION * len(column):
            return _STRONG
    is_short = 3 * len(cell) < median(map(len, column))
    return _WEAK if is_short or is_categorical(column) else 0


def _resembles_data(row: Row, rows_below: Sequence[Row]) -> bool:
    return any(map(is_number, row)) or _matches_columns(row, rows_below)


def _matches_columns(row: Row, rows_below: Sequence[Row]) -> bool:
    """Whether a cell recurs in its column, or is a code of the same form as most others there."""
    for cell, column in _pair_with_columns(row, rows_below):
        if cell in column:
            return True
        if is_token(cell) and has_digit(cell):
            pattern = re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", cell))))
            if sum(bool(pattern.fullmatch(other)) for other in column) > len(column) / 2:
                return True
    return False


def _pair_with_columns(row: Row, rows_below: Sequence[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each filled cell of `row` with the filled cells under it, except in repeats of `row`."""
    rows_below = [other for other in rows_below if other != row]
    for index, cell in enumerate(row):
        if cell.strip():
            yield cell, [r[index] for r in rows_below if index < len(r) and r[index].strip()]


def _create_ambiguity_error(grid: Grid, index: int) -> InputError:
    number = grid.row_numbers[index]
    return InputError(
        f"Row {number} of {grid.name}, {_quote_row(grid.rows[index])}, may be the header or data; "
        f"pass `header={number}`, another row number, or 0 for no header."
    )


def _count_cells(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _measure_width(row: Row) -> int:
    """The length without trailing empty cells."""
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width


def _quote_row(row: Row) -> str:
    return repr(", ".join(filter(None, row))[:60])
