"""Tiled distance matrices, nearest neighbors, resumption, and Dask."""

import csv
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.invented import make_keyword_clusters
from textnature import CompressionDistance, Corpus, InputError, distances
from textnature.api.distances import AllPairs
from textnature.cli.app import run
from textnature.compression import ncd as compression
from textnature.compression.libraries import DEFLATE
from textnature.experiments.distortion_grid import running
from textnature.experiments.distortion_grid.plan import plan_grid
from textnature.experiments.distortion_grid.running import run_grid
from textnature.measures import compression_distance as correction
from textnature.measures import tiles
from textnature.output.large import write_neighbors, write_tiles
from textnature.output.matrices.npy import replace_npy_with_ids
from textnature.text.frequencies import Frequencies
from textnature.utils import cache

TEXTS = make_keyword_clusters(cluster_size=9, draw_word_count=lambda rng: rng.integers(20, 300))[0]
TEXTS.append(TEXTS[2])
SMALL_CORPUS_ARGS = TEXTS[6:12], None, "aaabbb"


def use_small_tiles(monkeypatch):
    for side in ("_SIDE", "_REMOTE_SIDE", "_LIBRARY_SIDE"):
        monkeypatch.setattr(tiles, side, 7)


@pytest.fixture
def computed_tiles(monkeypatch):
    """Records each of the ten tiles of TEXTS when it is computed rather than cached."""
    use_small_tiles(monkeypatch)
    tile_indices = []
    compress = tiles._compress
    monkeypatch.setattr(
        tiles, "_compress", lambda *args: tile_indices.append(args[-1]) or compress(*args)
    )
    return tile_indices


@pytest.mark.parametrize("measure", ["ppm:4", "deflate"])
@pytest.mark.parametrize("corrected", [False, True])
def test_tiled_matrix_is_bit_identical_to_untiled(monkeypatch, measure, corrected):
    monkeypatch.setattr(correction, "MAX_REFERENCE_COUNT", 15)
    expected = distances(TEXTS, measure, length_correction=corrected).values
    use_small_tiles(monkeypatch)
    assert np.array_equal(distances(TEXTS, measure, length_correction=corrected).values, expected)


@pytest.mark.parametrize("measure", ["ppm:4", "tfidf"])
def test_npy_and_neighbor_files_match_the_matrix(monkeypatch, tmp_path, measure):
    expected = distances(TEXTS, measure).values
    use_small_tiles(monkeypatch)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(
        "id,text\n" + "".join(f"{n},{t}\n" for n, t in enumerate(TEXTS))
    )
    assert run(["distance", "t.csv", "--measure", measure, "-o", "m.npy"]) == 0
    assert np.load("m.npy") == pytest.approx(expected, abs=1e-6)
    assert run(["distance", "t.csv", "--measure", measure, "-o", "n.csv", "--neighbours", "3"]) == 0
    rows = list(csv.DictReader((tmp_path / "n.csv").read_text("utf-8-sig").splitlines()))
    neighbor_distances = [expected[int(row["id"]), int(row["neighbour"])] for row in rows]
    assert neighbor_distances == pytest.approx(np.sort(expected)[:, 1:4].ravel(), abs=1e-6)
    assert neighbor_distances == pytest.approx([float(row["distance"]) for row in rows], abs=1e-6)


