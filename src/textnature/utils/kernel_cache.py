"""Numba's on-disk cache, with any failure treated as a cache miss."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache raises on a full disk and on a damaged file, and never repairs one."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # The suffix makes an entry without a checksum stale, and the reverse.
        source_stamp = self._impl.locator.get_source_stamp(), "sha256"
        self._cache_file = _ChecksummedCacheFile(
            self.cache_path, self._impl.filename_base, source_stamp
        )

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            # Numba would first import its whole compiler, and SciPy's BLAS, which takes longer than
            # most commands. Machine code needs only the runtime; compiling loads the rest.
            rtsys.initialize(target_context)
            return self._load_overload(signature, target_context)
        except Exception:  # Unpickling damaged data can raise anything.
            with suppress(OSError):
                self.flush()  # An empty index lets the recompiled kernel be saved.
            return None

    def save_overload(self, signature: Any, compile_result: Any) -> None:
        with suppress(Exception):  # A full disk, or a damaged index that could not be replaced.
            super().save_overload(signature, compile_result)


class _ChecksummedCacheFile(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code can still unpickle, and would then crash or give wrong results.

    An entry repeats its key and source stamp because Numba writes the index first: if the data
    then fails to save, the index points to an older kernel's file.
    """

    def save(self, key: Any, data: Any) -> None:
        payload = dumps((key, self._source_stamp, data))
        super().save(key, (hashlib.sha256(payload).digest(), payload))

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        if entry is None or entry[0] != hashlib.sha256(entry[1]).digest():
            return None
        saved_key, source_stamp, data = pickle.loads(entry[1])
        return data if (saved_key, source_stamp) == (key, self._source_stamp) else None
