import json
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.authorship.synthetic import make_texts
from textnature import Corpus, assign, cluster
from textnature.cli.app import run
from textnature.model.windows import Windows

KNOWN = Corpus.from_texts(
    [*make_texts(1, 2, word_count=1500), *make_texts(2, 2, word_count=1500)], labels=[*"aabb"]
)
[FIRST] = make_texts(1, 1, seed=1, word_count=1830)
[SECOND] = make_texts(2, 1, seed=1, word_count=2500)
SPLICED = f"{FIRST} {SECOND}"


@pytest.fixture
def run_assign(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"label": KNOWN.labels, "text": KNOWN.texts}).to_csv("known.csv", index=False)
    pd.DataFrame({"id": ["spliced"], "text": [SPLICED]}).to_csv("new.csv", index=False)
    command = "assign new.csv --to known.csv --measure delta"
    return lambda options: run(f"{command} {options}".split())


@pytest.mark.parametrize("known_rows", [range(4), [0, 2]])
@pytest.mark.parametrize("step", [None, 20, 400])
def test_change_is_found_only_in_the_spliced_text(known_rows, step):
    known = KNOWN.take(known_rows)
    result = assign([SECOND, SPLICED], known, window=400, step=step, measure="delta")
    [point] = result.rolling.change_points
    assert (point.id, point.before, point.after) == ("1", "a", "b")
    assert abs(point.word - 1830) <= 400


def test_step_and_other_texts_have_no_effect_on_changes():
    alone = assign([SPLICED], KNOWN, window=400, step=400, measure="delta").rolling
    together = assign([SPLICED, FIRST], KNOWN, window=400, step=20, measure="delta").rolling
    assert alone.change_points == together.change_points
    assert set(alone.windows) < set(together.windows)


def test_change_is_found_in_blocks_of_segments(monkeypatch):
    monkeypatch.setattr("textnature.model.rolling._MAX_BLOCK_COUNT", 20)
    monkeypatch.setattr("textnature.model.pooling._BATCH_SIZE", 15)
    [point] = assign([SPLICED], KNOWN, window=400, measure="delta").rolling.change_points
    assert abs(point.word - 1830) <= 400


def test_license_is_no_change():
    text = f"{SECOND}\n*** END OF THE PROJECT GUTENBERG EBOOK A ***\n{FIRST}"
    assert assign([text], KNOWN, window=400, measure="delta").rolling.change_points == ()


def test_near_tie_between_untested_authors_is_rejected():
    windows = assign([SPLICED], KNOWN.take([0, 2]), window=400, step=20).rolling.windows
    assert [label for label, _ in groupby(window.label for window in windows)] == ["a", None, "b"]


def test_window_means_weigh_segments_by_their_words():
    windows = Windows(Corpus.from_texts(["short", "word " * 103]), 20, 7)
    sizes = np.diff(windows.segment_bounds[1])
    values = np.random.default_rng(0).normal(size=(len(sizes), 2))
    by_word = values.repeat(sizes, axis=0)
    expected = [by_word[start : start + 20].mean(axis=0) for start in windows.starts[1:]]
    assert windows.average_segments(1, values) == pytest.approx(np.array(expected))


def test_windows_cover_each_text():
    texts = ["one, two three four five six seven.", "Short.", "?!"]
    windows = assign(texts, KNOWN, window=4, step=2, measure="delta").rolling.windows
    spans = [(window.id, window.start, window.end) for window in windows]
    assert spans == [("0", 0, 4), ("0", 2, 6), ("0", 3, 7), ("1", 0, 1), ("2", 0, 0)]


def test_window_of_a_model_is_predicted_like_its_text():
    model = cluster(KNOWN, clusters=2, measure="delta").model
    window = assign([SPLICED], model, window=500, step=500).rolling.windows[4]
    text = " ".join(SPLICED.split()[window.start : window.end])
    [expected] = model.attribute([text]).predictions
    assert (window.nearest, window.probability) == (expected.nearest, expected.probability)


def test_change_is_found_with_a_fitted_model():
    model = cluster(KNOWN, clusters=2, measure="delta").model
    [point] = assign([SECOND, SPLICED], model, window=400).rolling.change_points
    assert point.id == "1" and abs(point.word - 1830) <= 400


def test_json_and_table_list_the_windows(run_assign, capsys):
    assert run_assign("--window 400 --json -o windows.csv") == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result["change_points"][0]) == ["id", "word", "before", "after"]
    table = pd.read_csv("windows.csv")
    assert list(table) == ["id", "start", "end", "predicted_label", "nearest_label", "probability"]
    assert table["start"].tolist() == [window["start"] for window in result["windows"]]


def test_figure_marks_the_change_point(run_assign, capsys):
    assert run_assign("--window 400 --json -o figure.svg") == 0
    [point] = json.loads(capsys.readouterr().out)["change_points"]
    assert f">{point['word']:,}<" in Path("figure.svg").read_text()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--window 0", "--window"),
        ("--step 5", "--window"),
        ("--window 4 --step 5", "--step"),
        ("--window 4 -o figure.gif", ".svg"),
        ("-o figure.svg", ".csv"),
    ],
)
def test_invalid_options_are_refused(run_assign, capsys, options, expected):
    assert run_assign(options) != 0
    assert expected in capsys.readouterr().err
