"""Parallel maps whose results do not depend on the number of workers."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

from threadpoolctl import threadpool_limits

from textnature.exceptions import InputError
from textnature.utils.progress import track_stage

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS_PER_BATCH = 4096

_job_count: ContextVar[int] = ContextVar("jobs", default=0)
# None outside worker threads. The event is set when the caller stops waiting for results.
_cancel_event: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def count_available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def is_worker_thread() -> bool:
    return _cancel_event.get() is not None


def get_job_count() -> int:
    """Return the number of threads available to the current context."""
    return 1 if is_worker_thread() else _job_count.get() or count_available_cores()


@contextmanager
def limit_threads(jobs: int | None) -> Iterator[None]:
    """Set the thread count to `jobs`; None keeps the outer setting, or uses all cores.

    BLAS is limited to one thread, because its rounding depends on its thread count.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"`jobs` must be 1 or more, got {jobs}.")
    token = _job_count.set(jobs or _job_count.get())
    try:
        with threadpool_limits(1):
            yield
    finally:
        _job_count.reset(token)


def map_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], description: str | None = None
) -> list[Result]:
    """Return `[function(item) for item in items]`, using threads. Nested calls run serially."""
    results = []
    with track_stage(description, len(items)) as advance:
        if min(get_job_count(), len(items)) <= 1:
            cancel_event = _cancel_event.get()
            for item in items:
                if cancel_event and cancel_event.is_set():
                    raise CancelledError
                results.append(function(item))
                advance()
            return results
        cancel_event = Event()
        pool = ThreadPoolExecutor(
            get_job_count(), initializer=_cancel_event.set, initargs=(cancel_event,)
        )
        try:
            for result in pool.map(function, items):
                results.append(result)
                advance()
        finally:
            cancel_event.set()
            pool.shutdown(wait=False, cancel_futures=True)
    return results


def split_into_batches(items: Sequence[Item], batch_size: int) -> Iterator[Sequence[Item]]:
    """Yield consecutive slices of `items`, to bound memory regardless of the core count."""
    return (items[start : start + batch_size] for start in range(0, len(items), batch_size))


def map_row_batches(function: Callable[[slice], Result], row_count: int) -> list[Result]:
    """Apply `function` to consecutive slices of rows, so that its temporary arrays stay small."""
    starts = range(0, max(row_count, 1), _ROWS_PER_BATCH)
    return map_parallel(function, [slice(start, start + _ROWS_PER_BATCH) for start in starts])


def map_processes(
    function: Callable[[Item], Result], items: Sequence[Item], description: str | None = None
) -> list[Result]:
    """Like `map_parallel`, for functions that hold the GIL. Startup takes about a second."""
    if min(get_job_count(), len(items)) <= 1:
        return map_parallel(function, items, description)
    from joblib import Parallel, delayed

    results = []
    with track_stage(description, len(items)) as advance:
        tasks = (delayed(call_single_threaded)(function, item) for item in items)
        for result in Parallel(get_job_count(), return_as="generator", max_nbytes=None)(tasks):
            results.append(result)
            advance()
    return results


def call_single_threaded(function: Callable[[Item], Result], item: Item) -> Result:
    """Call `function(item)` with a job count of 1, in a worker process or a Dask thread."""
    _job_count.set(1)
    return function(item)
