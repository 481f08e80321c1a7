"""The decorator that compiles every kernel.

Kernels are serial and release the GIL; `parallel.map_parallel` runs them on threads, because
Numba's own parallel mode does not survive a fork or a call from two threads. The rules:

- a kernel calls only kernels of its own module, as the cache misses edits made in another file;
- a call returns within a fraction of a second, as Ctrl-C waits for it;
- it uses loops for reductions and searches, since loading Numba's imports SciPy's BLAS.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np

from textnature.utils.kernel_cache import KernelCache

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Casts for kernels. An unsigned index needs no test for a negative value. Numba makes a float of a
# sum of 64-bit signed and unsigned integers, so both operands need the same cast.
as_signed = cast("Callable[[Any], int]", np.int64)
as_unsigned = cast("Callable[[Any], int]", np.uint64)

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` on its first call, and cache the machine code on disk."""
    return _compile_lazily(function)


def in_place_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A `kernel` that neither allocates nor returns an array.

    It counts no references, so a view or a call in a hot loop is free, and it compiles sooner.
    """
    return _compile_lazily(function, _nrt=False)


def inner_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """An `in_place_kernel` that only kernels call. LLVM inlines it, and it is cached with them."""
    compiled = numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True, forceinline=True)
    return cast("Callable[Arguments, Result]", compiled(function))


def _compile_lazily(
    function: Callable[Arguments, Result], **options: bool
) -> Callable[Arguments, Result]:
    compiled = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # No cache directory is writable: compile in each run.
        compiled._cache = KernelCache(function)  # As `enable_caching` does.
    return cast("Callable[Arguments, Result]", compiled)
