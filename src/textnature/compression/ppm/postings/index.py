"""The inverted index of a chunk of contexts: which texts have each, and with what counts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textnature.compression.ppm.contexts import Contexts
from textnature.compression.ppm.costs import Costs
from textnature.compression.ppm.occurrences import ALPHABET_SIZE, Occurrences
from textnature.utils.arrays import Ints
from textnature.utils.kernels import in_place_kernel, inner_kernel

MASK_WORDS = (ALPHABET_SIZE + 63) // 64
# `packed_counts` is t << SYMBOL_COUNT_SHIFT | n. Below the top order, n <= 256 * 257.
SYMBOL_COUNT_SHIFT = 20

# The pair loops read records, because one array per field would exhaust the registers.
_MEMBER = np.dtype(
    [
        ("cost", "i8"),  # escapes[t] + visits[n]
        ("top_cost", "i8"),
        ("packed_counts", "u4"),
        ("top_visits", "u4"),
        ("column", "u2"),
        ("text", "u2"),
    ],
    align=True,
)
# `mask` has a bit for each symbol seen left of the context, and `count` is m.
_POSTING = np.dtype(
    [("mask", "i8"), ("top_count", "u4"), ("count", "u2"), ("column", "u2")], align=True
)
# `first:last` is the range of partners; `word_count` is the number of mask words in use.
_SPAN = np.dtype(
    [(name, "u4") for name in ("first", "last", "first_link", "last_link", "word_count")]
)
_LINK = np.dtype([(name, "u4") for name in ("first", "last", "posting")])


class Index(NamedTuple):
    """A member is a context in one text; a posting is a context and a byte in one text.

    The members of a context are adjacent, as are the postings of a context and byte, in order of
    text. The partners of either are the later ones that belong to a column of the matrix.
    Indices are unsigned, which spares the kernels a test for negative ones.
    """

    members: NDArray[Any]  # (members,) of _MEMBER
    spans: NDArray[Any]  # (members,) of _SPAN
    links: NDArray[Any]  # (postings,) of _LINK, adjacent by member
    postings: NDArray[Any]  # (postings,) of _POSTING
    extra_masks: Ints  # (words - 1, postings): for contexts with over 63 symbols to their left
    by_row: Ints  # the members that have partners, sorted by text
    row_bounds: Ints  # (texts + 1,): each text's start offset in `by_row`


class _Scratch(NamedTuple):
    # By link, until the context's postings are sorted by byte.
    link_byte: Ints
    unsorted: NDArray[Any]
    unsorted_masks: Ints
    # By symbol, within one context or one member.
    symbol_bits: Ints
    seen_symbols: Ints
    seen_bytes: Ints
    counts: Ints  # (2, bytes): as a lower order and as the top order.
    mask: Ints
    offsets: Ints  # (3, bytes)


def build_index(
    contexts: Contexts,
    is_lower: bool,
    is_top: bool,
    text_count: int,
    first_column: int,
    costs: Costs,
) -> tuple[Index, Ints]:
    """Return the index, and each text's cost in these contexts as lower and top order, (2, texts).

    At the top order, m counts occurrences. At lower orders, update exclusion makes m the number of
    distinct preceding symbols, which the masks record. Values are undefined for a role whose flag,
    `is_lower` or `is_top`, is false. `text_count` is at most MAX_UNPAGED_TEXTS.
    """
    occurrences = contexts.occurrences
    bounds = contexts.bounds
    capacity = min(len(occurrences), 256 * text_count * (len(bounds) - 1))
    index = Index(
        members=np.empty(capacity, _MEMBER),
        spans=np.empty(capacity, _SPAN),
        links=np.empty(capacity, _LINK),
        postings=np.empty(capacity, _POSTING),
        extra_masks=np.empty((MASK_WORDS - 1, capacity), np.int64),
        by_row=np.empty(capacity, np.uint32),
        row_bounds=np.zeros(text_count + 1, np.int64),
    )
    sizes = np.zeros((2, text_count), np.int64)
    _fill_index(
        occurrences,
        bounds,
        contexts.history_shift,
        is_lower,
        is_top,
        first_column,
        costs,
        _create_scratch(index),
        index,
        sizes,
    )
    return index, sizes


def _create_scratch(index: Index) -> _Scratch:
    return _Scratch(
        link_byte=np.empty(len(index.links) + 1, np.uint8),
        unsorted=np.empty_like(index.postings),
        unsorted_masks=np.empty_like(index.extra_masks),
        symbol_bits=np.zeros(ALPHABET_SIZE, np.uint16),
        seen_symbols=np.empty(ALPHABET_SIZE, np.uint16),
        seen_bytes=np.empty(257, np.uint8),
        counts=np.zeros((2, 256), np.uint32),
        mask=np.zeros((MASK_WORDS, 256), np.int64),
        offsets=np.zeros((3, 256), np.int64),
    )


@in_place_kernel
def _fill_index(
    occurrences: Occurrences,
    bounds: Ints,
    shift: int,
    is_lower: bool,
    is_top: bool,
    first_column: int,
    costs: Costs,
    scratch: _Scratch,
    index: Index,
    sizes: Ints,
) -> None:
    """Fill `index` and add to `sizes`. The scratch tables are zero again after each context."""
    members, spans, links, postings, extra_masks, by_row, row_bounds = index
    repeats, escapes, visit_costs = costs
    link_byte, unsorted, unsorted_masks, symbol_bits, seen_symbols, seen_bytes = scratch[:6]
    count, top_count, mask = scratch.counts[0], scratch.counts[1], scratch.mask
    in_context, before_columns, cursor = scratch.offsets[0], scratch.offsets[1], scratch.offsets[2]
    member = link = 0

    for context in range(len(bounds) - 1):
        offset, stop = bounds[context], bounds[context + 1]
        left_symbol_count = distinct_byte_count = 0
        for scan_offset in range(np.uint64(offset), np.uint64(stop if is_lower else offset)):
            left = occurrences[scan_offset].history >> shift & 0x1FF
            if symbol_bits[left] == 0:
                seen_symbols[left_symbol_count] = left
                left_symbol_count += 1
                symbol_bits[left] = left_symbol_count
        word_count = (left_symbol_count + 64) // 64

        first_member, first_link, column_member = member, link, member
        while offset < stop:
            text, start = occurrences[np.uint64(offset)].text_offset, link
            while offset < stop and occurrences[np.uint64(offset)].text_offset == text:
                occurrence = occurrences[np.uint64(offset)]
                byte = occurrence.byte
                link_byte[np.uint64(link)] = byte  # Branchless: retained only if new.
                link += top_count[byte] == 0
                top_count[byte] += occurrence.weight
                if is_lower:
                    slot = np.int64(symbol_bits[occurrence.history >> shift & 0x1FF])
                    count[byte] += ~mask[slot >> 6, byte] >> (slot & 63) & 1
                    mask[slot >> 6, byte] |= 1 << (slot & 63)
                offset += 1
            visits = top_visits = size = top_size = 0
            for link_index in range(np.uint64(start), np.uint64(link)):
                byte, posting = link_byte[link_index], unsorted[link_index]
                m, top_m = count[byte], top_count[byte] * is_top
                posting.count, posting.top_count = m, top_m
                posting.mask, posting.column = mask[0, byte], text - first_column
                visits += m
                top_visits += top_m
                size += repeats[m]
                top_size += repeats[top_m]
                count[byte] = top_count[byte] = mask[0, byte] = 0
                for word in range(1, word_count):
                    unsorted_masks[word - 1, link_index], mask[word, byte] = mask[word, byte], 0
                seen_bytes[np.uint64(distinct_byte_count)] = byte
                distinct_byte_count += in_context[byte] == 0
                in_context[byte] += 1
                before_columns[byte] += text < first_column
            record, span = members[np.uint64(member)], spans[np.uint64(member)]
            record.text, record.column = text, text - first_column
            record.packed_counts, record.top_visits = (
                (link - start) << SYMBOL_COUNT_SHIFT | visits,
                top_visits,
            )
            record.cost = escapes[np.uint64(link - start)] + visit_costs[np.uint64(visits)]
            record.top_cost = escapes[np.uint64(link - start)] + visit_costs[np.uint64(top_visits)]
            sizes[0, text] += size + record.cost
            sizes[1, text] += top_size + record.top_cost
            span.first_link, span.last_link = start, link
            member += 1
            column_member += text < first_column

        # The gain is zero if one text has the context, or all have the same zero-cost visit.
        is_deterministic = (
            left_symbol_count == 1 and distinct_byte_count == 1 and escapes[1] == 0 and not is_top
        )
        if member - first_member == 1 or is_deterministic:
            member, link = first_member, first_link
        else:
            for member_index in range(first_member, member):
                span = spans[np.uint64(member_index)]
                span.first, span.last, span.word_count = (
                    max(member_index + 1, column_member),
                    member,
                    word_count,
                )
            # Convert `in_context` and `before_columns` from posting counts to end offsets.
            end = first_link
            for symbol_index in range(distinct_byte_count):
                byte = seen_bytes[symbol_index]
                cursor[byte] = end
                before_columns[byte] += end
                end += in_context[byte]
                in_context[byte] = end
            for link_index in range(np.uint64(first_link), np.uint64(link)):
                byte = link_byte[link_index]
                slot = cursor[byte]
                cursor[byte] += 1
                links[link_index].first = max(slot + 1, before_columns[byte])
                links[link_index].last, links[link_index].posting = in_context[byte], slot
                postings[np.uint64(slot)] = unsorted[link_index]
                for word in range(word_count - 1):
                    extra_masks[word, slot] = unsorted_masks[word, link_index]
        for symbol_index in range(distinct_byte_count):
            in_context[seen_bytes[symbol_index]] = before_columns[seen_bytes[symbol_index]] = 0
        for symbol_index in range(left_symbol_count):
            symbol_bits[seen_symbols[symbol_index]] = 0

    _sort_by_text(members[:member], spans, by_row, row_bounds)


@inner_kernel
def _sort_by_text(
    members: NDArray[Any], spans: NDArray[Any], by_row: Ints, row_bounds: Ints
) -> None:
    """A counting sort of the members that have partners; `row_bounds` starts as zeros."""
    for member in range(len(members)):
        row_bounds[members[member].text] += spans[member].first < spans[member].last
    for text in range(1, len(row_bounds)):
        row_bounds[text] += row_bounds[text - 1]
    for member in range(len(members) - 1, -1, -1):
        if spans[member].first < spans[member].last:
            row_bounds[members[member].text] -= 1
            by_row[row_bounds[members[member].text]] = member
