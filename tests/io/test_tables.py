import csv
import io
import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow.parquet import write_table

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError

TEXTS = (
    "The shop was closed, so we all went home.",
    'She said "never"; he agreed with her at once.',
    "Two lines\nin one cell of this small table",
    "Plain words without any marks at all",
)
LABELS = ("x", "y", "x", "y")
FRAME = pd.DataFrame({"id": [1, 2, 3, 4], "label": LABELS, "text": TEXTS})
special_character_texts = st.text("ab é語,;|\t\n\"'\\{[", max_size=20).map("w{}w".format)


def read_table_text(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content.encode())
    return Corpus.read(tmp_path / name, **options)


@given(
    st.lists(special_character_texts, min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.booleans(),
)
def test_delimited_round_trip(tmp_path_factory, texts, separator, quote_all):
    buffer = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(buffer, delimiter=separator, quoting=quoting).writerows(
        [("id", "text"), *enumerate(texts)]
    )
    assert read_table_text(
        tmp_path_factory.getbasetemp(), "t.csv", buffer.getvalue()
    ).texts == tuple(texts)


@given(
    st.lists(special_character_texts, min_size=1, max_size=6),
    st.sampled_from(["json", "jsonl", "parquet"]),
)
def test_record_round_trip(tmp_path_factory, texts, suffix):
    path = tmp_path_factory.getbasetemp() / f"t.{suffix}"
    frame = pd.DataFrame({"text": texts})
    if suffix == "parquet":
        frame.to_parquet(path)
    else:
        frame.to_json(path, orient="records", lines=suffix == "jsonl", force_ascii=False)
    assert Corpus.read(path).texts == tuple(texts)


@given(st.text("at1,;\t\n\"'{}[]: ", max_size=40), st.sampled_from(["csv", "json", "txt", "xlsx"]))
def test_any_content_yields_documents_or_input_error(tmp_path_factory, content, suffix):
    try:
        corpus = read_table_text(tmp_path_factory.getbasetemp(), f"any.{suffix}", content)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert corpus.texts and all(text.strip() for text in corpus.texts)


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(),
        FRAME.to_csv(index_label=False),
        FRAME.to_csv(index=False, header=False),
        FRAME.to_csv(index=False, header=["Nr", "Art", "Beschreibung"], sep=";"),
        FRAME.to_csv(index=False, doublequote=False, escapechar="\\"),
        FRAME.to_csv(index=False, quotechar="'", quoting=csv.QUOTE_ALL),
        "sep=|\n" + FRAME.to_csv(index=False, sep="|"),
        "Export, May\n\n,,\n" + FRAME.to_csv(index=False) + ",,\n\n",
    ],
)
def test_csv_dialects_are_equivalent(tmp_path, content):
    corpus = read_table_text(tmp_path, "t.csv", content)
    assert (corpus.texts, corpus.labels, corpus.skipped) == (TEXTS, LABELS, ())


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values"])
def test_json_orientations_are_equivalent(tmp_path, orient):
    corpus = read_table_text(tmp_path, "t.json", FRAME.to_json(orient=orient))
    assert (corpus.texts, corpus.labels, corpus.ids) == (TEXTS, LABELS, tuple("1234"))


def test_workbook_cover_sheet_is_ignored(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["An export"]}).to_excel(book, sheet_name="Cover")
        FRAME.to_excel(book, startrow=2, startcol=1, index=False)
    corpus = Corpus.read(tmp_path / "t.xlsx")
    assert (corpus.texts, corpus.labels, corpus.ids) == (TEXTS, LABELS, tuple("1234"))
    assert "Cover" in corpus.notes[0]


