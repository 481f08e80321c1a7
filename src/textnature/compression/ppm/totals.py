"""Sums of sizes and gains in fixed point, which several threads add to."""

from collections.abc import Callable
from itertools import pairwise
from threading import Lock

import numpy as np

from textnature.utils.arrays import Ints
from textnature.utils.parallel import get_job_count

_BANDS_PER_THREAD = 4


class Totals:
    """The rows are the first texts, and the columns the last.

    Of a square matrix, only the part above the diagonal is filled.
    """

    def __init__(self, row_count: int, text_count: int, first_column: int) -> None:
        self.sizes = np.zeros(text_count, np.int64)
        self.gains = np.zeros((row_count, text_count - first_column), np.int64)
        self._sizes_lock = Lock()

    def add_sizes(self, sizes: Ints) -> None:
        with self._sizes_lock:
            self.sizes += sizes

    def add_totals(self, other: "Totals") -> None:
        self.sizes += other.sizes
        self.gains += other.gains


class RowBands:
    """Ranges of rows, each of which one thread at a time may update."""

    def __init__(self, row_count: int) -> None:
        bounds = np.linspace(0, row_count, _BANDS_PER_THREAD * get_job_count() + 1, dtype=int)
        self._bands = [(rows, Lock()) for rows in pairwise(sorted(set(bounds.tolist())))]

    def update_rows(self, update: Callable[[int, int], None]) -> None:
        """Call `update(first_row, last_row)` for every band, under its lock."""
        pending_bands = self._bands
        for is_blocking in (False, True):  # Busy bands come last, so a faster thread can overtake.
            bands, pending_bands = pending_bands, []
            for rows, lock in bands:
                if not lock.acquire(is_blocking):
                    pending_bands.append((rows, lock))
                    continue
                try:
                    update(*rows)
                finally:
                    lock.release()
