"""The cost of each slot of an index, and the tables that price the union of two members."""

from functools import cache
from typing import NamedTuple

import numpy as np

from textnature.compression.ppm.bitsets.index import LANE_COUNT, TOTAL, Index
from textnature.compression.ppm.costs import get_cost_tables
from textnature.utils.arrays import Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel

FUSED = 3  # After LEFT, RIGHT and TOTAL, a term that is their sum.

# Two members whose counts are below these limits have a union that is in the fused table, at the
# dot product of its counts and the strides. The padding avoids conflicts in the CPU cache.
_LIMITS = (24, 32, 68)
_STRIDES = (4 * _LIMITS[1] * _LIMITS[2] + 8, 2 * _LIMITS[2], 1)
_WEIGHTS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), _STRIDES], np.uint32)


class Terms(NamedTuple):
    """Term t of a slot is `tables[t][counts[t][slot]]`.

    In the union of two members the counts add, less `weights[t, kind]` for each shared item.
    """

    tables: tuple[Ints, ...]
    counts: tuple[Ints, ...]  # 4 of (slots + padding,)
    weights: Ints  # (4, kinds)
    costs: Ints  # (slots,)
    # (slots,): the first slot, from this one on, whose counts exceed the fused table's limits.
    next_large: Ints


def compute_terms(index: Index, context_length: int, order: int, sizes: Ints) -> Terms:
    """Price the slots of `index`, and add each text's cost to `sizes` (texts,)."""
    slot_count = len(index.texts)
    table_keys = min(context_length, 1), context_length > order
    max_total = 2 * int(index.counts[TOTAL, :slot_count].max(initial=0))
    terms = Terms(
        (*_get_tables(*table_keys, max_total), _get_fused_table(*table_keys)),
        (*index.counts, np.empty(slot_count + LANE_COUNT, np.uint32)),
        _WEIGHTS,
        np.empty(slot_count, np.int64),
        np.empty(slot_count, np.uint32),
    )
    _fill_terms(index.texts, terms, sizes)
    return terms


def _get_tables(context_length: int, is_leaf: bool, max_total: int) -> tuple[Ints, Ints, Ints]:
    """The tables of LEFT, RIGHT and TOTAL. A leaf, of length K + 1, has only a total."""
    repeats, escapes, visits = get_cost_tables(max_total, context_length)
    # The empty string does not end in a byte, so no context counts the symbols to its left.
    left_costs = repeats if context_length else np.zeros_like(repeats[: len(escapes) + 1])
    return left_costs, escapes, repeats if is_leaf else visits


@cache
def _get_fused_table(context_length: int, is_leaf: bool) -> Ints:
    tables = _get_tables(context_length, is_leaf, 2 * _LIMITS[TOTAL])
    left, right, total = (table[: 2 * limit] for table, limit in zip(tables, _LIMITS, strict=True))
    if is_leaf:
        return total
    fused: Ints = left[:, None] + np.resize(right[:, None] + total, _STRIDES[0])
    return fused.ravel()


@in_place_kernel
def _fill_terms(texts: Ints, terms: Terms, sizes: Ints) -> None:
    lefts, rights, totals, fused_counts = terms.counts
    left_costs, right_costs, total_costs, _ = terms.tables
    next_large = len(texts)
    for reverse_slot in range(len(texts)):
        slot = as_unsigned(len(texts) - 1 - reverse_slot)
        left = lefts[slot]
        right = rights[slot]
        total = totals[slot]
        fused_counts[slot] = left * _STRIDES[0] + right * _STRIDES[1] + total
        if left >= _LIMITS[0] or right >= _LIMITS[1] or total >= _LIMITS[2]:
            next_large = as_signed(slot)
        terms.next_large[slot] = next_large
        cost = left_costs[left] + right_costs[right] + total_costs[total]
        terms.costs[slot] = cost
        sizes[texts[slot]] += cost
