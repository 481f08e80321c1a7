"""Which columns of a table hold the text, the label and the id."""

import re
from collections.abc import Collection, Sequence

from textnature.exceptions import InputError
from textnature.io.tables.cells import (
    MAX_NAME_LENGTH,
    MISSING_VALUES,
    has_digit,
    is_address,
    is_categorical,
    is_date_or_amount,
    is_majority,
    is_number,
    is_short_phrase,
    is_token,
)
from textnature.io.tables.options import ID_NAMES, LABEL_NAMES, TEXT_NAMES, fold_name
from textnature.io.tables.table import Table

# The column with the most text is the only candidate if it exceeds every other by this factor.
_MIN_TEXT_RATIO = 3
_MAX_LISTED_COLUMNS = 12


def find_column(name: str, table: Table, column_name: str) -> int:
    """The column with this name, else with it in another case or spacing, else at this number."""
    indices = range(len(table.column_names))
    matches = (
        [index for index in indices if table.column_names[index] == column_name]
        or select_by_name(table, indices, {fold_name(column_name)})
        or [index for index in indices if str(index + 1) == column_name]
    )
    if not matches:
        raise InputError(
            f"{name} has no column '{column_name}'; choose {format_columns(table, indices)}."
        )
    if len(matches) > 1:
        raise InputError(
            f"{name} has several columns named '{column_name}'; "
            f"select one by its number, such as {matches[0] + 1}."
        )
    return matches[0]


def list_text_candidates(table: Table, indices: list[int]) -> list[int]:
    """Those of `indices` that may hold the text."""
    if named_columns := select_by_name(table, indices, {"text"}):
        return named_columns
    reserved_columns = select_by_name(table, indices, LABEL_NAMES | ID_NAMES)
    sizes = {
        index: _count_text_characters(table.get_column(index))
        for index in indices
        if index not in reserved_columns
    }
    max_size = max(sizes.values(), default=0)
    largest = [index for index, size in sizes.items() if size * _MIN_TEXT_RATIO >= max_size]
    return select_by_name(table, largest, TEXT_NAMES) or largest or indices


def list_key_columns(table: Table, indices: list[int]) -> list[int]:
    """Those of `indices` that can identify rows, most likely first."""
    named_columns = select_by_name(table, indices, ID_NAMES)
    named_columns += [
        i for i in indices if re.search(r"[\W_](?i:id)$|[a-z]I[Dd]$", table.column_names[i])
    ]
    if 0 in indices and not select_by_name(table, [0], LABEL_NAMES):
        named_columns.append(0)
    unique = [index for index in named_columns if _is_unique(table.get_column(index))]
    return list(dict.fromkeys(select_by_name(table, indices, {"id"}) + unique))


def guess_id_column(table: Table, indices: list[int]) -> int | None:
    """Ids are shown everywhere, so e-mail addresses and subjects are never chosen."""
    for index in list_key_columns(table, indices):
        name = fold_name(table.column_names[index])
        column = table.get_column(index)
        if name in ("subject", "title") or any(map(is_address, column)):
            continue
        if name in ID_NAMES or name.endswith("id") or all(is_token(x) for x in column if x):
            return index
    return None


def guess_label_column(table: Table, indices: list[int]) -> tuple[int | None, list[str]]:
    """The column, if exactly one of `indices` is likely, and notes on any ambiguity."""
    if named_columns := select_by_name(table, indices, {"label"})[:1]:
        return named_columns[0], []

    def is_label_candidate(index: int) -> bool:
        column = table.get_column(index)
        return not is_majority(column, lambda cell: is_date_or_amount(cell) or is_address(cell))

    named_columns = select_by_name(table, indices, LABEL_NAMES)
    if len(valid_columns := list(filter(is_label_candidate, named_columns))) == 1:
        return valid_columns[0], []
    candidates = named_columns or [
        index
        for index in indices
        if is_categorical(column := table.get_column(index))
        and len(set(column) - MISSING_VALUES) > 1
        and is_label_candidate(index)
    ]
    if not candidates:
        return None, []
    column_list = format_columns(table, candidates)
    if (
        not named_columns
        and len(candidates) == 1
        and _contains_category_names(table.get_column(candidates[0]))
    ):
        return candidates[0], [
            f"Labels come from the column {column_list}; --no-labels ignores it."
        ]
    return None, [f"Labels could be in {column_list}; --label chooses a column."]


def select_by_name(
    table: Table, indices: Sequence[int], folded_names: Collection[str]
) -> list[int]:
    return [index for index in indices if fold_name(table.column_names[index]) in folded_names]


def format_columns(table: Table, indices: Sequence[int], conjunction: str = "or") -> str:
    names = [f"'{table.column_names[index][:MAX_NAME_LENGTH]}'" for index in indices]
    if len(names) > _MAX_LISTED_COLUMNS:
        names[_MAX_LISTED_COLUMNS:] = ["others"]
    return f" {conjunction} ".join(names)


def _count_text_characters(column: list[str]) -> int:
    """Characters in distinct cells, except numbers and what look like links, dates and keys."""
    return sum(
        len(cell)
        for cell in set(column)
        if not is_number(cell) and not re.fullmatch(r"(?=.*[\d/@])[!-~]{1,300}", cell[:301])
    )


def _is_unique(column: list[str]) -> bool:
    return len(set(column)) == len(column) and max(map(len, column)) <= MAX_NAME_LENGTH


def _contains_category_names(column: list[str]) -> bool:
    """Whether no cell is empty, since labels would be predicted there, and most are plain names."""

    def is_name(cell: str) -> bool:
        return is_short_phrase(cell) and (
            not has_digit(cell) or re.fullmatch(r"-?[^\W\d]*\d\d?[^\W\d]*", cell) is not None
        )

    return MISSING_VALUES.isdisjoint(column) and is_majority(column, is_name)
