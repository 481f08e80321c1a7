"""Conversion of results to data frames and to HTML for notebooks."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib import import_module
from typing import Any, Literal, TypeAlias

from textnature.exceptions import InputError

FrameLibrary: TypeAlias = Literal["pandas", "polars"]

# CSS classes that stop a notebook from rendering `$x$` as mathematics.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


def build_data_frame(columns: Mapping[str, Any], library: FrameLibrary) -> Any:
    try:
        return import_module(library).DataFrame(dict(columns))
    except ImportError as error:
        raise InputError(f"Cannot import {library}; run pip install {library}.") from error


def format_html_paragraph(heading: str, text: str) -> str:
    return f'<p class="{_NO_MATH}"><b>{escape(heading)}</b> {escape(text)}</p>'


def format_html_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    def format_row(tag: str, cells: Iterable[object]) -> str:
        return "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells)

    body = "".join(f"<tr>{format_row('td', cells)}</tr>" for cells in rows)
    return f'<table class="{_NO_MATH}"><tr>{format_row("th", header)}</tr>{body}</table>'
