"""Progress reporting, disabled unless the caller installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[], None]
Display: TypeAlias = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def use_progress_display(display: Display) -> Iterator[None]:
    """Report the stages in this context to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def track_stage(description: str | None, step_count: int | None = None) -> Iterator[Advance]:
    """Report a stage of `step_count` steps; call the yielded function after each step."""
    display = _display.get()
    if display is None or description is None:
        yield lambda: None
    else:
        with display(description, step_count) as advance:
            yield advance
