"""NumPy's binary array, with the row ids in the sidecar file `x.ids.txt`."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np

from textnature.exceptions import InputError
from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices.names import LINE_CODEC
from textnature.output.matrices.rows import MatrixFormatError, RawMatrix
from textnature.storage.writing import replace_file
from textnature.utils.arrays import Floats


def write_npy(distances: Distances, path: Path) -> None:
    with replace_npy_with_ids(path, distances.ids) as temporary, temporary.open("wb") as stream:
        np.save(stream, distances.values)


@contextmanager
def replace_npy_with_ids(path: Path, ids: Sequence[str]) -> Iterator[Path]:
    names_path = get_names_path(path)
    if names_path.exists() and not path.exists():
        raise InputError(f"{names_path} would be replaced; move it, or choose another output path.")
    names = "".join(LINE_CODEC.encode(name) + "\n" for name in ids)
    with replace_file(names_path) as names_file, replace_file(path) as array_file:
        names_file.write_bytes(names.encode(errors="surrogateescape"))
        yield array_file


def read_npy(path: Path) -> RawMatrix:
    """Read the array and its ids. Without a sidecar file, rows are numbered from 1."""
    values = open_memmap(path)
    names = [str(row + 1) for row in range(len(values))]
    if (names_path := get_names_path(path)).exists():
        text = names_path.read_bytes().decode("utf-8-sig", "surrogateescape")
        names = [LINE_CODEC.decode(line) for line in text.splitlines()]
        if len(names) != len(values):
            raise MatrixFormatError(
                f"has {len(values)} rows for {len(names)} names in {names_path.name}"
            )
    return RawMatrix(names, np.array(values, dtype=np.float64))


def open_memmap(path: Path) -> Floats:
    """Memory-map the array, so that a corrupt header cannot cause a huge allocation."""
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy warns about legacy headers.
            values: Floats = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError, SyntaxError, TokenError, TypeError):
        raise MatrixFormatError("is not a whole NumPy array of numbers") from None
    if values.dtype.kind not in "fiu" or values.ndim != 2 or len(set(values.shape)) != 1:
        raise MatrixFormatError(
            f"holds {values.dtype} of shape {values.shape}, not a square matrix"
        )
    return values


def get_names_path(path: Path) -> Path:
    return path.with_suffix(".ids.txt")
