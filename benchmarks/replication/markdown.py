"""Markdown formatting."""

import textwrap
from collections.abc import Iterable, Sequence


def join_blocks(*parts: str) -> str:
    return "\n\n".join(parts)


def wrap_paragraph(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 100, break_on_hyphens=False)


def format_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_format_cell, line))} |" for line in lines)


def format_list(items: Iterable[object]) -> str:
    *leading, last = map(str, items)
    return f"{', '.join(leading)} and {last}" if leading else last


def _format_cell(value: object) -> str:
    return f"{value:z.3f}" if isinstance(value, float) else str(value)
