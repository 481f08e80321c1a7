"""Accumulation of a block of pairwise gains over the contexts of one index.

Counts of unions are computed for LANE_COUNT partners at once, as vectors in portable LLVM IR.
Tables are read one entry at a time, because gather instructions are slow on many processors.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from textnature.compression.ppm.bitsets.index import KIND_BITS, LANE_COUNT, Index
from textnature.compression.ppm.bitsets.rows import FEW_PARTNERS, UNIQUE, Rows
from textnature.compression.ppm.bitsets.terms import FUSED, Terms
from textnature.utils.arrays import Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel, inner_kernel

_CACHE_SIZE = 6 << 20
_MAX_ITEM_COUNT = 1 << 17
_WEIGHTED_ITEM = np.dtype([("word", "u4"), ("weight", "u4")], align=True)
_KIND_MASK = (1 << KIND_BITS) - 1
_UNCACHED = 0xFFFFFFFF


class Workspace(NamedTuple):
    """The scratch arrays of `add_gains`, for one index in one role."""

    unions: Ints  # (texts + padding,): counts, by slot within the context.
    values: Ints  # (texts,): gains less the row's own cost, by slot within the context.
    shared_items: NDArray[Any]  # (items,) of _WEIGHTED_ITEM
    # The gains of members that have duplicates. They are half as wide, to halve the memory traffic.
    cache: Ints
    # (members + 1,): where an original's gains end in `cache`, or 0. The last is the used size.
    cache_ends: Ints


def create_workspace(index: Index, text_count: int) -> Workspace:
    return Workspace(
        np.empty(text_count + LANE_COUNT, np.uint32),
        np.empty(text_count, np.int64),
        np.empty(_MAX_ITEM_COUNT, _WEIGHTED_ITEM),
        np.empty(min(_CACHE_SIZE, len(index.members) * text_count // 2), np.int32),
        np.zeros(len(index.members), np.uint32),
    )


@in_place_kernel
def add_gains(
    index: Index,
    rows: Rows,
    terms: Terms,
    workspace: Workspace,
    first_row: int,
    last_row: int,
    gains: Ints,
) -> None:
    """Add to rows `first_row:last_row` of `gains` (rows, columns), for later texts only.

    The columns are the last texts. Calls that share `workspace` may come in any order of rows.
    """
    members = index.members
    cache_ends = workspace.cache_ends
    text_count = len(workspace.values)
    # Unsigned sums wrap around, so a shift may be negative.
    column_shift = as_unsigned(gains.shape[1] - text_count)
    for row in range(first_row, last_row):
        row_gains = gains[row]
        for row_offset in range(as_unsigned(rows.bounds[row]), as_unsigned(rows.bounds[row + 1])):
            member_index = rows.members[row_offset]
            member = members[member_index]
            slot = member.slot
            items = (
                as_unsigned(member.first_item),
                as_unsigned(members[member_index + 1].first_item),
            )
            span = index.spans[member.context]
            base = as_signed(span.first)
            first = max(slot + 1, span.first_column)
            last = as_signed(span.last)
            cost = terms.costs[slot]
            if (
                last - first <= FEW_PARTNERS
                and (first - base) ^ (last - 1 - base) < LANE_COUNT
                and terms.next_large[slot] >= last
            ):
                _count_few_unions(index, terms, workspace, slot, items, first - base, first)
                for lane in range(as_unsigned(last - first)):
                    partner = as_unsigned(first) + lane
                    gain = cost + terms.costs[partner] - terms.tables[FUSED][workspace.unions[lane]]
                    row_gains[index.texts[partner] + column_shift] += gain
                continue
            original = rows.originals[member_index]
            cache_end = _UNCACHED if original == UNIQUE else as_signed(cache_ends[original])
            start = first
            if cache_end == 0:  # The original has the most partners, so it serves every duplicate.
                start = max(members[original].slot + 1, span.first_column)
            if cache_end in (0, _UNCACHED):
                _compute_values(index, terms, workspace, slot, items, base, start, last)
            if cache_end == 0:
                cache_end = _store_values(workspace, start - base, last - base, cost)
                cache_ends[original] = cache_end
            target = row_gains, index.texts, first, last, column_shift, last - base == text_count
            if cache_end == _UNCACHED:
                _add_values(*target, workspace.values, last - base, cost)
            else:
                _add_values(*target, workspace.cache, cache_end, 0)


@inner_kernel
def _count_few_unions(
    index: Index,
    terms: Terms,
    workspace: Workspace,
    slot: int,
    items: tuple[int, int],
    first_lane: int,
    first: int,
) -> None:
    """Set `unions[:FEW_PARTNERS]` to the fused counts, for partners within one bit set word."""
    lanes = _load_lanes(terms.counts[FUSED], first, terms.counts[FUSED][slot], FEW_PARTNERS)
    for offset in range(items[0], items[1]):
        item = index.items[offset]
        mask = index.bit_sets[as_unsigned((item >> KIND_BITS) + first_lane // LANE_COUNT)]
        weight = terms.weights[FUSED, item & _KIND_MASK]
        lanes = _subtract_masked(lanes, mask >> as_unsigned(first_lane % LANE_COUNT), weight)
    _store_lanes(workspace.unions, 0, lanes)


@inner_kernel
def _compute_values(
    index: Index,
    terms: Terms,
    workspace: Workspace,
    slot: int,
    items: tuple[int, int],
    base: int,
    first: int,
    last: int,
) -> None:
    """Set `values` to cost(partner) - cost(union), for the partners in slots `first:last`."""
    unions, values, shared_items, _, _ = workspace
    is_small = terms.next_large[slot] != slot
    split = min(as_signed(terms.next_large[as_unsigned(first)]), last) if is_small else first
    # Small counts take one lookup in the fused table, and the rest take one for each term.
    for term in range(0 if split < last else FUSED, FUSED + (split > first)):
        start = (first if term == FUSED else split) - base
        stop = (split if term == FUSED else last) - base
        shared_count = as_unsigned(0)
        for offset in range(items[0], items[1]):
            item = index.items[offset]
            weight = terms.weights[as_unsigned(term), item & _KIND_MASK]
            shared_items[shared_count].word = item >> KIND_BITS
            shared_items[shared_count].weight = weight
            shared_count += as_unsigned(weight > 0)
        counts = terms.counts[term]
        own_count = counts[slot]
        for word in range(start // LANE_COUNT, (stop + LANE_COUNT - 1) // LANE_COUNT):
            lanes = _load_lanes(counts, base + word * LANE_COUNT, own_count, LANE_COUNT)
            for shared in range(shared_count):
                mask = index.bit_sets[as_unsigned(shared_items[shared].word + word)]
                lanes = _subtract_masked(lanes, mask, shared_items[shared].weight)
            _store_lanes(unions, word * LANE_COUNT, lanes)
        table = terms.tables[term]
        minuends = terms.costs[base:] if term in (0, FUSED) else values
        for lane in range(as_unsigned(start), as_unsigned(stop)):
            values[lane] = minuends[lane] - table[unions[lane]]


@inner_kernel
def _store_values(workspace: Workspace, start: int, stop: int, cost: int) -> int:
    """Append `values[start:stop] + cost` to the cache. Return their end, or _UNCACHED."""
    used_size = as_signed(workspace.cache_ends[-1])
    if used_size + stop - start > len(workspace.cache):
        return _UNCACHED
    shift = as_unsigned(used_size - start)
    biased_bits = 0  # Below 2 ** 32 if every gain fits.
    for lane in range(as_unsigned(start), as_unsigned(stop)):
        gain = workspace.values[lane] + cost
        workspace.cache[lane + shift] = gain
        biased_bits |= gain + (1 << 31)
    if biased_bits >> 32:
        return _UNCACHED
    workspace.cache_ends[-1] = used_size + stop - start
    return used_size + stop - start


@inner_kernel
def _add_values(
    row_gains: Ints,
    texts: Ints,
    first: int,
    last: int,
    column_shift: int,
    is_dense: bool,
    values: Ints,
    end: int,
    addend: int,
) -> None:
    """Add `addend` and the last values before `end` to the gains of the slots `first:last`."""
    slots = range(as_unsigned(first), as_unsigned(last))
    value_shift = as_unsigned(end - last)
    if is_dense:
        slot_shift = as_unsigned(len(row_gains) - last)
        for slot in slots:
            row_gains[slot + slot_shift] += values[slot + value_shift] + addend
    else:
        for slot in slots:
            row_gains[texts[slot] + column_shift] += values[slot + value_shift] + addend


class _Lanes(types.Type):  # type: ignore[misc]
    """`count` 32-bit integers in vector registers."""

    def __init__(self, count: int) -> None:
        super().__init__(f"Lanes({count})")
        self.count = count


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.IntType(32), lanes.count))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _load_lanes(typing_context: Any, array: Any, offset: Any, addend: Any, count: Any) -> Any:
    """`array[offset:offset + count] + addend`, for a contiguous uint32 array."""
    lanes = _Lanes(count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, values, lanes)
        return builder.add(builder.load(pointer, align=4), _broadcast(builder, values[2], lanes))

    return lanes(array, types.intp, types.uint32, count), generate


@intrinsic  # type: ignore[untyped-decorator]
def _subtract_masked(typing_context: Any, lanes: Any, mask: Any, weight: Any) -> Any:
    """`lanes`, less `weight` in each lane whose bit is set in `mask`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.trunc(values[1], ir.IntType(lanes.count))
        is_set = builder.bitcast(bits, ir.VectorType(ir.IntType(1), lanes.count))
        differences = builder.sub(values[0], _broadcast(builder, values[2], lanes))
        return builder.select(is_set, differences, values[0])

    return lanes(lanes, types.uint64, types.uint32), generate


@intrinsic  # type: ignore[untyped-decorator]
def _store_lanes(typing_context: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """`array[offset:offset + lanes.count] = lanes`, for a contiguous uint32 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _get_pointer(context, builder, signature, values, lanes), align=4)

    return types.void(array, types.intp, lanes), generate


def _get_pointer(context: Any, builder: Any, signature: Any, values: Any, lanes: _Lanes) -> Any:
    """The address of `lanes` in an intrinsic's first argument, at the offset in its second."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    pointer_type = context.get_value_type(lanes).as_pointer()
    return builder.bitcast(builder.gep(data, [values[1]]), pointer_type)


def _broadcast(builder: Any, value: Any, lanes: _Lanes) -> Any:
    zeros = ir.Constant(ir.VectorType(value.type, lanes.count), None)
    first_lane = builder.insert_element(zeros, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first_lane, zeros, zeros)
