"""Tables 2 and 3 and Figure 4: the loss of DSC from each shuffle on each data set."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.replication.first_paper.claims import (
    Claim,
    Findings,
    format_with_margin,
    is_significantly_greater,
)
from benchmarks.replication.first_paper.experiments import (
    DATA_SETS,
    MEASURES,
    SUBSTITUTE_DATA_SETS,
    run_grids,
)
from benchmarks.replication.markdown import format_list, format_table, join_blocks, wrap_paragraph
from textnature.experiments.distortion_grid.scores import GridScores
from textnature.text.distortions import TECHNIQUES
from textnature.utils.arrays import Floats

TABLE_2 = (0.576, 0.406, 0.364, 0.321)
# RPA, RPRW and RPE, for lzma, bzip2 and ppmd:6.
TABLE_3 = {
    "Books": [(0.215, 0.346, 0.367), (0.260, 0.313, 0.350), (0.325, 0.395, 0.397)],
    "UCI-KDD": [(0.203, 0.341, 0.452), (0.281, 0.309, 0.358), (0.143, 0.173, 0.195)],
    "IMDB": [(0.113, 0.119, 0.114), (0.094, 0.183, 0.198), (0.011, 0.100, 0.091)],
    "Medline": [(0.126, 0.127, 0.131), (0.036, 0.040, 0.046), (-0.010, 0.051, 0.063)],
}
# Below this DSC under OO, a tree has almost no cluster structure for a shuffle to remove.
MIN_DSC = 0.15


def collect_findings(data_directory: Path) -> Findings:
    scores = {
        (name, measure): run_grids(data_directory, name, measure)
        for name in DATA_SETS
        for measure in MEASURES
    }
    # (samples,): the mean of the three shuffles.
    relative_losses = {
        key: _get_relative_losses(samples).mean(axis=1) for key, samples in scores.items()
    }
    published = {
        (name, measure): row
        for name, rows in TABLE_3.items()
        for measure, row in zip(MEASURES, rows, strict=False)
    }
    books = {
        measure: [scores["Books", measure][0].mean(measure, technique) for technique in TECHNIQUES]
        for measure in MEASURES
    }

    def compare_with_paper(name: str) -> dict[str, bool]:
        return {
            measure: relative_losses[name, measure].mean() >= np.mean(row) / 2
            for measure, row in zip(MEASURES, TABLE_3[name], strict=False)
        }

    def compare_with_keyword_sets(name: str) -> dict[str, bool]:
        return {
            measure: all(
                is_significantly_greater(
                    relative_losses[name, measure], relative_losses[keyword_set, measure]
                )
                for keyword_set in ("IMDB", "Medline")
            )
            for measure in MEASURES
        }

    claims = [
        Claim(
            "Table 2",
            "On the books, DSC falls from OO to RPA to RPRW to RPE",
            {measure: all(a > b for a, b in pairwise(row)) for measure, row in books.items()},
        ),
        Claim(
            "Table 3", "The books' DSC^r reaches half of the paper's", compare_with_paper("Books")
        ),
        Claim(
            "Table 3", "The posts' DSC^r reaches half of the paper's", compare_with_paper("UCI-KDD")
        ),
        Claim(
            "Figure 4",
            "Shuffling harms the books clearly more than plots and abstracts",
            compare_with_keyword_sets("Books"),
        ),
        Claim(
            "Figure 4",
            "Shuffling harms the posts clearly more than plots and abstracts",
            compare_with_keyword_sets("UCI-KDD"),
        ),
    ]
    rows = []
    for name in DATA_SETS:
        for measure in MEASURES:
            paper = " / ".join(f"{value:.3f}" for value in published.get((name, measure), ()))
            rows.append([name, measure, paper, *_format_cells(scores[name, measure])])
        if name in SUBSTITUTE_DATA_SETS:
            corrected = run_grids(data_directory, name, "ppm:6", length_correction=True)
            rows.append([name, "ppm:6, length-corrected", "", *_format_cells(corrected)])
    weak_data_sets = [
        name
        for name in DATA_SETS
        if all(_get_unshuffled_dscs(scores[name, measure]).mean() < MIN_DSC for measure in MEASURES)
    ]
    markdown = join_blocks(
        "### Harm done by shuffling (Tables 2 and 3, Figure 4)",
        "DSC_i of the books, each measure at its own levels:",
        format_table(
            ["Measure", *map(str.upper, TECHNIQUES)],
            [
                ["bzip2, in the paper", *TABLE_2],
                *([measure, *row] for measure, row in books.items()),
            ],
        ),
        wrap_paragraph("""
            DSC^r, with DSC_OO to show how much grouping there was to lose. Claims about its size
            use the mean of the three shuffles. The length-corrected rows are our addition.
            The paper averages ten levels; the books' rows for its compressors average fewer, so
            they compare with its figures only roughly.
        """),
        format_table(
            ["Data set", "Measure", "Paper: RPA / RPRW / RPE", "RPA", "RPRW", "RPE", "DSC_OO"], rows
        ),
        *([_format_caveat(weak_data_sets)] if weak_data_sets else []),
    )
    return Findings(claims, markdown)


def _format_caveat(weak_data_sets: list[str]) -> str:
    return wrap_paragraph(f"""
        The stand-ins for {format_list(weak_data_sets)} barely group even unshuffled:
        under NCD, their DSC_OO is
        below {MIN_DSC} with every compressor. Shuffling has little to destroy there,
        so a DSC^r near 0
        says little about word order, and the comparisons with them are weak tests of the paper.
    """)


def _get_relative_losses(samples: list[GridScores]) -> Floats:
    """(samples, shuffles)"""
    return np.array([[*grid.dsc_relative[grid.measures[0]].values()] for grid in samples])


def _get_unshuffled_dscs(samples: list[GridScores]) -> Floats:
    return np.array([grid.mean(grid.measures[0], "oo") for grid in samples])


def _format_cells(samples: list[GridScores]) -> list[str]:
    return [
        *map(format_with_margin, _get_relative_losses(samples).T),
        format_with_margin(_get_unshuffled_dscs(samples)),
    ]
