import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.tickets import TOPICS, make_tickets, read_rows, write_rows
from textnature import Model
from textnature.cli.app import run

COUNTS = {"billing": 40, "login": 30, "delivery": 25, "printer": 20}
ROWS = [
    {"id": f"{index:04}", "note": "=1+1", "text": text, "date": f"2024-{index % 12 + 1:02}-15"}
    for index, (_, text) in enumerate([*make_tickets(COUNTS), ("", "")])
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("original")
    write_rows(directory / "tickets.csv", ROWS)
    arguments = [str(directory / "tickets.csv"), "--clusters", "4", "-o", str(directory / "out")]
    assert run(["analyze", *arguments]) == 0
    return directory


@pytest.fixture(autouse=True)
def copy_run(original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def read_files():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


def read_clusters():
    """Each document's cluster and the names, once all files are seen to agree on them."""
    rows = [row for row in read_rows("out/clusters.csv") if row["text"]]
    numbers = {row["id"]: int(row["cluster"]) if row["cluster"] else None for row in rows}
    names = {int(row["cluster"]): row["cluster_name"] for row in rows if row["cluster"]}
    result = json.loads(Path("out/result.json").read_bytes())
    assert {document["id"]: document["cluster"] for document in result["documents"]} == numbers
    assert {entry["cluster"]: entry["name"] for entry in result["clusters"]} == names
    model = Model.load("out")
    assert model.name_by_number == names
    assert model.predict([row["text"] for row in rows]) == list(numbers.values())
    page = Path("out/report.html").read_bytes()
    assert run(["report", "out", "-o", "again.html"]) == 0
    assert Path("again.html").read_bytes() == page
    return numbers, names


def test_renaming_back_restores_every_file():
    before = read_files()
    _, names = read_clusters()
    assert run(["revise", "out", "--rename", "2==SUM(1;2), <b>"]) == 0
    assert read_rows("out/clusters.csv")[0]["note"] == "'=1+1"
    assert b'"\'=SUM(1;2), <b>"' in read_files()["clusters.csv"]
    assert run(["revise", "out", "--rename", f"2={names[2]}"]) == 0
    after = read_files()
    assert json.loads(after.pop("result.json")) == json.loads(before.pop("result.json"))
    for name in ("clusters.csv", "model.textnature", "report.html"):
        assert after[name] == before[name]


def test_edits_leave_other_clusters_alone():
    numbers, names = read_clusters()
    assert run(["revise", "out", "--merge", "1,4", "--drop", "3", "--rename", "1=Office"]) == 0
    expected = {id: {4: 1, 3: None}.get(number, number) for id, number in numbers.items()}
    assert read_clusters() == (expected, {1: "Office", 2: names[2]})
    assert run(["revise", "out", "--split", "1"]) == 0
    expected = {id: {4: 5, 3: None}.get(number, number) for id, number in numbers.items()}
    assert read_clusters()[0] == expected


@pytest.mark.parametrize("path", ["edited.csv", "edited.xlsx", "out/clusters.csv"])
def test_edited_table_is_taken_back(path):
    numbers, names = read_clusters()
    rows = sorted(read_rows("out/clusters.csv"), key=lambda row: row["cluster"])
    moved, named = [row for row in rows if row["cluster"] == "1"][:2]
    moved["cluster"] = "2"
    named["cluster_name"] = "Escalated"
    for row in rows:
        if row["cluster"] == "3":
            row["cluster_name"] = "Parcels"
    expected = numbers | {moved["id"]: 2, named["id"]: 5}, names | {3: "Parcels", 5: "Escalated"}
    if path.endswith(".xlsx"):  # Filtered, and with ids that became numbers.
        frame = pd.DataFrame([row for row in rows if row["cluster"] in ("1", "2", "3")])
        frame.astype({"id": int}).to_excel(path, index=False)
    else:
        write_rows(path, rows)
    for _ in range(2):  # A second reading must not undo the first.
        assert run(["revise", "out", "--from", path]) == 0
        assert read_clusters() == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rename 1=a --drop 9", "no cluster 9"),
        ("--rename 1=a --rename 2=a", "--merge"),
        ("--rename a", "3=Billing"),
        ("--merge 1", "two or more"),
        ("--level finer", "--split"),
        ("--level finer --drop 1", "--from alone"),
        ("--from tickets.csv", "cluster"),
        ("", "--rename"),
    ],
)
def test_invalid_edit_changes_no_file(capsys, options, message):
    before = read_files()
    assert run(["revise", "out", *options.split()]) == 2
    assert message in capsys.readouterr().err
    assert read_files() == before


def test_older_copy_does_not_undo_later_revisions(capsys):
    rows = read_rows("out/clusters.csv")
    assert run(["revise", "out", "--rename", "1=Billing", "--merge", "2,3"]) == 0
    numbers, names = read_clusters()
    moved = next(row for row in rows if row["cluster"] == "1")
    moved["cluster"] = "3"
    write_rows("old.csv", rows)
    assert run(["revise", "out", "--from", "old.csv"]) == 2
    assert "since been removed" in capsys.readouterr().err
    moved["cluster"] = "4"
    write_rows("old.csv", rows)
    assert run(["revise", "out", "--from", "old.csv"]) == 0
    assert read_clusters() == (numbers | {moved["id"]: 4}, names)


def test_earlier_table_put_back_undoes_revisions():
    expected = read_clusters()
    content = Path("out/clusters.csv").read_bytes()
    assert run(["revise", "out", "--rename", "1=Billing", "--merge", "2,3"]) == 0
    Path("out/clusters.csv").write_bytes(content)
    assert run(["revise", "out", "--from", "out/clusters.csv"]) == 0
    assert read_clusters() == expected


