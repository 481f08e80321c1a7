import errno
import importlib.util

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from textnature.utils.kernels import kernel

@kernel
def add_constant(value):
    return value + {constant}
"""


@pytest.fixture
def run_kernel(tmp_path, monkeypatch):
    """Import the kernel as a new process would; return its result for 1 and its cache hit count."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    path = tmp_path / "example.py"
    path.write_text(SOURCE.format(constant=1))

    def import_and_call():
        spec = importlib.util.spec_from_file_location("example", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.add_constant(1), module.add_constant.stats.cache_hits.total()

    return import_and_call


def raise_disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"garbage" * 9,
        lambda data: data[:400] + bytes(200) + data[600:],
    ],
    ids=["empty", "truncated", "garbage", "zeroed"],
)
def test_damaged_entry_is_recompiled_and_replaced(run_kernel, tmp_path, pattern, damage):
    assert run_kernel() == (2, 0)
    [path] = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert [run_kernel(), run_kernel()] == [(2, 0), (2, 1)]


def test_damaged_index_on_full_disk_is_recompiled(run_kernel, tmp_path, monkeypatch):
    run_kernel()
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", raise_disk_full)
    assert [run_kernel(), run_kernel()] == [(2, 0), (2, 0)]


def test_failed_save_does_not_load_stale_code(run_kernel, tmp_path, monkeypatch):
    run_kernel()
    (tmp_path / "example.py").write_text(SOURCE.format(constant=10))
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", raise_disk_full)
    assert [run_kernel(), run_kernel()] == [(11, 0), (11, 0)]
