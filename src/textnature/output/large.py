"""Distances of corpora whose matrix would not fit in memory."""

import shutil
from collections.abc import Iterator, Sequence
from itertools import chain, count, repeat
from pathlib import Path

import numpy as np

from textnature.exceptions import InputError
from textnature.measures.tiles import Tile, fill_matrix
from textnature.neighbors import Neighbors
from textnature.output.matrices.npy import replace_npy_with_ids
from textnature.output.table import escape_cell, write_fields
from textnature.storage.writing import replace_file

_NEIGHBOR_COLUMNS = ("id", "rank", "neighbour", "distance")


def write_tiles(tiles: Iterator[Tile], ids: Sequence[str], path: Path) -> None:
    """Write `tiles` to a .npy file through a memory map."""
    with replace_npy_with_ids(path, ids) as temporary:
        # Otherwise a full disk crashes the process when a page is written, possibly hours later.
        required_bytes = 8 * len(ids) ** 2
        free_bytes = shutil.disk_usage(temporary.parent).free
        if required_bytes > free_bytes:
            raise InputError(
                f"{path} would take {required_bytes / 1e9:,.1f} GB and {free_bytes / 1e9:,.1f} "
                "GB are free; choose another disk, or set `neighbours`."
            )
        matrix = np.lib.format.open_memmap(temporary, "w+", np.float64, (len(ids), len(ids)))
        fill_matrix(matrix, tiles)
        matrix.flush()
        del matrix  # Windows cannot rename a file that is still mapped.


def write_neighbors(nearest: Neighbors, ids: Sequence[str], path: Path) -> None:
    names = np.array(list(map(escape_cell, ids)), object)
    row_blocks = (
        zip(repeat(name), count(1), names[indices], distances.tolist())
        for name, indices, distances in zip(names, nearest.indices, nearest.distances, strict=True)
    )
    with replace_file(path) as temporary, temporary.open("wb") as file:
        write_fields(file, chain([_NEIGHBOR_COLUMNS], chain.from_iterable(row_blocks)))