def test_chunks_are_not_compared_with_whole_texts(capsys):
    assert run(["cluster", "tickets.csv", "--samples", "5", "--clusters", "4", "-o", "chunks"]) == 0
    assert run(["assign", "tickets.csv", "--to", "chunks"]) == 0
    assert "were read with --samples 5" in capsys.readouterr().out


def test_duplicates_move_separately():
    write_rows("copies.csv", [*ROWS, ROWS[0] | {"id": "copy"}])
    assert run(["cluster", "copies.csv", "--clusters", "4", "-o", "copies"]) == 0
    original_number = read_rows("copies/clusters.csv")[0]["cluster"]
    for path, offset in (("edited.csv", 0), ("copies/clusters.csv", 1)):
        rows = read_rows("copies/clusters.csv")[::-1]
        number = rows[0]["cluster"] = str((int(original_number) + offset) % 4 + 1)
        write_rows(path, rows)
        assert run(["revise", "copies", "--from", path]) == 0
        numbers = {row["id"]: row["cluster"] for row in read_rows("copies/clusters.csv")}
        assert (numbers["0000"], numbers["copy"]) == (original_number, number)


def test_edits_in_the_table_are_not_overwritten(capsys):
    rows = [row | {"comment": "mine"} for row in read_rows("out/clusters.csv")]
    write_rows("out/clusters.csv", rows)
    assert run(["revise", "out", "--drop", "1"]) == 2
    assert "--from out/clusters.csv" in capsys.readouterr().err
    assert run(["revise", "out", "--from", "out/clusters.csv"]) == 0
    assert run(["revise", "out", "--drop", "1"]) == 0
    assert {row["comment"] for row in read_rows("out/clusters.csv")} == {"mine"}


def test_page_without_texts_gets_none():
    assert run(["report", "out", "--no-excerpts"]) == 0
    assert run(["revise", "out", "--merge", "1,2"]) == 0
    page = Path("out/report.html").read_bytes()
    assert run(["report", "out", "--no-excerpts"]) == 0
    assert Path("out/report.html").read_bytes() == page


def test_level_change_is_reversible():
    rows = read_rows("out/clusters.csv")
    for row in rows:
        parent = row["cluster"] and str((int(row["cluster"]) + 1) // 2)
        row |= {"coarser_cluster": parent, "coarser_cluster_name": parent and f"parent {parent}"}
    write_rows("out/clusters.csv", rows)
    assert run(["revise", "out", "--from", "out/clusters.csv"]) == 0
    numbers, names = read_clusters()
    assert run(["revise", "out", "--level", "coarser"]) == 0
    parents = {id: (number + 1) // 2 for id, number in numbers.items()}
    assert read_clusters() == (parents, {1: "parent 1", 2: "parent 2"})
    assert run(["revise", "out", "--level", "finer"]) == 0
    assert read_clusters() == (numbers, names)


def test_next_period_keeps_the_names_and_stacks(capsys):
    assert run(["revise", "out", "--rename", "1=Money <b>", "--merge", "2,3"]) == 0
    tickets = make_tickets(COUNTS | {"network": 60}, seed=1)
    write_rows("new.csv", [{"text": text, "id": f"n{i}"} for i, (_, text) in enumerate(tickets)])
    capsys.readouterr()
    assert run(["assign", "new.csv", "--to", "out", "-o", "next", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    rows = read_rows("next/clusters.csv")
    assert list(rows[0]) == [*read_rows("out/clusters.csv")[0], "new_cluster"]
    assert [row["cluster"] for row in rows] == [
        str(d["cluster"] or "") for d in result["documents"]
    ]
    names = {
        row["cluster_name"]
        for row, (topic, _) in zip(rows, tickets, strict=True)
        if topic == "billing"
    }
    assert names - {""} == {"Money <b>"}
    [proposed] = result["new_clusters"]
    assert proposed["ids"] == [
        f"n{i}" for i, (topic, _) in enumerate(tickets) if topic == "network"
    ]
    page = Path("next/report.html").read_text()
    assert "Money &lt;b&gt;" in page and proposed["name"] in page
    before = read_files()
    assert run(["assign", "new.csv", "--to", "out", "-o", "out"]) == 2
    assert read_files() == before


def test_assign_honors_names_typed_in_the_table(capsys):
    rows = read_rows("out/clusters.csv")
    rows[0]["cluster_name"] = "Escalated"
    write_rows("out/clusters.csv", rows)
    assert run(["assign", "tickets.csv", "--to", "out", "--json"]) == 0
    documents = json.loads(capsys.readouterr().out)["documents"]
    assert [d["id"] for d in documents if d["cluster_name"] == "Escalated"] == [rows[0]["id"]]


def test_predicted_label_follows_the_categories(capsys):
    categories = [{"label": name, "text": TOPICS[name]} for name in ("billing", "login")]
    write_rows("categories.csv", categories)
    assert run(["cluster", "tickets.csv", "--categories", "categories.csv", "-o", "sorted"]) == 0
    [number] = [n for n, name in Model.load("sorted").name_by_number.items() if name == "billing"]
    assert run(["revise", "sorted", "--rename", f"{number}=Money"]) == 0
    expected = [row["predicted_label"] for row in read_rows("sorted/clusters.csv")]
    assert set(expected) == {"Money", "login", ""}
    capsys.readouterr()
    assert run(["assign", "tickets.csv", "--to", "sorted", "-o", "next.csv", "--json"]) == 0
    assert [row["predicted_label"] for row in read_rows("next.csv")] == expected
    documents = json.loads(capsys.readouterr().out)["documents"]
    assert [document["predicted_label"] or "" for document in documents] == expected[:-1]
