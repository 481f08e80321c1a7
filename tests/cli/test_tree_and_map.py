import csv
import json

import numpy as np
import pytest

from tests.invented import make_keyword_clusters
from textnature.cli.app import run


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, (text, label) in enumerate(
        zip(*make_keyword_clusters(cluster_size=4), strict=True)
    ):
        path = tmp_path / "texts" / f"group{label}" / f"{number:02}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path


@pytest.fixture
def run_json(capsys):
    def run_command(*arguments):
        capsys.readouterr()
        assert run([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_command


@pytest.mark.parametrize("matrix", ["m.txt", "m.csv", "m.npy"])
def test_saved_matrix_gives_the_tree_of_its_corpus(working_directory, run_json, matrix):
    corpus_result = run_json("tree", "texts", "--measure", "deflate", "-o", "t.nwk")
    assert (working_directory / "t.nwk").read_text() == corpus_result["newick"] + "\n"
    assert (corpus_result["clustering_error"], corpus_result["skipped"]) == (0, [])
    run_json("distance", "texts", "--measure", "deflate", "-o", matrix)
    matrix_result = run_json("tree", matrix)
    assert all(matrix_result[key] == corpus_result[key] for key in ("newick", "score", "dsc"))
    assert "dsc" not in run_json("tree", matrix, "--no-labels")


def test_tree_is_drawn_in_the_terminal_with_its_support(working_directory, capsys):
    assert run(["tree", "texts", "--method", "nj", "--support", "3"]) == 0
    out, err = capsys.readouterr()
    assert "100┬" in out
    assert "Neighbour-joining tree" in out
    assert out.count(".txt") == len(list(working_directory.rglob("*.txt")))
    assert "Measuring by" in err


def test_default_tree_ignores_boilerplate(working_directory, run_json):
    preamble = " ".join(f"Clause {number} of the terms applies." for number in range(100))
    for path in working_directory.rglob("*.txt"):
        if int(path.stem) % 4 < 2:
            path.write_text(f"{preamble}\n\n{path.read_text()}")
    assert run_json("tree", "texts")["clustering_error"] == 0
    assert run_json("tree", "texts", "--measure", "deflate")["clustering_error"] > 0


@pytest.mark.parametrize("method", ["tsne", "classical", "stress"])
def test_map_separates_the_labels_and_is_saved(working_directory, run_json, method):
    result = run_json("map", "texts", "--measure", "deflate", "--method", method, "-o", "map.csv")
    assert result["silhouette"] > 0.2
    with (working_directory / "map.csv").open(encoding="utf-8-sig") as stream:
        rows = [(row["id"], float(row["x"])) for row in csv.DictReader(stream)]
    assert rows == [(document["id"], document["x"]) for document in result["documents"]]


def test_map_does_not_depend_on_input_order(working_directory, run_json):
    rows = [
        f"{row},{text}" for row, text in enumerate(make_keyword_clusters(cluster_size=4)[0] * 2)
    ]
    maps = []
    for ordered_rows in (rows, rows[::-1]):
        (working_directory / "c.csv").write_text("\n".join(["id,text", *ordered_rows]))
        maps.append(run_json("map", "c.csv", "--measure", "deflate")["documents"])
    assert maps[0] == maps[1][::-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tree", "absent", "-o", "t.jpg"], "end the name in .nwk"),
        (["map", "absent", "-o", "m.nwk"], "end the name in .csv"),
        (["tree", "m.csv", "--support", "10"], "--support needs the texts"),
        (["map", "m.csv", "--measure", "lzma"], "--measure needs the texts"),
        (["map", "m.csv", "-o", "m.csv"], "is read by this run"),
        (["tree", "texts", "--support", "0"], "Cannot resample"),
        (["tree", "ragged.txt"], "1 values instead of 2"),
        (["tree", "huge.npy"], "at most 2,000"),
    ],
)
def test_invalid_input_prints_one_error_line(working_directory, capsys, arguments, cause):
    (working_directory / "m.csv").write_text(",a,b\na,0,1\nb,1,0\n")
    (working_directory / "ragged.txt").write_text("a 0 1\nb 1\n")
    np.save("huge.npy", np.zeros((2001, 2001), np.uint8))
    assert run(arguments) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def test_books_cluster_by_author(data, run_json):
    assert run_json("tree", data / "books", "--measure", "ppm:6")["clustering_error"] == 0


def test_primates_form_a_clade(data, run_json):
    import dendropy

    result = run_json("tree", data / "mammals", "--measure", "ppm:6")
    assert result["score"] >= 0.96
    tree = dendropy.Tree.get(data=result["newick"], schema="newick")
    primates = [
        "baboon",
        "chimpanzee",
        "gibbon",
        "gorilla",
        "human",
        "orangutan",
        "pigmyChimpanzee",
    ]
    expected = {f"{name}.txt" for name in primates}
    clades = [{leaf.taxon.label for leaf in node.leaf_iter()} for node in tree]
    assert expected in clades or clades[0] - expected in clades
