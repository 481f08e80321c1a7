"""Granados, Koroutchev and Rodríguez: one module for each group of its tables and figures."""

from pathlib import Path

from benchmarks.replication.first_paper import (
    curves,
    definitions,
    grammars,
    harm,
    orders,
    projections,
)
from benchmarks.replication.first_paper.experiments import (
    BOOK_GRIDS,
    SAMPLE_COUNT,
    SUBSTITUTE_DATA_SETS,
)
from benchmarks.replication.markdown import format_list, format_table, join_blocks, wrap_paragraph

MODULES = (definitions, curves, harm, orders, projections, grammars)


def render_section(data_directory: Path) -> str:
    results = [module.collect_findings(data_directory) for module in MODULES]
    claims = [claim for result in results for claim in result.claims]
    return join_blocks(
        "## The first paper",
        wrap_paragraph("""
            Granados, Koroutchev and Rodríguez, *Discovering Dataset Nature through Algorithmic
            Clustering based on String Compression*. [first-paper.md](first-paper.md) defines the
            terms and shows how to run the protocol on your own texts.
        """),
        format_table(
            ["Source", "Claim", "Does it replicate?"],
            ([claim.source, claim.statement, claim.outcome] for claim in claims),
        ),
        _render_method(),
        *(result.markdown for result in results),
    )


def _render_method() -> str:
    books = (
        ["Books", measure, "all" if len(levels) > 10 else format_list(levels), repeats]
        for measure, (levels, repeats) in BOOK_GRIDS.items()
    )
    sources = format_list(
        f"{name} by {sum(sizes)} texts in {len(sizes)} groups from `{source}`"
        for name, (source, sizes) in SUBSTITUTE_DATA_SETS.items()
    )
    return join_blocks(
        "### Method",
        wrap_paragraph(f"""
            The books are the paper's 14 titles, in Project Gutenberg's editions. Its other data
            sets are replaced by stand-ins of the same size: {sources}. There are
            {SAMPLE_COUNT} random
            samples of each, and the sagas are model-labelled. A claim that fails on stand-ins may
            still hold on the paper's own texts.
        """),
        wrap_paragraph("""
            Words are ranked by the British National Corpus, and distances are the paper's NCD.
            `ppmd` is Shkarin's PPMd, as in the paper. `ppm` is textnature's closed form, a simpler
            model that compresses less well. The longest pairs of books exceed bzip2's block, so its
            distances between them mean little. A margin (±) is half of a 95% t interval over
            samples or seeds, and a difference is *clear* when it exceeds its margin. The books are
            one corpus and have no margin; one misplaced book moves their scores by a large step.
        """),
        format_table(
            ["Texts", "Measure", "Levels", "Shuffles at each"],
            [*books, ["Each stand-in", "all", "all", 1]],
        ),
    )