def test_neighbor_table_escapes_ids(tmp_path):
    ids = ["=1+1", 'a,"b"\nc', "né"]
    nearest = AllPairs.from_corpus(Corpus.from_texts(TEXTS[:3], ids), "ppm").find_neighbors(2)
    write_neighbors(nearest, ids, tmp_path / "n.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["n.csv"]
    with (tmp_path / "n.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for column in ("id", "neighbour"):
        assert {row[column] for row in rows} == {"'=1+1", *ids[1:]}


@pytest.mark.parametrize("corrected", [False, True])
def test_tiled_estimator_is_bit_identical(monkeypatch, corrected):
    monkeypatch.setattr(correction, "MAX_REFERENCE_COUNT", 5)
    model = CompressionDistance(length_correction=corrected)
    expected = model.fit_transform(TEXTS[10:]), model.transform(TEXTS)
    use_small_tiles(monkeypatch)
    monkeypatch.setattr("textnature.estimators.distance._ROWS", 7)
    shapes = []
    lengths = compression.CodeLengths.__init__
    monkeypatch.setattr(
        compression.CodeLengths,
        "__init__",
        lambda self, *parts: shapes.append(parts[-1].shape) or lengths(self, *parts),
    )
    assert np.array_equal(model.fit_transform(TEXTS[10:]), expected[0])
    assert np.array_equal(model.transform(TEXTS), expected[1])
    assert max(rows for rows, _ in shapes) <= 7


def test_interrupted_run_resumes(computed_tiles, monkeypatch):
    interrupted = AllPairs.from_corpus(Corpus.from_texts(TEXTS), "ppm").iter_tiles()
    for _ in range(4):
        next(interrupted)
    interrupted.close()
    resumed = distances(TEXTS).values
    assert len(computed_tiles) == len(set(computed_tiles)) == 10
    monkeypatch.setenv("TEXTNATURE_CACHE", "off")
    assert np.array_equal(distances(TEXTS).values, resumed)
    assert len(computed_tiles) == 20


@pytest.mark.parametrize("references", [5, 15, 300])
def test_length_correction_compresses_only_within_tiles(monkeypatch, references):
    monkeypatch.setattr(correction, "MAX_REFERENCE_COUNT", references)
    expected = distances(TEXTS, length_correction=True).values
    use_small_tiles(monkeypatch)
    monkeypatch.setattr(correction.NcdDistance, "_compute_lengths", None)
    assert np.array_equal(distances(TEXTS, length_correction=True).values, expected)


def test_stale_temporary_matrix_is_removed_and_locked_one_is_kept(tmp_path):
    path = tmp_path / "m.npy"
    corpus = Corpus.from_texts(TEXTS)
    with replace_npy_with_ids(path, ["a"]) as locked_path:
        locked_path.touch()
        # Simulate the files of a killed run, which hold no lock.
        for file in list(tmp_path.iterdir()):
            shutil.copytree(file, file.with_name(file.name.replace("-", "-0")))
        assert len(list(tmp_path.iterdir())) == 4
        write_tiles(AllPairs.from_corpus(corpus, "ppm").iter_tiles(), corpus.ids, path)
        assert locked_path.exists()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["m.ids.txt", "m.npy"]


def test_long_texts_resume_and_are_compressed_singly_once(monkeypatch):
    expected = distances(TEXTS, "deflate").values
    sizes = []
    monkeypatch.setattr(tiles, "_LIBRARY_WORK", len(TEXTS) * sum(map(len, TEXTS)) // 5)
    counting_library = replace(DEFLATE, size=lambda data: sizes.append(1) or DEFLATE.size(data))
    monkeypatch.setattr("textnature.compression.libraries.DEFLATE", counting_library)
    for _ in range(2):
        assert np.array_equal(distances(TEXTS, "deflate").values, expected)
        assert len(sizes) == len(TEXTS) * (len(TEXTS) - 1) + len(set(TEXTS))


def test_changed_document_or_setting_invalidates_cache(computed_tiles):
    distances(TEXTS)
    distances([TEXTS[0] + ".", *TEXTS[1:]])
    assert computed_tiles[10:] == [(0, 0), (0, 1), (0, 2), (0, 3)]
    distances(TEXTS, "ppm:5")
    assert len(computed_tiles) == 24


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda data: data[:-99] + bytes(byte ^ 1 for byte in data[-99:-98]) + data[-98:],
        lambda data: data[:50],
        lambda data: b"\xff\xfe",
    ],
)
def test_corrupt_cache_entries_are_recomputed(computed_tiles, cache_folder, corrupt, caplog):
    first = distances(TEXTS).values
    for path in filter(Path.is_file, cache_folder.rglob("*")):
        path.write_bytes(corrupt(path.read_bytes()))
    assert np.array_equal(distances(TEXTS).values, first)
    assert len(computed_tiles) == 20
    assert not caplog.text


def test_cache_is_bounded_and_stores_no_text(computed_tiles, cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 5000)
    distances(TEXTS)
    stored = b"".join(path.read_bytes() for path in cache_folder.rglob("*") if path.is_file())
    assert 0 < len(list(cache_folder.rglob("*.val"))) < 10
    assert not any(text[:20].encode() in stored for text in TEXTS)


def test_unwritable_cache_is_ignored(computed_tiles, cache_folder):
    cache_folder.write_text("a file")
    distances(TEXTS)
    assert len(computed_tiles) == 10


def test_scheduler_result_is_identical_after_worker_is_killed(monkeypatch):
    from distributed import Client, LocalCluster

    local = distances(TEXTS, length_correction=True).values
    use_small_tiles(monkeypatch)
    settings = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        command = [sys.executable, "-m", "dask", "worker", cluster.scheduler_address, "--no-nanny"]
        command += ["--nthreads", "1", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            corpus = Corpus.from_texts(TEXTS)
            remote = np.full_like(local, np.nan)
            pending_tiles = AllPairs.from_corpus(
                corpus, "ppm", True, False, cluster.scheduler_address
            ).iter_tiles()
            tiles.fill_matrix(remote, iter([next(pending_tiles)]))
            workers[0].kill()
            tiles.fill_matrix(remote, pending_tiles)
            assert remote.tobytes() == local.tobytes()
            client_values = distances(TEXTS, "deflate", scheduler=client).values
            plan = plan_grid(Corpus.from_texts(*SMALL_CORPUS_ARGS), levels=[0.5], repeats=1)
            grid = run_grid(plan, scheduler=client).scores.trials
            task_count = sum(
                task.state_counts["memory"] for task in cluster.scheduler.task_prefixes.values()
            )
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert task_count >= 20 + len(plan.measures_by_distortion)
    monkeypatch.setenv("TEXTNATURE_CACHE", "off")
    assert grid == run_grid(plan).scores.trials
    assert np.array_equal(client_values, distances(TEXTS, "deflate").values)


def test_scheduler_without_workers_warns_and_disconnect_raises(monkeypatch, caplog):
    from distributed import LocalCluster

    from textnature.utils import remote

    monkeypatch.setattr(remote, "_WARNING_SECONDS", 0.2)
    monkeypatch.setattr(remote, "_CONNECT_SECONDS", 2)
    cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(distances, TEXTS, scheduler=cluster.scheduler_address)
            deadline = time.monotonic() + 60
            while "No worker" not in caplog.text and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            cluster.close()
        assert caplog.text.count("No worker") == 1
        with pytest.raises(InputError, match="Lost the Dask scheduler"):
            future.result()


@pytest.mark.parametrize("scheduler", ["nonsense://", 5])
def test_malformed_scheduler_raises(scheduler):
    with pytest.raises(InputError, match="Dask"):
        distances(TEXTS, scheduler=scheduler)


def test_grid_resumes_only_with_same_frequencies_and_labels(monkeypatch):
    calls = []
    score = running._score_distortion
    monkeypatch.setattr(running, "_score_distortion", lambda *args: calls.append(1) or score(*args))

    def count_scored_distortions(labels, words):
        frequencies = Frequencies.from_counts(dict.fromkeys(words, 1), "a list")
        corpus = Corpus.from_texts(SMALL_CORPUS_ARGS[0], labels=labels)
        calls.clear()
        run_grid(plan_grid(corpus, levels=[0.5], repeats=1, frequencies=frequencies))
        return len(calls)

    words = SMALL_CORPUS_ARGS[0][0].split()
    assert count_scored_distortions("aaabbb", words[:4]) > 0
    assert count_scored_distortions("aaabbb", words[:4]) == 0
    assert count_scored_distortions("aaabbb", words[4:8]) > 0
    assert count_scored_distortions("ababab", words[:4]) > 0


def test_run_larger_than_cache_resumes_partially(computed_tiles, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 5000)
    distances(TEXTS)
    distances(TEXTS)
    assert 10 < len(computed_tiles) < 20


def test_word_distances_are_bit_identical_for_any_order_and_tiling(monkeypatch):
    expected = distances(TEXTS, "delta").values
    use_small_tiles(monkeypatch)
    assert np.array_equal(distances(TEXTS[::-1], "delta").values, expected[::-1, ::-1])
    assert expected[2, -1] == 0
