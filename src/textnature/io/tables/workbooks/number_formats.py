"""The text that Excel displays for a number under a number format."""

import math
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from xlfmt import format_value

from textnature.io.tables.cells import EXCEL_EPOCH, NumberCell

GENERAL = "General"
_DAYS_FROM_1900_TO_1904 = 1462
_ISO_DATE = "yyyy-mm-dd"
# The formats that a workbook refers to by number alone (ECMA-376, part 1, 18.8.30). Those that
# follow the reader's locale are given in ISO order, and without a currency symbol.
BUILTIN_FORMATS = {
    **dict(enumerate([GENERAL, "0", "0.00", "#,##0", "#,##0.00"])),
    **dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0;(#,##0)"),
    **dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00;(#,##0.00)"),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"], 9)),
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], _ISO_DATE),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"], 15)),
    **dict(enumerate(["h:mm", "h:mm:ss", f"{_ISO_DATE} hh:mm"], 20)),
    **dict(enumerate(["h:mm", "h:mm:ss", "h:mm", "h:mm:ss"], 32)),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0"], 45)),
}
_COMMON_NUMBER_FORMATS = (GENERAL, "0.0", "0.00", "#,##0", "#,##0.00", "0%", "0.0%", "0.00%")
_COMMON_DATE_FORMATS = tuple(
    date_format + time_format
    for date_format in (_ISO_DATE, "dd/mm/yyyy", "mm/dd/yyyy", "dd/mm/yy", "mm/dd/yy", "dd.mm.yyyy")
    for time_format in ("", " hh:mm", " hh:mm:ss")
)


@lru_cache(maxsize=1 << 16)
def create_number_cell(digits: str, number_format: str, date1904: bool) -> NumberCell:
    """The parameters are those of `format_number`."""
    is_date = _is_date_format(number_format)
    value = float(digits) + (_DAYS_FROM_1900_TO_1904 if date1904 and is_date else 0)
    text = format_number(digits, number_format, date1904)
    return NumberCell.create(text, value, number_format, is_date)


def create_boolean_cell(value: bool) -> NumberCell:
    return NumberCell.create(str(value).upper(), value, None, False)


def create_date_cell(text: str, value: date) -> NumberCell:
    """A cell from a workbook that stores dates instead of serial numbers."""
    moment = datetime.fromisoformat(value.isoformat()).replace(tzinfo=None)
    return NumberCell.create(text, (moment - EXCEL_EPOCH) / timedelta(days=1), None, True)


def find_number_format(cell: NumberCell) -> str | None:
    """A format under which the cell's value is displayed as its text, if there is one."""
    candidates = _COMMON_DATE_FORMATS if cell.is_date else _COMMON_NUMBER_FORMATS
    # Workbooks are written with 16 digits.
    digits = f"{cell.value:.16G}"
    matches = (
        number_format
        for number_format in ([cell.number_format] if cell.number_format else candidates)
        if create_number_cell(digits, number_format, False) == cell
    )
    return next(matches, None) if math.isfinite(cell.value) else None


def format_number(digits: str, number_format: str, date1904: bool) -> str:
    """`digits` is the stored value. `date1904` says that day 0 is in 1904 instead of 1900."""
    if number_format not in (GENERAL, "@"):
        with suppress(ArithmeticError, LookupError, ValueError):  # Such as a date after 9999.
            text = str(format_value(float(digits), _escape_dots(number_format), date1904)).strip()
            if text.strip("#"):  # Otherwise the format hides the value.
                return text
    # Excel keeps 15 significant digits.
    return digits if digits.isdecimal() else f"{float(digits):.15G}"


@lru_cache(maxsize=256)
def _is_date_format(number_format: str) -> bool:
    codes = re.sub(r'(?i)"[^"]*"|\[[^]]*\]|[\\_*].|general', "", number_format)
    return re.search("(?i)[dy]|mmm", codes) is not None


@lru_cache(maxsize=256)
def _escape_dots(number_format: str) -> str:
    """xlfmt takes the dots in a date format, such as dd.mm.yyyy, for decimal points."""
    return re.sub(r'(?i)("[^"]*")|(?<=[dmyh])\.', lambda match: match[1] or "\\.", number_format)
