"""PHYLIP's distance matrix: the count, then a labelled row for each object.

Labels are written in ten columns. The ids that they shorten follow the matrix, where PHYLIP has
stopped reading. Also read: labels of any length, triangles, and rows that span several lines.
"""

import re
from collections.abc import Iterator

from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices.names import WORD_CODEC
from textnature.output.matrices.rows import (
    MatrixFormatError,
    RawMatrix,
    Shape,
    format_named_rows,
    is_number,
    make_lower_triangle,
    make_square,
    make_upper_triangle,
    parse_count,
    parse_rows,
)
from textnature.trees.labels import PHYLIP_LABEL_BYTES, decode_id, encode_id, make_phylip_labels

_ID_TABLE_HEADER = "# textnature ids: label, then percent-encoded id"
# A row starts at an unindented line or, failing that, at one whose first token is no number.
_ROW_STARTS = (r"\n(?=\S)", r"\n(?![ \t]*[-+]?[\d.,]+(?:[eE][-+]?\d+)?(?!\S))[ \t]*")


def format_matrix(distances: Distances) -> Iterator[str]:
    yield f"{len(distances):5d}"
    labels = make_phylip_labels(distances.ids)
    padded_labels = [label.encode().ljust(PHYLIP_LABEL_BYTES).decode() for label in labels]
    yield from format_named_rows(padded_labels, distances.values)
    pairs = zip(labels, distances.ids, strict=True)
    if id_table := [f"# {label} {encode_id(name)}" for label, name in pairs if label != name]:
        yield from ("", _ID_TABLE_HEADER, *id_table)


def parse_matrix(text: str) -> RawMatrix:
    text = "\n".join(line for line in text.splitlines() if line.strip())
    text, _, id_table = text.partition(f"\n{_ID_TABLE_HEADER}")
    ids = {label: decode_id(word) for label, word in re.findall(r"#\s+(\S+)\s+(\S+)", id_table)}
    matrix = _parse_labeled_rows(text)
    return RawMatrix([ids.get(label, label) for label in matrix.names], matrix.values)


def _parse_labeled_rows(text: str) -> RawMatrix:
    row_count = parse_count(text.partition("\n")[0].strip())
    for row_start in _ROW_STARTS:
        records = re.split(row_start, text)[1:]
        if len(records) == row_count:
            break
    else:
        raise MatrixFormatError(f"announces {row_count} rows but has {len(records)}")
    for split in (_split_at_space, _split_at_column):
        names, rows = split(records)
        if not all(is_number(row[0]) for row in rows if row):
            continue
        for shape in _list_shapes(rows):
            if all(map(_has_same_length, rows, shape)):
                return RawMatrix(names, parse_rows(names, rows, shape))
    # No shape matches; parsing with the closest one reports the invalid row.
    names, rows = _split_at_space(records)
    shape = max(_list_shapes(rows), key=lambda shape: sum(map(_has_same_length, rows, shape)))
    return RawMatrix(names, parse_rows(names, rows, shape))


def _list_shapes(rows: list[list[str]]) -> list[Shape]:
    row_count = len(rows)
    shapes = [
        make_square(row_count),
        make_lower_triangle(row_count, False),
        make_lower_triangle(row_count, True),
    ]
    # Rows start with the diagonal only if they start with zeros; a damaged square does not.
    has_diagonal = all(row and not row[0].strip("-0.,eE+") for row in rows)
    return [*shapes, make_upper_triangle(row_count, has_diagonal)]


def _has_same_length(row: list[str], columns: range) -> bool:
    return len(row) == len(columns)


def _split_at_space(records: list[str]) -> tuple[list[str], list[list[str]]]:
    rows = [record.split() for record in records]
    return [WORD_CODEC.decode(row.pop(0)) for row in rows], rows


def _split_at_column(records: list[str]) -> tuple[list[str], list[list[str]]]:
    names = [record[:PHYLIP_LABEL_BYTES].strip() for record in records]
    return names, [record[PHYLIP_LABEL_BYTES:].split() for record in records]
