import gzip
import io
import json
import os
import shutil
import sys
import unicodedata
import zipfile

import pandas as pd
import polars as pl
import pytest

from textnature.corpus.corpus import Corpus, as_corpus
from textnature.exceptions import InputError
from textnature.io import pan
from textnature.io.records import Skipped
from textnature.io.sources import limits
from textnature.storage.writing import write_directory

VALID_FILES = {
    "ann/1.txt": "First of Ann.",
    "ann/2.txt": "Second of Ann.",
    "bob/a[1].txt": "By Bob.",
}
FRENCH = "Le café était fermé, et l’élève a préféré rentrer.\nÇa ne l’a pas gêné du tout.\n"


def test_labels_come_from_directory_names(write_files):
    corpus = Corpus.read(write_files(VALID_FILES | {"loose.txt": "Whose?"}))
    assert corpus.ids == (*VALID_FILES, "loose.txt")
    assert corpus.labels == ("ann", "ann", "bob", None)
    assert Corpus.read(write_files({}), unlabelled="ann").labels == (None, None, "bob", None)
    assert set(Corpus.read(write_files({}), no_labels=True).labels) == {None}
    with pytest.raises(InputError, match="ann, bob"):
        Corpus.read(write_files({}), unlabelled="anne")


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("A_1 A_2 B_1", ("A", "A", "B")),
        ("A_1 A_2 B", (None,) * 3),
        ("A_1 A_2 A_3", (None,) * 3),
        ("A_1 B_1 C_1", (None,) * 3),
    ],
)
def test_prefixes_are_labels_only_if_shared(write_files, names, labels):
    assert (
        Corpus.read(write_files({f"{name}.txt": name for name in names.split()})).labels == labels
    )


def test_files_keep_argument_order(write_files):
    paths = [write_files(VALID_FILES) / name for name in reversed(VALID_FILES)]
    corpus = Corpus.read(paths + paths)
    assert corpus.ids == tuple(reversed(VALID_FILES))
    assert corpus.sources == tuple(path.resolve() for path in paths)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_newlines_are_normalized(write_files, encoding, line_end):
    encoded = FRENCH.replace("\n", line_end).encode(encoding)
    files = {
        "a": encoded,
        "b.gz": gzip.compress(encoded),
        "c": unicodedata.normalize("NFD", FRENCH),
    }
    corpus = Corpus.read(write_files(files))
    assert corpus.texts == (FRENCH,) * 3
    assert bool(corpus.notes) == (encoding == "cp1252")


def test_escape_codes_are_text_and_binary_keeps_every_byte(write_files):
    root = write_files({"a": "\x1b[31mred\x1b[0m", "b": bytes(range(256))})
    assert Corpus.read(root).texts == ("\x1b[31mred\x1b[0m",)
    assert Corpus.read(root, binary=True).texts[1].encode("latin-1") == bytes(range(256))


def test_hidden_files_are_ignored_and_unusable_files_are_skipped(write_files):
    hidden = dict.fromkeys([".git/x", "__MACOSX/ann/1.txt", "ann/Thumbs.db", "~$a.docx"], "x")
    unusable = {"a.png": "x", "blank.txt": " \n", "meta.csv": "a,b", "noise": bytes(99)}
    root = write_files(VALID_FILES | hidden | unusable)
    (root / "ann/up").symlink_to(root)
    (root / "self").symlink_to(root / "self")
    os.mkfifo(root / "pipe")
    write_directory(root / "out", {"a.txt": b"masked"}, "distort")
    write_directory(root, {"report.html": b"<p>report"}, "analyze")
    corpus = Corpus.read(root)
    assert corpus.ids == tuple(VALID_FILES)
    assert [entry.id for entry in corpus.skipped] == [*unusable, "pipe", "self"]
    assert Corpus.read(root / "out").texts == ("masked",)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_archive_equals_extracted_directory(write_files, tmp_path, kind):
    root = write_files(VALID_FILES | {"bob/é.txt": FRENCH, ".DS_Store": "x"})
    write_directory(root / "out", {"report.html": b"<p>report"}, "analyze")
    archive = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "corpus")
    assert Corpus.read(archive) == Corpus.read(root)


