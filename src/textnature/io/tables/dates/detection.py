"""Which columns of a table hold dates, and which of those the creation dates."""

import re
from collections.abc import Sequence

from textnature.io.tables.cells import MISSING_VALUES, NumberCell
from textnature.io.tables.dates.parsing import count_dates
from textnature.io.tables.dates.vocabulary import split_words
from textnature.io.tables.table import Table

_SAMPLE_SIZE = 200
_MIN_DATE_FRACTION = 0.8
# Patterns for a column's name, as lowercase words without accents.
_CREATION_NAME = re.compile(
    r"\b(creat(ed|ion|e\b)|open(ed)?\b|submi(tted|ssion)|received|posted|sent\b|publi(shed|cation)"
    r"|reported|erstell|angelegt|eingang|cree\b|crea(do|cion|zione)|cria(do|cao)|aangemaakt|skapad"
    r"|utworz|созда)|创建|作成"
)
_GENERIC_NAME = re.compile(
    r"date( ?time)?|time ?stamp|datum|fecha|data|dato|tarih|дата|日期|日付|날짜"
)
_DATE_NAME = re.compile(
    rf"\b(?!data\b)({_GENERIC_NAME.pattern}|epoch|unix|ts)\b|datum\b"
    r"|^(time|year|month|(created|opened|submitted|posted|published)( utc| time)?|\w+ed (at|on))$"
)
_UNRELATED_NAME = re.compile(r"\b(user|account|author|profile|birth|dob|birthday|version)\b|\bid$")
_NUMBER_OR_VERSION = re.compile(r"\d+([.,]\d+)?|\d\d?\.\d\d?\.\d\d?")
_COMPACT_DATE = re.compile(r"(19|20)\d{6}|\d\d\.\d\d\.\d\d")


def list_date_columns(table: Table, indices: Sequence[int]) -> list[int]:
    """Those of `indices` that hold dates; if some are named as creation dates, only those."""
    names = {index: _normalize_name(table.column_names[index]) for index in indices}
    candidates = [
        index
        for index, name in names.items()
        if not _UNRELATED_NAME.search(name) and _contains_dates(table.get_column(index), name)
    ]
    return (
        [index for index in candidates if _CREATION_NAME.search(names[index])]
        or [index for index in candidates if _GENERIC_NAME.fullmatch(names[index])]
        or candidates
    )


def _normalize_name(name: str) -> str:
    return " ".join(split_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _contains_dates(column: list[str], name: str) -> bool:
    cells = [cell for cell in column if cell.strip() not in MISSING_VALUES]
    sample = cells[:: len(cells) // _SAMPLE_SIZE + 1]
    is_named = _DATE_NAME.search(name) is not None
    # A name that says "date" also excuses more unparseable cells.
    min_count = len(sample) * (0.5 if is_named else _MIN_DATE_FRACTION)
    sample = [cell for cell in sample if is_named or not _is_plain_number(cell)]
    return count_dates(sample) > min_count


def _is_plain_number(cell: str) -> bool:
    if _COMPACT_DATE.fullmatch(cell.strip()):
        return False
    if isinstance(cell, NumberCell):
        return not cell.is_date
    return _NUMBER_OR_VERSION.fullmatch(cell.strip(" '")) is not None
