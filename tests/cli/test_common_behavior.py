"""Behavior common to all commands, tested on a subset of them."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests.invented import make_keyword_clusters
from textnature import Corpus, distances
from textnature.cli.app import run


@pytest.fixture
def corpus_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, (text, label) in enumerate(zip(*make_keyword_clusters(cluster_size=4), strict=True)):
        path = tmp_path / "texts" / f"group{label}" / f"{index:02}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "texts"


def read_files(corpus_directory):
    return {path: path.read_bytes() for path in corpus_directory.rglob("*") if path.is_file()}


def test_distance_writes_the_matrix_and_reports_skipped_files(corpus_directory, capsys):
    (corpus_directory / "group0" / "\x1b[2Jempty.txt").write_text("")
    assert run(["distance", "texts", "-o", "m.npy", "--measure", "ppm:3", "--json"]) == 0
    out, err = capsys.readouterr()
    assert [skipped["id"] for skipped in json.loads(out)["skipped"]] == ["group0/\x1b[2Jempty.txt"]
    assert "\\x1b[2Jempty.txt" in err
    assert "\x1b" not in out + err
    assert np.array_equal(
        np.load("m.npy"), distances(Corpus.read(corpus_directory), "ppm:3").values
    )


@pytest.mark.parametrize("command", ["distance", "cluster", "tree", "analyze"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "missing"),
        (["empty"], "empty"),
        (["texts/group0/00.txt"], "1 usable document"),
        (["texts", "--measure", "zip"], "no measure 'zip'"),
        (["texts", "--jobs", "0"], "1 or more"),
        (["texts", "--colour"], "--colour"),
    ],
)
def test_invalid_input_prints_one_error_line_and_changes_no_file(
    corpus_directory, capsys, command, arguments, cause
):
    (corpus_directory.parent / "empty").mkdir()
    output = {"distance": "out.npy", "tree": "out.nwk"}.get(command, "out")
    assert run([command, "texts", "-o", output]) == 0
    before = read_files(corpus_directory.parent)
    capsys.readouterr()
    assert run([command, *arguments, "-o", output]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert read_files(corpus_directory.parent) == before


@pytest.mark.parametrize(
    "arguments",
    [["distance", "texts", "-o", "texts/group0/00.txt"], ["distort", "texts", "-o", "texts"]],
)
def test_corpus_is_never_overwritten(corpus_directory, arguments):
    before = read_files(corpus_directory)
    assert run(arguments) == 2
    assert read_files(corpus_directory) == before


def test_distorted_texts_read_back_with_their_ids_and_labels(corpus_directory):
    assert run(["distort", "texts", "-o", "out", "--technique", "rpe", "--level", "0"]) == 0
    before = Corpus.read(corpus_directory)
    after = Corpus.read("out")
    assert (after.ids, after.labels) == (before.ids, before.labels)
    assert after.texts != before.texts
    assert [sorted(text.split()) for text in after.texts] == [
        sorted(text.split()) for text in before.texts
    ]


def test_output_paths_are_unique_and_inside_the_directory(corpus_directory):
    ids = ["../x", "/etc/x", "..", ".hidden", "a", "A", "a.txt", "a.txt/b", "c:\\d", "é" * 300]
    rows = (json.dumps({"id": name, "text": f"text {index}"}) for index, name in enumerate(ids))
    (corpus_directory.parent / "t.jsonl").write_text("\n".join(rows))
    before = read_files(corpus_directory.parent)
    assert run(["distort", "t.jsonl", "-o", "deep/out", "--level", "0"]) == 0
    new_paths = set(read_files(corpus_directory.parent)) - set(before)
    assert all(path.is_relative_to(corpus_directory.parent / "deep" / "out") for path in new_paths)
    assert sorted(Corpus.read("deep/out").texts) == [f"text {index}" for index in range(10)]


def test_nature_prints_its_verdict(corpus_directory, capsys):
    assert run(["nature", "texts", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert run(["nature", "texts"]) == 0
    assert result["explanation"] in capsys.readouterr().out
    assert result["order_share"]["low"] < result["order_share"]["high"]


def test_sigint_exits_with_130_and_writes_nothing(corpus_directory):
    script = (
        "import time; from textnature.cli.app import main\n"
        "from textnature.compression import libraries\n"
        "libraries._compress_pairs = lambda *_: (print(flush=True), time.sleep(600))\n"
        "main()"
    )
    arguments = ["distance", "texts", "-o", "m.npy", "--measure", "lzma", "--jobs", "2"]
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert not (corpus_directory.parent / "m.npy").exists()
