import csv
import json
from pathlib import Path

import pytest

from tests.invented import make_keyword_clusters
from textnature.cli.app import run


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, labels = make_keyword_clusters(cluster_size=4, draw_word_count=lambda rng: 60)
    rows = [[f"t{index}", f"kind{labels[index]}", text] for index, text in enumerate(texts)]
    rows.insert(3, ["blank", "kind0", ""])
    with Path("texts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "label", "text"], *rows])
    return rows


def test_analyze_writes_three_files_and_report_rebuilds_the_page(rows, capsys):
    assert run(["analyze", "texts.csv", "-o", "out", "--json", "--clusters", "3"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result == json.loads(Path("out/result.json").read_bytes())
    assert result["skipped"] == [{"id": "blank", "reason": "empty"}]
    assert [cluster["size"] for cluster in result["clusters"]] == [4, 4, 4]
    table = list(csv.reader(Path("out/clusters.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:3] for row in table[1:]] == rows

    page = Path("out/report.html").read_bytes()
    Path("out/report.html").unlink()
    assert run(["report", "out/result.json"]) == run(["report", "out", "-o", "copy.html"]) == 0
    assert Path("out/report.html").read_bytes() == Path("copy.html").read_bytes() == page
    assert run(["analyze", "texts.csv", "-o", "out"]) == 0


def test_analyze_without_output_writes_no_files(capsys):
    assert run(["analyze", "texts.csv"]) == 0
    stdout = capsys.readouterr().out
    for part in ("12 documents", "3 labels from", "Verdict: ", "tfidf", "Add -o FOLDER"):
        assert part in stdout
    assert [path.name for path in Path().iterdir()] == ["texts.csv"]


def test_unlabelled_documents_get_a_prediction(rows, capsys):
    rows[0][1] = rows[-1][1] = ""
    Path("texts.csv").write_text("\n".join(["id,label,text", *map(",".join, rows)]))
    assert run(["analyze", "texts.csv", "-o", "out"]) == 0
    assert "Predicted for the 2 unlabelled documents" in capsys.readouterr().out
    documents = json.loads(Path("out/result.json").read_bytes())["documents"]
    nearest = {
        document["id"]: document["nearest_label"]
        for document in documents
        if "predicted_label" in document
    }
    assert nearest == {"t0": "kind0", "t11": "kind2"}
    assert b"predicted_label" in Path("out/clusters.csv").read_bytes()
    assert b'id="predictions"' in Path("out/report.html").read_bytes()


def test_no_excerpts_redacts_the_page_and_the_result(rows):
    assert run(["analyze", "texts.csv", "-o", "out", "--no-excerpts"]) == 0
    for name in ("report.html", "result.json"):
        assert rows[0][2][:30] not in Path("out", name).read_text("utf-8")


def test_existing_user_file_is_rejected_before_reading(capsys):
    Path("report.html").write_text("mine")
    assert run(["analyze", "missing.csv", "-o", "."]) == 2
    assert "report.html exists" in capsys.readouterr().err
    assert Path("report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze"], "--demo"),
        (["analyze", "texts.csv", "--demo"], "not both"),
        (["report", "missing.json"], "Cannot read missing.json"),
        (["report", "texts.csv"], "not a result.json"),
    ],
)
def test_invalid_usage_prints_one_error_line(arguments, cause, capsys):
    assert run(arguments) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    "texts",
    [
        ["one text", "another"],
        ["1 2", "3 4", "5 6"],
        ["the same words"] * 8,
        ["the of", "and the", "of a", "a to", "to the"],
        ["...", "!!", "?", "--", ";", "()"],
    ],
)
def test_degenerate_corpus_produces_a_report(texts):
    Path("odd.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    assert run(["analyze", "odd.jsonl", "-o", "out"]) == run(["report", "out"]) == 0
    assert len(json.loads(Path("out/result.json").read_bytes())["documents"]) == len(texts)
