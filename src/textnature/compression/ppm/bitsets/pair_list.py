"""Code lengths of a sparse list of pairs, in time linear in the texts and the pairs."""

from collections import defaultdict
from collections.abc import Sequence
from threading import get_ident
from typing import NamedTuple

import numpy as np

from textnature.compression.ncd import CodeLengths
from textnature.compression.ppm.bitsets.index import KIND_BITS, LANE_COUNT, Index, build_index
from textnature.compression.ppm.bitsets.terms import Terms, compute_terms
from textnature.compression.ppm.contexts import Contexts, visit_contexts
from textnature.compression.ppm.costs import UNITS_PER_BIT
from textnature.compression.ppm.occurrences import TextBuffer
from textnature.utils.arrays import Ints
from textnature.utils.kernels import as_signed, as_unsigned, in_place_kernel

_KIND_MASK = (1 << KIND_BITS) - 1
# The three counts of shared items are fields of one integer.
_FIELD_BITS = 16
_FIELD_MASK = (1 << _FIELD_BITS) - 1


class _Workspace(NamedTuple):
    """The sums and the scratch arrays of one thread."""

    sizes: Ints  # (texts,)
    gains: Ints  # (pairs,)
    slot_by_text: Ints  # (texts,): 1 + the text's slot in the current context, or 0.
    hits: Ints  # (texts + 1,): the current row's pairs whose partner has the context.


def compute_pair_lengths(
    texts: Sequence[bytes], first_texts: Ints, second_texts: Ints, order: int
) -> CodeLengths:
    """The code lengths of the distinct pairs `(first_texts[i], second_texts[i])`, as vectors."""
    buffer = TextBuffer.from_texts(texts)
    # A pair's work grows with the length of its row, so the shorter text is the row.
    lengths = np.diff(buffer.offsets)
    is_swapped = lengths[first_texts] > lengths[second_texts]
    rows = np.where(is_swapped, second_texts, first_texts)
    pair_order = np.argsort(rows, kind="stable")
    partners = np.where(is_swapped, first_texts, second_texts)[pair_order].astype(np.uint32)
    bounds = np.searchsorted(rows[pair_order], np.arange(len(texts) + 1)).astype(np.uint32)
    workspaces: dict[int, _Workspace] = defaultdict(
        lambda: _Workspace(
            np.zeros(len(texts), np.int64),
            np.zeros(len(partners), np.int64),
            np.zeros(len(texts), np.uint32),
            np.empty(len(texts) + 1, np.uint32),
        )
    )

    def add_contexts(contexts: Contexts) -> None:
        workspace = workspaces[get_ident()]
        index = build_index(contexts, buffer, order, 0, False)
        terms = compute_terms(index, contexts.length, order, workspace.sizes)
        _add_pair_gains(index, terms, bounds, partners, workspace)

    visit_contexts(buffer, order + 1, True, add_contexts)
    sizes = np.zeros(len(texts), np.int64)
    gains = np.zeros(len(partners), np.int64)
    for workspace in workspaces.values():
        sizes += workspace.sizes
        gains[pair_order] += workspace.gains
    bits = sizes / UNITS_PER_BIT
    return CodeLengths(bits[first_texts], bits[second_texts], gains / UNITS_PER_BIT)


@in_place_kernel
def _add_pair_gains(
    index: Index, terms: Terms, bounds: Ints, partners: Ints, workspace: _Workspace
) -> None:
    """Add to the gain of text i with each of `partners[bounds[i]:bounds[i + 1]]`.

    `index` has no dense context, so member j has slot j. `slot_by_text` is zero between contexts.
    """
    spans, members, texts, _, items, bit_sets = index
    _, gains, slot_by_text, hits = workspace
    lefts, rights, totals, _ = terms.counts
    left_costs, right_costs, total_costs, _ = terms.tables
    for span in spans:
        slots = range(as_unsigned(span.first), as_unsigned(span.last))
        if span.last - span.first < 2:
            continue
        for slot in slots:
            slot_by_text[texts[slot]] = slot + as_unsigned(1)
        for slot in slots:
            hit_count = as_unsigned(0)
            for pair in range(
                as_unsigned(bounds[texts[slot]]), as_unsigned(bounds[texts[slot] + 1])
            ):
                hits[hit_count] = pair  # Branchless: retained only if the partner has a slot.
                hit_count += as_unsigned(slot_by_text[partners[pair]] > 0)
            for hit in range(hit_count):
                partner = as_unsigned(slot_by_text[partners[hits[hit]]] - 1)
                lane = partner - as_unsigned(span.first)
                partner_words = bit_sets[as_signed(lane // as_unsigned(LANE_COUNT)) :]
                shared = 0
                for offset in range(
                    as_unsigned(members[slot].first_item),
                    as_unsigned(members[slot + as_unsigned(1)].first_item),
                ):
                    word = partner_words[items[offset] >> KIND_BITS]
                    is_shared = as_signed(word >> lane % as_unsigned(LANE_COUNT)) & 1
                    shared += is_shared << _FIELD_BITS * (items[offset] & _KIND_MASK)
                left = lefts[slot] + lefts[partner] - (shared & _FIELD_MASK)
                right = rights[slot] + rights[partner] - (shared >> _FIELD_BITS & _FIELD_MASK)
                total = totals[slot] + totals[partner] - (shared >> 2 * _FIELD_BITS)
                joint_cost = (
                    left_costs[as_unsigned(left)]
                    + right_costs[as_unsigned(right)]
                    + total_costs[as_unsigned(total)]
                )
                gains[hits[hit]] += terms.costs[slot] + terms.costs[partner] - joint_cost
        for slot in slots:
            slot_by_text[texts[slot]] = 0
