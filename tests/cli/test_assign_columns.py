"""`assign` reads both sides as the earlier run read its corpus."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.invented import make_keyword_clusters
from textnature import Model
from textnature.api.earlier_clusters import read_earlier_clusters
from textnature.cli.app import run

SUBJECTS, LABELS = make_keyword_clusters(cluster_size=6, draw_word_count=lambda rng: 20)
# The longer column, which would be guessed, has other groups than the subjects.
BODIES = [f"{SUBJECTS[index * 7 % 18]} " * 5 for index in range(18)]
FRAME = pd.DataFrame({"category": ["a", "b"] * 9, "subject": SUBJECTS, "body": BODIES})


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("t.csv", index=False, sep=";")


@pytest.fixture
def run_json(capsys):
    def run_command(command):
        assert run([*command.split(), "--measure", "tfidf", "--json"]) == 0
        return json.loads(capsys.readouterr().out)["documents"]

    return run_command


@pytest.mark.parametrize("options", ["--text subject", "--text subject --text 1", ""])
@pytest.mark.parametrize("table", ["out", "copy.xlsx", "copy.csv"])
def test_new_rows_are_read_by_the_earlier_columns(run_json, options, table):
    clusters = [str(row["cluster"]) for row in run_json(f"cluster t.csv {options} -o out")]
    written = pd.read_csv("out/clusters.csv", sep=";")
    written.to_excel("copy.xlsx", index=False)
    written.to_csv("copy.csv", index=False)
    FRAME[["body", "subject", "category"]].to_csv("new.csv", index=False)
    rows = run_json(f"assign new.csv --to {table}")
    assert [(row["predicted_label"], row["margin"]) for row in rows] == [(c, 1) for c in clusters]


def test_a_table_without_the_earlier_column_needs_text_unless_it_is_renamed(run_json, capsys):
    clusters = [str(row["cluster"]) for row in run_json("cluster t.csv --text subject -o out")]
    FRAME[["body"]].to_csv("new.csv", index=False)
    assert run(["assign", "new.csv", "--to", "out"]) == 2
    assert "'subject', which new.csv lacks" in capsys.readouterr().err
    pd.DataFrame({"text": SUBJECTS}).to_csv("new.csv", index=False)
    assert [row["predicted_label"] for row in run_json("assign new.csv --to out")] == clusters


@pytest.mark.parametrize("command", ["cluster", "analyze"])
def test_the_earlier_stop_words_apply(run_json, command):
    Path("stop.txt").write_text(" ".join(text.split()[0] for text in SUBJECTS))
    run_json(f"{command} t.csv --stop-words stop.txt -o out")
    pd.DataFrame({"body": [text[:-30] + "x" for text in SUBJECTS]}).to_csv("new.csv", index=False)
    assert SUBJECTS[0].split()[0] in Model.load("out").vectorizer.stop_words
    Path("out/model.textnature").unlink()
    remembered = run_json("assign new.csv --to out")
    shutil.copy("out/clusters.csv", "copy.csv")
    assert remembered == run_json("assign new.csv --to copy.csv --stop-words stop.txt")
    assert remembered != run_json("assign new.csv --to copy.csv")


def test_cells_too_long_for_excel_are_read_back_whole(run_json):
    texts = tuple(f"={text} " * 400 for text in SUBJECTS[::3])
    pd.DataFrame({"text": texts}).to_json("t.jsonl", orient="records", lines=True)
    run_json("cluster t.jsonl -o out")
    assert pd.read_csv("out/clusters.csv", dtype=str).map(str).map(len).max(axis=None) == 32_767
    assert read_earlier_clusters(Path("out")).corpus.texts == texts


def test_the_record_of_a_table_has_no_path_and_a_directory_moves_with_its_output(run_json):
    run_json("cluster t.csv -o out")
    assert json.loads(Path("out/.textnature-origin.json").read_bytes())["paths"] == []
    Path("project/docs").mkdir(parents=True)
    for index, text in enumerate(SUBJECTS):
        Path(f"project/docs/{index:02}.txt").write_text(text)
    run_json("cluster project/docs -o project/out")
    Path("project").rename("moved")
    assert read_earlier_clusters(Path("moved/out")).corpus.texts == tuple(SUBJECTS)


@pytest.mark.parametrize("text", ["subject", None])
def test_a_record_of_format_version_1_opens(tmp_path, text):
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("Short one")
    table = (
        "id,subject,body,cluster,cluster_name\n1,Short one,A much longer text than that one,1,x\n"
    )
    Path("clusters.csv").write_text(table if text else "id,cluster,cluster_name\na.txt,1,x\n")
    record = {"paths": [str(tmp_path / "docs")], "text": text, "binary": False}
    record |= {"samples": None, "keep_shared_text": False}
    Path(".textnature-origin.json").write_text(json.dumps(record))
    corpus = read_earlier_clusters(Path("clusters.csv")).corpus
    assert (corpus.texts, corpus.labels) == (("Short one",), ("1",))


def test_header_applies_to_the_known_table_when_the_new_text_is_a_document(run_json):
    pd.DataFrame({"label": LABELS, "text": SUBJECTS}).to_csv("t.csv", index=False, header=False)
    Path("new.txt").write_text(SUBJECTS[0])
    [row] = run_json("assign new.txt --to t.csv --header 0")
    assert row["predicted_label"] == str(LABELS[0])


def test_a_table_that_is_clustered_again_forgets_the_older_columns(run_json):
    run_json("cluster t.csv --text subject -o first")
    run_json("cluster first/clusters.csv -o second")
    assert read_earlier_clusters(Path("second")).corpus.texts == tuple(BODIES)


def test_table_without_its_text_column_is_refused(run_json, capsys):
    run_json("cluster t.csv -o out")
    table = pd.read_csv("out/clusters.csv", sep=";")
    table.drop(columns="body").to_csv("out/clusters.csv", index=False)
    assert run(["assign", "t.csv", "--to", "out"]) == 2
    assert "'body', which it no longer has" in capsys.readouterr().err
