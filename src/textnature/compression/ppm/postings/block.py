"""The sizes and gains of a block of pairs, for several orders in one pass."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from textnature.compression.ppm.contexts import Contexts, visit_contexts
from textnature.compression.ppm.costs import MAX_LOWER_COUNT, get_cost_tables
from textnature.compression.ppm.occurrences import TextBuffer
from textnature.compression.ppm.postings.index import build_index
from textnature.compression.ppm.postings.pairs import add_gains
from textnature.compression.ppm.totals import RowBands, Totals


def sum_with_postings(
    buffer: TextBuffer, row_count: int, first_column: int, orders: Sequence[int]
) -> list[Totals]:
    """Return the totals for each of `orders`, which are ascending."""
    shape = row_count, buffer.text_count, first_column
    # The lower contexts of one order count for all higher ones, so they are summed apart.
    lower_totals = {order: Totals(*shape) for order in orders}
    top_totals = {order: Totals(*shape) for order in orders[:-1]}
    top_totals[orders[-1]] = lower_totals[orders[-1]]
    bands = RowBands(row_count)
    max_length = int(np.diff(buffer.offsets).max(initial=0))

    def add_contexts(contexts: Contexts) -> None:
        roles = contexts.length < orders[-1], contexts.length in orders
        # The totals of a role that these contexts lack are a placeholder, and stay unchanged.
        lower = lower_totals[next((o for o in orders if o > contexts.length), orders[-1])]
        top = top_totals.get(contexts.length, lower)
        max_count = min(contexts.max_visits, 2 * max_length)
        costs = get_cost_tables(
            max_count if roles[1] else min(max_count, MAX_LOWER_COUNT), contexts.length
        )
        index, sizes = build_index(contexts, *roles, buffer.text_count, first_column, costs)
        for has_role, totals, role_sizes in zip(roles, (lower, top), sizes, strict=True):
            if has_role:
                totals.add_sizes(role_sizes)
        common_counts = np.zeros(buffer.text_count, np.uint32)
        bands.update_rows(
            lambda first, last: add_gains(
                index, costs, first, last, *roles, common_counts, lower.gains, top.gains
            )
        )

    visit_contexts(buffer, orders[-1], False, add_contexts)
    for order, next_order in pairwise(orders):
        lower_totals[next_order].add_totals(lower_totals[order])
        top_totals[order].add_totals(lower_totals.pop(order))
    return [top_totals[order] for order in orders]
