"""Temporary directories in which output is completed before it is renamed to its destination."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = ".textnature-"
_SUFFIX = ".partial"
_LOCK_FILE = ".lock"


@contextmanager
def create_staging_directory(parent: Path) -> Iterator[Path]:
    """Yield an empty, hidden directory in `parent`, after removing those of killed processes."""
    parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with lock_directory(parent):
            for other in parent.glob(f"{_PREFIX}*{_SUFFIX}"):
                with suppress(OSError):
                    _remove_if_abandoned(other)
            staging = Path(tempfile.mkdtemp(_SUFFIX, _PREFIX, parent))
            stack.callback(shutil.rmtree, staging, ignore_errors=True)
            lock_file = stack.enter_context((staging / _LOCK_FILE).open("wb"))
            with suppress(OSError):  # Some file systems have no locks.
                _acquire_lock(lock_file.fileno(), blocking=False)
        yield staging


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Exclude other textnature processes from `directory`, where it can be locked."""
    with ExitStack() as stack:
        with suppress(OSError):
            descriptor = os.open(directory, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            _acquire_lock(descriptor, blocking=True)
        yield


def _remove_if_abandoned(staging: Path) -> None:
    """Raises OSError while the owner is alive. On Windows, its open lock file cannot be deleted."""
    with (staging / _LOCK_FILE).open("ab") as lock_file:
        _acquire_lock(lock_file.fileno(), blocking=False)
    (staging / _LOCK_FILE).unlink()
    shutil.rmtree(staging)


def _acquire_lock(descriptor: int, blocking: bool) -> None:
    """The lock is released when the descriptor is closed, also by the death of the process."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if blocking else fcntl.LOCK_NB))
