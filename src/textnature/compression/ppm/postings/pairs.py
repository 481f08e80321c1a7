"""Accumulation of pairwise gains over the contexts of one index."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from textnature.compression.ppm.costs import Costs
from textnature.compression.ppm.postings.index import MASK_WORDS, SYMBOL_COUNT_SHIFT, Index
from textnature.utils.arrays import Ints
from textnature.utils.kernels import in_place_kernel

_SHIFT = np.uint64(SYMBOL_COUNT_SHIFT)
_ONE_BYTE = np.uint64(1 << SYMBOL_COUNT_SHIFT)
_VISITS_MASK = _ONE_BYTE - np.uint64(1)


@in_place_kernel
def add_gains(
    index: Index,
    costs: Costs,
    first_row: int,
    last_row: int,
    is_lower: bool,
    is_top: bool,
    common_counts: Ints,
    lower_gains: Ints,
    top_gains: Ints,
) -> None:
    """Add to rows `first_row:last_row` of the (rows, columns) gains, for later texts only.

    `lower_gains` receives the gains of these contexts as a lower order if `is_lower`, and
    `top_gains` as the top order if `is_top`.

    A pair's model has the bytes and visits of both texts, minus their intersection.
    `common_counts[column]` accumulates it in the `packed_counts` layout, and is zero after each
    member.
    """
    members, spans, links, postings, extra_masks, by_row, row_bounds = index
    repeats, escapes, visits = costs
    second_masks = extra_masks[0]  # Text rarely needs more than two words, so those are unrolled.
    for row in range(first_row, last_row):
        gain = lower_gains[row]
        top_gain = top_gains[row]
        for row_offset in range(row_bounds[row], row_bounds[row + 1]):
            span = spans[by_row[row_offset]]
            for offset in range(span.first_link, span.last_link):
                posting, word_count = links[offset].posting, np.int64(span.word_count)
                row_posting = postings[posting]
                row_m, row_top_m, row_mask = (
                    row_posting.count,
                    row_posting.top_count,
                    row_posting.mask,
                )
                row_cost, row_top_cost = repeats[row_m], repeats[row_top_m]
                row_second_mask = second_masks[posting] if word_count > 1 else 0
                if word_count == 2 and row_second_mask == 0:
                    word_count -= 1
                for partner in range(np.uint64(links[offset].first), np.uint64(links[offset].last)):
                    column_posting = postings[partner]
                    column, m, top_m = (
                        column_posting.column,
                        column_posting.count,
                        column_posting.top_count,
                    )
                    shared_count = np.uint64(0)
                    if is_lower:
                        # A byte's counts add, less the symbols to the left that both texts have.
                        shared_count = _count_bits(row_mask & column_posting.mask)
                        if word_count > 1:
                            shared_count += _count_bits(row_second_mask & second_masks[partner])
                        if word_count > 2:
                            # Unrolled by its constant bound.
                            for word in range(1, MASK_WORDS - 1):
                                if word < word_count - 1:
                                    intersection = (
                                        extra_masks[word, posting] & extra_masks[word, partner]
                                    )
                                    shared_count += _count_bits(intersection)
                        gain[column] += row_cost + repeats[m] - repeats[row_m + m - shared_count]
                    if is_top:
                        joint_cost = repeats[row_top_m + top_m]
                        top_gain[column] += row_top_cost + repeats[top_m] - joint_cost
                    common_counts[column] += _ONE_BYTE + shared_count
            row_member = members[by_row[row_offset]]
            row_counts, row_top_visits = row_member.packed_counts, row_member.top_visits
            row_cost, row_top_cost = row_member.cost, row_member.top_cost
            for partner in range(np.uint64(span.first), np.uint64(span.last)):
                member = members[partner]
                column = member.column
                joint_counts = row_counts + member.packed_counts - common_counts[column]
                common_counts[column] = 0
                escape = escapes[joint_counts >> _SHIFT]
                if is_lower:
                    gain[column] += (
                        row_cost + member.cost - escape - visits[joint_counts & _VISITS_MASK]
                    )
                if is_top:
                    joint_cost = escape + visits[row_top_visits + member.top_visits]
                    top_gain[column] += row_top_cost + member.top_cost - joint_cost


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(context: Any, word: Any) -> Any:
    """The processor's population count, which Numba does not expose."""
    return types.uint64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])
