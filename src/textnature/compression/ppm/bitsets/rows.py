"""The members of an index sorted by text, with those that have equal gains identified."""

from typing import NamedTuple

import numpy as np

from textnature.compression.ppm.bitsets.index import KIND_BITS, LANE_COUNT, TOTAL, Index
from textnature.utils.arrays import Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel

UNIQUE = np.uint32(0xFFFFFFFF)
# For this many partners, computing the gains is as cheap as finding a duplicate.
FEW_PARTNERS = 16

_HASH_BITS = 13
_ONE = np.uint64(1)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing multiplier.


class Rows(NamedTuple):
    """Text i has the members `members[bounds[i]:bounds[i + 1]]`, if they have partners."""

    members: Ints
    bounds: Ints
    # (members,): the first member of the same context with the same items and total, or UNIQUE.
    originals: Ints


def sort_rows(index: Index, text_count: int) -> Rows:
    member_count = len(index.members) - 1
    rows = Rows(
        np.empty(member_count, np.uint32),
        np.zeros(text_count + 1, np.uint32),
        np.full(member_count, UNIQUE),
    )
    _fill_rows(index, np.zeros(1 << _HASH_BITS, np.uint32), rows)
    return rows


@in_place_kernel
def _fill_rows(index: Index, hash_table: Ints, rows: Rows) -> None:
    """`hash_table` holds member indices. A collision evicts one, which affects only speed."""
    spans, members, texts, counts, items, bit_sets = index
    totals = counts[TOTAL]
    row_members, bounds, originals = rows
    for member_index in range(as_unsigned(len(row_members))):
        member = members[member_index]
        span = spans[member.context]
        partner_count = as_signed(span.last) - max(member.slot + 1, span.first_column)
        bounds[texts[member.slot]] += partner_count > 0
        if partner_count <= FEW_PARTNERS:
            continue
        last_item = members[member_index + _ONE].first_item
        item_range = range(as_unsigned(member.first_item), as_unsigned(last_item))
        digest = as_unsigned(totals[member.slot])
        for item in item_range:
            digest += as_unsigned(items[item]) * as_unsigned(items[item])
        bucket = digest * _GOLDEN_RATIO >> as_unsigned(64 - _HASH_BITS)
        original_index = as_unsigned(hash_table[bucket])
        original = members[original_index]
        original_item_count = members[original_index + _ONE].first_item - original.first_item
        is_equal = (
            (original_index < member_index)
            & (original.context == member.context)
            & (totals[original.slot] == totals[member.slot])
            & (original_item_count == last_item - member.first_item)
        )
        if is_equal:
            lane = as_unsigned(original.slot - span.first)
            for item in item_range:
                word = as_unsigned(items[item] >> KIND_BITS) + lane // as_unsigned(LANE_COUNT)
                if not bit_sets[word] >> lane % as_unsigned(LANE_COUNT) & _ONE:
                    is_equal = False
                    break
        if is_equal:
            originals[member_index] = originals[original_index] = original_index
        else:
            hash_table[bucket] = member_index

    for text in range(1, len(bounds)):
        bounds[text] += bounds[text - 1]
    for reverse_index in range(len(row_members)):
        member_index = as_unsigned(len(row_members) - 1 - reverse_index)
        member = members[member_index]
        span = spans[member.context]
        if max(member.slot + 1, span.first_column) < span.last:
            bounds[texts[member.slot]] -= 1
            row_members[bounds[texts[member.slot]]] = member_index
