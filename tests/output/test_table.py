import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.corpus.corpus import Corpus
from textnature.io.tables.result_table import MAX_CELL_LENGTH
from textnature.output.table import encode_clusters_csv, encode_csv


def parse_csv(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@given(st.lists(st.text('a語,"\r\n\t =+-@', max_size=6), min_size=1, max_size=4))
def test_cells_round_trip_with_formulas_escaped(cells):
    for written, cell in zip(
        parse_csv(encode_csv(["h"] * len(cells), [cells]))[1], cells, strict=True
    ):
        assert written.removeprefix("'") == cell
        assert not written.lstrip().startswith(tuple("=+-@"))


def test_numbers_stay_numbers_and_long_cells_fit_excel():
    header, row = parse_csv(encode_csv("abcde", [[-1.5, "-2", None, float("nan"), "😀" * 20_000]]))
    assert row[:4] == ["-1.5", "-2", "", ""]
    assert (header[4:], "".join(row[4:])) == (["e", "e (part 2)"], "😀" * 20_000)
    assert len(row[4].encode("utf-16-le")) <= 2 * MAX_CELL_LENGTH


def test_input_rows_keep_their_order(tmp_path):
    (tmp_path / "t.csv").write_text("id,text,Cluster\nb,One,p\na,,q\nb,Three,r\n")
    corpus = Corpus.read(tmp_path / "t.csv").take([1, 0])
    assert parse_csv(encode_clusters_csv(corpus, {"cluster": [7, 8]})) == [
        ["id", "text", "Cluster", "textnature_cluster", "skipped"],
        ["b", "One", "p", "8", ""],
        ["a", "", "q", "", "empty"],
        ["b", "Three", "r", "7", ""],
    ]


@pytest.mark.parametrize("separator", ",;\t|")
def test_table_keeps_its_cells_and_its_separator(tmp_path, separator):
    rows = [
        ["", " Text ", "zip"],
        ["0", "x;=3+3", "00501"],
        ["1", "a|b,\tc" + "d" * 40_000, "1.10"],
    ]
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    content = encode_clusters_csv(Corpus.read(tmp_path / "t.csv"), {"cluster": [7, 8]}).decode(
        "utf-8-sig"
    )
    written = csv.reader(io.StringIO(content, newline=""), delimiter=separator)
    assert [row[:3] for row in written] == rows
    assert '"x;=3+3"' in content


def test_generated_ids_follow_the_input_columns(tmp_path):
    (tmp_path / "t.csv").write_text("text,id\nOne,a@example.org\n")
    assert parse_csv(encode_clusters_csv(Corpus.read(tmp_path / "t.csv"), {"cluster": [7]})) == [
        ["text", "id", "textnature_id", "cluster"],
        ["One", "a@example.org", "1", "7"],
    ]
