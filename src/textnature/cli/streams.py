"""Standard output and standard error that record a failed write instead of raising it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


class GuardedStream:
    """Libraries write here too, and would swallow an OSError or attribute it to another file."""

    def __init__(self, stream: TextIO) -> None:
        self.error: OSError | None = None
        self._stream = stream

    def write(self, text: str) -> int:
        with self._record_error():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._record_error():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _record_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not isinstance(error, BrokenPipeError):  # A reader such as `head` may exit early.
                self.error = error
            # Buffered text would fail again at exit.
            _redirect_to_null(self._stream.fileno(), os.O_WRONLY)


def guard_standard_streams() -> tuple[GuardedStream, GuardedStream]:
    """Replace `sys.stdout` and `sys.stderr`, and return the replacements."""
    stdout = GuardedStream(sys.stdout or _open_failing_stream(1))
    stderr = GuardedStream(sys.stderr or _open_failing_stream(2))
    sys.stdout, sys.stderr = stdout, stderr
    return stdout, stderr


def _open_failing_stream(descriptor: int) -> TextIO:
    """Reserve a closed `descriptor`, so that no output file gets it. Writes fail with EBADF."""
    _redirect_to_null(descriptor, os.O_RDONLY)
    return open(descriptor, "w", encoding="utf-8", errors="backslashreplace", closefd=False)


def _redirect_to_null(descriptor: int, flags: int) -> None:
    null_descriptor = os.open(os.devnull, flags)
    if null_descriptor != descriptor:
        os.dup2(null_descriptor, descriptor)
        os.close(null_descriptor)
    os.set_inheritable(descriptor, True)
