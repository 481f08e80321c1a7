import io
import json
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.invented import make_keyword_clusters
from textnature import Corpus
from textnature.cli.app import run
from textnature.exceptions import InputError
from textnature.io.tables.label_table import read_table
from textnature.io.tables.options import TableOptions
from textnature.io.tables.result_table import join_long_cells
from textnature.io.tables.table import Table
from textnature.output.workbook import SummaryRow, check_sheet_size, encode_workbook
from textnature.reporting.cluster_workbook import encode_cluster_workbook

TEXTS, LABELS = make_keyword_clusters(2, 12, lambda rng: 40, weight=9)
# It has more text than the tables of these tests.
SUMMARY = [SummaryRow(1, "=name", 2, 1.0, None, ["example " * 100])]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dates = [f"2024-0{3 + label}-05" for label in LABELS]
    pd.DataFrame({"date": dates, "text": TEXTS}).to_csv("tickets.csv", index=False)


def convert_to_sheet(path):
    corpus = Corpus.read(path)
    columns = {"cluster": [7] * len(corpus), "confidence": [0.0] * len(corpus)}
    return openpyxl.load_workbook(
        io.BytesIO(encode_cluster_workbook(corpus, columns, SUMMARY))
    ).active


@pytest.mark.parametrize(("separator", "decimal"), [(",", 1.234), (";", "1.234")])
def test_csv_cells_are_numbers_only_without_loss(separator, decimal):
    lines = [
        "id,text,zip,version,key,link,cluster,count,ratio",
        "a,=1+1,00501,1.10,123456789012,https://example.org,x,-3,1.234",
        "b,{=A1},10001,1.2,1,TRUE,y,,2",
    ]
    Path("t.csv").write_text("\n".join(lines).replace(",", separator))
    sheet = convert_to_sheet("t.csv")
    _, first, second = sheet.values
    assert first == (*lines[1].split(",")[:7], -3, decimal, 7, 0)
    assert second[:8] == (*lines[2].split(",")[:7], None)
    assert {cell.data_type for row in sheet["A2:G3"] for cell in row} == {"s"}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:K3")
    assert sheet["F2"].hyperlink is None


@pytest.mark.parametrize("epoch", [datetime(1899, 12, 30), datetime(1904, 1, 1)])
def test_workbook_cells_keep_their_types_and_formats(epoch):
    cells = [("Some text", "@"), ("123", "@"), (501, "00000"), (0.12345, "0.0%"), (True, "General")]
    cells += [(datetime(2024, 3, 1, 9, 30), "dd.mm.yyyy"), (1 / 3, "General")]
    workbook = openpyxl.Workbook()
    workbook.epoch = epoch
    workbook.active.append(["text", *"bcdefg"])
    for column, (value, number_format) in enumerate(cells, 1):
        workbook.active.cell(2, column, value).number_format = number_format
    workbook.save("t.xlsx")
    row = convert_to_sheet("t.xlsx")[2]
    assert [(cell.value, cell.number_format) for cell in row[:7]] == cells
    assert row[4].data_type == "b"


@settings(max_examples=15)
@given(cell=st.text("a語😀 '=<&\r\n\t\0\x1b\ufffe", min_size=1))
@example(cell="'=1+1")
@example(cell="<r>_x000D_</r>")
@example(cell="😀" * 20_000 + " \x01" * 20_000)
def test_cells_round_trip_from_the_data_sheet(tmp_path_factory, cell):
    path = tmp_path_factory.getbasetemp() / "round-trip.xlsx"
    path.write_bytes(encode_workbook(Table(("id", "text"), (("a", cell),)), (), SUMMARY))
    table = join_long_cells(read_table(path, TableOptions()))
    assert (table.rows[0][:2], table.notes) == (("a", cell), ())


def test_what_does_not_fit_is_refused():
    check_sheet_size(2**20 - 1, 2**14)
    with pytest.raises(InputError, match="1,048,576 rows"):
        check_sheet_size(2**20)
    with pytest.raises(InputError, match="16,385 columns"):
        encode_workbook(Table(("a",) * 16_385, ()), (), SUMMARY)
    with pytest.raises(InputError, match="32,767 characters"):
        encode_workbook(Table(("a" * 40_000,), ()), (), SUMMARY)
    for cell in ("_x000D_x0041_", "_x0041\r"):
        with pytest.raises(InputError, match=r"Cell A2 .* escape sequence"):
            encode_workbook(Table(("text",), ((cell,),)), (), SUMMARY)


def test_analyze_writes_a_summary_and_assign_reads_the_documents(capsys):
    assert run(["analyze", "tickets.csv", "--clusters", "2", "-o", "out/t.xlsx"]) == 0
    workbook = openpyxl.load_workbook("out/t.xlsx")
    documents = pd.read_excel("out/t.xlsx", engine="openpyxl")
    header, *rows = workbook["Summary"].values
    assert header[:6] == ("Group", "Theme", "Documents", "Share", "Trend", "Example 1")
    for number, name, size, share, direction, quote, *_ in rows:
        members = documents[documents["cluster"] == number]
        assert (name, size, share) == (members["cluster_name"].iloc[0], 12, 0.5)
        assert direction == ("falling" if 0 in members.index else "rising")
        assert members["text"].str.startswith(quote.removesuffix(" …")).any()
    assert len(rows) == 2
    assert Corpus.read("out/t.xlsx").texts == tuple(TEXTS)
    capsys.readouterr()
    assert run(["assign", "tickets.csv", "--to", "out/t.xlsx", "--json"]) == 0
    assigned = json.loads(capsys.readouterr().out)["documents"]
    assert [int(entry["nearest_label"]) for entry in assigned] == [*documents["cluster"]]


def test_only_unedited_output_is_replaced(capsys):
    command = ["cluster", "tickets.csv", "--clusters", "2", "-o", "t.xlsx"]
    assert run(command) == 0
    content = Path("t.xlsx").read_bytes()
    assert openpyxl.load_workbook("t.xlsx").properties.created.year == 2000
    assert run(command) == 0
    assert Path("t.xlsx").read_bytes() == content
    Path("mine.xlsx").write_bytes(content)
    for arguments, message in [
        ("cluster t.xlsx -o t.xlsx", "would be lost"),
        ("cluster tickets.csv -o mine.xlsx", "not as textnature wrote it"),
        ("analyze tickets.csv --no-excerpts -o new.xlsx", "every cell"),
    ]:
        assert run(arguments.split()) == 2
        assert message in capsys.readouterr().err
    Path("t.xlsx").write_bytes(b"edited")
    assert run(command) == 2
    assert Path("t.xlsx").read_bytes() == b"edited"
