"""The part of a remote task that runs on a Dask worker."""

import pickle
from collections.abc import Callable
from threading import Lock
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

from textnature.exceptions import InputError
from textnature.utils.cache import compute_build_digest
from textnature.utils.parallel import call_single_threaded

# Unpickles a run's function, with the texts bound to it.
Loader: TypeAlias = Callable[[], Callable[[Any], Any]]

# Weak keys, so that the texts are freed when Dask releases their loader.
_functions: WeakKeyDictionary[Loader, Callable[[Any], Any]] = WeakKeyDictionary()
_lock = Lock()


def run_task(build_digest: str, loader: Loader, pickled_item: bytes) -> Any:
    """Nothing is unpickled until the client's `build_digest` has matched this worker's."""
    if build_digest != compute_build_digest():
        raise InputError(
            "A worker has other versions of textnature, Python or their libraries; "
            "install the same ones everywhere."
        )
    with _lock:
        if loader not in _functions:
            _functions[loader] = loader()
        function = _functions[loader]
    return call_single_threaded(function, pickle.loads(pickled_item))
