"""Nexus: a TAXA block and a DISTANCES block, square or triangular."""

import heapq
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices.rows import (
    MatrixFormatError,
    RawMatrix,
    Shape,
    format_named_rows,
    make_lower_triangle,
    make_square,
    make_upper_triangle,
    parse_count,
    parse_leading_count,
    parse_rows,
)
from textnature.trees.tokens import (
    Command,
    TokenError,
    format_labels,
    resolve_taxon,
    split_commands,
    unquote_word,
)


def format_taxa_block(ids: Sequence[str]) -> Iterator[str]:
    """Yield the Nexus header and the TAXA block for `ids`."""
    yield from ("#NEXUS", "BEGIN TAXA;", f"  DIMENSIONS NTAX={len(ids)};", "  TAXLABELS")
    yield from (f"    {label}" for label in format_labels(ids))
    yield from ("  ;", "END;")


def format_matrix(distances: Distances) -> Iterator[str]:
    yield from format_taxa_block(distances.ids)
    yield from ("BEGIN DISTANCES;", "  FORMAT TRIANGLE=BOTH DIAGONAL LABELS;", "  MATRIX")
    labels = [f"    {label}" for label in format_labels(distances.ids)]
    yield from format_named_rows(labels, distances.values)
    yield from ("  ;", "END;")


def parse_matrix(text: str) -> RawMatrix:
    matrix, taxa, settings = _read_blocks(text)
    if not matrix or not (taxa or "NTAX" in settings):
        raise MatrixFormatError("has no DISTANCES block with a MATRIX and a count of taxa")
    row_count = parse_count(settings["NTAX"]) if "NTAX" in settings else len(taxa)
    if row_count > sum(map(len, matrix)) + 1:
        raise MatrixFormatError(f"announces {row_count} rows but has fewer")
    has_labels = _get_flag("LABELS", settings, default=True)
    has_diagonal = _get_flag("DIAGONAL", settings, default=True)
    is_square = settings.get("TRIANGLE") == "BOTH"
    triangle = make_upper_triangle if settings.get("TRIANGLE") == "UPPER" else make_lower_triangle
    shape = triangle(row_count, has_diagonal)
    if is_square:
        shape = [range(row_count - (not has_diagonal))] * row_count

    if not _get_flag("INTERLEAVE", settings, default=False):
        rows = _split_sequential(matrix, shape, has_labels)
    elif has_labels:
        rows = _join_by_label(matrix)
    else:
        rows = _join_by_column(matrix, shape)
    names = [resolve_taxon(row.pop(0), taxa) for row in rows] if has_labels else taxa
    if not len(names) == len(rows) == row_count:
        raise MatrixFormatError(f"announces {row_count} rows but names {len(names)}")
    if is_square and not has_diagonal:
        rows = [[*row[:index], "0", *row[index:]] for index, row in enumerate(rows)]
    return RawMatrix(names, parse_rows(names, rows, make_square(row_count) if is_square else shape))


def detect_row_count(head: str) -> int:
    match = re.search(r"(?is)\bNTAX\s*=(.{1,20})", head)
    return parse_leading_count(match[1]) if match else 0


def _read_blocks(text: str) -> tuple[Command, list[str], dict[str, str]]:
    """Return the MATRIX, the TAXLABELS, and the options of DIMENSIONS and FORMAT ("" if a flag)."""
    matrix: Command = []
    taxa: list[str] = []
    settings: dict[str, str] = {}
    block = ""
    try:
        for command in split_commands(re.sub(r"(?i)^\s*#NEXUS", "", text, count=1), "="):
            name = command[0].pop(0).upper()
            words = map(unquote_word, chain.from_iterable(command))
            if name == "BEGIN":
                block = "".join(words).upper()
            elif block not in ("TAXA", "DISTANCES"):
                continue
            elif name == "MATRIX":
                matrix = list(filter(None, command))
            elif name == "TAXLABELS":
                taxa = list(words)
            elif name in ("DIMENSIONS", "FORMAT"):
                options = re.findall(r"(\S+)(?: = (\S+))?", " ".join(words).upper())
                settings.update(options)
    except TokenError as error:
        raise MatrixFormatError(str(error)) from None
    return matrix, taxa, settings


def _get_flag(name: str, settings: dict[str, str], default: bool) -> bool:
    """The standard says NOLABELS; SplitsTree writes LABELS=NO."""
    if f"NO{name}" in settings or settings.get(name) == "NO":
        return False
    return default or name in settings


def _split_sequential(matrix: Command, shape: Shape, has_labels: bool) -> list[list[str]]:
    lengths = [len(columns) + has_labels for columns in shape]
    entry_count = sum(map(len, matrix))
    if entry_count != sum(lengths):
        raise MatrixFormatError(
            f"has {entry_count} entries in its MATRIX instead of {sum(lengths)}"
        )
    entries = chain.from_iterable(matrix)
    return [list(islice(entries, length)) for length in lengths]


def _join_by_label(matrix: Command) -> list[list[str]]:
    rows: dict[str, list[str]] = {}
    for label, *cells in matrix:
        rows.setdefault(unquote_word(label), [label]).extend(cells)
    return list(rows.values())


def _join_by_column(matrix: Command, shape: Shape) -> list[list[str]]:
    """Each section holds a range of columns, so a line continues the row with the leftmost gap."""
    rows: list[list[str]] = [[] for _ in shape]
    gaps = [(columns.start, index) for index, columns in enumerate(shape) if columns]
    for cells in matrix:
        if not gaps:
            raise MatrixFormatError("has more entries in its MATRIX than its rows can hold")
        column, index = heapq.heappop(gaps)
        rows[index] += cells
        if column + len(cells) < shape[index].stop:
            heapq.heappush(gaps, (column + len(cells), index))
    return rows
