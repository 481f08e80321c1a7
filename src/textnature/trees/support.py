"""Branch support: the frequency of each split in replicate trees."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from textnature.trees.merging import generate_leaf_keys
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats


def compute_branch_support(tree: Tree, replicates: Sequence[Tree]) -> Floats:
    """Return, for each node, the fraction of `replicates` that contain the split above it."""
    counts = Counter(
        split for replicate in replicates for split in set(_compute_split_keys(replicate))
    )
    return np.array([counts[split] / len(replicates) for split in _compute_split_keys(tree)])


def _compute_split_keys(tree: Tree) -> list[int]:
    """Hash the split above each node; both sides of a split give the same key."""
    subtree_keys = tree.sum_over_leaves(generate_leaf_keys(tree.leaf_count))
    keys: list[int] = np.minimum(subtree_keys, subtree_keys[-1] - subtree_keys).tolist()
    return keys
