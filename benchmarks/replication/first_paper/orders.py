"""Figures 5 and 6: the best order of the compressor for each data set."""

from pathlib import Path

import numpy as np

from benchmarks.replication.first_paper.claims import (
    Claim,
    Findings,
    format_with_margin,
    is_significantly_positive,
)
from benchmarks.replication.first_paper.experiments import run_grids
from benchmarks.replication.markdown import format_table, join_blocks, wrap_paragraph
from textnature.experiments.distortion_grid.plan import ORDERS

BEST_ORDERS = {
    "Books": ("books", 6),
    "UCI-KDD": ("posts", 6),
    "IMDB": ("plots", 2),
    "Medline": ("abstracts", 2),
}


def collect_findings(data_directory: Path) -> Findings:
    claims = []
    rows = []
    for name, (description, best_order) in BEST_ORDERS.items():
        holds = {}
        for compressor in ("ppmd", "ppm"):
            samples = run_grids(data_directory, name, f"{compressor}:6")
            dsc = np.array([[*sample.dsc_by_order.values()] for sample in samples])
            means = dsc.mean(axis=0)
            dsc_gain = dsc[:, -1] - dsc[:, 0]
            is_highest = np.isclose(means[ORDERS.index(best_order)], means.max())
            holds[compressor] = is_highest and is_significantly_positive(
                dsc_gain if best_order == 6 else -dsc_gain
            )
            rows.append([name, best_order, compressor, *means, format_with_margin(dsc_gain)])
        claims.append(
            Claim("Figures 5, 6", f"Order {best_order} is best for the {description}", holds)
        )
    markdown = join_blocks(
        "### Orders (Figures 5 and 6)",
        wrap_paragraph("""
            DSC_OO at each order. The paper's order counts as best if none scores higher, and if it
            clearly beats the other end of the range.
        """),
        format_table(["Data set", "Paper's best", "Compressor", *ORDERS, "6 minus 2"], rows),
    )
    return Findings(claims, markdown)
