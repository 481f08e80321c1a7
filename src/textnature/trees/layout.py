"""Node coordinates for drawing a tree."""

from dataclasses import dataclass

import numpy as np

from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Layout:
    """One entry for each node of the tree: the leaves in input order, then the rest, root last.

    `x` runs from 0 at the root to 1 at every leaf, and shows nesting only, not distance. The
    leaves take the rows `y` = 0, 1, 2 ... from the top. The root's parent is -1.
    """

    parents: Ints
    x: Floats
    y: Floats


def compute_layout(tree: Tree) -> Layout:
    y = tree.starts.astype(np.float64)
    heights = np.zeros(len(y))
    for node, (first, second) in enumerate(tree.joins.tolist(), tree.leaf_count):
        y[node] = (y[first] + y[second]) / 2
        heights[node] = max(heights[first], heights[second]) + 1
    return Layout(tree.parents, 1 - heights / heights[-1], y)
