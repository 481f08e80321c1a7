import csv
import json
from statistics import fmean
from xml.etree import ElementTree

import pytest

from textnature.cli.app import run

SMALL_GRID_OPTIONS = [
    "--protocol",
    "paper",
    "--levels",
    "2",
    "--repeats",
    "2",
    "--frequencies",
    "corpus",
]


@pytest.fixture
def corpus(tmp_path):
    grammar = tmp_path / "grammar"
    grammar.write_text('v = 0.9, 0.1\nv S : "dog bites man "\n1-v S : "man bites dog "')
    directory = str(tmp_path / "texts")
    assert run(["generate", "-o", directory, "--grammar", str(grammar), "--size", "700"]) == 0
    return directory


def test_grid_writes_consistent_tables_and_all_figure_types(corpus, tmp_path, capsys):
    capsys.readouterr()
    output_directory = tmp_path / "out"
    measures = ["--measure", "ppm", "--measure", "bzip2"]
    assert (
        run(
            [
                "nature",
                corpus,
                *SMALL_GRID_OPTIONS,
                *measures,
                "-o",
                str(output_directory),
                "--json",
            ]
        )
        == 0
    )
    captured = capsys.readouterr()
    result = json.loads(captured.out)
    assert "estimated time" in captured.err
    assert list(result["dsc_by_order"]) == list("23456")
    assert list(result["dsc_relative"]) == ["ppm:6", "bzip2"]
    assert result["levels"] == [0, 0.5, 1] and result["skipped"] == []

    rows = list(
        csv.DictReader((output_directory / "trials.csv").read_text("utf-8-sig").splitlines())
    )

    def compute_mean_dsc(*key):
        selected_rows = [row for row in rows if (row["measure"], row["technique"]) == key]
        return fmean(float(row["dsc"]) for row in selected_rows if float(row["level"]))

    original = compute_mean_dsc("bzip2", "oo")
    shuffled = compute_mean_dsc("bzip2", "rpe")
    assert result["dsc_relative"]["bzip2"]["rpe"] == pytest.approx(
        (original - shuffled) / (1 - shuffled)
    )
    assert result["dsc_by_order"]["3"] == pytest.approx(compute_mean_dsc("ppm:3", "oo"))
    for name, expected_text in [
        ("errors-bzip2", "Clustering error"),
        ("dsc-relative", "bzip2"),
        ("orders", "order 5"),
        ("trees/undistorted", "ppm:6, undistorted"),
        ("maps/rpe", "RPE at 1"),
    ]:
        assert expected_text in "".join(
            ElementTree.parse(output_directory / f"{name}.svg").getroot().itertext()
        )


def test_summary_has_a_row_for_each_technique_and_order(corpus, capsys):
    assert run(["nature", corpus, *SMALL_GRID_OPTIONS]) == 0
    rows = [line.split()[:2] for line in capsys.readouterr().out.splitlines() if line]
    assert [row[1] for row in rows if row[0] == "ppm:6"] == ["OO", "RPA", "RPRW", "RPE"]
    assert [row[0] for row in rows if row[0].isdigit()] == list("23456")


def test_existing_user_file_is_rejected_before_scoring(corpus, tmp_path, capsys):
    user_file = tmp_path / "trials.csv"
    user_file.write_text("mine")
    for directory in (tmp_path, user_file, user_file / "inside"):
        assert run(["nature", corpus, *SMALL_GRID_OPTIONS, "-o", str(directory)]) == 2
    assert "estimated time" not in capsys.readouterr().err
    assert user_file.read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--repeats 0", "--repeats belongs to --protocol paper"),
        ("--measure ppm --measure lzma", "one --measure"),
        ("--protocol paper --levels half", "--levels"),
        ("--protocol paper --levels 0.5,2", "out of range"),
        ("--protocol paper --format png", "-o"),
        ("--protocol paper --no-labels", "labels"),
        ("--protocol paper --binary", "--binary"),
    ],
)
def test_invalid_options_print_one_error_line(options, message, corpus, capsys):
    capsys.readouterr()
    assert run(["nature", corpus, *options.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
