import json

import pytest

from textnature.cli.app import run

TRUTH = "id,label\na,x\nb,x\nc,y\nd,y\n"


@pytest.fixture
def run_score(tmp_path, capsys):
    """Return a function that scores two tables or paths, and returns the JSON or the error line."""

    def score_sources(*sources):
        paths = []
        for name, source in zip(("truth.csv", "found.csv"), sources, strict=True):
            if isinstance(source, str):
                (tmp_path / name).write_text(source)
            paths.append(str(tmp_path / name if isinstance(source, str) else source))
        capsys.readouterr()
        status = run(["score", *paths, "--json"])
        out, err = capsys.readouterr()
        assert (status, len(err.splitlines())) in ((0, 0), (2, 1))
        return err if status else json.loads(out)

    return score_sources


def write_problem(directory, clusters, links=None):
    directory.mkdir(parents=True)
    clustering = [[{"document": name} for name in cluster] for cluster in clusters]
    (directory / "clustering.json").write_text(json.dumps(clustering))
    if links:
        ranking = [{"document1": a, "document2": b, "score": score} for a, b, score in links]
        (directory / "ranking.json").write_text(json.dumps(ranking))


def test_rows_are_matched_by_id(run_score):
    result = run_score(TRUTH, "id,label\nd,1\na,2\nc,1\nb,2\n")
    assert result["bcubed"] == {"precision": 1, "recall": 1, "f": 1}
    assert (result["ari"], result["ami"], result["average_precision"]) == (1, 1, None)


def test_headerless_tables_are_scored(run_score):
    assert run_score("1,x\n2,x\n3,y\n4,y\n", "4,0\n3,0\n2,0\n1,0\n")["bcubed"]["precision"] == 0.5


def test_clusters_csv_is_scored_by_its_cluster_column(run_score, tmp_path):
    corpus = tmp_path / "corpus.csv"
    corpus.write_text(
        "id,label,cluster,text\n-a,x,1,cats purr\n=b,y,2,cats nap and purr\n"
        "c,x,1,rain fell\nd,y,2,cold rain fell\ne,y,2,\n"
    )
    assert run(["cluster", str(corpus), "-o", str(tmp_path / "out"), "--clusters", "2"]) == 0
    result = run_score(corpus, tmp_path / "out" / "clusters.csv")
    assert result["documents"] == 5
    assert result["bcubed"]["precision"] == pytest.approx(3 / 5)
    assert "alone: 1" in result["notes"][0]


def test_labeled_directory_is_accepted_as_ground_truth(run_score, tmp_path):
    for name in ("x/1.txt", "x/2.txt", "y/3.txt"):
        (tmp_path / "texts" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "texts" / name).write_text("some words")
    assert (
        run_score(tmp_path / "texts", "id,cluster\nx/1.txt,1\nx/2.txt,1\ny/3.txt,2\n")["ari"] == 1
    )


def test_missing_true_labels_are_counted_in_a_note(run_score):
    result = run_score(TRUTH + "e,\n", TRUTH + "e,x\n")
    assert (result["documents"], result["ari"]) == (4, 1)
    assert "not scored: 1" in result["notes"][0]


@pytest.mark.parametrize(
    ("predicted", "cause"),
    [
        ("id,label\na,1\nb,1\nc,2\n", "lacks 'd'"),
        (TRUTH + "e,y\n", "lacks 'e'"),
        (TRUTH + "d,x\n", "'d"),
        ("id,size,weight\na,1,2\n", "no column of groups"),
        ("id,label\n", "no rows"),
        ("", "no column"),
    ],
)
def test_mismatched_tables_are_rejected(run_score, predicted, cause):
    assert cause in run_score(TRUTH, predicted)


def test_pan_scores_are_means_over_problems(run_score, tmp_path):
    truth = tmp_path / "collection"
    answers = tmp_path / "answers"
    for name in ("problem001", "problem002"):
        write_problem(truth / "truth" / name, ["ab", "cd"])
    write_problem(answers / "problem001", ["ab", "cd"], [("a", "b", 1), ("d", "c", 0.5)])
    assert "lacks 'problem002'" in run_score(truth, answers)
    write_problem(answers / "problem002", ["abcd"], [("a", "c", 1), ("a", "b", 0.5)])
    result = run_score(truth, answers)
    assert result["bcubed"]["precision"] == 0.75
    assert result["average_precision"] == (1 + 0.25) / 2
    assert run_score(truth / "truth", answers) == result
    problem_result = run_score(truth / "truth" / "problem002", answers / "problem002")
    assert problem_result == result["problems"]["problem002"]


def test_link_to_an_unknown_document_is_rejected(run_score, tmp_path):
    write_problem(tmp_path / "truth", ["ab"])
    write_problem(tmp_path / "answer", ["ab"], [("a", "z", 1)])
    assert "cannot be ranked" in run_score(tmp_path / "truth", tmp_path / "answer")


@pytest.mark.parametrize("name", ["id", "From"])
def test_rows_are_matched_by_a_column_that_is_no_default_id(tmp_path, capsys, name):
    rows = [
        f"{key}@example.org,{label},Text {key}\n" for key, label in zip("abcd", "xXyy", strict=True)
    ]
    (tmp_path / "a.csv").write_text(f"{name},label,text\n" + "".join(rows))
    (tmp_path / "b.csv").write_text(f"{name},label,text\n" + "".join(rows[1:] + rows[:1]))
    assert run(["score", str(tmp_path / "a.csv"), str(tmp_path / "b.csv"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["ari"] == 1


def test_header_applies_to_the_table_without_known_names(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("a,x\nb,y\nc,y\nd,y\n")
    (tmp_path / "b.csv").write_text("id,cluster\na,1\nb,2\nc,2\nd,2\n")
    arguments = ["score", str(tmp_path / "a.csv"), str(tmp_path / "b.csv"), "--json"]
    assert run(arguments) == 2
    assert run([*arguments, "--header", "0"]) == 0
    assert json.loads(capsys.readouterr().out)["documents"] == 4
