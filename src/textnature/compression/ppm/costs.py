"""The three terms of a context's code length, as tables in fixed point.

Integer sums are exact, so a code length cannot depend on the order of the texts or the threads.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from textnature.utils.arrays import Floats, Ints

# The finest resolution at which a context with 2 ** 31 visits fits in int64.
UNITS_PER_BIT = 1 << 26
# Below the top order, a context counts each pair of a byte and a left symbol once.
MAX_LOWER_COUNT = 256 * 257
_MAX_CACHED_SIZE = 1 << 22
_BLOCK_SIZE = 1 << 16


class Costs(NamedTuple):
    """A context costs `sum(repeats[m]) + escapes[t] + visits[n]`.

    m runs over the counts of its t symbols, and n is their sum.
    """

    repeats: Ints
    escapes: Ints
    visits: Ints


def get_cost_tables(max_count: int, context_length: int) -> Costs:
    """Tables for contexts of length `context_length` whose counts sum to at most `max_count`."""
    costs = (
        _get_cached_tables(max(max_count, 256).bit_length())
        if max_count < _MAX_CACHED_SIZE
        else _build_tables(max_count + 1)
    )
    if context_length > 0:
        return costs
    # An escape from the empty context is followed by the new byte itself.
    return costs._replace(escapes=costs.escapes + 8 * UNITS_PER_BIT * np.arange(257))


@cache
def _get_cached_tables(size_bits: int) -> Costs:
    return _build_tables(1 << size_bits)


def _build_tables(size: int) -> Costs:
    # After n visits, a symbol seen m times has probability (m - 1/2) / n and an escape t / 2n.
    return Costs(
        _compute_log_products(size, lambda m: m - 0.5, -1),
        _compute_log_products(257, lambda t: t / 2, -1),
        _compute_log_products(size, lambda n: n, 1),
    )


def _compute_log_products(size: int, factor: Callable[[Ints], Floats | Ints], sign: int) -> Ints:
    """Entry k is the logarithm of the product of `factor(i)` for i from 1 to k - 1."""
    table = np.zeros(size, np.int64)
    for start in range(2, size, _BLOCK_SIZE):  # Blockwise, as long byte runs need huge tables.
        counts = np.arange(start, min(start + _BLOCK_SIZE, size)) - 1
        table[start : start + _BLOCK_SIZE] = sign * np.rint(np.log2(factor(counts)) * UNITS_PER_BIT)
    return np.cumsum(table, out=table)
