"""The text of a table's cell, and what kind of value it holds."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Self

# The missing-value markers of R, SQL and spreadsheets.
MISSING_VALUES = frozenset(["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", r"\N"])
MAX_NAME_LENGTH = 100
EXCEL_EPOCH = datetime(1899, 12, 30)
_MAX_WORDS_IN_NAME = 4
_DATE_OR_AMOUNT = re.compile(
    r"\d\D+\d+\D+\d|\d{4}\D+\d|\d\D+\d{4}|\d\W\w{3,}\W\d\d|^\D{0,4}\d+[.,]\d+\D{0,4}$"
)


class NumberCell(str):
    """The displayed text of a workbook's numeric cell, which also has its stored value.

    The value of a date is its serial number in Excel's 1900 system.
    """

    __slots__ = ("is_date", "number_format", "value")
    value: float
    # None if the workbook has no format that Excel could apply.
    number_format: str | None
    is_date: bool

    @classmethod
    def create(cls, text: str, value: float, number_format: str | None, is_date: bool) -> Self:
        cell = cls(text)
        cell.value = value
        cell.number_format = number_format
        cell.is_date = is_date
        return cell


def is_number(cell: str) -> bool:
    """Whether a cell is a number, or a date or time that is written without words."""
    return re.fullmatch(r"[-+.,:/%\s]*\d[-+.,:/%\s\dTZeE]*", cell) is not None


def is_date_or_amount(cell: str) -> bool:
    """Matches digit groups, so it is language-independent. Excludes `18-24` and `1.2 Billing`."""
    return _DATE_OR_AMOUNT.search(cell[:MAX_NAME_LENGTH]) is not None


def is_address(cell: str) -> bool:
    """Whether a cell has an e-mail address."""
    return re.search(r"\w@[\w-]+\.\w", cell[: 3 * MAX_NAME_LENGTH]) is not None


def is_token(cell: str) -> bool:
    """Whether a cell is one ASCII word, such as a key or a file name."""
    return len(cell) <= MAX_NAME_LENGTH and re.fullmatch(r"\s*[!-~]+\s*", cell) is not None


def is_short_phrase(cell: str) -> bool:
    """Whether a cell could be a name rather than a sentence."""
    return (
        len(cell) <= MAX_NAME_LENGTH
        and len(cell.split()) <= _MAX_WORDS_IN_NAME
        and not re.search("[!。，！]|://", cell)
        and not (cell.endswith(".") and " " in cell)
    )


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def is_categorical(column: Sequence[str]) -> bool:
    """Whether the values are short and, on average, each occurs at least twice."""
    values = [cell for cell in column if cell not in MISSING_VALUES]
    return 0 < len(set(values)) <= len(values) / 2 and max(map(len, values)) <= MAX_NAME_LENGTH


def is_majority(column: Iterable[str], predicate: Callable[[str], bool]) -> bool:
    """Whether `predicate` is true of over half of the column's distinct values."""
    values = set(column) - MISSING_VALUES
    return sum(map(predicate, values)) > len(values) / 2


def is_missing(value: object) -> bool:
    """None, NaN, or one of pandas's markers (matched by name, to avoid importing pandas)."""
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or (isinstance(value, float) and value != value)
    )


def format_cell(value: object) -> str:
    """A Python value as the text of a cell. A list of strings is one text, one item per line."""
    if isinstance(value, str):
        return str(value)
    if is_missing(value):
        return ""
    if isinstance(value, float) and value.is_integer():  # pandas holds the id 1 as 1.0.
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
