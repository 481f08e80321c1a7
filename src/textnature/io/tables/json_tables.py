"""JSON and JSON Lines, in the common tabular layouts."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from textnature.exceptions import InputError
from textnature.io.sources import limits
from textnature.io.tables.cells import is_missing
from textnature.io.tables.header import Grid, build_table
from textnature.io.tables.options import TableOptions
from textnature.io.tables.table import Table

_VALUE_START = re.compile(r"[^\s\ufeff]")


class _Number(str):
    """A JSON number as it was written: a long id or the version 1.10 is not a quantity."""


def parse_json_table(name: str, text: str, options: TableOptions) -> Table:
    try:
        values = _parse_values(name, text)
        return _convert_value(name, values[0] if len(values) == 1 else values, options)
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {error.lineno} of {name} is not valid JSON ({error.msg.removesuffix(' at')}); "
            "correct or remove it."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply; save it as a list of records.") from error


def _parse_values(name: str, text: str) -> list[Any]:
    """Each top-level value, whether there is one, one to a line, or several indented ones."""

    def reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            key = next(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
            raise InputError(f"{name} has the key '{key}' twice in one object; rename one.")
        return members

    decoder = json.JSONDecoder(
        strict=False,
        object_pairs_hook=reject_duplicate_keys,
        parse_int=_Number,
        parse_float=_Number,
    )
    values = []
    offset = 0
    while start := _VALUE_START.search(text, offset):
        value, offset = decoder.raw_decode(text, start.start())
        values.append(value)
        limits.check_document_count(name, len(values))
    return values


def _convert_value(name: str, value: Any, options: TableOptions) -> Table:
    if isinstance(value, dict):
        return _convert_object(name, value, options)
    items = value if isinstance(value, list) else [value]
    if items and all(isinstance(item, list) for item in items):
        rows = {number: [*map(_format_cell, item)] for number, item in enumerate(items, 1) if item}
        return build_table(Grid(name, [*rows.values()], [*rows]), options)
    return _convert_records([_to_record(item) for item in items])


def _to_record(item: Any) -> dict[str, Any]:
    if item is None:
        return {}
    return item if isinstance(item, dict) else {"text": item}


def _convert_object(name: str, members: dict[str, Any], options: TableOptions) -> Table:
    member_types = {str if isinstance(member, str) else type(member) for member in members.values()}
    has_column_names = any(map(options.is_column_name, members))
    list_keys = [
        key
        for key, member in members.items()
        if isinstance(member, list) and member and isinstance(member[0], dict)
    ]
    if isinstance(members.get("columns"), list) and isinstance(members.get("data"), list):
        rows = [members["columns"], *members["data"]]  # pandas's "split".
        return _convert_value(name, rows, replace(options, header=1))
    # A single record may contain a list, such as its authors; in a wrapper, the list is longer.
    text_keys = [
        key for key in members if options.is_text_name(key) and isinstance(members[key], str)
    ]
    if text_keys and all(
        len(_format_cell(members[key])) < len(members[text_keys[0]]) for key in list_keys
    ):
        return _convert_records([members])
    if len(list_keys) == 1:
        return _convert_value(name, members[list_keys[0]], options)
    if has_column_names and member_types in ({list}, {dict}):
        return _convert_columns(members)
    if len(members) == 1 and member_types <= {list, dict}:
        return _convert_value(name, next(iter(members.values())), options)
    if member_types == {list}:  # Texts or records under their labels or splits.
        return _convert_records(
            [{"group": key} | _to_record(item) for key, items in members.items() for item in items]
        )
    if (
        member_types <= {dict, str, type(None)} and not has_column_names
    ):  # Texts or records under their ids.
        return _convert_records([{"id": key} | _to_record(item) for key, item in members.items()])
    return _convert_records([members])


def _convert_columns(members: dict[str, Any]) -> Table:
    """Each member is a column: a list of cells, or an object from row names to cells."""
    records: dict[Any, dict[str, Any]] = {}
    for key, cells in members.items():
        for row, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            records.setdefault(row, {})[key] = cell
    return _convert_records(list(records.values()))


def _convert_records(records: list[dict[str, Any]]) -> Table:
    return Table.from_records(records, _format_cell)


def _format_cell(value: object) -> str:
    """A list of strings is one text, one item per line; other values stay JSON."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list) and all(type(item) is str for item in value):
        return "\n".join(value)
    return "" if is_missing(value) else _encode_json(value)


def _encode_json(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_encode_json, value))}]"
    if isinstance(value, dict):
        members = (f"{_encode_json(key)}: {_encode_json(item)}" for key, item in value.items())
        return f"{{{', '.join(members)}}}"
    return str(value) if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
