import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from textnature import Corpus, InputError

MOMENT = datetime(2024, 3, 1, 14, 5, 6)
# The value, its number format, and what a spreadsheet program displays.
MAX_CELL_COUNT = [
    (501, "00000", "00501"),
    (1, '"TK-"0000', "TK-0001"),
    (1.1, "0.00", "1.10"),
    (0.125, "0.0%", "12.5%"),
    (-1234.5, "#,##0.00", "-1,234.50"),
    (0.1 + 0.2, "General", "0.3"),
    (123456789012345, "General", "123456789012345"),
    (True, "General", "TRUE"),
    (MOMENT, "dd.mm.yyyy hh:mm", "01.03.2024 14:05"),
    (7, ";;;", "7"),
]
ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def create_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def write_xlsx(path, date1904):
    workbook = create_workbook([("value", "label", "text")])
    sheet = workbook.active
    if date1904:
        workbook.epoch = CALENDAR_MAC_1904
    for number, (value, number_format, _) in enumerate(MAX_CELL_COUNT, 2):
        sheet.append([value, {2: "a", 7: "b"}.get(number), f"text {number}"])
        sheet.cell(number, 1).number_format = number_format
    sheet.merge_cells("B2:B6")
    sheet.merge_cells("B7:B10")
    workbook.save(path)


def write_xls(path, date1904):
    workbook = xlwt.Workbook()
    workbook.dates_1904 = date1904
    sheet = workbook.add_sheet("Sheet")
    for column, name in enumerate(("value", "label", "text")):
        sheet.write(0, column, name)
    for row, (value, number_format, _) in enumerate(MAX_CELL_COUNT, 1):
        sheet.write(row, 0, value, xlwt.easyxf(num_format_str=number_format))
        sheet.write(row, 2, f"text {row}")
    sheet.write_merge(1, 5, 1, 1, "a")
    sheet.write_merge(6, 9, 1, 1, "b")
    workbook.save(path)


@pytest.mark.parametrize("date1904", [False, True])
@pytest.mark.parametrize("write", [write_xlsx, write_xls])
def test_cells_are_as_displayed_and_merged_labels_cover_their_rows(tmp_path, write, date1904):
    write(tmp_path / "t.xls", date1904)
    corpus = Corpus.read(tmp_path / "t.xls")
    assert [row[0] for row in corpus.listing.rows] == [
        displayed for *_, displayed in MAX_CELL_COUNT
    ]
    assert corpus.labels == (*"aaaaabbbb", None)


@given(st.lists(st.lists(st.text("aé語 <&\n", max_size=4), min_size=3, max_size=3), max_size=4))
def test_xlsx_strings_agree_with_openpyxl(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "t.xlsx"
    create_workbook([("text", "a", "b", "c"), *(["word", *row] for row in [*rows, []])]).save(path)
    expected = openpyxl.load_workbook(path).active.iter_rows(min_row=2, values_only=True)
    assert Corpus.read(path).listing.rows == tuple(tuple(c or "" for c in row) for row in expected)


def test_formatted_runs_and_escapes_are_one_text(tmp_path):
    rich_text = CellRichText("Very ", TextBlock(InlineFont(b=True), "late"), "_x000D_again")
    create_workbook([["text"], [rich_text]]).save(tmp_path / "t.xlsx")
    assert Corpus.read(tmp_path / "t.xlsx").texts == ("Very late\nagain",)


def test_stray_cell_adds_one_row_and_one_column(tmp_path):
    workbook = create_workbook([("id", "text"), ("a", "One text"), ("b", "Another")])
    workbook.active["XFD1048576"] = "x"
    workbook.save(tmp_path / "t.xlsx")
    corpus = Corpus.read(tmp_path / "t.xlsx")
    assert corpus.listing.rows == (("a", "One text", ""), ("b", "Another", ""), ("", "", "x"))


def test_matching_sheets_are_stacked_and_hidden_sheets_are_reported(tmp_path):
    workbook = create_workbook([("id", "text"), ("a", "One")])
    for name, row in (("May", ("b", "Two")), ("Old", ("c", "Three"))):
        workbook.create_sheet(name).append(("ID", "Text"))
        workbook[name].append(row)
    workbook["Old"].sheet_state = "hidden"
    workbook.save(tmp_path / "t.xlsx")
    corpus = Corpus.read(tmp_path / "t.xlsx")
    assert (corpus.texts, corpus.notes) == (("One", "Two"), ("Left out the hidden sheets: 'Old'.",))


def test_ods_cells_are_as_displayed(tmp_path):
    def format_cell(content, attributes=""):
        return f"<table:table-cell {attributes}><text:p>{content}</text:p></table:table-cell>"

    rows = [
        "".join(map(format_cell, ("id", "label", "text"))),
        format_cell("00501", 'office:value="501"')
        + format_cell("a", 'table:number-rows-spanned="2"')
        + format_cell('One<text:s text:c="2"/>text'),
        format_cell("00502") + "<table:covered-table-cell/>" + format_cell("x</text:p><text:p>y"),
    ]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    table += (
        '<table:table-row table:number-rows-repeated="1048573">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f"<office:document-content {ODS_NAMESPACES}><office:body><office:spreadsheet>"
            f"<table:table>{table}</table:table>"
            "</office:spreadsheet></office:body></office:document-content>",
        )
    expected = (("00501", "a", "One  text"), ("00502", "a", "x\ny"))
    assert Corpus.read(tmp_path / "t.ods").listing.rows == expected


@pytest.mark.parametrize("part", ["_rels/.rels", "xl/workbook.xml", "xl/worksheets/sheet1.xml"])
def test_damaged_part_is_rejected(tmp_path, part):
    create_workbook([["text"], ["One"]]).save(tmp_path / "whole.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "whole.xlsx") as source,
        zipfile.ZipFile(tmp_path / "t.xlsx", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name)[: -20 if name == part else None])
    with pytest.raises(InputError, match="damaged"):
        Corpus.read(tmp_path / "t.xlsx")


def test_sheet_is_matched_by_the_header_of_the_main_one(tmp_path):
    rows = [(number, f"The parcel came {number} days late") for number in range(5)]
    workbook = create_workbook([("Nr", "Beschreibung"), *rows[:4]])
    for row in (("Nr", "Beschreibung"), rows[4]):
        (workbook["May"] if "May" in workbook else workbook.create_sheet("May")).append(row)
    workbook.save(tmp_path / "t.xlsx")
    assert Corpus.read(tmp_path / "t.xlsx").texts == tuple(text for _, text in rows)


def test_backslashes_in_part_names_and_missing_styles_are_accepted(tmp_path):
    create_workbook([["text"], ["One"]]).save(tmp_path / "whole.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "whole.xlsx") as source,
        zipfile.ZipFile(tmp_path / "t.xlsx", "w") as target,
    ):
        for name in set(source.namelist()) - {"xl/styles.xml"}:
            target.writestr(name.replace("/", "\\"), source.read(name))
    assert Corpus.read(tmp_path / "t.xlsx").texts == ("One",)


def test_merged_header_is_not_a_document(tmp_path):
    rows = [(f"R{number}", "Ann", "Berg", f"Parcel {number} came very late") for number in range(5)]
    workbook = create_workbook([("Ref", "Name", None, "Complaint"), (None, "First", "Last"), *rows])
    for cell_range in ("A1:A2", "B1:C1", "D1:D2"):
        workbook.active.merge_cells(cell_range)
    workbook.save(tmp_path / "t.xlsx")
    assert Corpus.read(tmp_path / "t.xlsx").texts == tuple(row[-1] for row in rows)
