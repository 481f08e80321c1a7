"""Progress bars if stderr is a terminal, and periodic log lines otherwise."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from textnature.cli.terminal import print_notes
from textnature.utils.progress import Advance, use_progress_display

_LOG_INTERVAL_SECONDS = 10.0


@contextmanager
def display_progress() -> Iterator[None]:
    report_stage = _ProgressBars().show_stage if sys.stderr.isatty() else _log_stage
    with _report_compilation(), use_progress_display(report_stage):
        yield


class _ProgressBars:
    """Rendered only while a stage runs, so that bars never interleave with other output."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    @contextmanager
    def show_stage(self, description: str, total: int | None) -> Iterator[Advance]:
        self._bars.start()
        task = self._bars.add_task(description, total=total)
        try:
            yield lambda: self._bars.advance(task)
        finally:
            self._bars.remove_task(task)
            if not self._bars.tasks:
                self._bars.stop()


@contextmanager
def _log_stage(description: str, total: int | None) -> Iterator[Advance]:
    completed = 0
    last_logged = 0
    last_log_time = time.monotonic()

    def advance() -> None:
        nonlocal completed, last_logged, last_log_time
        completed += 1
        elapsed = time.monotonic() - last_log_time
        if total and completed < total and elapsed > _LOG_INTERVAL_SECONDS:
            # The first interval includes the cached steps of a resumed run, so it has no estimate.
            minutes = (
                elapsed * (total - completed) / (completed - last_logged) / 60 if last_logged else 0
            )
            estimate = f", about {minutes:,.0f} minutes left" if minutes >= 2 else ""
            print_notes(f"{description}: {completed / total:.0%}{estimate}")
            last_logged = completed
            last_log_time = time.monotonic()

    yield advance


@contextmanager
def _report_compilation() -> Iterator[None]:
    from numba.core import event

    class CompileListener(event.Listener):  # type: ignore[misc]
        is_reported = False

        def on_start(self, _: object) -> None:
            if not self.is_reported:
                self.is_reported = True
                print_notes("Compiling for this processor; later runs skip this step.")

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", CompileListener()):
        yield
