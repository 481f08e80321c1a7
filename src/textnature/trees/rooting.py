"""Conversion of a parent array to a rooted, ladderized `Tree`."""

import numpy as np

from textnature.trees.regrafting import allocate_search_tree, reroot_at_leaf
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats, Ints


def root_tree(parents: Ints, centered: Floats) -> Tree:
    """Root the tree at its strongest split, with the smaller child first at every node.

    The strongest split has the largest sum of centered distances across it. Unlike the most
    balanced split, it rarely divides a large cluster; unlike the longest edge, it ignores outliers.
    """
    leaf_count = len(centered)
    if leaf_count == 2:
        return Tree(np.array([[0, 1]]))
    tree = allocate_search_tree(parents, centered)
    reroot_at_leaf(tree, 0)
    split_node = 1 + int(
        np.lexsort((np.abs(2 * tree.sizes - leaf_count)[1:], tree.within_sums[1:]))[0]
    )

    root = len(parents)
    new_parents = [*tree.parents.tolist(), -1]
    # Insert the root above `split_node`, and reverse the path to the old root.
    previous, node, new_parents[split_node] = root, new_parents[split_node], root
    while node >= 0:
        new_parents[node], previous, node = previous, node, new_parents[node]
    children: list[list[int]] = [[] for _ in new_parents]
    for node, parent in enumerate(new_parents[:root]):
        children[parent].append(node)

    inner_nodes = [root]
    for node in inner_nodes:
        inner_nodes.extend(child for child in children[node] if child >= leaf_count)
    new_indices = list(range(root + 1))
    sizes = [1] * (root + 1)
    joins = []
    for new_index, node in enumerate(reversed(inner_nodes), leaf_count):
        first, second = sorted(children[node], key=sizes.__getitem__)
        new_indices[node], sizes[node] = new_index, sizes[first] + sizes[second]
        joins.append((new_indices[first], new_indices[second]))
    return Tree(np.array(joins))
