"""Format selection by suffix, and validation of parsed distance matrices."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textnature.exceptions import InputError
from textnature.io.sources.decoding import UnreadableError, decode_bytes
from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices import complearn, dmat, nexus, npy, phylip, spreadsheet
from textnature.output.matrices.rows import MatrixFormatError, RawMatrix, parse_leading_count
from textnature.output.suffixes import check_suffix
from textnature.storage.writing import replace_file


class _TextFormat(NamedTuple):
    format_matrix: Callable[[Distances], Iterator[str]]
    parse_matrix: Callable[[str], RawMatrix]
    detect_row_count: Callable[[str], int | None]


_TEXT_FORMATS = {
    ".csv": _TextFormat(
        spreadsheet.format_matrix, spreadsheet.parse_matrix, spreadsheet.detect_row_count
    ),
    ".txt": _TextFormat(
        complearn.format_matrix, complearn.parse_matrix, complearn.detect_row_count
    ),
    ".nex": _TextFormat(nexus.format_matrix, nexus.parse_matrix, nexus.detect_row_count),
    ".phy": _TextFormat(phylip.format_matrix, phylip.parse_matrix, parse_leading_count),
    ".dmat": _TextFormat(dmat.format_matrix, dmat.parse_matrix, parse_leading_count),
}
SUFFIXES = (".npy", *_TEXT_FORMATS)
_READABLE_SUFFIXES = (*SUFFIXES, ".tsv")
_HEAD_BYTES = 4_000_000
MAX_TEXT_BYTES = 250_000_000
# Sums over all quartets of such distances still fit in a float.
_MAX_DISTANCE = 1e100
# `1 - cosine` can be a rounding error below zero.
_NEGATIVE_TOLERANCE = 1e-12


def check_matrix_path(path: Path) -> None:
    """Raise `InputError` if `write_matrix` cannot write to `path`."""
    check_suffix(path, SUFFIXES, "a matrix")


def write_matrix(distances: Distances, path: Path) -> None:
    """Write a distance matrix in the format that the suffix of `path` selects.

    Parameters
    ----------
    distances : Distances
        The matrix and its ids. Only .dmat stores the labels, as class numbers.
    path : pathlib.Path
        The file to create or replace: .npy, .csv, .txt (CompLearn), .nex (Nexus), .phy (PHYLIP)
        or .dmat (Projection Explorer). The ids of ``x.npy`` are written to ``x.ids.txt``.

    Returns
    -------
    None

    Raises
    ------
    InputError
        If the suffix is unknown, `path` is a directory or cannot be written, or ``x.ids.txt``
        exists without ``x.npy``.
    """
    check_matrix_path(path)
    suffix = path.suffix.lower()
    if suffix == ".npy":
        npy.write_npy(distances, path)
        return
    with replace_file(path) as temporary, temporary.open("wb") as stream:
        # The CSV formatter writes its own BOM, and PHYLIP percent-encodes such ids.
        if suffix not in (".csv", ".phy") and _needs_byte_order_mark(distances.ids):
            stream.write(codecs.BOM_UTF8)
        for line in _TEXT_FORMATS[suffix].format_matrix(distances):
            stream.write(line.encode(errors="surrogateescape") + b"\n")


def read_row_count(path: Path) -> int | None:
    """Return the row count that the file's head declares, or None if it is not a matrix.

    Corpora also use .csv and .txt, so the content decides.
    """
    suffix = path.suffix.lower()
    with _report_errors(path):
        if suffix not in _READABLE_SUFFIXES or not path.is_file():
            return None
        if suffix == ".npy":
            return len(npy.open_memmap(path))
        with path.open("rb") as stream:
            content = stream.read(_HEAD_BYTES)
    try:
        head = _decode_text(content)
    except UnreadableError:  # It may be a document for --binary.
        head = ""
    return _select_format(suffix, head).detect_row_count(head)


def read_matrix(path: Path) -> Distances:
    """Read a distance matrix in the format that the suffix of `path` selects.

    Parameters
    ----------
    path : pathlib.Path
        A .npy, .csv, .tsv, .txt, .nex, .phy or .dmat file. The ids of ``x.npy`` are read from
        ``x.ids.txt``; without that file, rows are numbered from 1.

    Returns
    -------
    Distances
        The matrix, averaged with its transpose and with a zero diagonal.

    Raises
    ------
    InputError
        If the suffix is unknown; if the file is unreadable, malformed, or text over 250 MB; or if
        it has fewer than two rows, empty or duplicate ids, similarities, or values outside
        [0, 1e100].
    """
    suffix = path.suffix.lower()
    if suffix not in _READABLE_SUFFIXES:
        raise InputError(f"{path} is in no known matrix format; use {', '.join(SUFFIXES)}.")
    with _report_errors(path):
        if suffix == ".npy":
            return _validate_matrix(npy.read_npy(path))
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_TEXT_BYTES // 10**6} MB for a matrix as text; "
                "save it as .npy."
            )
        text = _decode_text(path.read_bytes())
        return _validate_matrix(_select_format(suffix, text[:_HEAD_BYTES]).parse_matrix(text))


def _select_format(suffix: str, head: str) -> _TextFormat:
    """Spreadsheets save a tab-separated table as .tsv or .txt."""
    if suffix == ".txt" and not complearn.detect_row_count(head):
        suffix = ".csv" if spreadsheet.detect_row_count(head) else suffix
    return _TEXT_FORMATS[".csv" if suffix == ".tsv" else suffix]


def _decode_text(content: bytes) -> str:
    """Decode `content`. A BOM forces UTF-8, for ids whose encoding `decode_bytes` misdetects."""
    if content.startswith(codecs.BOM_UTF8):
        return content.decode("utf-8-sig", "surrogateescape")
    return decode_bytes(content)[0]


def _needs_byte_order_mark(ids: Sequence[str]) -> bool:
    """Whether `ids` in UTF-8 would be detected as binary data or as another encoding."""
    text = " ".join(ids)
    try:
        return decode_bytes(text.encode(errors="surrogateescape"))[0] != text
    except UnreadableError:
        return True


@contextmanager
def _report_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except MatrixFormatError as error:
        raise InputError(f"{path} {error}; correct it or export the matrix again.") from None
    except UnreadableError:
        raise InputError(f"{path} is not text; export the matrix again as UTF-8.") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}); check the path and its permissions."
        ) from error


def _validate_matrix(raw: RawMatrix) -> Distances:
    names = raw.names
    values = raw.values
    if len(names) < 2:
        raise MatrixFormatError("has fewer than two rows")
    if not all(names):
        raise MatrixFormatError("has a row without a name")
    [(top_name, name_count)] = Counter(names).most_common(1)
    if name_count > 1:
        raise MatrixFormatError(f"has {name_count} rows named {top_name[:60]!r}")
    is_valid = (values >= -_NEGATIVE_TOLERANCE) & (values <= _MAX_DISTANCE)
    if not is_valid.all():
        row, column = divmod(int(is_valid.argmin()), len(names))
        raise MatrixFormatError(
            f"has {values[row, column]} between {names[row][:60]!r} and {names[column][:60]!r}, "
            f"where a distance from 0 to {_MAX_DISTANCE:g} should be"
        )
    diagonal = values.diagonal()
    if (diagonal >= values.max(axis=1)).all() and diagonal.mean() > 1.1 * values.mean() > 0:
        raise MatrixFormatError("holds similarities, not distances, as its diagonal is greatest")
    values = np.maximum((values + values.T) / 2, 0)
    np.fill_diagonal(values, 0)
    return Distances(values, tuple(names), raw.labels)
