import csv
import json

import pytest

from tests.invented import make_keyword_clusters
from textnature.cli.app import run

TEXTS, LABELS = make_keyword_clusters(cluster_size=9)
NEW_ROWS = (0, 9, 18)
KNOWN_ROWS = [row for row in range(27) if row not in NEW_ROWS]


@pytest.fixture(autouse=True)
def write_corpus_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for row, text in enumerate(TEXTS):
        path = tmp_path / ("new" if row in NEW_ROWS else f"known/{LABELS[row]}") / f"{row:02}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    rows = "".join(f"-t{row},{LABELS[row]},{TEXTS[row]},{TEXTS[0]} {row}\n" for row in KNOWN_ROWS)
    (tmp_path / "known.csv").write_text(f"id,label,question,answer\n{rows}")


@pytest.fixture
def run_json(capsys):
    def run_command(command):
        assert run([*command.split(), "--measure", "tfidf", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_command


def test_assign_predicts_label_of_single_file(run_json):
    [document] = run_json("assign new/09.txt --to known")["documents"]
    assert (document["id"], document["predicted_label"]) == ("09.txt", "1")


def test_assign_writes_csv_and_prints_accuracy(tmp_path, capsys):
    command = "assign new --to known.csv --known-text question -o out.csv"
    assert run(command.split()) == 0
    assert "100% of 24 known documents" in capsys.readouterr().out
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["id", "predicted_label", "nearest_label", "margin", "probability"]
    assert [row["nearest_label"] for row in rows] == ["0", "1", "2"]


@pytest.mark.parametrize("source", ["known", "known.csv --text question"])
@pytest.mark.parametrize("samples", ["", "--samples 100"])
def test_assign_accepts_clusters_csv(run_json, source, samples):
    clustering = run_json(f"cluster {source} {samples} --clusters 3 -o out")
    expected_labels = list(
        dict.fromkeys(str(document["cluster"]) for document in clustering["documents"])
    )
    names = {str(cluster["cluster"]): cluster["name"] for cluster in clustering["clusters"]}
    documents = run_json("assign new --to out/clusters.csv")["documents"]
    assert [document["nearest_label"] for document in documents] == expected_labels
    assert all(
        document["cluster_name"] == names.get(document["predicted_label"]) for document in documents
    )


def test_assign_accepts_analyze_output_directory(run_json):
    clustering = run_json("analyze known --clusters 3 -o out")
    expected_labels = list(
        dict.fromkeys(str(document["cluster"]) for document in clustering["documents"])
    )
    assert [
        document["nearest_label"] for document in run_json("assign new --to out")["documents"]
    ] == expected_labels


def test_texts_option_locates_moved_directory(run_json, tmp_path, capsys):
    run_json("cluster known --clusters 3 -o out")
    (tmp_path / "out" / "model.textnature").unlink()
    expected = run_json("assign new --to out")
    (tmp_path / "known").rename(tmp_path / "moved")
    assert run(["assign", "new", "--to", "out"]) == 2
    assert "--texts" in capsys.readouterr().err
    assert run_json("assign new --to out --texts moved") == expected
    assert run(["assign", "new", "--to", "out", "--texts", "new"]) == 2


@pytest.mark.parametrize(
    "options",
    [
        "--to missing",
        "--to new",
        "--to known/0",
        "--to known --measure nonsense",
        "--to known --texts new",
        "--to known -o out.txt",
        "--to known.csv --known-text question -o known.csv",
    ],
)
def test_invalid_options_exit_with_error_and_write_nothing(options, tmp_path, capsys):
    assert run(["assign", "new", *options.split()]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["known", "known.csv", "new"]
