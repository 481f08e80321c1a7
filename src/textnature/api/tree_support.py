"""Branch support by the delete-half block jackknife."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from textnature.api.tree import TreeResult
from textnature.exceptions import InputError
from textnature.measures.pairwise import PairwiseDistance
from textnature.text.batch import TextBatch
from textnature.trees.building import build_tree
from textnature.trees.support import compute_branch_support
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats
from textnature.utils.parallel import map_parallel

MAX_REPLICATES = 10_000
# Few, long blocks: parallel texts are seldom aligned exactly, and short blocks would make the pairs
# that happen to be aligned look close in every replicate.
_BLOCK_COUNT = 6
# Replicates get a shorter search, as their distances are noisy.
_SEARCH_EFFORT = 0.25
_SPACE = re.compile(r"\s")
_MAX_WORD_LENGTH = 40


def check_replicates(replicates: int) -> None:
    if not 1 <= replicates <= MAX_REPLICATES:
        raise InputError(
            f"Cannot resample the texts {replicates:,} times; "
            f"the replicate count must be from 1 to {MAX_REPLICATES:,}."
        )


def add_branch_support(
    result: TreeResult,
    texts: TextBatch,
    fit: Callable[[TextBatch], PairwiseDistance],
    replicates: int = 100,
    seed: int = 0,
) -> TreeResult:
    """Return `result` with its `support`. `fit` fits the measure that produced the tree.

    Each replicate keeps a random half of every text's blocks. A bootstrap would be biased: a
    compressor encodes a repeated block at almost no cost.
    """
    check_replicates(replicates)
    # Identical texts keep their order in the tree, which does not depend on the input's.
    base_order = np.lexsort((result.tree.starts[: len(texts)], texts.digests))

    def build_replicate(index: int) -> Tree:
        rng = np.random.default_rng([seed, index])
        # The same relative offsets in every text, so that translations and genomes stay aligned.
        starts = (
            np.sort(rng.permutation(_BLOCK_COUNT)[: _BLOCK_COUNT // 2]) + rng.random()
        ) / _BLOCK_COUNT
        # Permute each replicate, or identical tie-breaking would inflate the support.
        rows = rng.permutation(base_order)
        subsamples = TextBatch(
            [_extract_blocks(texts.strings[row], starts) for row in rows], texts.binary
        )
        values = fit(subsamples).compute_matrix(np.arange(len(subsamples)))
        return build_tree(
            values, "nj" if result.method == "nj" else "quartet", seed, _SEARCH_EFFORT
        ).relabel_leaves(rows)

    trees = map_parallel(build_replicate, range(replicates), "Resampling the texts")
    return replace(result, support=compute_branch_support(result.tree, trees))


def _extract_blocks(text: str, starts: Floats) -> str:
    """Join the blocks that start at the fractions `starts` of `text`, wrapping around its end."""
    doubled_text = f"{text} {text}"

    def find_boundary(fraction: float) -> int:
        offset = int(fraction * (len(text) + 1))
        match = _SPACE.search(doubled_text, offset, offset + _MAX_WORD_LENGTH)
        return match.end() if match else offset

    subsample = "".join(
        doubled_text[find_boundary(start) : find_boundary(start + 1 / _BLOCK_COUNT)]
        for start in starts
    )
    # Keep a very short text whole if the blocks contain none of its words.
    return subsample if subsample.strip() else text
