import csv
import json

import pytest
from sklearn.metrics import roc_auc_score

from tests.authorship.synthetic import make_texts
from textnature.cli.app import run


@pytest.fixture
def run_json(capsys, tmp_path, monkeypatch):
    """Return a function that runs a command line, and returns its JSON or its error line."""
    monkeypatch.chdir(tmp_path)

    def run_line(line):
        status = run([*line.split(), "--json"])
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run_line


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def write_collection(directory, authors, genre=0):
    files = {"truth.txt": "".join(f"P{author} {'YN'[author % 2]}\r\n" for author in authors)}
    for author in authors:
        [files[f"P{author}/known01.txt"]] = make_texts(author, 1, genre=genre)
        [files[f"P{author}/unknown.txt"]] = make_texts(author + author % 2 * 500, 1, 1, genre=genre)
    write_files(directory, files)


def read_rows(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_collection_is_answered_and_scored(run_json, tmp_path):
    write_collection(tmp_path / "test", range(16))
    write_collection(tmp_path / "train", range(20, 60))
    result = run_json("verify test --background train -o answers")
    assert {document["basis"] for document in result["documents"]} == {"background"}
    scores = run_json("score test answers")
    assert (scores["documents"], scores["final_score"] > 0.8) == (16, True)
    assert "would be lost" in run_json("verify test -o test/truth.txt")


def test_own_truth_and_another_genre_have_no_effect(run_json, tmp_path):
    write_collection(tmp_path / "test", range(16))
    write_collection(tmp_path / "other", range(20, 36), genre=1)
    results = [run_json(f"verify test --background {name}") for name in ("test", "other")]
    (tmp_path / "test" / "truth.txt").write_text("invalid")
    expected = run_json("verify test")["documents"]
    assert [result["documents"] for result in results] == [expected, expected]


def test_scores_of_answers(run_json, tmp_path):
    truth = "\ufeffa Y\nb Y\nc N\nd N\ne N\n"
    write_files(tmp_path, {"truth.txt": truth, "found.txt": "d 0.5\na 0.9\nc 0.7\ne 0.1\n"})
    scores = run_json("score truth.txt found.txt")
    assert scores["auc"] == pytest.approx(roc_auc_score([1, 1, 0, 0, 0], [0.9, 0.5, 0.7, 0.5, 0.1]))
    assert scores["c_at_1"] == pytest.approx((2 + 2 * 2 / 5) / 5)
    for answers, message in {"a 2": "format", "a 1\na 0": "format", "z 1": "lacks 'z'"}.items():
        write_files(tmp_path, {"found.txt": answers})
        assert message in run_json("score truth.txt found.txt")


def test_questioned_texts_are_written_to_a_table(run_json, tmp_path):
    first, second, third = make_texts(0, 3)
    write_files(tmp_path, {"known/a.txt": first, "known/b.txt": second, "q.txt": third})
    [document] = run_json("verify q.txt --against known -o out.csv")["documents"]
    row = dict(zip(*read_rows(tmp_path / "out.csv"), strict=True))
    assert (float(row["probability"]), row["answer"]) == (document["probability"], "same")
    assert "--against" in run_json("verify known")


def test_contrast_writes_a_table_and_a_figure(run_json, tmp_path):
    texts = {"A/1.txt": "upon a", "A/2.txt": "upon the", "B/1.txt": "on a", "B/2.txt": "on the"}
    write_files(tmp_path / "corpus", texts)
    features = run_json("contrast corpus A B -o out.csv")["features"]
    assert [row[0] for row in read_rows(tmp_path / "out.csv")[1:]] == ["on", "upon"]
    assert features[1]["rates"] == {"A": 500, "B": 0}
    run_json("contrast corpus A -o out.svg")
    assert ">upon<" in (tmp_path / "out.svg").read_text()


def test_word_count_and_culling_select_the_columns(run_json, tmp_path):
    write_files(tmp_path / "corpus", {"1.txt": "a b b b", "2.txt": "a b b c", "3.txt": "a c d e"})
    for measure, words in {"burrows": "bac", "burrows:2": "ba", "delta:2:100": "a"}.items():
        assert run_json(f"frequencies corpus --measure {measure} -o out.csv")["words"] == [*words]
    assert read_rows(tmp_path / "out.csv")[1] == ["1.txt", "", "25.0"]
    assert run_json("cluster corpus --measure burrows:2:50")["measure"] == "burrows:2:50"
    for measure in "delta:0", "delta:5:101", "delta:x":
        assert "culling" in run_json(f"frequencies corpus --measure {measure} -o out.csv")
