import json
from pathlib import Path

import pandas as pd
import pytest

from tests.invented import make_keyword_clusters
from textnature import Corpus, analyze
from textnature.api.trends import read_facet, read_timeline
from textnature.cli.app import run
from textnature.exceptions import InputError
from textnature.reporting.redaction import redact_result
from textnature.reporting.result import build_result
from textnature.reporting.result_file import encode_result, read_result
from textnature.reporting.trends import update_trends

TEXTS, LABELS = make_keyword_clusters(2, 12, lambda rng: 40, weight=9)
DATES = [f"2024-0{3 + label}-05" for label in LABELS]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def result():
    return build_result(analyze(TEXTS, clusters=2, date=DATES, facet=LABELS))


def read_table(**columns):
    pd.DataFrame({"text": TEXTS, **columns}).to_csv("t.csv", index=False)
    return Corpus.read("t.csv")


def test_analyze_reports_trends_and_facet(capsys):
    read_table(opened=DATES, team=["north", "North", "south", ""] * 6)
    assert run(["analyze", "t.csv", "--facet", "team", "--clusters", "2", "-o", "out"]) == 0
    output, errors = capsys.readouterr()
    assert "By month of 'opened', from 2024-03-01 to 2024-04-01:" in output
    assert "rising   0.0%        100.0%" in output
    assert "By 'team'" in output
    assert "no value in 'team': 6" in errors
    result = read_result(Path("out/result.json"))
    documents = result["documents"]
    assert [document["period"] for document in documents] == LABELS
    assert [document.get("facet") for document in documents] == [0, 0, 1, None] * 6
    directions = {trend["cluster"]: trend["direction"] for trend in result["trends"]}
    assert directions == {documents[0]["cluster"]: "falling", documents[-1]["cluster"]: "rising"}
    redacted = redact_result(result)
    assert "facet" in redacted
    assert not [word for word in ("opened", "2024-0", '"period"') if word in json.dumps(redacted)]


def test_named_dates_survive_redaction(result):
    assert redact_result(result)["trends"] == result["trends"] != []


def test_chunks_of_one_text_count_once():
    pd.DataFrame(
        {"text": [" ".join(TEXTS[:12]), " ".join(TEXTS[12:])], "date": DATES[::12]}
    ).to_csv("t.csv", index=False)
    assert run(["analyze", "t.csv", "--samples", "40", "--clusters", "2", "-o", "out"]) == 0
    result = read_result(Path("out/result.json"))
    assert result["trends"] == []
    for document in result["documents"]:
        document.pop("counted_with", None)
    update_trends(result)
    assert len(result["trends"]) == 2


def test_ambiguous_order_stops_only_a_named_column(capsys):
    corpus = read_table(date=[f"0{3 + label}/05/2024" for label in LABELS])
    timeline, [note] = read_timeline(corpus)
    assert timeline is None
    assert "add --date-order dmy or --date-order mdy" in note
    assert read_timeline(corpus, date_order="mdy")[0].starts == ("2024-03-01", "2024-04-01")
    assert run(["analyze", "t.csv", "--date", "date"]) == 2
    assert "'03/05/2024', which may be 03 May 2024 or 05 March 2024; set --date-order dmy" in (
        capsys.readouterr().err
    )


def test_unusable_dates_are_counted():
    timeline, notes = read_timeline(read_table(date=["", "NA", "soon", "1970-01-01", *DATES[4:]]))
    assert timeline.period_indices == (None,) * 4 + tuple(LABELS[4:])
    assert [note.partition("'date' ")[2] for note in notes] == [
        "is empty: 2.",
        "is not a date: 1, such as 'soon'.",
        "is far from the other dates: 1, such as '1970-01-01'.",
    ]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [({"due": DATES, "closed": DATES}, "'due' or 'closed'"), ({"date": DATES[0]}, "too close")],
)
def test_missing_timeline_is_explained(columns, expected):
    timeline, [note] = read_timeline(read_table(**columns))
    assert timeline is None
    assert expected in note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date": ["soon"] * 24}, "such as 'soon', and no dates"),
        ({"date": DATES[1:]}, "23 values for 24 texts"),
        ({"date_order": "ydm"}, "must be dmy"),
        ({"facet": [None] * 24}, "is empty"),
    ],
)
def test_invalid_columns_raise(options, message):
    with pytest.raises(InputError, match=message):
        analyze(TEXTS, **options)


def test_rare_facet_values_are_pooled():
    facet, [note] = read_facet(Corpus.from_texts(["text"] * 102), [99, 99, *range(100)])
    assert (len(facet.values), facet.values[0], facet.values[-1]) == (30, "99", "(other)")
    assert facet.value_indices.count(29) == 71
    assert "100 values" in note


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"period":1', b'"period":2', "timeline"),
        (b'"facet":1', b'"facet":2', "facet"),
        (b'"trends":[{"cluster":', b'"trends":[{"cluster":9', "trends"),
        (b"2024-04-01", b"April", "periods"),
    ],
)
def test_invalid_references_are_rejected(result, old, new, cause):
    Path("r.json").write_bytes(encode_result(result).replace(old, new))
    with pytest.raises(InputError, match=f"its {cause}"):
        read_result(Path("r.json"))
