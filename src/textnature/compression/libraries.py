"""Code lengths from compression libraries, run on every pair in both concatenation orders."""

import bz2
import lzma
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias

import numpy as np

from textnature.compression.ncd import CodeLengths
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel, map_processes, split_into_batches

_TASK_BYTES = 1 << 20  # Bytes per task; bounds the latency of progress and Ctrl-C.
_MIN_MULTIPROCESS_BYTES = 1 << 23  # Input bytes above which process startup is amortized.
_PPMD_MAX_MEMORY = 1 << 31
_Task: TypeAlias = tuple[bytes, Sequence[bytes]]  # A prefix, and the suffixes to append to it.


@dataclass(frozen=True)
class LibraryCompressor:
    """A compressor. `size` returns compressed bytes; `window` is the maximum match distance."""

    size: Callable[[bytes], int]
    window: int
    holds_gil: bool = False
    # The sizes of single texts, which every tile would otherwise compress again.
    _size_cache: dict[bytes, int] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __call__(self, rows: Sequence[bytes], columns: Sequence[bytes] | None) -> CodeLengths:
        row_sizes = self._get_sizes(rows)
        if columns is None:
            column_sizes = row_sizes
            xy = np.zeros((len(rows), len(rows)))
            xy[~np.eye(len(rows), dtype=bool)] = self._run_tasks(_build_tasks(rows, None))
            yx = xy.T
        else:
            column_sizes = self._get_sizes(columns)
            pair_sizes = self._run_tasks(
                _build_tasks(rows, columns) + _build_tasks(columns, rows)
            ).reshape(2, -1)
            xy = pair_sizes[0].reshape(len(rows), -1)
            yx = pair_sizes[1].reshape(len(columns), -1).T
        gains = _compute_gains(row_sizes[:, None], column_sizes, xy, yx)
        if columns is None:
            np.fill_diagonal(gains, 0)
        return CodeLengths(8 * row_sizes, 8 * column_sizes, 8 * gains)

    def compress_pairs(
        self, texts: Sequence[bytes], first_texts: Ints, second_texts: Ints
    ) -> CodeLengths:
        sizes = self._get_sizes(texts)
        prefixes = np.concatenate([first_texts, second_texts])
        sort_order = np.argsort(prefixes, kind="stable")
        suffixes = np.concatenate([second_texts, first_texts])[sort_order]
        suffix_lists = np.split(suffixes, np.cumsum(np.bincount(prefixes))[:-1])
        mean_length = sum(map(len, texts)) // len(texts)
        tasks = [
            task
            for text, indices in zip(texts, suffix_lists, strict=False)
            for task in _split_task(text, [texts[index] for index in indices], mean_length)
        ]
        pair_sizes = np.empty(len(prefixes))
        pair_sizes[sort_order] = self._run_tasks(tasks)
        first_sizes = sizes[first_texts]
        second_sizes = sizes[second_texts]
        gains = _compute_gains(first_sizes, second_sizes, *pair_sizes.reshape(2, -1))
        return CodeLengths(8 * first_sizes, 8 * second_sizes, 8 * gains)

    def _run_tasks(self, tasks: list[_Task]) -> Floats:
        byte_count = sum(
            len(text) * len(suffixes) + sum(map(len, suffixes)) for text, suffixes in tasks
        )
        description = "Compressing pairs"
        compress_pairs = partial(_compress_pairs, self.size)
        if not self.holds_gil:
            results = map_parallel(compress_pairs, tasks, description)
        elif byte_count > _MIN_MULTIPROCESS_BYTES:
            results = map_processes(compress_pairs, tasks, description)
        else:
            results = list(map(compress_pairs, tasks))
        return np.array([size for sizes in results for size in sizes], float)

    def _get_sizes(self, texts: Sequence[bytes]) -> Floats:
        uncached_texts = list(set(texts).difference(self._size_cache))
        self._size_cache.update(
            zip(uncached_texts, map_parallel(self.size, uncached_texts), strict=True)
        )
        return np.array([self._size_cache[text] for text in texts], float)


def _build_tasks(rows: Sequence[bytes], columns: Sequence[bytes] | None) -> list[_Task]:
    """Each row before each column, or before each other row, in row-major order.

    PPMd is about 5% faster when one call after another starts with the same text.
    """
    column_texts = rows if columns is None else columns
    mean_length = sum(map(len, column_texts)) // len(column_texts)
    tasks: list[_Task] = []
    for index, text in enumerate(rows):
        suffixes = [*rows[:index], *rows[index + 1 :]] if columns is None else columns
        tasks += _split_task(text, suffixes, mean_length)
    return tasks


def _split_task(text: bytes, suffixes: Sequence[bytes], mean_length: int) -> list[_Task]:
    batch_size = max(1, _TASK_BYTES // (len(text) + mean_length + 1000))
    return [(text, batch) for batch in split_into_batches(suffixes, batch_size)]


def _compute_gains(x: Floats, y: Floats, xy: Floats, yx: Floats) -> Floats:
    """From compressed sizes, the gain for which 1 - gain / max(C(x), C(y)) is the two-order NCD."""
    gains: Floats = np.maximum(x, y) - np.maximum(xy - x, yx - y)
    return gains


def _compress_pairs(compute_size: Callable[[bytes], int], task: _Task) -> list[int]:
    text, suffixes = task
    return [compute_size(text + suffix) for suffix in suffixes]


def _compute_lzma_size(data: bytes) -> int:
    # A raw stream has no header or padding, and clearing a needless dictionary takes milliseconds.
    settings = {"id": lzma.FILTER_LZMA1, "preset": 6, "dict_size": max(len(data), 1 << 12)}
    return len(lzma.compress(data, lzma.FORMAT_RAW, filters=[settings]))


def _compute_bzip2_size(data: bytes) -> int:
    return len(bz2.compress(data, 9))


def _compute_deflate_size(data: bytes) -> int:
    return len(zlib.compress(data, 9, wbits=-15))


def _compute_ppmd_size(order: int, data: bytes) -> int:
    import pyppmd

    memory_size = min(
        (1 << 20) + len(data) * _estimate_ppmd_memory_per_byte(order), _PPMD_MAX_MEMORY
    )
    return len(pyppmd.compress(data, max_order=order, mem_size=memory_size, variant="I"))


def _estimate_ppmd_memory_per_byte(order: int) -> int:
    """A byte adds at most a 12-byte context and a 6-byte symbol at each order, and stores itself.

    The model restarts silently when its memory fills, so this upper bound is allocated.
    """
    return 18 * order + 8


def create_ppmd_compressor(order: int) -> LibraryCompressor:
    window = (_PPMD_MAX_MEMORY - (1 << 20)) // _estimate_ppmd_memory_per_byte(order)
    return LibraryCompressor(partial(_compute_ppmd_size, order), window, holds_gil=True)


LZMA = LibraryCompressor(_compute_lzma_size, window=1 << 28)
BZIP2 = LibraryCompressor(_compute_bzip2_size, window=899_981)
DEFLATE = LibraryCompressor(_compute_deflate_size, window=32_506)
