"""The sizes and gains of a block of pairs, for one order."""

import numpy as np

from textnature.compression.ppm.bitsets.index import build_index
from textnature.compression.ppm.bitsets.pairs import add_gains, create_workspace
from textnature.compression.ppm.bitsets.rows import sort_rows
from textnature.compression.ppm.bitsets.terms import compute_terms
from textnature.compression.ppm.contexts import Contexts, visit_contexts
from textnature.compression.ppm.occurrences import TextBuffer
from textnature.compression.ppm.totals import RowBands, Totals


def sum_with_bitsets(buffer: TextBuffer, row_count: int, first_column: int, order: int) -> Totals:
    totals = Totals(row_count, buffer.text_count, first_column)
    bands = RowBands(row_count)

    def add_contexts(contexts: Contexts) -> None:
        index = build_index(contexts, buffer, order, first_column, True)
        sizes = np.zeros(buffer.text_count, np.int64)
        terms = compute_terms(index, contexts.length, order, sizes)
        totals.add_sizes(sizes)
        rows = sort_rows(index, buffer.text_count)
        workspace = create_workspace(index, buffer.text_count)
        bands.update_rows(
            lambda first, last: add_gains(index, rows, terms, workspace, first, last, totals.gains)
        )

    visit_contexts(buffer, order + 1, True, add_contexts)
    return totals
