"""Figures 7 and 9: is the best order the grammar's context?"""

from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.replication.first_paper.claims import Claim, Findings, is_significantly_positive
from benchmarks.replication.first_paper.experiments import PROJECTIONS
from benchmarks.replication.first_paper.grammar_experiments import (
    FIGURES_CONTEXT,
    MAP_ORDERS,
    TREE_SEEDS,
    score_maps,
    score_trees,
)
from benchmarks.replication.markdown import format_table, join_blocks, wrap_paragraph
from textnature.experiments.distortion_grid.plan import ORDERS
from textnature.utils.arrays import Floats

COMPRESSORS = tuple(TREE_SEEDS)
CONTEXTS = (3, FIGURES_CONTEXT)
TERMINALS = {False: "unique", True: "reused"}
FIGURE_9 = ("0.19", "0.31", "0.23")


def collect_findings(_: Path) -> Findings:
    trees = _evaluate_trees()
    maps = _evaluate_maps()
    return Findings(
        trees.claims + maps.claims,
        join_blocks("### Texts from a grammar (Figures 7 and 9)", trees.markdown, maps.markdown),
    )


def _evaluate_trees() -> Findings:
    dsc = {}
    errorless = {}
    rows = []
    for reuse_terminals, context, compressor in product(TERMINALS, CONTEXTS, COMPRESSORS):
        key = compressor, context, reuse_terminals
        errors, dsc[key] = np.array(score_trees(*key)).transpose(2, 0, 1)
        errorless[key] = errors[:, ORDERS.index(context)] == 0
        count = f"{errorless[key].sum()} of {len(errors)}"
        rows.append(
            [TERMINALS[reuse_terminals], context, compressor, *dsc[key].mean(axis=0), count]
        )

    def compare_with_order(order: int, reuse_terminals: bool) -> dict[str, bool]:
        return {
            compressor: all(
                _is_order_better(dsc[compressor, context, reuse_terminals], ORDERS, context, order)
                for context in CONTEXTS
            )
            for compressor in COMPRESSORS
        }

    claims = [
        Claim(
            "Figure 7",
            "With the order at the grammar's context, the tree is errorless (for most seeds)",
            {
                compressor: errorless[compressor, FIGURES_CONTEXT, False].mean() > 0.5
                for compressor in COMPRESSORS
            },
        ),
        Claim("Figure 7", "That order clearly beats order 2", compare_with_order(2, False)),
        Claim("Figure 7", "That order clearly beats order 6", compare_with_order(6, False)),
        Claim(
            "Our variant",
            "With reused terminals, it clearly beats order 2",
            compare_with_order(2, True),
        ),
        Claim(
            "Our variant",
            "With reused terminals, it clearly beats order 6",
            compare_with_order(6, True),
        ),
    ]
    markdown = join_blocks(
        wrap_paragraph("""
            The mean DSC of 12 texts at each order, over seeds, and the number of errorless trees
            when the order equals the context. The paper prints its grammar for context 3; we give
            context 4, which its figures use, the same shape. Its terminals are unique, so one
            symbol already predicts the next as well as a longer context does. In our variant, which
            reuses terminals, the groups differ only given the full context. The three groups differ
            in one number, so the middle one tends to lie along the path between the other two,
            which counts as an error even where no text is out of order. One order beats another
            if it does so clearly at both contexts.
        """),
        format_table(["Terminals", "Context", "Compressor", *ORDERS, "Errorless"], rows),
    )
    return Findings(claims, markdown)


def _evaluate_maps() -> Findings:
    rows = [["Paper", "", "", "", *FIGURE_9]]
    holds = {}
    for reuse_terminals, compressor in product(TERMINALS, COMPRESSORS):
        seeds = score_maps(compressor, reuse_terminals)
        # (projections, seeds, orders)
        values = np.array(
            [[[scores[method] for scores in seed] for seed in seeds] for method in PROJECTIONS]
        )
        rows += [
            [TERMINALS[reuse_terminals], compressor, len(seeds), method, *means]
            for method, means in zip(PROJECTIONS, values.mean(axis=1), strict=True)
        ]
        if not reuse_terminals:
            holds[compressor] = all(
                _is_order_better(values.mean(axis=0), MAP_ORDERS, FIGURES_CONTEXT, order)
                for order in (2, 6)
            )
    markdown = join_blocks(
        "The mean silhouette of 90 texts of context 4, at three orders:",
        format_table(["Terminals", "Compressor", "Seeds", "Projection", *MAP_ORDERS], rows),
    )
    claim = Claim("Figure 9", "Projections are clearly best at the grammar's context", holds)
    return Findings([claim], markdown)


def _is_order_better(scores: Floats, orders: tuple[int, ...], order: int, other_order: int) -> bool:
    """`scores` is (seeds, orders)."""
    return is_significantly_positive(
        scores[:, orders.index(order)] - scores[:, orders.index(other_order)]
    )
