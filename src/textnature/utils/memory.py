"""The memory limit of this process."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

# A container's limit, under cgroup v2 and v1.
_CGROUP_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def get_memory_limit() -> int:
    """Return the minimum of physical memory, the cgroup limit and the rlimits, in bytes."""
    import psutil

    limits: list[int] = [psutil.virtual_memory().total]
    for path in _CGROUP_FILES:
        with suppress(OSError, ValueError):  # It holds "max" if there is no limit.
            limits.append(int(Path(path).read_text()))
    if sys.platform != "win32":
        import resource

        limits += [resource.getrlimit(r)[0] for r in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)
