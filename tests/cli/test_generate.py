import json

import pytest

from textnature.cli.app import run
from textnature.corpus.corpus import Corpus


def test_default_reads_back_as_the_papers_twelve_texts(tmp_path, capsys):
    assert run(["generate", "-o", str(tmp_path), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    corpus = Corpus.read(tmp_path)
    assert corpus.labels == tuple("AAAABBBBCCCC")
    assert list(corpus.ids) == [document["id"] for document in result["documents"]]
    assert {len(text) for text in corpus.texts} == {16_000}
    assert not corpus.skipped and not corpus.notes
    assert [group["parameters"]["v"] for group in result["groups"]] == [1 / 4, 1 / 5, 1 / 6]


def test_custom_grammar_replaces_earlier_output(tmp_path, capsys):
    grammar = tmp_path / "pets.grammar"
    output_directory = tmp_path / "out"
    grammar.write_text('p S : "cat "\n1-p S : "dog "\n')
    assert run(["generate", "-o", str(output_directory)]) == 0
    assert "from C" in capsys.readouterr().out
    options = ["--grammar", str(grammar), "--set", "p=1,0", "--size", "8", "--per-group", "1"]
    assert run(["generate", "-o", str(output_directory), *options, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["groups"][0]["divergence"] == {"A": 0, "B": None}
    assert [path.read_text() for path in sorted(output_directory.rglob("*.txt"))] == [
        "cat cat ",
        "dog dog ",
    ]


@pytest.mark.parametrize(
    "options",
    [
        "--context 0",
        "--context 13",
        "--grammar missing",
        "--grammar missing --context 2",
        "--set v",
        "--set v=2",
        "--set w=0.5 --reuse-terminals",
        "--per-group 0",
        "--size 1000000000",
    ],
)
def test_invalid_options_write_nothing(options, tmp_path, capsys):
    assert run(["generate", "-o", str(tmp_path / "out"), *options.split()]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not any(tmp_path.iterdir())