def test_missing_empty_and_small_corpora_are_rejected(write_files, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        Corpus.read(tmp_path / "nowhere")
    with pytest.raises(InputError, match="contains no documents"):
        Corpus.read(tmp_path)
    with pytest.raises(InputError, match=r"1 usable document \(skipped b: empty\), but a tree"):
        Corpus.read(write_files({"a": "Text.", "b": ""})).require_documents(4, "a tree")


@pytest.mark.parametrize("limit", ["MAX_DOCUMENT_BYTES", "MAX_CORPUS_BYTES", "MAX_DOCUMENT_COUNT"])
def test_size_limits_are_enforced(write_files, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        Corpus.read(write_files(VALID_FILES))


@pytest.mark.parametrize("name", ["a.txt.gz", "a.zip", "a.xlsx", "a.docx"])
def test_decompression_bombs_are_rejected(write_files, monkeypatch, name):
    monkeypatch.setattr(limits, "UNCHECKED_EXPANSION_BYTES", 1000)
    content = b"a" * 3_000_000
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", content)
    data = gzip.compress(content) if name.endswith("gz") else buffer.getvalue()
    with pytest.raises(InputError, match="decompresses to over"):
        Corpus.read(write_files({name: data}) / name)


@pytest.mark.parametrize(
    "piped", [b"One, two\nThree\n", b'id,text\n1,"One, two"\n2,Three', b'["One, two", "Three"]']
)
def test_standard_input_format_is_detected(monkeypatch, piped):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(piped))))
    assert Corpus.read("-").texts == ("One, two", "Three")


def test_pan_truth_provides_labels(write_files):
    names = [f"document000{number}.txt" for number in (1, 2, 3)]
    clusters = [[{"document": name} for name in cluster] for cluster in (names[::2], names[1:2])]
    links = [{"document1": names[0], "document2": names[2], "score": 1}]
    root = write_files(
        {f"problem001/{name}": name for name in names}
        | {"truth/problem001/clustering.json": json.dumps(clusters)}
        | {"truth/problem001/ranking.json": json.dumps(links)}
    )
    (problem,) = pan.list_problems(root)
    assert Corpus.read(problem).labels == ("1", "2", "1")
    assert pan.read_ranking(pan.find_truth_directory(problem)) == [(names[0], names[2], 1.0)]
    with pytest.raises(InputError, match="PAN problems"):
        Corpus.read(root)


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series])
def test_data_frame_columns_are_converted(column):
    corpus = as_corpus(column(["one", None, "three"]))
    assert corpus.skipped == (Skipped("1", "empty"),)
    assert (corpus.take([1, 0]).ids, corpus.take([1, 0]).texts) == (("2", "0"), ("three", "one"))


@pytest.mark.parametrize(
    "invalid_texts", ["one text", [1, 2], pd.DataFrame({"text": ["a"]}), {"a": "b"}]
)
def test_non_text_values_are_rejected(invalid_texts):
    with pytest.raises(InputError):
        as_corpus(invalid_texts)


def test_repeated_ids_are_numbered():
    assert Corpus.from_texts(["x"] * 3, ids=["a", "a", "a (2)"]).ids == ("a", "a (3)", "a (2)")


@pytest.mark.parametrize(
    "prefixes", [("a@x.org_", "b@x.org_"), ("2024-01-01_", "2024-01-02_"), ("RE_ ", "FW_ ")]
)
def test_addresses_dates_and_reply_marks_in_file_names_are_not_labels(write_files, prefixes):
    root = write_files(
        {f"{prefix}{number}.txt": "Text" for prefix in prefixes for number in (1, 2)}
    )
    assert not any(Corpus.read(root).labels)
