"""Matrices stored in one byte for each entry."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textnature.utils.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class QuantizedMatrix:
    """An entry is sign(code) * code ** 2 * its column's scale, which favors small entries."""

    codes: Ints
    scales: Floats

    @classmethod
    def from_dense(cls, matrix: Floats) -> Self:
        magnitudes = np.abs(matrix)
        scales = magnitudes.max(axis=0, initial=1e-20) / 127**2
        return cls(
            np.copysign(np.rint(np.sqrt(magnitudes / scales)), matrix).astype(np.int8), scales
        )

    def to_dense(self, columns: slice = slice(None)) -> Floats:
        codes = self.codes[:, columns].astype(np.float64)
        matrix: Floats = codes * np.abs(codes) * self.scales[columns]
        return matrix
