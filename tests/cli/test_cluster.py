import csv
import json
from itertools import combinations

from tests.clustering.reference import is_same_partition
from tests.invented import make_keyword_clusters
from textnature.cli.app import run
from textnature.io import pan

TEXTS, LABELS = make_keyword_clusters(cluster_size=4)
NAMES = [f"document{number:04}.txt" for number in range(len(TEXTS))]


def write_documents(directory):
    directory.mkdir(parents=True)
    for name, text in zip(NAMES, TEXTS, strict=True):
        (directory / name).write_text(text)
    return str(directory)


def test_table_and_the_json_agree(tmp_path, capsys):
    corpus = write_documents(tmp_path / "texts")
    assert run(["cluster", corpus, "-o", str(tmp_path / "out"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    with (tmp_path / "out" / "clusters.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["id"], int(row["cluster"])) for row in csv.DictReader(file)]
    assert rows == [(document["id"], document["cluster"]) for document in result["documents"]]
    assert is_same_partition([number for _, number in rows], LABELS)
    assert [cluster["size"] for cluster in result["clusters"]] == [4, 4, 4]


def test_stop_words_come_from_a_file(tmp_path, capsys):
    corpus = write_documents(tmp_path / "texts")
    stop_words = tmp_path / "stop.txt"
    arguments = ["cluster", corpus, "--stop-words", str(stop_words), "--json"]
    assert run(arguments) == 2
    assert "stop.txt" in capsys.readouterr().err

    def get_keywords(ignored):
        stop_words.write_text("\n".join(ignored).upper())
        assert run(arguments) == 0
        clusters = json.loads(capsys.readouterr().out)["clusters"]
        return {word for cluster in clusters for word in cluster["keywords"]}

    default_keywords = get_keywords([])
    assert default_keywords
    assert default_keywords.isdisjoint(get_keywords(default_keywords))


def test_pan_collection_reports_removed_boilerplate(tmp_path, capsys):
    for problem in ("problem001", "problem002"):
        write_documents(tmp_path / problem)
    footer = "This message is confidential, and meant only for the person to whom it is sent. " * 4
    for path in (tmp_path / "problem002").iterdir():
        path.write_text(f"{path.read_text()}\n\n{footer}")
    assert run(["cluster", str(tmp_path)]) == 0
    assert "characters of shared text" in capsys.readouterr().out


def test_pan_collection_is_answered_in_pan_format(tmp_path):
    for problem in ("problem001", "problem002"):
        write_documents(tmp_path / "pan" / problem)
    (tmp_path / "pan" / "problem002" / "document0099.txt").write_text("")
    assert run(["cluster", str(tmp_path / "pan"), "--by", "style", "-o", str(tmp_path / "o")]) == 0
    clusters = pan.read_clustering(tmp_path / "o" / "problem002")
    assert is_same_partition(
        [clusters[name] for name in [*NAMES, "document0099.txt"]], [*LABELS, 9]
    )
    links = pan.read_ranking(tmp_path / "o" / "problem001")
    expected_pairs = {
        (NAMES[a], NAMES[b]) for a, b in combinations(range(12), 2) if LABELS[a] == LABELS[b]
    }
    assert {(first, second) for first, second, _ in links[: len(expected_pairs)]} == expected_pairs
    assert len(links) == 66
    assert all(0 <= score <= 1 for *_, score in links)
