"""Parsing a column of dates. Time zones are ignored, so each time stays as it is written."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, TypeAlias, get_args

from textnature.exceptions import InputError
from textnature.io.tables.cells import EXCEL_EPOCH, NumberCell
from textnature.io.tables.dates.vocabulary import build_vocabulary, split_words

DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
# A cell's date under each of DATE_ORDERS; None where it is invalid.
_Readings: TypeAlias = tuple[datetime | None, ...]

_UNREADABLE: _Readings = (None,) * len(DATE_ORDERS)
_MAX_CELL_LENGTH = 100
# Up to this ratio, cells that contradict the column's order are taken for typing errors.
_MAX_CONTRADICTION_RATIO = 0.02
_UNIX_EPOCH = datetime(1970, 1, 1)
_ISO_PREFIX = re.compile(r"\d{4}-(?:\d\d-\d\d|W\d\d)|\d{8}T")
_NUMBER = re.compile(r"(\d{5,}|\d{4}(?=(?:\.0)?$))(?:[.,](\d+))?")
_QUARTER = re.compile(r"(?i)(?:(\d{4})\W?)?Q([1-4])(?(1)|\W?(\d{4}))")
_TIME = re.compile(
    r"""(?x)
    (?:T|\b(?:at|um|à|a\ las|às|alle|om|kl|klo|в)\.?\s|(?P<prefix>[上下]午|午[前後]|오[전후])\s?)?
    (?<!\d)(?P<hour>\d\d?)
    (?: [:h]\d\d(?::\d\d(?:[.,:]\d+)?)?
      | (?=\s?[AaPp][Mm]\b)
      | (?:(?<=\d{4}\ \d)|(?<=\d{4}\ \d\d)|(?<=klo\ \d)|(?<=klo\ \d\d))\.\d\d(?:\.\d\d)?$ )
    \s?(?P<suffix>(?i:[ap]\.?\s?m)\b\.?)?
    (?:\s?(?:Z|Uhr|h|[A-Z]{1,4}T|UTC|MSK|MES?Z|[A-Z][a-z]+/\w+)\b)?
    (?:\s?[-+]\d\d?(?::?\d\d)?\b)?
    (?:\s?(?:UTC|\(.*\)|\[.*\]))?
    """
)


class AmbiguousDateOrderError(InputError):
    """Several orders of day, month and year fit. `args` has the evidence and two orders."""

    def __str__(self) -> str:
        return '{}; set `date_order="{}"` or `date_order="{}"`.'.format(*self.args)

    def to_note(self) -> str:
        return "{}; for trends, add --date-order {} or --date-order {}.".format(*self.args)


def parse_dates(
    cells: Sequence[str], column_name: str, date_order: str | None = None
) -> list[datetime | None]:
    """Parse each cell, with one order of day, month and year for all. None marks a failure.

    Raises AmbiguousDateOrderError if `date_order` is None and several orders fit.

    >>> [str(value) for value in parse_dates(["3/4/24", "13/4/24 5:10 PM", "1er mai 2024"], "x")]
    ['2024-04-03 00:00:00', '2024-04-13 17:00:00', '2024-05-01 00:00:00']
    """
    readings = _parse_cells(cells)
    order = date_order or _infer_order(cells, readings, column_name)
    index = DATE_ORDERS.index(order)
    return [candidates[index] for candidates in readings]


def count_dates(cells: Sequence[str]) -> int:
    """The number of cells that are dates under any order."""
    return sum(map(any, _parse_cells(cells)))


def _parse_cells(cells: Sequence[str]) -> list[_Readings]:
    """Times are truncated to the hour, unless they are in ISO 8601 or numeric."""
    readings = [_UNREADABLE] * len(cells)
    remainders: dict[int, tuple[str, int]] = {}
    for row, cell in enumerate(cells):
        if len(cell) > _MAX_CELL_LENGTH:
            continue
        # A leading apostrophe makes a spreadsheet keep the cell as text.
        text = " ".join(unicodedata.normalize("NFKC", cell).split()).removeprefix("'")
        if value := _parse_machine_format(cell, text):
            readings[row] = (value,) * len(DATE_ORDERS)
        elif text:
            remainders[row] = _split_hour(text)
    # Without their times, few cells are distinct.
    words_by_text = {text: split_words(text) for text in {text for text, _ in remainders.values()}}
    words = {word for text_words in words_by_text.values() for word in text_words}
    vocabulary = build_vocabulary(words) if words else {}
    parsed = {
        (text, hour): _parse_fields(text, hour, words_by_text[text], vocabulary)
        for text, hour in set(remainders.values())
    }
    for row, key in remainders.items():
        readings[row] = parsed[key]
    return readings


def _parse_machine_format(cell: str, text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if isinstance(cell, NumberCell) and cell.is_date:
            return _convert_serial(cell.value) if cell.value >= 1 else None
        if _ISO_PREFIX.match(text):
            return datetime.fromisoformat(text).replace(tzinfo=None)
        if isinstance(cell, NumberCell):  # Its text may be rounded, as 1.71E+12 is.
            text = str(cell.value)
        if match := _NUMBER.fullmatch(text):
            return _parse_number(match[1], float(f"0.{match[2] or 0}"))
        if match := _QUARTER.fullmatch(text):
            return datetime(int(match[1] or match[3]), 3 * int(match[2]) - 2, 1)
    return None


def _parse_number(digits: str, fraction: float) -> datetime | None:
    """The digit count distinguishes Excel serials, Unix times and forms such as yyyymmdd."""
    if len(digits) == 5:
        return _convert_serial(int(digits) + fraction)
    # Unix milliseconds with 12 digits would be from the 1970s.
    if len(digits) in (4, 6, 8, 12, 14) and digits.startswith(("1", "20")) and not fraction:
        month, day, hour = (int(digits[start : start + 2] or 1) for start in (4, 6, 8))
        return datetime(int(digits[:4]), month, day, hour if len(digits) > 8 else 0)
    if len(digits) in (9, 10, 12, 13, 16, 19):
        return _UNIX_EPOCH + timedelta(seconds=int(digits) // 1000 ** ((len(digits) - 9) // 3))
    return None


def _convert_serial(serial: float) -> datetime:
    return EXCEL_EPOCH + timedelta(seconds=round(serial * 86_400))


def _split_hour(text: str) -> tuple[str, int]:
    """Return `text` without its time and time zone, and the hour."""
    match = _TIME.search(text)
    if match is None:
        return text, 0
    hour = int(match["hour"])
    if marker := match["prefix"] or match["suffix"]:
        hour = hour % 12 + 12 * any(character in marker for character in "pP下後후")
    return f"{text[: match.start()]} {text[match.end() :]}".strip(), hour % 24


def _parse_fields(
    text: str, hour: int, words: list[str], vocabulary: Mapping[str, int]
) -> _Readings:
    if not all(word in vocabulary for word in words):
        return _UNREADABLE
    numbers = re.findall(r"\d+", text)
    # The last, since "mar" at the start is Tuesday in several languages.
    month = next((str(vocabulary[word]) for word in reversed(words) if vocabulary[word]), None)
    has_leading_year = bool(numbers) and len(numbers[0]) == 4
    match numbers:
        case [first, second] if month:
            fields = (first, month, second) if has_leading_year else (second, month, first)
        # Mar-24 is Excel's format for a month, while "Mar 24" is a day without a year.
        case [year] if month and (has_leading_year or re.search(r"\D[-']\d\d$", text)):
            fields = (year, month, "1")
        case [first, second] if 4 in (len(first), len(second)):
            fields = (first, second, "1") if has_leading_year else (second, first, "1")
        case [first, second, third] if not month:
            # Chinese, Japanese and Korean dates mark the year.
            if not (has_leading_year or re.match(r"\d+[年년]", text)):
                orders = ((third, second, first), (third, first, second), (first, second, third))
                return tuple(_build_date(*order, hour) for order in orders)
            fields = (first, second, third)
        case _:
            return _UNREADABLE
    return (_build_date(*fields, hour),) * len(DATE_ORDERS)


def _build_date(year: str, month: str, day: str, hour: int) -> datetime | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    # The pivot of POSIX strptime.
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    with suppress(ValueError):
        return datetime(century + int(year), int(month), int(day), hour)
    return None


def _infer_order(cells: Sequence[str], readings: list[_Readings], column_name: str) -> DateOrder:
    rows = [row for row, candidates in enumerate(readings) if len(set(candidates)) > 1]
    columns = {
        order: {row: value for row in rows if (value := readings[row][index])}
        for index, order in enumerate(DATE_ORDERS)
    }
    # Nearly any dd/mm/yy is also a valid yy/mm/dd, but its days then spread over many years.
    year_last = max(columns["dmy"], columns["mdy"], key=len)
    if _count_years(columns["ymd"].values()) >= _count_years(year_last.values()):
        del columns["ymd"]
    best, *rivals = sorted(columns, key=lambda order: -len(columns[order]))
    for rival in rivals:
        supporting = columns[best].keys() - columns[rival].keys()
        contradicting = columns[rival].keys() - columns[best].keys()
        if len(contradicting) > _MAX_CONTRADICTION_RATIO * len(supporting):
            cause = (
                f"dates in two orders, '{cells[min(supporting)]}' and '{cells[min(contradicting)]}'"
            )
        elif not supporting and columns[best] != columns[rival]:
            row = next(row for row, value in columns[best].items() if value != columns[rival][row])
            cause = (
                f"'{cells[row]}', which may be {columns[best][row]:%d %B %Y} or "
                f"{columns[rival][row]:%d %B %Y}"
            )
        else:
            continue
        raise AmbiguousDateOrderError(f"The column '{column_name}' has {cause}", best, rival)
    return best


def _count_years(dates: Iterable[datetime]) -> float:
    """The number of distinct years, which is infinite if there is no date."""
    return len({value.year for value in dates}) or math.inf
