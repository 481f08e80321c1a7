"""Running tasks on the workers of a Dask scheduler.

The texts are the value of one future that every task depends on. The client owns that future, so
the scheduler releases it however the client ends. Tasks refer only to the standard library,
because a worker that cannot unpickle a task shuts down instead of reporting an error.
"""

import itertools
import logging
import math
import operator
import pickle
import pkgutil
import secrets
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from textnature.exceptions import InputError
from textnature.utils.cache import compute_build_digest
from textnature.utils.extras import format_install_command

try:
    from dask.task_spec import Task
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError
    from distributed.protocol.pickle import dumps
except ImportError as error:
    raise InputError(
        f"A scheduler needs Dask; run {format_install_command('distributed')}."
    ) from error

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5
_WARNING_SECONDS = 5.0
_RELEASE_SECONDS = 5.0
_UNLOGGED_BYTES = 1_000_000
_ENTRY_POINT = "textnature.utils.remote_worker:run_task"
_CONNECTION_ERRORS = (OSError, CancelledError, ClosedClientError)


class Session:
    """Runs the tasks of one function on one scheduler."""

    def __init__(self, client: Any) -> None:
        self.thread_count = 0
        self._client = client
        self._token = secrets.token_hex(8)
        self._task_counter = itertools.count()
        self._futures: set[Any] = set()
        self._pin_count = 0
        self._next_poll_time = 0.0

    def send_function(self, function: Callable[[Any], Any]) -> None:
        """Send `function` as a task result, which needs no worker yet and survives worker loss."""
        # Until a task of our key prefix succeeds, Dask's work stealing retains the failed and
        # cancelled ones, and with them the texts. The sleep is its first estimate of a duration.
        warm_up = self._submit("warm-up", time.sleep, 0.1)
        payload = dumps(function)
        # The scheduler logs whole messages below `_UNLOGGED_BYTES`. Unpickling ignores the padding,
        # which is random so that compression cannot remove it.
        payload += secrets.token_bytes(max(0, _UNLOGGED_BYTES - len(payload)))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # `buffers` receives the default, None; it only makes the loader run after `warm_up`.
            self._loader = self._submit("texts", partial, pickle.loads, payload, buffers=warm_up)
        self._poll_workers()

    def submit_task(self, item: Any) -> Any:
        self._poll_workers()
        entry_point = Task(None, pkgutil.resolve_name, _ENTRY_POINT)
        arguments = compute_build_digest(), self._loader, dumps(item)
        return self._submit("task", operator.call, entry_point, *arguments)

    def wait_for_result(self, future: Any, on_poll: Callable[[], None] = lambda: None) -> Any:
        """Return the result of `future`. There is no timeout: workers may join at any time.

        `on_poll` is called while waiting, whenever `thread_count` may have changed.
        """
        warning_time = time.monotonic() + _WARNING_SECONDS
        while not future.done():
            with suppress(TimeoutError):
                future.exception(timeout=_POLL_SECONDS)
            self._poll_workers()
            on_poll()
            if time.monotonic() > warning_time and not (self.thread_count or future.done()):
                warning_time = math.inf
                logging.getLogger("textnature").warning(
                    "No worker is connected, so the run waits; start one with `dask worker %s`.",
                    self._client.scheduler.address,
                )
        try:
            result = future.result()
        except ImportError as error:
            raise InputError(
                f"A Dask worker cannot import {error.name or 'textnature'}; install the same "
                "versions of textnature and its libraries on every worker."
            ) from error
        self._futures.remove(future)
        return result

    def close(self) -> None:
        """Cancel every future, as a traceback may keep them alive, and wait for the scheduler."""
        if self._client.status != "running":
            return
        with suppress(*_CONNECTION_ERRORS):
            self._client.cancel(list(self._futures))
            if self.thread_count:
                # Work stealing also retains tasks that were queued behind a slow one, until the
                # next success.
                cool_down = self._submit("cool-down", id, 0)
                with suppress(TimeoutError):
                    cool_down.exception(timeout=_RELEASE_SECONDS)
                cool_down.cancel()
            keys = [future.key for future in self._futures]
            get_states = partial(
                self._client.sync, self._client.scheduler.get_task_status, keys=keys
            )
            deadline = time.monotonic() + _RELEASE_SECONDS
            while time.monotonic() < deadline:
                if not any(get_states(callback_timeout=_RELEASE_SECONDS).values()):
                    break
                time.sleep(0.01)

    def _submit(self, kind: str, *call: Any, **options: Any) -> Any:
        # For Dask, the key's group is its first item, and its prefix ends before the token.
        key = f"textnature-{self._token}-{kind}", next(self._task_counter)
        future = self._client.submit(*call, key=key, **options)
        self._futures.add(future)
        return future

    def _poll_workers(self) -> None:
        if time.monotonic() < self._next_poll_time:
            return
        self._next_poll_time = time.monotonic() + _POLL_SECONDS
        self.thread_count = sum(self._client.nthreads().values())
        # Dask keeps one replica for each waiting task, so an idle worker would lose the texts and
        # fetch them again. A pin waits until it is cancelled, since no worker has its resource.
        # Pins also bring the tasks' group to the size at which Dask spreads it over all workers.
        while self._pin_count < 2 * self.thread_count:
            self._submit("task", id, self._loader, resources={"textnature-pin": 1})
            self._pin_count += 1


@contextmanager
def open_session(scheduler: Any, function: Callable[[Any], Any]) -> Iterator[Session]:
    if not isinstance(scheduler, str | Client):
        raise InputError(
            "`scheduler` must be a Dask client or an address such as tcp://HOST:PORT, "
            f"got {scheduler!r}."
        )
    with ExitStack() as stack:
        client = (
            stack.enter_context(_connect(scheduler)) if isinstance(scheduler, str) else scheduler
        )
        session = Session(client)
        stack.callback(session.close)
        try:
            session.send_function(function)
            yield session
        except KilledWorker as error:
            raise InputError(
                "Several Dask workers died on the same task; give them more memory, and run again."
            ) from error
        except _CONNECTION_ERRORS as error:
            raise InputError(
                "Lost the Dask scheduler; start it again and repeat the run, which resumes."
            ) from error


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}; start one with 'dask scheduler', "
            "and give its address as tcp://HOST:PORT."
        ) from error
