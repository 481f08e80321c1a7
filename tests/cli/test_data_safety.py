"""Commands must not lose, leak or misread user data."""

import json
import shutil
import socket
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import textnature
from tests.invented import make_keyword_clusters
from textnature import Corpus, InputError, cluster
from textnature.cli.app import run
from textnature.io.tables.formulas import escape_formula, unescape_formula
from textnature.preprocessing.chunking import split_into_chunks
from textnature.storage.writing import write_directory

TEXTS, LABELS = make_keyword_clusters(cluster_size=3, draw_word_count=lambda rng: 60)
DEGENERATE_CORPORA = {
    **{f"{count} documents": (TEXTS[:count], None) for count in range(1, 6)},
    "digits": ([f"{n} {n * n} {n % 3}" for n in range(9)], None),
    "stop words": (
        [" ".join(["the", "of", "and", "to"][: 1 + n % 4] * n) for n in range(1, 9)],
        None,
    ),
    "five characters": ([f"{zlib.crc32(bytes(n)):010x}"[-5:] for n in range(60)], None),
    "identical": (["the same text"] * 8, None),
    "one label": (TEXTS, ["x"] * 9),
    "a label each": (TEXTS, list("abcdefghi")),
}


@pytest.fixture(autouse=True)
def offline_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))


def write_table(texts, labels=None):
    rows = zip(texts, labels or [None] * len(texts), strict=True)
    lines = (json.dumps({"id": "same", "label": label, "text": text}) for text, label in rows)
    Path("t.jsonl").write_text("\n".join(lines))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("corpus", DEGENERATE_CORPORA)
def test_every_command_prints_a_result_or_one_error_line(corpus, capsys):
    write_table(*DEGENERATE_CORPORA[corpus])
    for command in (
        "analyze -o a",
        "nature",
        "nature --protocol paper --levels 0.5 --repeats 1",
        "cluster",
        "compare --measure tfidf,ppm --algorithm auto",
        "distance -o d.csv",
        "tree",
        "map",
        "assign --to t.jsonl",
        "distort -o d",
    ):
        name, *options = command.split()
        status = run([name, "t.jsonl", *options, "--json"])
        out, err = capsys.readouterr()
        if status == 0:
            assert "skipped" in json.loads(out), command
        else:
            assert (status, out, err.count("\n")) == (2, "", 1), command


def test_column_named_document_can_hold_the_ids(capsys):
    Path("truth.csv").write_text("document,label\na,x\nb,x\nc,y\nd,y\n")
    Path("found.csv").write_text("document,label\na,1\nc,2\nb,1\nd,2\n")
    assert run(["score", "truth.csv", "found.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["bcubed"]["f"] == 1


def test_chunks_exclude_the_license():
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK X ***"
    book = f"{marker.format('START')}\n{TEXTS[0]}\n{marker.format('END')}\n{'terms ' * 99}"
    assert "".join(split_into_chunks(Corpus.from_texts([book]), 20).texts) == TEXTS[0]


def test_archive_keeps_documents_next_to_earlier_output():
    write_directory(Path("texts/a"), {"report.html": b"<p>ours</p>"}, "analyze")
    Path("texts/a/one.txt").write_text("one")
    Path("texts/two.txt").write_text("two")
    assert Corpus.read(shutil.make_archive("texts", "zip", "texts")).texts == ("one", "two")


def test_no_excerpts_quotes_no_row():
    rows = "".join(f"{number},{text}\n" for number, text in enumerate(TEXTS))
    Path("t.csv").write_text(f"Confidential export\nid,text\n{rows}")
    assert run(["analyze", "t.csv", "--no-excerpts", "-o", "out"]) == 0
    for name in ("report.html", "result.json"):
        assert "Confidential" not in Path("out", name).read_text()


def test_existing_ids_file_is_not_replaced():
    write_table(TEXTS)
    Path("m.ids.txt").write_text("mine")
    assert run(["distance", "t.jsonl", "-o", "m.npy"]) == 2
    assert Path("m.ids.txt").read_text() == "mine"


@pytest.mark.parametrize("cell", ["=1", "'=1", "''-x", "-3", "'-3", "it's", "@a"])
def test_formula_escaping_round_trips(cell):
    assert unescape_formula(escape_formula(cell)) == cell


def test_stop_words_as_a_string_are_rejected():
    with pytest.raises(InputError, match="a list of words"):
        cluster(TEXTS, stop_words="english")


def test_oversized_file_is_rejected_without_being_read():
    with Path("huge.csv").open("wb") as file:
        file.truncate(3 << 30)
    script = (
        "import resource; from textnature.cli.app import main\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (30, 30)); main()"
    )
    command = [sys.executable, "-c", script, "cluster", "huge.csv"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "limit" in result.stderr


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    from numba.core import caching

    from textnature.utils.kernels import kernel

    def raise_permission_error(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", raise_permission_error)
    assert kernel(lambda number: number + 1)(1) == 2


def test_wheel_contains_every_package_file(tmp_path):
    package = Path(textnature.__file__).parent
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path]
    subprocess.run([*build, package.parents[1]], check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), "wheel", "zip")
    files = [path for path in package.rglob("*.*") if "__pycache__" not in path.parts]
    assert len(files) > 100
    assert all(Path("wheel", path.relative_to(package.parent)).exists() for path in files)


def test_another_language_gets_no_label_from_a_compressor():
    texts, labels = make_keyword_clusters(cluster_size=3)
    known = Corpus.from_texts(texts, labels=labels)
    # It has one group's syllables, but none of its words.
    foreign = " ".join(f"{word}x" for word in texts[0].split())
    result = textnature.assign([foreign, texts[0][:-30]], known, measure="ppm")
    assert [prediction.label for prediction in result.predictions] == [None, "0"]
