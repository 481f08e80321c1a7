"""The normalized compression distance (NCD), for any compressor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from textnature.utils.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class CodeLengths:
    """In bits: C(x) for the rows and for the columns, and `gains` C(x) + C(y) - C(xy).

    `gains` is (rows, columns) for a block. For a list of pairs, all three are (pairs,).
    """

    row_sizes: Floats
    column_sizes: Floats
    gains: Floats

    def combine(self, function: np.ufunc, row_values: Any, column_values: Any) -> NDArray[Any]:
        """Apply `function` to each pair's two values. The result has the shape of `gains`."""
        combine = function.outer if self.gains.ndim == 2 else function
        values: NDArray[Any] = combine(row_values, column_values)
        return values

    def compute_ncd(self, identical_cells: tuple[Ints, ...]) -> Floats:
        """Return 1 - gain / max(C(x), C(y)), with 0 in `identical_cells`."""
        distances: Floats = self.combine(np.maximum, self.row_sizes, self.column_sizes)
        np.divide(self.gains, distances, out=distances)
        np.subtract(1, distances, out=distances)
        distances[identical_cells] = 0
        return np.maximum(distances, 0, out=distances)


# Maps (rows, columns) to code lengths. columns=None means rows x rows, without the diagonal.
Compressor: TypeAlias = Callable[[Sequence[bytes], Sequence[bytes] | None], CodeLengths]


class PairCompressor(Protocol):
    """What the compressor of every measure can do besides a block."""

    def compress_pairs(
        self, texts: Sequence[bytes], first_texts: Ints, second_texts: Ints
    ) -> CodeLengths:
        """The code lengths of the distinct pairs `(first_texts[i], second_texts[i])`."""


def compress_block(
    texts: Sequence[bytes], compressor: Compressor, rows: Ints, columns: Ints | None
) -> CodeLengths:
    column_texts = None if columns is None else [texts[column] for column in columns]
    return compressor([texts[row] for row in rows], column_texts)
