"""No command replaces a file that it reads or that the user edited, or mixes two runs."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.invented import make_keyword_clusters
from textnature import Corpus
from textnature.cli.app import run

TEXTS, LABELS = make_keyword_clusters(cluster_size=3, draw_word_count=lambda rng: 40)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("label", "text"), *zip(LABELS, TEXTS, strict=True)])
    Path("docs").mkdir()
    for index, text in enumerate(TEXTS):
        Path(f"docs/{index}.txt").write_text(text)


def read_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_rejected(command, cause, capsys):
    files = read_files()
    assert run(command.split()) == 2
    assert cause in capsys.readouterr().err
    assert read_files() == files


@pytest.mark.parametrize(
    ("first_command", "second_command"),
    [
        ("distort t.csv -o d", "distort d/0 -o d"),
        ("distort t.csv -o d", "distort d/0/1.txt d/0/2.txt -o d"),
        ("cluster t.csv -o d", "cluster d/clusters.csv -o d"),
        ("assign docs --to t.csv -o a.csv", "assign docs --to t.csv -o t.csv"),
        ("tree docs -o t.nwk", "tree docs --given t.nwk -o t.nwk"),
        ("distance docs -o m.csv", "map m.csv -o m.csv"),
        ("distance docs -o m.csv", "assign t.csv --to t.csv --stop-words m.csv -o m.csv"),
        ("map t.csv -o m.csv", "distance t.csv -o docs/../t.csv"),
    ],
)
def test_input_is_not_replaced(first_command, second_command, capsys):
    assert run(first_command.split()) == 0
    assert_rejected(second_command, "is read by this run", capsys)


def test_hard_link_to_an_input_is_not_replaced(capsys):
    os.link("t.csv", "link.csv")
    assert_rejected("distance t.csv -o link.csv", "is read by this run", capsys)


def test_file_on_standard_input_is_not_replaced():
    files = read_files()
    command = [sys.executable, "-m", "textnature", "distance", "-", "-o", "t.csv"]
    with Path("t.csv").open() as file:
        process = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "is read by this run" in process.stderr
    assert read_files() == files


@pytest.mark.parametrize(
    "command",
    ["cluster t.csv -o d", "map docs -o d/clusters.csv", "distance docs -o d/clusters.csv"],
)
def test_edited_table_is_not_replaced(command, capsys):
    assert run(["cluster", "t.csv", "-o", "d"]) == 0
    Path("d/clusters.csv").write_text("edited")
    assert_rejected(command, "not as textnature wrote it", capsys)


def test_new_clustering_removes_the_earlier_report():
    for command in ("analyze t.csv -o d", "report d", "cluster docs -o d"):
        assert run(command.split()) == 0
    assert {path.name for path in Path("d").glob("[!.]*")} == {"clusters.csv", "model.textnature"}


@pytest.mark.parametrize(
    "command",
    [
        "tree docs -o docs/t.nwk",
        "distance docs -o docs/m.npy",
        "distance docs -o docs/inner/m.txt",
        "distort docs -o docs/masked",
        "analyze docs -o docs",
    ],
)
def test_output_inside_a_corpus_is_not_read(command):
    assert run(command.split()) == 0
    corpus = Corpus.read("docs")
    assert (corpus.texts, corpus.skipped) == (tuple(TEXTS), ())
    assert "earlier output" in corpus.notes[0]


def test_output_matched_by_a_glob_is_not_read():
    assert run(["tree", "docs", "-o", "docs/t.nwk"]) == 0
    assert Corpus.read(sorted(Path("docs").glob("[!.]*"))).texts == tuple(TEXTS)


def test_document_beside_earlier_output_is_read():
    assert run(["distort", "t.csv", "-o", "docs/masked"]) == 0
    Path("docs/masked/0/added.txt").write_text("added")
    assert Corpus.read("docs").texts == (*TEXTS, "added")


@pytest.mark.skipif(sys.platform == "win32", reason="uses SIGKILL")
def test_temporary_files_of_a_killed_run_are_removed():
    script = (
        "import os, signal; from textnature.storage import writing\n"
        "from textnature.cli.app import main\n"
        "writing._commit_files = lambda *_: os.kill(os.getpid(), signal.SIGKILL); main()"
    )
    arguments = ["distort", "t.csv", "-o", "d"]
    assert subprocess.run([sys.executable, "-c", script, *arguments]).returncode == -signal.SIGKILL
    assert list(Path("d").glob("*.partial/*"))
    assert run(arguments) == 0
    assert not list(Path("d").rglob("*.partial*"))


def test_report_is_rebuilt_inside_a_generated_corpus():
    for command in ("distort t.csv -o d", "analyze d -o d", "report d --no-excerpts"):
        assert run(command.split()) == 0
