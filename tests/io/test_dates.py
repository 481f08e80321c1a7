from datetime import date, datetime

import openpyxl
import pytest

from textnature import Corpus
from textnature.api.trends import read_timeline
from textnature.io.tables.dates.detection import list_date_columns
from textnature.io.tables.dates.parsing import AmbiguousDateOrderError, parse_dates
from textnature.io.tables.table import Table

DAY_SPELLINGS = (
    "2024-03-14|2024/3/14|2024. 03. 14.|20240314|14/3/2024|3/14/24|14.03.24|14-03-2024|'14/03/2024|"
    "14 Mar 2024|14-MAR-24|14Mar2024|March 14th 2024|Thursday, the 14th of March, 2024|2024-Mar-14|"
    "14. März 2024|14 mars 2024|mar. 14 de marzo de 2024|14 marca 2024 r.|14 марта 2024 г.|"
    "14 Μαρτίου 2024|2024年3月14日|24年3月14日|2024년 3월 14일|١٤/٣/٢٠٢٤|２０２４/３/１４|"
    "45365|45365.0|2024-W11-4"
)
HOUR_SPELLINGS = (
    "2024-03-14T17:05:09.123456789+09:00|2024-03-14 17:05:09 UTC|2024-03-14 17:05:09 -0800|"
    "20240314T170509Z|20240314170509|3/14/2024 5:05 PM|Mar 14, 2024 at 5pm|14/Mar/24 5:05 p.m.|"
    "Thu Mar 14 17:05:09 +0000 2024|Thu, 14 Mar 2024 17:05:09 -0500 (EST)|14.03.2024, 17:05 Uhr|"
    "Thu Mar 14 2024 17:05:09 GMT+0100 (Central European Time)|Thu Mar 14 17:05:09 CET 2024|"
    "14 mars 2024 à 17h05|14.3.2024 17.05|2024/3/14 下午5:05|14/Mar/2024:17:05:09 +0000|"
    "2024/03/14 5:05:09 PM GMT+1|17:05 14-03-2024|"
    "1710435909|1710435909.5|1710435909000|1710435909000000000|45365.712|45365,712"
)


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (DAY_SPELLINGS, datetime(2024, 3, 14)),
        (HOUR_SPELLINGS, datetime(2024, 3, 14, 17)),
        ("2024-04|04/2024|202404|April 2024|Apr-24|2024-Q2|Q2 2024", datetime(2024, 4, 1)),
        ("2024|2024.0", datetime(2024, 1, 1)),
    ],
    ids=["day", "hour", "month", "year"],
)
def test_spellings_give_the_same_date(spellings, expected):
    parsed = {cell: parse_dates([cell], "date")[0] for cell in spellings.split("|")}
    assert not {
        cell: value
        for cell, value in parsed.items()
        if value is None or value.replace(minute=0, second=0, microsecond=0) != expected
    }


def test_other_cells_are_not_dates():
    cells = ["", "soon", "0", "12.5", "31/02/2024", "0000-00-00", "March 14", "INV-2024-03", "9:30"]
    cells += ["1.2.3.4", "see you on 4 May 2024", "9" * 19 + "9", "1" * 5000]
    assert parse_dates(cells, "date") == [None] * len(cells)


@pytest.mark.parametrize(
    ("cells", "order", "expected"),
    [
        (["03/04/2024", "13/04/2024"], None, date(2024, 4, 3)),
        (["03/04/2024", "04/13/2024"], None, date(2024, 3, 4)),
        (["03.04.24", "13.04.24"], None, date(2024, 4, 3)),
        (["03/04/2024", *["13/04/2024"] * 50, "04/13/2024"], None, date(2024, 4, 3)),
        (["03/04/2024"], "mdy", date(2024, 3, 4)),
        (["24/03/04"], "ymd", date(2024, 3, 4)),
        (["2024-03-04"], "dmy", date(2024, 3, 4)),
        (["4 जन॰ 2024"], None, date(2024, 1, 4)),
        (["4 listopad 2024", "4 styczeń 2024"], None, date(2024, 11, 4)),
        (["4 listopad 2024", "4 siječanj 2024"], None, date(2024, 10, 4)),
    ],
)
def test_whole_column_decides_the_reading(cells, order, expected):
    assert parse_dates(cells, "date", order)[0].date() == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1/1/2024", "3/4/2024", "2024-05-20"], "'3/4/2024', which may be 03 April 2024 or 04 M"),
        (["13/4/2024", "4/13/2024"], "two orders, '13/4/2024' and '4/13/2024'"),
        (["24/03/04", "24/03/15", "24/04/29"], 'date_order="ymd"'),
    ],
)
def test_ambiguous_order_raises(cells, message):
    with pytest.raises(AmbiguousDateOrderError, match=message):
        parse_dates(cells, "date")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"when": "4 Mar 2024", "zip": "45365", "phone": "1710435909", "app": "1.2.10"}, ["when"]),
        ({"closed": "2024-03-05", "createdAt": "2024-03-04", "date": "2024-03"}, ["createdAt"]),
        ({"user_created": "2020-01-01", "Date": "45365", "due": "2024-03-04"}, ["Date"]),
        ({"due": "2024-03-04", "closed": "20240305"}, ["due", "closed"]),
        ({"created_utc": "1710435909", "order_id": "20240304"}, ["created_utc"]),
        ({"date": "", "response_time": "45365", "data": "45365", "price": "2011.10"}, []),
    ],
)
def test_date_columns_are_found_by_content_and_name(columns, expected):
    table = Table(tuple(columns), (tuple(columns.values()),))
    assert [table.header[i] for i in list_date_columns(table, range(len(columns)))] == expected


@pytest.mark.parametrize("epoch", [datetime(1899, 12, 30), datetime(1904, 1, 1)])
def test_workbook_dates_use_their_stored_values(tmp_path, epoch):
    workbook = openpyxl.Workbook()
    workbook.epoch = epoch
    workbook.active.append(["text", "when"])
    for row, number_format in enumerate(["mm/dd/yy", "d-mmm"], 2):
        workbook.active.append(["Some text", date(2024, row, 1)])
        workbook.active.cell(row, 2).number_format = number_format
    workbook.save(tmp_path / "t.xlsx")
    timeline, notes = read_timeline(Corpus.read(tmp_path / "t.xlsx"))
    assert (timeline.starts, notes) == (("2024-02-01", "2024-03-01"), [])
