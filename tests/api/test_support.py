import numpy as np
import pytest

from tests.trees import reference
from textnature.api.distances import distances
from textnature.api.tree import quartet_tree
from textnature.api.tree_support import _extract_blocks, add_branch_support
from textnature.corpus.corpus import Corpus
from textnature.measures.registry import parse_measure
from textnature.text.batch import TextBatch
from textnature.trees.support import compute_branch_support
from textnature.utils.parallel import limit_threads


def build_tree_with_support(corpus):
    tree = quartet_tree(distances(corpus, "deflate", length_correction=True))
    return add_branch_support(
        tree, TextBatch.from_corpus(corpus), parse_measure("deflate").fit_distance, 12
    )


@pytest.fixture(scope="module")
def corpus():
    """Two clusters of six texts, with disjoint vocabularies and no internal structure."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (2 * 60, 6))]
    return Corpus.from_texts([" ".join(rng.choice(words[row // 6 :: 2], 300)) for row in range(12)])


def test_support_is_fraction_of_trees_with_same_split():
    tree, *others = (reference.make_random_tree(6, seed) for seed in range(30))
    sides = reference.get_leaf_sets(tree)
    expected = [
        np.mean([bool({side, sides[-1] - side} & reference.get_splits(other)) for other in others])
        for side in sides[:-1]
    ]
    assert compute_branch_support(tree, others)[:-1] == pytest.approx(expected)


def test_true_branch_has_high_support_and_random_branches_low(corpus):
    result = build_tree_with_support(corpus)
    internal_nodes = zip(
        reference.get_leaf_sets(result.tree)[12:-1], result.support[12:-1], strict=True
    )
    support = dict(internal_nodes)
    assert support.pop(frozenset(range(6))) == support.pop(frozenset(range(6, 12))) == 1
    assert np.mean(list(support.values())) < 0.5


def test_support_is_independent_of_order_and_jobs(corpus):
    with limit_threads(1):
        first = build_tree_with_support(corpus)
    with limit_threads(2):
        assert build_tree_with_support(corpus.take(range(11, -1, -1))).newick == first.newick


def test_subsample_has_half_of_the_words_without_repeats():
    words = [f"w{index:03}" for index in range(600)]
    subsample = _extract_blocks(" ".join(words), np.array([0.5, 1.5, 5.5]) / 6).split()
    assert len(set(subsample)) == len(subsample) == pytest.approx(300, abs=2)
    assert set(subsample) <= set(words)
    assert _extract_blocks("a", np.array([0.5, 1.5, 2.5]) / 6).strip() == "a"


def test_ties_do_not_inflate_support():
    result = build_tree_with_support(Corpus.from_texts(["one and the same text"] * 12))
    internal_nodes = (result.tree.sizes > 1) & (result.tree.sizes < 11)
    assert result.support[internal_nodes].mean() < 0.2
