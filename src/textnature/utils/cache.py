"""A disk cache of task results, so that an interrupted run resumes.

Entries hold results, never texts. Keys include a digest of the package source and the library
versions, so a result of another version is never used. Any storage failure is a cache miss.
"""

import hashlib
import os
import pickle
import shutil
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

import diskcache

Result = TypeVar("Result")

MAX_CACHE_BYTES = 4 << 30
_LIBRARIES = ("numpy", "pyppmd", "PyStemmer", "scikit-learn", "scipy", "wordfreq")
_STORE_SETTINGS = {
    "eviction_policy": "least-recently-used",
    "cull_limit": 0,  # Evict between runs only.
    "disk_min_file_size": 0,  # One file per entry, so that `size` counts every entry.
    "sqlite_journal_mode": "truncate",  # WAL does not work on network file systems.
    "sqlite_mmap_size": 0,
    "sqlite_synchronous": 0,  # Corruption is detected, so fsync is unnecessary.
}
_REOPEN_ATTEMPT_COUNT = 50
_REOPEN_DELAY_SECONDS = 0.01
# SQLite errors that do not indicate corruption.
_ACCESS_ERRORS = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READ")


class Cache:
    """Stored under TEXTNATURE_CACHE or the user's cache directory; "off" disables it.

    Each `with self._store` closes the calling thread's database connection on exit.
    """

    def __init__(self) -> None:
        from platformdirs import user_cache_dir

        directory = os.environ.get("TEXTNATURE_CACHE") or user_cache_dir("textnature")
        self._store = None if directory == "off" else _open_store(Path(directory, "task-results"))
        self._used_bytes = 0

    def __getstate__(self) -> tuple[bytes, int]:
        return pickle.dumps(self._store), self._used_bytes

    def __setstate__(self, state: tuple[bytes, int]) -> None:
        """Unpickling reopens the store without waiting for a lock that another worker holds."""
        pickled_store, self._used_bytes = state
        self._store = None
        for _ in range(_REOPEN_ATTEMPT_COUNT):
            with suppress(Exception):
                self._store = pickle.loads(pickled_store)
                return
            time.sleep(_REOPEN_DELAY_SECONDS)

    def has_entry(self, key: object) -> bool:
        if self._store is not None:
            with suppress(Exception), self._store:
                return _hash_key(key) in self._store
        return False

    def get_or_compute(self, key: object, compute: Callable[[], Result]) -> Result:
        """Return the result stored under `key`, or call `compute` if it is missing or damaged."""
        if self._store is None:
            return compute()
        key_digest = _hash_key(key)
        with suppress(Exception), self._store:
            entry = memoryview(self._store[key_digest])
            checksum, payload = entry[:32], entry[32:]
            if checksum == _compute_checksum(key_digest, payload):
                self._used_bytes += len(entry)
                return cast("Result", pickle.loads(payload))
        result = compute()
        # A run larger than the cache would evict its own first results, and never resume.
        if self._used_bytes < 0.9 * MAX_CACHE_BYTES:
            pickled = pickle.dumps(result)
            new_entry = _compute_checksum(key_digest, pickled) + pickled
            self._used_bytes += len(new_entry)
            if self._used_bytes <= 0.9 * MAX_CACHE_BYTES:
                with suppress(Exception), self._store:
                    self._store[key_digest] = new_entry
        return result

    def evict_excess(self) -> None:
        """Evict the least recently used entries until the rest fit in `MAX_CACHE_BYTES` bytes."""
        if self._store is not None:
            with suppress(Exception), self._store:
                database_bytes = self._store.volume() - self._store.size
                self._store.reset("size_limit", MAX_CACHE_BYTES + database_bytes)
                self._store.cull()


class _BytesDisk(diskcache.Disk):  # type: ignore[misc]
    """Reads every entry as bytes; the default would unpickle one that the database marks so."""

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        return super().fetch(diskcache.core.MODE_BINARY, filename, value, read)


def _open_store(directory: Path) -> Any:
    """Open the store, recreating it if its database is corrupt. Returns None if it is unusable."""
    for _ in range(2):
        try:
            with diskcache.Cache(directory, disk=_BytesDisk, **_STORE_SETTINGS) as store:
                store.check(fix=True)  # Also deletes the partial files of a killed run.
                return store
        except (OSError, diskcache.Timeout):
            break
        except Exception as error:  # A corrupt database can raise anything.
            if getattr(error, "sqlite_errorname", "").startswith(_ACCESS_ERRORS):
                break
            shutil.rmtree(directory, ignore_errors=True)
    return None


@cache
def compute_build_digest() -> str:
    """Hash the package source and the library versions that determine a result."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    versions = [version(library) for library in _LIBRARIES]
    versions += [zlib.ZLIB_RUNTIME_VERSION, str(sys.version_info[:2])]
    return hashlib.sha256(
        b"".join(map(Path.read_bytes, sources)) + str(versions).encode()
    ).hexdigest()


def _hash_key(key: object) -> str:
    """`key` must consist of values with a complete `repr`, such as strings, numbers and tuples."""
    return hashlib.sha256(repr((compute_build_digest(), key)).encode()).hexdigest()


def _compute_checksum(key_digest: str, payload: bytes | memoryview) -> bytes:
    checksum = hashlib.sha256(key_digest.encode())
    checksum.update(payload)
    return checksum.digest()
