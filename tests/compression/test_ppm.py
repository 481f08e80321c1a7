import itertools

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.compression.sequential_ppm import compute_code_length, compute_gain
from textnature.compression.ppm import contexts, costs, lengths, occurrences
from textnature.compression.ppm.bitsets import index, pairs
from textnature.compression.ppm.bitsets.pair_list import compute_pair_lengths
from textnature.compression.ppm.contexts import MAX_ORDER
from textnature.compression.ppm.lengths import compute_code_lengths
from textnature.utils.parallel import limit_threads

small_alphabet_texts = st.lists(st.sampled_from(b"ab\x00\xff"), max_size=60).map(bytes)
texts = st.lists(small_alphabet_texts | st.binary(max_size=40), min_size=1, max_size=4)
orders = st.sets(st.integers(1, MAX_ORDER), min_size=1, max_size=3)


def assert_bitsets_equal(rows, columns, order, expected):
    """The bit sets must give the same integers as `expected`, which the postings gave."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(lengths, "_MIN_PAIRS_PER_TEXT", -1)
        actual = compute_code_lengths(rows, columns, [order])[order]
    assert np.array_equal(actual.gains, expected.gains)
    assert np.array_equal(actual.row_sizes, expected.row_sizes)
    assert np.array_equal(actual.column_sizes, expected.column_sizes)


def make_many_texts():
    """Duplicates, a full alphabet, long runs, and counts on both sides of the fused limits."""
    rng = np.random.default_rng(2)
    rows = [rng.integers(97, 101, rng.integers(0, 25), np.uint8).tobytes() for _ in range(130)]
    rows += [rng.integers(97, 97 + size, 400, np.uint8).tobytes() for size in (4, 8, 12, 30, 40)]
    rows += [rng.bytes(2000), b"a" * 300, b"ab" * 200, b"\0" * 3, b"\0"]
    return [rows[row] for row in rng.permutation([*range(len(rows)), *range(110, len(rows))])]


def assert_equals_coder(rows, columns, requested_orders):
    for order, actual in compute_code_lengths(rows, columns, requested_orders).items():
        assert_bitsets_equal(rows, columns, order, actual)
        column_texts = rows if columns is None else columns
        expected = np.array([[compute_gain(x, y, order) for y in column_texts] for x in rows])
        if columns is None:
            np.fill_diagonal(expected, 0)
        tolerance = {"abs": 1e-3, "rel": 0}
        assert actual.gains == pytest.approx(expected, **tolerance)
        assert actual.row_sizes == pytest.approx(
            [compute_code_length([x], order) for x in rows], **tolerance
        )
        assert actual.column_sizes == pytest.approx(
            [compute_code_length([y], order) for y in column_texts], **tolerance
        )


@given(texts, orders)
@example([b"a", b"a"], {1})
def test_all_pairs_match_sequential_coder(rows, requested_orders):
    assert_equals_coder(rows, None, requested_orders)


@given(texts, texts, orders)
def test_block_matches_sequential_coder(rows, columns, requested_orders):
    assert_equals_coder(rows, columns, requested_orders)


def test_full_alphabet_contexts_match_sequential_coder():
    rng = np.random.default_rng(0)
    rows = [
        bytes(itertools.chain.from_iterable((byte, 7) for byte in rng.integers(0, 256, 1500)))
        for _ in range(3)
    ]
    assert_equals_coder(rows, None, {1, 2, 3})


@pytest.mark.parametrize("max_cached_size", [1000, 1 << 22])
def test_long_byte_runs_match_sequential_coder(monkeypatch, max_cached_size):
    monkeypatch.setattr(costs, "_MAX_CACHED_SIZE", max_cached_size)
    monkeypatch.setattr(costs, "_BLOCK_SIZE", 700)
    assert_equals_coder([b"a" * 3000, b"a" * 2000 + b"b", b"ab" * 900], None, {1, 8})


@pytest.mark.parametrize("order", [2, 7, 8, 15])
@pytest.mark.parametrize(("segment_size", "slot_count"), [(1, 1), (37, 1), (100, 4), (5000, 5000)])
def test_merging_repeats_preserves_code_lengths(monkeypatch, order, segment_size, slot_count):
    """Segments end at any offset, and repeats may differ only beyond the stored history."""
    monkeypatch.setattr(occurrences, "_SEGMENT_SIZE", segment_size)
    monkeypatch.setattr(occurrences, "_HASH_TABLE_SIZE", slot_count)
    rows = [b"xabcdefgh yabcdefgh " * 9, b"", b"yabcdefgh" * 7 + b"\0" * 300, b"\0" * 9]
    assert_equals_coder(rows, None, {1, order})


def test_gains_are_invariant_to_chunks_threads_and_order(monkeypatch):
    rng = np.random.default_rng(1)
    rows = [rng.integers(97, 103, rng.integers(1, 300), np.uint8).tobytes() for _ in range(150)]
    with limit_threads(1):
        expected = compute_code_lengths(rows, None, [5])[5].gains
    monkeypatch.setattr(contexts, "_CHUNK_SIZE", 500)
    permutation = rng.permutation(len(rows))
    with limit_threads(4):
        shuffled = compute_code_lengths([rows[row] for row in permutation], None, [2, 5])[5].gains
        block = compute_code_lengths(rows[:70], rows[70:], [5])[5].gains
    assert np.array_equal(shuffled, expected[np.ix_(permutation, permutation)])
    assert np.array_equal(block, expected[:70, 70:])


@pytest.mark.parametrize("order", [1, 3, 7])
@pytest.mark.parametrize("row_count", [None, 3, 100])
def test_bitsets_match_postings_on_many_texts(order, row_count):
    rows = make_many_texts()
    block = (rows, None) if row_count is None else (rows[:row_count], rows[row_count:])
    assert_bitsets_equal(*block, order, compute_code_lengths(*block, [order])[order])


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (pairs, "_CACHE_SIZE", 300),
        (index, "_MAX_INITIAL_WORD_COUNT", 1),
        (contexts, "_PARTITION_SIZE", 1000),
        (contexts, "_CHUNK_SIZE", 300),
        (contexts, "_LONG_TEXT_SIZE", 1),
    ],
)
def test_buffer_sizes_do_not_change_gains(monkeypatch, module, name, value):
    rows = make_many_texts()
    expected = compute_code_lengths(rows, None, [3])[3]
    first_order = compute_code_lengths(rows, None, [1])[1]
    monkeypatch.setattr(module, name, value)
    with limit_threads(3):
        assert_bitsets_equal(rows, None, 3, expected)
        assert_bitsets_equal(rows, None, 1, first_order)
        together = compute_code_lengths(rows, None, [1, 3])
    assert np.array_equal(together[3].gains, expected.gains)
    assert np.array_equal(together[1].gains, first_order.gains)


@pytest.mark.parametrize("order", [1, 4, 8])
def test_pair_list_matches_block(order):
    rows = make_many_texts()
    expected = compute_code_lengths(rows, None, [order])[order]
    is_listed = np.random.default_rng(0).random(expected.gains.shape) < 0.2
    first, second = np.nonzero(np.triu(is_listed, 1))
    with limit_threads(3):
        actual = compute_pair_lengths(rows, second, first, order)
    assert np.array_equal(actual.gains, expected.gains[first, second])
    assert np.array_equal(actual.row_sizes, expected.row_sizes[second])
    assert np.array_equal(actual.column_sizes, expected.row_sizes[first])


@pytest.mark.parametrize("order", [2, 7])
def test_text_indices_beyond_16_bits_are_distinct(order):
    rows = [b"abcabcabcx", b"cabcabcaby"]
    columns = [rows[1], *[b""] * ((1 << 16) - 1), rows[0], b"bcabcabca"]
    expected = compute_code_lengths(rows, [rows[1], rows[0], columns[-1]], [order])[order].gains
    actual = compute_code_lengths(rows, columns, [order])[order].gains
    assert np.array_equal(actual[:, [0, -2, -1]], expected)
    listed = compute_pair_lengths(columns, np.array([0]), np.array([1 << 16]), order)
    assert listed.gains == expected[0, 0]
