"""The paper's worked examples, which test our reading of its definitions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.replication.first_paper.claims import Claim, Findings
from benchmarks.replication.first_paper.experiments import load_bnc_frequencies, load_corpora
from benchmarks.replication.markdown import format_table, join_blocks
from tests.trees.reference import build_tree_from_tuples
from textnature.datasets.grammars.groups import generate_corpus
from textnature.datasets.grammars.paper import build_paper_grammar
from textnature.metrics.trees import compute_clustering_error, compute_dendrogram_silhouette
from textnature.text.batch import TextBatch
from textnature.text.distortions import Distortions

AUTHORS = ["AC"] * 2 + ["AP"] * 3 + ["EAP"] * 2 + ["MdC"] * 2 + ["NM"] * 3 + ["WS"] * 2
CLADES = [(0, 1), (2, (3, 4)), (5, 6), (7, 8), (9, (10, 11)), (12, 13)]
# A tree with the paths that Table 1 lists for Figure 1(a).
FIGURE_1A = ((10, 11), ((0, 1), ((7, 8), (((12, 13), (2, (5, (6, (3, 4))))), 9))))


def collect_findings(data_directory: Path) -> Findings:
    frequencies = load_bnc_frequencies(data_directory)
    masked = frequencies.words[: np.searchsorted(frequencies.thresholds, 0.1)]
    [books] = load_corpora(data_directory, "Books")
    unmasked = Distortions(TextBatch.from_corpus(books), frequencies).apply("oo", 1.0).words
    error = compute_clustering_error(build_tree_from_tuples(FIGURE_1A, len(AUTHORS)), AUTHORS)
    errorless_dscs = [
        round(compute_dendrogram_silhouette(build_tree_from_tuples(tree, len(AUTHORS)), AUTHORS), 3)
        for tree in _enumerate_trees(CLADES)
    ]
    [bits] = generate_corpus(
        build_paper_grammar().with_settings(["v=1/2"]), 1, len("acft.123456")
    ).entropies
    claims = [
        Claim("Section 3.2", "Level 0.1 masks *the*, *of*, *and*", masked == ["the", "of", "and"]),
        Claim("Table 1", "The example tree has a clustering error of 9", error == 9),
        Claim(
            "Table 1", "An errorless tree of the books has a DSC of 0.767", 0.767 in errorless_dscs
        ),
        Claim("Table 4", "With v = 1/2, a sentence carries 4 bits", bits == 4),
    ]
    rows = [
        ["Words masked at level 0.1", "the, of, and", ", ".join(masked)],
        [
            "Words left in the books at level 1.0",
            "7,502",
            f"{unmasked.word_counts.sum():,}, of which {len(unmasked.terms):,} are distinct",
        ],
        ["Clustering error of Figure 1(a)", 9, error],
        [
            "DSC of an errorless tree of the books",
            0.767,
            f"{min(errorless_dscs):.3f} to {max(errorless_dscs):.3f}, over all such trees",
        ],
        ["Bits in a sentence of Table 4, with v = 1/2", 4, f"{bits:g}"],
    ]
    return Findings(
        claims, join_blocks("### Worked examples", format_table(["", "Paper", "Ours"], rows))
    )


def _enumerate_trees(clades: list[object]) -> Iterator[object]:
    """Yield every rooted binary tree of `clades`, as nested pairs."""
    first, *others = clades
    if not others:
        yield first
    for subset_mask in range(1, 2 ** len(others)):
        right_clades = [clade for index, clade in enumerate(others) if subset_mask >> index & 1]
        left_clades = [first, *(clade for clade in others if clade not in right_clades)]
        yield from (
            (left, right)
            for left in _enumerate_trees(left_clades)
            for right in _enumerate_trees(right_clades)
        )
