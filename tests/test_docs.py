"""Run the `sh` and `python` blocks of the docs on synthetic corpora; skip `console` blocks."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest

from tests.invented import make_keyword_clusters
from textnature.cli.app import _COMMANDS, app, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK_PATTERN = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```")


def write_corpora(directory):
    texts, labels = make_keyword_clusters(cluster_size=5, draw_word_count=lambda rng: 80)
    rows = [
        {"id": f"d{index}", "label": f"group{label}", "text": text}
        for index, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    files = {"posts.jsonl": "\n".join(map(json.dumps, rows))}
    for index, row in enumerate(rows):
        for name in ("texts", "books", "mammals"):
            files[f"{name}/{row['label']}/{row['id']}.txt"] = row["text"]
        files[f"novels/{row['label'] if index % 5 else 'disputed'}/{row['id']}.txt"] = row["text"]
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    for name, table_rows in {"tickets.csv": rows[1:], "new-tickets.csv": rows[:1]}.items():
        with (directory / name).open("w", newline="") as file:
            csv.writer(file).writerows(
                [("id", "text"), *((row["id"], row["text"]) for row in table_rows)]
            )


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if CODE_BLOCK_PATTERN.search(page.read_text())],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    write_corpora(tmp_path)
    monkeypatch.chdir(tmp_path)
    for language, block in CODE_BLOCK_PATTERN.findall(page.read_text()):
        if language == "python":
            exec(block, {})
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            assert (program, run(arguments)) == ("textnature", 0), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_reference_and_completion_list_every_option(capsys):
    for name in _COMMANDS:
        run([name, "--help"])
    options = set(re.findall(r"(?m)^│[ *]{1,6}(--[a-z-]+)", capsys.readouterr().out))
    assert len(options) > 30
    for text in (ROOT / "docs" / "commands.md").read_text(), app.generate_completion(shell="bash"):
        assert options - set(re.findall(r"--[a-z-]+", text)) == set()
