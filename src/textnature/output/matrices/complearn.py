"""CompLearn's text matrix: `name d0 d1 ...` on each line, and no header."""

import re
from collections.abc import Iterator

from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices.names import WORD_CODEC
from textnature.output.matrices.rows import (
    RawMatrix,
    format_named_rows,
    is_number,
    make_square,
    parse_rows,
)


def format_matrix(distances: Distances) -> Iterator[str]:
    return format_named_rows([WORD_CODEC.encode(name) for name in distances.ids], distances.values)


def parse_matrix(text: str) -> RawMatrix:
    records = [line for line in text.splitlines() if line.strip()]
    names = [WORD_CODEC.decode(record.split(maxsplit=1)[0]) for record in records]
    rows = (record.split()[1:] for record in records)
    return RawMatrix(names, parse_rows(names, rows, make_square(len(names))))


def detect_row_count(head: str) -> int | None:
    """Return the row count, or None if `head` does not start with a matrix row."""
    cells = re.split("[\r\n]", head.lstrip(), maxsplit=1)[0].split()[1:]
    return len(cells) if len(cells) > 1 and all(map(is_number, cells[:100])) else None
