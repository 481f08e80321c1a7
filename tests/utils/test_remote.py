"""Resource cleanup on a Dask cluster, and rejection of incompatible workers."""

import gc
import operator
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from distributed import Client, LocalCluster

from textnature.exceptions import InputError
from textnature.utils import remote, remote_worker
from textnature.utils.tasks import run_tasks

GET_WORD = partial(operator.getitem, [f"word{index}" for index in range(40)])
TASKS = [(index, index) for index in range(40)]
HAS_PASSED = threading.Event()
BARRIER = threading.Barrier(20, HAS_PASSED.set)


@pytest.fixture
def cluster():
    """Without workers. Those that `scale` adds run in this process."""
    settings = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **settings) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster, set_as_default=False) as client:
        yield client


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_released(cluster):
    assert not cluster.scheduler.tasks
    assert not [name for name in cluster.scheduler.worker_plugins if "textnature" in name]
    assert not cluster.scheduler.extensions["stealing"].unknown_durations
    for stream in cluster.scheduler.stream_comms.values():
        assert b"word39" not in pickle.dumps(stream.recent_message_log)
    wait_until(lambda: not any(worker.data for worker in cluster.workers.values()))
    wait_until(lambda: gc.collect() >= 0 and not remote_worker._functions)


def test_run_releases_resources_on_return_and_error(cluster, client):
    cluster.scale(1)
    assert list(run_tasks(GET_WORD, TASKS, "", client)) == GET_WORD.args[0]
    assert_released(cluster)
    with pytest.raises(IndexError) as failure:
        list(run_tasks(GET_WORD, [(index, index) for index in range(40, 80)], "", client))
    assert failure.traceback  # Its frames still refer to the futures.
    assert_released(cluster)


def test_killed_client_releases_resources(cluster):
    script = (
        "import sys; from textnature.utils.tasks import run_tasks\n"
        "list(run_tasks(str, [(0, 0)], '', sys.argv[1]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, cluster.scheduler_address]) as process:
        try:
            wait_until(lambda: len(cluster.scheduler.tasks) == 3)
        finally:
            process.kill()
    wait_until(lambda: not cluster.scheduler.tasks)
    assert_released(cluster)


def test_late_worker_receives_and_retains_texts(cluster, client, monkeypatch):
    monkeypatch.setattr(remote, "_POLL_SECONDS", 0.01)
    cluster.scale(1)
    with remote.open_session(client, time.sleep) as session:
        session.wait_for_result(session.submit_task(0))
        cluster.scale(2)
        client.wait_for_workers(2)
        for future in [session.submit_task(0.02) for _ in range(16)]:
            session.wait_for_result(future)
        client.amm.run_once()
        time.sleep(0.2)  # Workers drop replicas asynchronously.
        assert len(cluster.scheduler.tasks[session._loader.key].who_has) == 2


def wait_for_all_threads(_):
    """The first 20 calls return only once all of them run."""
    if not HAS_PASSED.is_set():
        BARRIER.wait(60)
    return True


def test_workers_that_join_during_a_task_get_a_task_for_every_thread(cluster, client, monkeypatch):
    """Before they join, only 16 tasks are submitted."""
    monkeypatch.setattr(remote, "_POLL_SECONDS", 0.02)
    cluster.scale(1)
    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(list, run_tasks(wait_for_all_threads, TASKS, "", client))
        wait_until(lambda: BARRIER.n_waiting == 1)
        cluster.new_spec["options"] = {**cluster.new_spec["options"], "nthreads": 64}
        cluster.scale(2)
        assert results.result() == [True] * len(TASKS)


def test_short_run_uses_every_worker(cluster, client):
    cluster.scale(4)
    client.wait_for_workers(4)
    cluster.sync(cluster.scheduler.extensions["stealing"].stop)
    list(run_tasks(time.sleep, [(index, 0.2) for index in range(4)], "", client))
    assert all(worker.state.executed_count for worker in cluster.workers.values())


def test_worker_with_different_versions_is_rejected(cluster, client, monkeypatch):
    monkeypatch.setattr(remote_worker, "compute_build_digest", lambda: "another build")
    cluster.scale(1)
    with pytest.raises(InputError, match="other versions"):
        list(run_tasks(GET_WORD, TASKS, "", client))


def test_worker_without_textnature_reports_error_and_survives(cluster, client):
    script = "import sys, dask.cli; sys.modules['textnature'] = None; dask.cli.run_cli()"
    command = [sys.executable, "-c", script, "worker", cluster.scheduler_address, "--no-nanny"]
    with subprocess.Popen([*command, "--no-dashboard", "--host", "127.0.0.1"]) as worker:
        try:
            with pytest.raises(InputError, match="A Dask worker cannot import textnature"):
                list(run_tasks(GET_WORD, TASKS, "", client))
            assert_released(cluster)
            assert client.submit(abs, -1).result(timeout=60) == 1
        finally:
            worker.kill()
