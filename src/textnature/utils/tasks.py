"""Resumable task lists, run locally or on a Dask scheduler."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

from textnature.utils.cache import Cache
from textnature.utils.progress import track_stage

Item = TypeVar("Item")
Result = TypeVar("Result")
# A scheduler's address, or a `distributed.Client`.
Scheduler: TypeAlias = Any
# A local map function, such as `map_parallel`.
MapFunction: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any], str], Iterable[Any]]


def map_serial(
    function: Callable[[Item], Result], items: Sequence[Item], description: str
) -> Iterator[Result]:
    """Map lazily and serially, for tasks that use all cores. Holds one result in memory."""
    with track_stage(description, len(items)) as advance:
        for item in items:
            yield function(item)
            advance()


def run_tasks(
    function: Callable[[Item], Result],
    tasks: Sequence[tuple[object, Item]],
    description: str,
    scheduler: Scheduler = None,
    map_function: MapFunction = map_serial,
) -> Iterator[Result]:
    """Yield `function(item)` for each (key, item), in order. Equal keys imply equal results."""
    cache = Cache()
    cache.evict_excess()  # An earlier run may have been killed before eviction.
    if scheduler is None:
        results = map_function(partial(_run_cached, cache, function), tasks, description)
    else:
        results = _run_remotely(cache, function, tasks, description, scheduler)
    yield from results
    cache.evict_excess()


def _run_cached(
    cache: Cache, function: Callable[[Item], Result], task: tuple[object, Item]
) -> Result:
    key, item = task
    return cache.get_or_compute(key, partial(function, item))


def _run_remotely(
    cache: Cache,
    function: Callable[[Item], Result],
    tasks: Sequence[tuple[object, Item]],
    description: str,
    scheduler: Scheduler,
) -> Iterator[Result]:
    from textnature.utils.remote import open_session

    uncached_indices = deque(
        index for index, (key, _) in enumerate(tasks) if not cache.has_entry(key)
    )
    futures: dict[int, Any] = {}
    with open_session(scheduler, function) as session:

        def submit_tasks() -> None:
            # Limit pending futures: enough to saturate the workers, few enough to bound memory.
            while uncached_indices and len(futures) < 4 * max(session.thread_count, 4):
                next_index = uncached_indices.popleft()
                futures[next_index] = session.submit_task(tasks[next_index][1])

        def collect_result(index: int) -> Result:
            submit_tasks()
            key, item = tasks[index]
            future = futures.pop(index, None)
            result: Result = cache.get_or_compute(
                key,
                # Workers that join during a long task get tasks of their own at once.
                lambda: session.wait_for_result(future or session.submit_task(item), submit_tasks),
            )
            return result

        yield from map_serial(collect_result, range(len(tasks)), description)
