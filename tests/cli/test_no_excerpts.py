"""With --no-excerpts, the page and result.json contain no cell or path that --id did not select."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.invented import make_keyword_clusters
from textnature.cli.app import run

TEXTS, LABELS = make_keyword_clusters(cluster_size=4, draw_word_count=lambda rng: 40)
# With a skipped row and a duplicate, whose ids are listed apart.
TEXTS = [TEXTS[0], "", *TEXTS]
LABELS = list(map(str, [LABELS[0], LABELS[0], *LABELS]))
KEYS = [f"secret{index}" for index in range(len(TEXTS))]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"id": KEYS, "secret_kind": LABELS, "secret_body": TEXTS})
    frame.to_csv("secret.csv", index=False)
    for key, label, text in zip(KEYS, LABELS, TEXTS, strict=True):
        Path("secrets", label).mkdir(parents=True, exist_ok=True)
        Path("secrets", label, f"{key}.txt").write_text(text)


def assert_redacted(content):
    assert "secret" not in content
    assert not [text for text in TEXTS if text and text[:30] in content]


@pytest.mark.parametrize("corpus", ["secret.csv", "secrets", "secret.csv --samples 30"])
def test_ids_become_the_row_numbers_of_the_table(corpus, capsys):
    assert run(["analyze", *corpus.split(), "--no-excerpts", "--json", "-o", "out"]) == 0
    output, errors = capsys.readouterr()
    assert "still in out/clusters.csv" in errors
    for content in (output, *(Path("out", n).read_text() for n in ("report.html", "result.json"))):
        assert_redacted(content)
    result = json.loads(output)
    table = pd.read_csv("out/clusters.csv")
    clusters = {int(document["id"]): document["cluster"] for document in result["documents"]}
    table.index += 1
    assert clusters == table["cluster"].dropna().to_dict()
    assert [int(entry["id"]) for entry in result["skipped"]] == [*table["skipped"].dropna().index]


@pytest.mark.parametrize("corpus", ["secret.csv --id id", "secrets --id path"])
def test_explicit_ids_are_preserved(corpus):
    assert run(["analyze", *corpus.split(), "--no-excerpts", "-o", "out"]) == 0
    assert KEYS[0] in json.loads(Path("out/result.json").read_bytes())["documents"][0]["id"]


@pytest.mark.parametrize("is_flag_recorded", [True, False])
def test_report_redacts_the_page_and_lists_unredacted_files(capsys, is_flag_recorded):
    assert run(["analyze", "secret.csv", "-o", "out"]) == 0
    if not is_flag_recorded:
        result = json.loads(Path("out/result.json").read_bytes())
        del result["corpus"]["private_ids"], result["corpus"]["skipped_rows"]
        Path("out/result.json").write_text(json.dumps(result))
    assert run(["report", "out", "--no-excerpts"]) == 0
    assert "still in out/result.json and out/clusters.csv" in capsys.readouterr().err
    assert_redacted(Path("out/report.html").read_text())
