"""Code lengths of texts and of a block of pairs, for several orders in one pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from textnature.compression.ncd import CodeLengths, Compressor
from textnature.compression.ppm.bitsets.block import sum_with_bitsets
from textnature.compression.ppm.bitsets.pair_list import compute_pair_lengths
from textnature.compression.ppm.costs import UNITS_PER_BIT
from textnature.compression.ppm.occurrences import MAX_UNPAGED_TEXTS, TextBuffer
from textnature.compression.ppm.postings.block import sum_with_postings
from textnature.compression.ppm.totals import Totals
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import as_unsigned, in_place_kernel
from textnature.utils.parallel import map_parallel

# With fewer pairs for each text, bit sets take longer to build than they save.
_MIN_PAIRS_PER_TEXT = 100
_CONVERTED_ROW_COUNT = 256  # Rows per thread task.


def compute_code_lengths(
    rows: Sequence[bytes], columns: Sequence[bytes] | None, orders: Iterable[int]
) -> dict[int, CodeLengths]:
    """For each order, the rows against the columns, or against each other (zero diagonal)."""
    sorted_orders = sorted(set(orders))
    # Shortest first: a row is paired with the later texts, and its work grows with its length.
    row_order = _sort_by_length(rows)
    column_order = row_order if columns is None else _sort_by_length(columns)
    texts = [rows[row] for row in row_order]
    if columns is not None:
        texts += [columns[column] for column in column_order]
    block = TextBuffer.from_texts(texts), len(rows), len(texts) - len(column_order)
    pair_count = len(rows) ** 2 // 2 if columns is None else len(rows) * len(columns)
    has_many_pairs = pair_count > _MIN_PAIRS_PER_TEXT * len(texts)
    if (has_many_pairs and len(sorted_orders) == 1) or len(texts) > MAX_UNPAGED_TEXTS:
        totals = [sum_with_bitsets(*block, order) for order in sorted_orders]
    else:
        totals = sum_with_postings(*block, sorted_orders)
    return {
        order: _convert_totals(totals.pop(0), row_order, column_order) for order in sorted_orders
    }


def _sort_by_length(texts: Sequence[bytes]) -> Ints:
    return np.argsort([len(text) for text in texts], kind="stable")


def _convert_totals(totals: Totals, row_order: Ints, column_order: Ints) -> CodeLengths:
    """Convert to bits, in input order. The matrix is square if the two orders are one array."""
    row_count, column_count = totals.gains.shape
    lengths = CodeLengths(np.empty(row_count), np.empty(column_count), np.empty(totals.gains.shape))
    lengths.row_sizes[row_order] = totals.sizes[:row_count] / UNITS_PER_BIT
    lengths.column_sizes[column_order] = (
        totals.sizes[len(totals.sizes) - column_count :] / UNITS_PER_BIT
    )

    def convert_rows(first_row: int) -> None:
        last_row = min(first_row + _CONVERTED_ROW_COUNT, row_count)
        is_square = row_order is column_order
        _convert_to_bits(
            totals.gains, row_order, column_order, is_square, first_row, last_row, lengths.gains
        )

    map_parallel(convert_rows, range(0, row_count, _CONVERTED_ROW_COUNT))
    return lengths


@in_place_kernel
def _convert_to_bits(
    units: Ints,
    row_order: Ints,
    column_order: Ints,
    is_square: bool,
    first_row: int,
    last_row: int,
    bits: Floats,
) -> None:
    """Set `bits[row_order[i], column_order[j]]` from `units[i, j]`, for i in a range of rows.

    If `is_square`, only the upper triangle of `units` is read.
    """
    for tile_row in range(first_row, last_row, 8):  # A cache line's worth of rows at a time.
        for column in range(as_unsigned(len(column_order))):
            for row in range(as_unsigned(tile_row), as_unsigned(min(tile_row + 8, last_row))):
                value = units[column, row] if is_square and column < row else units[row, column]
                target = as_unsigned(row_order[row]), as_unsigned(column_order[column])
                bits[target] = value / UNITS_PER_BIT


@dataclass(frozen=True)
class PpmCompressor:
    order: int

    def __call__(self, rows: Sequence[bytes], columns: Sequence[bytes] | None) -> CodeLengths:
        return compute_code_lengths(rows, columns, [self.order])[self.order]

    def compress_pairs(
        self, texts: Sequence[bytes], first_texts: Ints, second_texts: Ints
    ) -> CodeLengths:
        return compute_pair_lengths(texts, first_texts, second_texts, self.order)


def create_ppm_compressor(order: int) -> Compressor:
    return PpmCompressor(order)
