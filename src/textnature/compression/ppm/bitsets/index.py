"""The inverted index of a chunk of contexts: which texts have each, and between which symbols."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textnature.compression.ppm.contexts import Contexts
from textnature.compression.ppm.occurrences import (
    ALPHABET_SIZE,
    PAGE_BITS,
    Occurrences,
    TextBuffer,
)
from textnature.utils.arrays import Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel, inner_kernel

# The rows of `Index.counts`, and the kinds of item that they count: a distinct symbol to the left
# of the context, a distinct byte to its right, and a distinct pair of the two. From the top order
# on, where update exclusion does not apply, TOTAL counts occurrences instead.
LEFT, RIGHT, TOTAL = range(3)
KIND_BITS = 2
LANE_COUNT = 64  # Bits in a word of a bit set.

# A context has a slot for every text if one in this many has it, and there are enough texts.
_DENSE_RATIO = 4
_MIN_DENSE_COUNT = 8
_CODE_COUNT = 2 * ALPHABET_SIZE + 256 * ALPHABET_SIZE
_MAX_WORD_COUNT = 1 << 32 - KIND_BITS
_MAX_INITIAL_WORD_COUNT = 1 << 20
_CLEARED_WORD_COUNT = 1 << 10

# A member's items end where those of the next member start.
_MEMBER = np.dtype([("slot", "u4"), ("first_item", "u4"), ("context", "u4")], align=True)
# A context has the slots `first:last`, of which `first_column:last` are columns of the matrix.
_SPAN = np.dtype([("first", "u4"), ("first_column", "u4"), ("last", "u4")], align=True)


class Index(NamedTuple):
    """A member is a context in one text. Its counts are in a slot, and its items form a set.

    The members of a context are adjacent and in order of text, and so are its slots. A dense
    context has a slot for every text, with zero counts if the text lacks it. A member's partners
    are the later slots of its context that are columns.

    Indices are unsigned, which spares the kernels a test for negative ones.
    """

    spans: NDArray[Any]  # (contexts,) of _SPAN
    members: NDArray[Any]  # (members + 1,) of _MEMBER
    texts: Ints  # (slots,)
    counts: Ints  # (3, slots + padding)
    # (items,): offset << KIND_BITS | kind. The item's bit set, which has a bit for each slot of the
    # context, starts at `bit_sets[offset]`.
    items: Ints
    bit_sets: Ints


def build_index(
    contexts: Contexts, buffer: TextBuffer, order: int, first_column: int, allow_dense: bool
) -> Index:
    """Index `contexts` for a model of `order`. Texts from `first_column` on are columns."""
    kind_count = 3 if contexts.length < order else 2 if contexts.length == order else 0
    text_count = buffer.text_count
    occurrence_count = len(contexts.occurrences)
    max_member_counts = np.minimum(np.diff(contexts.bounds), text_count)
    dense_count = text_count // _DENSE_RATIO
    if not allow_dense or dense_count < _MIN_DENSE_COUNT:
        dense_count = text_count + 1
    member_capacity = max_member_counts.sum()
    slot_capacity = member_capacity + text_count * (max_member_counts >= dense_count).sum()
    word_count = min(3 * occurrence_count, _MAX_INITIAL_WORD_COUNT) + 2 * _CLEARED_WORD_COUNT
    while word_count <= _MAX_WORD_COUNT:
        index = Index(
            np.empty(len(max_member_counts), _SPAN),
            np.empty(member_capacity + 1, _MEMBER),
            np.empty(slot_capacity, np.uint32),
            np.empty((3, slot_capacity + LANE_COUNT), np.uint32),
            np.empty(kind_count * occurrence_count + 1, np.uint32),
            np.empty(word_count, np.uint64),
        )
        member_count, slot_count = _fill_index(
            contexts.occurrences,
            contexts.bounds,
            contexts.history_shift,
            buffer,
            kind_count,
            first_column,
            dense_count,
            np.zeros(_CODE_COUNT if kind_count else 0, np.uint32),
            index,
        )
        if member_count >= 0:
            members = index.members[: member_count + 1]
            return index._replace(members=members, texts=index.texts[:slot_count])
        word_count *= 4
    raise MemoryError


@in_place_kernel
def _fill_index(
    occurrences: Occurrences,
    bounds: Ints,
    shift: int,
    buffer: TextBuffer,
    kind_count: int,
    first_column: int,
    dense_count: int,
    word_by_code: Ints,
    index: Index,
) -> tuple[int, int]:
    """Fill `index`. Return the member and slot counts, or -1 if `bit_sets` is too short.

    Only the first `kind_count` kinds of item are listed: 3 for a lower context, 2 for a top context
    and 0 for a leaf.

    `word_by_code` maps an item to its bit set. It starts as zeros, and an entry below `first_word`
    belongs to an earlier context. `bit_sets[next_word:cleared_count]` is zero.
    """
    spans, members, texts, counts, items, bit_sets = index
    text_count = len(buffer.offsets) - 1
    member_count = item_count = as_unsigned(0)
    first_slot = cleared_count = 0
    next_word = 1
    for context in range(len(spans)):
        offset = as_unsigned(bounds[context])
        stop = as_unsigned(bounds[context + 1])
        slot_count = min(as_signed(stop - offset), text_count)
        if slot_count >= dense_count:
            slot_count = _count_texts(occurrences, offset, stop, buffer)
        is_dense = slot_count >= dense_count
        if is_dense:
            slot_count = text_count
            for lane in range(text_count):
                slot = as_unsigned(first_slot + lane)
                texts[slot] = lane
                for row in range(3):
                    counts[row, slot] = 0
        set_size = (slot_count + LANE_COUNT - 1) // LANE_COUNT
        first_word = next_word
        lane = -1
        column_lane = 0
        # The context at the start of a text is all padding, so it is no leaf.
        first = occurrences[offset]
        if kind_count == 0 and first.position == buffer.offsets[_get_text(first, buffer)]:
            offset = stop

        while offset < stop:
            text = _get_text(occurrences[offset], buffer)
            text_end = buffer.offsets[text + as_unsigned(1)]
            lane = as_signed(text) if is_dense else lane + 1
            column_lane += text < first_column
            slot = as_unsigned(first_slot + lane)
            member = members[member_count]
            member.slot = slot
            member.first_item = item_count
            member.context = context
            member_count += as_unsigned(1)
            texts[slot] = text
            lane_word = lane // LANE_COUNT
            lane_bit = as_unsigned(1) << as_unsigned(lane % LANE_COUNT)
            packed_counts = visits = weight = 0
            while offset < stop and occurrences[offset].position < text_end:
                occurrence = occurrences[offset]
                offset += as_unsigned(1)
                weight = occurrence.weight
                visits += weight
                if kind_count == 0:
                    continue
                left = occurrence.history >> shift & 0x1FF
                right = ALPHABET_SIZE + occurrence.byte
                codes = (left, right, ALPHABET_SIZE + right + 256 * left)
                # Long texts mostly repeat a pair, which has no new item.
                word = as_signed(word_by_code[as_unsigned(codes[TOTAL])])
                if word >= first_word and bit_sets[as_unsigned(word + lane_word)] & lane_bit:
                    continue
                if next_word + 3 * set_size > cleared_count:
                    cleared_stop = next_word + 3 * set_size + _CLEARED_WORD_COUNT
                    if cleared_stop > len(bit_sets):
                        return -1, -1
                    for cleared_word in range(
                        as_unsigned(cleared_count), as_unsigned(cleared_stop)
                    ):
                        bit_sets[cleared_word] = 0
                    cleared_count = cleared_stop
                for kind in range(3):
                    if (kind == RIGHT and weight == 0) or (kind == TOTAL and kind_count < 3):
                        break
                    # Branchless: a new code takes the next bit set, and a new item is retained.
                    word = as_signed(word_by_code[as_unsigned(codes[kind])])
                    is_new_code = word < first_word
                    word = next_word if is_new_code else word
                    next_word += set_size * is_new_code
                    word_by_code[as_unsigned(codes[kind])] = word
                    lanes = bit_sets[as_unsigned(word + lane_word)]
                    bit_sets[as_unsigned(word + lane_word)] = lanes | lane_bit
                    is_new_item = kind == TOTAL or lanes & lane_bit == 0
                    items[item_count] = word << KIND_BITS | kind
                    item_count += as_unsigned(is_new_item)
                    packed_counts += is_new_item << 16 * kind
            counts[LEFT, slot] = packed_counts & 0xFFFF
            counts[RIGHT, slot] = packed_counts >> 16 & 0xFFFF
            if kind_count == 0:  # A leaf may end the text, and that occurrence is the last.
                visits += weight == 0
            counts[TOTAL, slot] = packed_counts >> 32 if kind_count == 3 else visits

        span = spans[context]
        span.first = first_slot
        span.first_column = first_slot + (first_column if is_dense else column_lane)
        first_slot += text_count if is_dense else lane + 1
        span.last = first_slot
    members[member_count].first_item = item_count
    return as_signed(member_count), first_slot


@inner_kernel
def _count_texts(occurrences: Occurrences, start: int, stop: int, buffer: TextBuffer) -> int:
    text_count = 1
    previous_text = _get_text(occurrences[start], buffer)
    for offset in range(start, stop):
        text = _get_text(occurrences[offset], buffer)
        text_count += text != previous_text
        previous_text = text
    return text_count


@inner_kernel
def _get_text(occurrence: Any, buffer: TextBuffer) -> Any:
    page = as_unsigned(occurrence.position >> PAGE_BITS)
    return as_unsigned(buffer.page_texts[page] + occurrence.text_offset)
