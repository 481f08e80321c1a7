import threading
from contextlib import contextmanager

import pytest

from textnature.exceptions import InputError
from textnature.utils.parallel import limit_threads, map_parallel, map_processes
from textnature.utils.progress import use_progress_display


@pytest.mark.parametrize("map_function", [map_parallel, map_processes])
def test_map_preserves_order_and_reports_progress(map_function):
    steps = []

    @contextmanager
    def display(description, total):
        yield lambda: steps.append((description, total))

    with limit_threads(2), use_progress_display(display):
        assert map_function(abs, range(-9, 0), "Work") == list(range(9, 0, -1))
    assert steps == [("Work", 9)] * 9


def test_nested_map_runs_on_calling_thread():
    def get_thread_ids(_):
        return {threading.get_ident(), *map_parallel(lambda _: threading.get_ident(), range(5))}

    with limit_threads(3):
        assert all(len(thread_ids) == 1 for thread_ids in map_parallel(get_thread_ids, range(6)))


def test_worker_exception_propagates():
    with limit_threads(2), pytest.raises(ZeroDivisionError):
        map_parallel(lambda number: 1 / number, [1, 0, 2])


def test_zero_jobs_raises_input_error():
    with pytest.raises(InputError, match="1 or more"), limit_threads(0):
        pass
