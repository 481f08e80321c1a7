"""Projection Explorer's matrix: count, names, class numbers, then the strict lower triangle."""

from collections.abc import Iterator

from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices.names import PercentCodec
from textnature.output.matrices.rows import (
    MatrixFormatError,
    RawMatrix,
    format_row,
    make_lower_triangle,
    parse_count,
    parse_rows,
)

_FIELD_CODEC = PercentCodec(";")
_NO_CLASS = "-1"


def format_matrix(distances: Distances) -> Iterator[str]:
    labels = distances.labels or (None,) * len(distances)
    unique_labels = sorted({label for label in labels if label is not None})
    classes: dict[str | None, str] = {
        label: str(class_id) for class_id, label in enumerate(unique_labels)
    }
    yield str(len(distances))
    yield ";".join(map(_FIELD_CODEC.encode, distances.ids))
    yield ";".join(classes.get(label, _NO_CLASS) for label in labels)
    for row in range(1, len(distances)):
        yield format_row(distances.values[row, :row], ";")


def parse_matrix(text: str) -> RawMatrix:
    text_lines = list(filter(None, text.strip().splitlines()))
    # A name may end in a space, so spaces are padding only if they follow the count too.
    if text_lines and text_lines[0][-1].isspace():
        text_lines = list(filter(None, map(str.rstrip, text_lines)))
    records = [line.removesuffix(";").split(";") for line in text_lines]
    if len(records) < 3:
        raise MatrixFormatError("lacks its lines of count, names and classes")
    count_record, fields, classes, *rows = records
    row_count = parse_count(count_record[0].strip())
    if not row_count == len(fields) == len(classes):
        raise MatrixFormatError(
            f"announces {row_count} rows but has {len(fields)} names and {len(classes)} classes"
        )
    names = [_FIELD_CODEC.decode(field) for field in fields]
    labels = tuple(None if class_id == _NO_CLASS else class_id for class_id in classes)
    values = parse_rows(names, [[], *rows], make_lower_triangle(row_count, has_diagonal=False))
    return RawMatrix(names, values, labels if len(set(labels)) > 1 else None)
