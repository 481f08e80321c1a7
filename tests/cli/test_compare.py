import json

import pytest

from tests.invented import make_keyword_clusters
from textnature.cli.app import run


@pytest.fixture
def collection(tmp_path):
    for seed, name in enumerate(["problem001", "problem002"]):
        texts, labels = make_keyword_clusters(cluster_count=2, cluster_size=4, seed=seed)
        (tmp_path / name).mkdir()
        (tmp_path / "truth" / name).mkdir(parents=True)
        clusters = [[], []]
        for row, (text, label) in enumerate(zip(texts, labels, strict=True)):
            (tmp_path / name / f"document{row}.txt").write_text(text)
            clusters[label].append({"document": f"document{row}.txt"})
        (tmp_path / "truth" / name / "clustering.json").write_text(json.dumps(clusters))
    (tmp_path / "problem002" / "empty.txt").touch()
    return tmp_path


def test_paper_protocol_scores_each_pan_problem(collection, capsys):
    assert run(["compare", str(collection), "--protocol", "paper", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert {trial["algorithm"]: trial["bcubed"]["f"] for trial in result["results"]} == {
        "affinity": 1,
        "kmeans": 1,
        "spectral": 1,
    }
    assert list(result["problems"]) == ["problem001", "problem002"]
    assert result["skipped"] == [{"id": "problem002/empty.txt", "reason": "empty"}]


def test_ranking_ends_in_a_command(collection, capsys):
    options = ["--measure", "tfidf,ppm:2", "--algorithm", "kmeans", "--clusters", "2"]
    assert run(["compare", str(collection / "problem001"), *options]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5
    assert lines[-1] == "Best here: cluster --measure tfidf --algorithm kmeans"


@pytest.mark.parametrize(
    "options",
    [
        "--no-labels",
        "--protocol other",
        "--protocol paper --clusters 2",
        "--measure nonsense",
        "--algorithm nonsense",
        "--clusters 0",
        "--documents 1",
    ],
)
def test_invalid_options_print_one_error_line(collection, options, capsys):
    assert run(["compare", str(collection), *options.split()]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
