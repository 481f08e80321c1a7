"""Newick serialization."""

from collections.abc import Sequence

from textnature.trees.tokens import format_labels
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats


def format_newick(tree: Tree, names: Sequence[str], support: Floats | None = None) -> str:
    """Unrooted, so with three branches at the top. Support, in percent, labels inner nodes."""
    subtree_strings = dict(enumerate(format_labels(names)))
    # One child of the root is collapsed into it, which makes the top level a trifurcation.
    collapsed_node = tree.joins[-1].max()
    for node, (first, second) in enumerate(tree.joins.tolist(), tree.leaf_count):
        branches = f"{subtree_strings.pop(first)},{subtree_strings.pop(second)}"
        label = "" if support is None or node == tree.root else f"{100 * support[node]:.0f}"
        subtree_strings[node] = branches if node == collapsed_node else f"({branches}){label}"
    return subtree_strings[tree.root] + ";"