NOVEL = 'She came in.\n"Sit down," he said.\nShe stood.\n' * 40
VERSE = "The day is done,\nThe night is near;\nThe stars are out.\n" * 40


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("t.tsv", 'id\ttext\n1\t"Open\n2\tShut"\n', ('"Open', 'Shut"')),
        ("t.csv", "text\nYes, it is\nNo, it is not\n", ("Yes, it is", "No, it is not")),
        ("t.csv", "Yes, it is\nIt is not\n", ("Yes, it is", "It is not")),
        ("t.csv", "id,text\n1," + "a " * 600_000, ("a " * 600_000,)),
        ("t.txt", "One text\n\nAnother, longer\n", ("One text", "Another, longer")),
        ("t.txt", "A paragraph.\n\n" * 5, ("A paragraph.\n\n" * 5,)),
        ("t.txt", NOVEL, (NOVEL,)),
        ("t.txt", VERSE, (VERSE,)),
        ("t.json", json.dumps({"a": "One", "b": "Two"}), ("One", "Two")),
    ],
    ids=range(9),
)
def test_edge_case_tables_are_parsed(tmp_path, name, content, texts):
    assert read_table_text(tmp_path, name, content).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "question,answer\nWhy is it so,It is just so\n", "'question' or 'answer'"),
        ("t.csv", "id,text\n1,Fine\n2,Not, quoted\n3,Fine\n", "Line 3 .* more cells"),
        ("t.csv", 'id,text\n1,"A, b"\n2,"Cut, off', "Line 3 .* quote"),
        ("t.csv", "id,text\n", "no rows"),
        ("t.jsonl", '{"text": "a"}\n{"text": }\n', "Line 2"),
        ("t.parquet", "text", "not a Parquet file"),
    ],
)
def test_ambiguous_or_malformed_table_is_rejected(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table_text(tmp_path, name, content)


def test_columns_are_selected_by_name_or_number(tmp_path):
    corpus = read_table_text(
        tmp_path, "t.csv", "A,B,C\nk,one,x\nl,two,y\n", id="a", text="B", label="3"
    )
    assert (corpus.ids, corpus.texts, corpus.labels) == (("k", "l"), ("one", "two"), ("x", "y"))


def test_nbsp_is_normalized_and_similar_labels_are_reported(tmp_path):
    corpus = read_table_text(tmp_path, "t.csv", "label,text\nspam,a\xa0b\nSpam.,c\n")
    assert corpus.texts == ("a b", "c")
    assert "'Spam.' and 'spam'" in corpus.notes[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (r"printf(\"x\") fails", r"printf(\"x\") fails"),
        (r'"say \"x\", then stop"', 'say "x", then stop'),
        (r'"say \""x\"" twice"', r"say \"x\" twice"),
    ],
)
def test_escaped_quote_preserves_other_backslashes(tmp_path, cell, expected):
    corpus = read_table_text(tmp_path, "t.csv", f"id,text\n1,open C:\\temp\\new\n2,{cell}\n")
    assert corpus.texts == (r"open C:\temp\new", expected)


def test_json_values_are_preserved_verbatim(tmp_path):
    record = '{"text": "a", "v": 1.10, "n": 1e3, "ok": true, "list": [1.50, "x", {"k": null}]}'
    [row] = read_table_text(tmp_path, "t.jsonl", record).listing.rows
    assert row == ("a", "1.10", "1e3", "true", '[1.50, "x", {"k": null}]')


def test_parquet_keeps_nanoseconds_and_short_floats(tmp_path):
    times = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    nested = pa.StructArray.from_arrays([times], ["at"])
    columns = {"text": ["a"], "time": times, "log": nested, "x": pa.array([0.1], pa.float32())}
    write_table(pa.table(columns), tmp_path / "t.parquet")
    moment = "2023-11-14 22:13:20.123456789"
    assert Corpus.read(tmp_path / "t.parquet").listing.rows == (("a", moment, moment, "0.1"),)


def test_parquet_times_without_nanoseconds_are_as_python_prints_them(tmp_path):
    columns = {
        "time": pa.array([10**9], pa.timestamp("ns")),
        "wait": pa.array([10**9], pa.duration("ns")),
    }
    write_table(pa.table({"text": ["a"], **columns}), tmp_path / "t.parquet")
    assert Corpus.read(tmp_path / "t.parquet").listing.rows == (
        ("a", "1970-01-01 00:00:01", "0:00:01"),
    )
