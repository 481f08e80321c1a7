import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import diskcache
import pytest

from textnature.utils import cache
from textnature.utils.cache import Cache
from textnature.utils.parallel import limit_threads, map_parallel, map_processes
from textnature.utils.tasks import run_tasks


@pytest.fixture(autouse=True)
def use_temporary_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTNATURE_CACHE", str(tmp_path))


def get_cached(key, default):
    return Cache().get_or_compute(key, lambda: default)


@pytest.mark.parametrize("pattern", ["*.val", "cache.db"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1]],
    ids=["empty", "truncated", "reversed"],
)
def test_damaged_file_is_recomputed_and_replaced(tmp_path, pattern, damage):
    get_cached("key", 1)
    [path] = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert [get_cached("key", 2), get_cached("key", 3)] == [2, 2]
    assert len(list(tmp_path.rglob("*.val"))) == 1


def test_entry_without_checksum_is_not_unpickled(tmp_path, monkeypatch):
    get_cached("key", 1)
    next(tmp_path.rglob("*.val")).write_bytes(pickle.dumps(1))
    with closing(sqlite3.connect(next(tmp_path.rglob("cache.db")))) as database, database:
        database.execute("UPDATE Cache SET mode = ?", [diskcache.core.MODE_PICKLE])
    for name in ("load", "loads"):
        monkeypatch.setattr(pickle, name, lambda _: pytest.fail("unpickled an unverified entry"))
    assert get_cached("key", 2) == 2


def test_eviction_removes_least_recently_used_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 250_000)
    for key in [*range(30), 0]:
        get_cached(key, bytes(10_000))
    store = Cache()
    store.evict_excess()
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.val")) <= 250_000
    assert [store.has_entry(key) for key in (0, 1, 29)] == [True, False, True]


def test_disabled_cache_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTNATURE_CACHE", "off")
    monkeypatch.chdir(tmp_path)
    assert [get_cached("key", 1), get_cached("key", 2)] == [1, 2]
    assert not list(Path().iterdir())


@pytest.mark.parametrize("map_function", [map_parallel, map_processes])
def test_concurrent_workers_store_every_result(map_function):
    tasks = [(index, -index) for index in range(20)]
    with limit_threads(2):
        assert list(run_tasks(abs, tasks, "", None, map_function)) == list(range(20))
    assert all(map(Cache().has_entry, range(20)))


def test_worker_retries_a_locked_store(monkeypatch):
    pickled = pickle.dumps(Cache())
    reopen = diskcache.Cache.__setstate__
    errors = [sqlite3.OperationalError("database is locked")] * 2

    def reopen_after_errors(store, state):
        if errors:
            raise errors.pop()
        reopen(store, state)

    monkeypatch.setattr(diskcache.Cache, "__setstate__", reopen_after_errors)
    pickle.loads(pickled).get_or_compute("key", lambda: 1)
    assert not errors
    assert Cache().has_entry("key")
