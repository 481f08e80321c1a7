"""Figure 8: projections of the books."""

from pathlib import Path

import numpy as np

from benchmarks.replication.first_paper.claims import Claim, Findings
from benchmarks.replication.first_paper.experiments import PROJECTIONS, score_book_projections
from benchmarks.replication.markdown import format_table, join_blocks, wrap_paragraph

PANELS = {("oo", 0.0): 0.63, ("oo", 0.9): 0.61, ("rprw", 0.8): 0.55}


def collect_findings(data_directory: Path) -> Findings:
    rows = [["Paper", "", *(f"{value:.2f}" for value in PANELS.values())]]
    holds = {}
    for measure in ("ppmd:6", "ppm:6"):
        panels = [score_book_projections(data_directory, measure, *panel) for panel in PANELS]
        values = np.array([[panel[method] for panel in panels] for method in PROJECTIONS])
        holds[measure] = values.mean(axis=0).argmin() == len(PANELS) - 1
        rows += [[measure, method, *row] for method, row in zip(PROJECTIONS, values, strict=True)]
    markdown = join_blocks(
        "### Projections of the books (Figure 8)",
        wrap_paragraph("""
            The silhouette of the authors on the map. The paper does not name its projection, so the
            claim is tested on the mean of the three that `textnature map` offers.
        """),
        format_table(["Measure", "Projection", "Undistorted", "OO at 0.9", "RPRW at 0.8"], rows),
    )
    claim = Claim("Figure 8", "Of three projections of the books, that of RPRW is worst", holds)
    return Findings([claim], markdown)
