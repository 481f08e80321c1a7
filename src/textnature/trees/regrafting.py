"""Local search by subtree pruning and regrafting (SPR).

During the search, a tree on n leaves is an array of 2n - 2 `parents`: leaves first, then inner
nodes in any order. The root's parent is -1. Distances are centered (see `cost`).
"""

from typing import NamedTuple

import numpy as np

from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel


class SearchTree(NamedTuple):
    """A tree rooted at a leaf, with statistics of the leaves under each node."""

    parents: Ints  # (nodes,)
    children: Ints  # (nodes, 2); the root leaf has its one child in column 0
    inner_nodes: Ints  # (n - 1,): the n - 2 inner nodes, parents first, and a spare slot
    sizes: Floats  # (nodes,)
    within_sums: Floats  # (nodes,): the sum of distances among those leaves
    row_sums: Floats  # (nodes, n): the sum of distances from them to each leaf


def allocate_search_tree(parents: Ints, centered: Floats) -> SearchTree:
    """Allocate a `SearchTree` with a copy of `parents`; `reroot_at_leaf` initializes it."""
    node_count = len(parents)
    leaf_count = len(centered)
    row_sums = np.empty((node_count, leaf_count))
    row_sums[:leaf_count] = centered
    children = np.empty((node_count, 2), np.int64)
    inner_nodes = np.empty(leaf_count - 1, np.int64)
    return SearchTree(
        parents.copy(), children, inner_nodes, np.ones(node_count), np.zeros(node_count), row_sums
    )


@kernel
def reroot_at_leaf(tree: SearchTree, root: int) -> None:
    """Reroot `tree` at the leaf `root`, and recompute its other arrays in place."""
    parents, children, inner_nodes, sizes, within_sums, row_sums = tree
    leaf_count = row_sums.shape[1]
    child, node = -1, root
    while node >= 0:
        parent = parents[node]
        parents[node] = child
        child, node = node, parent
    for node in range(len(parents)):
        children[node, 0] = -1
    for node in range(len(parents)):
        if node != root:
            children[parents[node], int(children[parents[node], 0] >= 0)] = node
    _list_inner_nodes(children, root, inner_nodes)
    ancestors = np.arange(leaf_count)  # Each leaf's highest processed ancestor.
    for index in range(leaf_count - 3, -1, -1):
        node = inner_nodes[index]
        left, right = children[node, 0], children[node, 1]
        cross_sum = 0.0
        for leaf in range(leaf_count):
            if ancestors[leaf] == right:
                cross_sum += row_sums[left, leaf]
        for leaf in range(leaf_count):
            is_descendant = (ancestors[leaf] == left) | (ancestors[leaf] == right)
            ancestors[leaf] = node if is_descendant else ancestors[leaf]
        _add_rows(row_sums, node, left, right)
        sizes[node] = sizes[left] + sizes[right]
        within_sums[node] = within_sums[left] + within_sums[right] + cross_sum


@kernel
def regraft_subtrees(tree: SearchTree, root: int, subtrees: Ints, tolerance: float) -> int:
    """Move each of `subtrees` to its best edge if the cost falls by more than `tolerance`.

    Returns the move count. Invariant: `tree` is rooted at `root`; only `inner_nodes` goes stale.
    """
    parents, children, inner_nodes, sizes, within_sums, row_sums = tree
    leaf_count = row_sums.shape[1]
    subtree_sums, costs = np.empty(len(parents)), np.empty(len(parents))
    move_count = 0
    for subtree in subtrees:
        attachment = parents[subtree]
        if subtree == root or attachment == root:
            continue
        sibling = children[attachment, 0] + children[attachment, 1] - subtree
        _replace_child(parents, children, attachment, sibling)
        inner_count = _list_inner_nodes(children, root, inner_nodes)
        for leaf in range(leaf_count):
            subtree_sums[leaf] = row_sums[subtree, leaf]
        for index in range(inner_count - 1, -1, -1):
            node = inner_nodes[index]
            subtree_sums[node] = subtree_sums[children[node, 0]] + subtree_sums[children[node, 1]]
        node = parents[sibling]
        while node != root:
            sizes[node] -= sizes[subtree]
            within_sums[node] -= within_sums[subtree] + subtree_sums[node]
            node = parents[node]

        target = _compute_edge_costs(
            tree, inner_count, subtree, children[root, 0], subtree_sums, costs
        )
        if costs[target] >= costs[sibling] - tolerance:
            target = sibling

        old_parent = parents[sibling]
        _replace_child(parents, children, target, attachment)
        children[attachment, 0], children[attachment, 1], parents[target] = (
            subtree,
            target,
            attachment,
        )
        sizes[attachment], within_sums[attachment], subtree_sums[attachment] = (
            sizes[target],
            within_sums[target],
            subtree_sums[target],
        )
        node = attachment
        while node != root:
            sizes[node] += sizes[subtree]
            within_sums[node] += within_sums[subtree] + subtree_sums[node]
            node = parents[node]
        if target != sibling:
            move_count += 1
            # A stale row read on the first path lies on the second, as do all the rows above it.
            for node in (old_parent, attachment):
                while node != root:
                    _add_rows(row_sums, node, children[node, 0], children[node, 1])
                    node = parents[node]
    return move_count


@kernel
def _compute_edge_costs(
    tree: SearchTree,
    inner_count: int,
    subtree: int,
    root_child: int,
    subtree_sums: Floats,
    costs: Floats,
) -> int:
    """Fill `costs` (nodes,) with the cost of regrafting S above each node; return the argmin.

    S is the pruned `subtree`. Only quartets with one leaf in S depend on its position. Their other
    leaves meet at a node with branches P, Q, R, and cost d(S, P) |Q| |R| + |S| |P| d(Q, R) if S
    lies towards P. Descending one edge changes that direction at one node. `subtree_sums` (nodes,)
    holds d(S, leaves under a node).
    """
    _, children, inner_nodes, sizes, within_sums, row_sums = tree
    subtree_size = sizes[subtree]
    remaining_size, total_sum = row_sums.shape[1] - subtree_size, -2 * within_sums[subtree]
    best_node, min_cost = root_child, 0.0
    costs[root_child] = 0.0
    for index in range(inner_count):
        node = inner_nodes[index]
        left, right = children[node, 0], children[node, 1]
        left_size, right_size, upper_size = sizes[left], sizes[right], remaining_size - sizes[node]
        cross_sum = within_sums[node] - within_sums[left] - within_sums[right]
        left_up = -2 * within_sums[left] - subtree_sums[left] - cross_sum
        right_up = -2 * within_sums[right] - subtree_sums[right] - cross_sum
        base = costs[node] - (
            (total_sum - subtree_sums[node]) * left_size * right_size
            + subtree_size * upper_size * cross_sum
        )
        costs[left] = base + (
            subtree_sums[left] * right_size * upper_size + subtree_size * left_size * right_up
        )
        costs[right] = base + (
            subtree_sums[right] * left_size * upper_size + subtree_size * right_size * left_up
        )
        if min(costs[left], costs[right]) < min_cost:
            best_node = left if costs[left] <= costs[right] else right
            min_cost = costs[best_node]
    return best_node


@kernel
def _list_inner_nodes(children: Ints, root: int, inner_nodes: Ints) -> int:
    """Fill `inner_nodes` in breadth-first order from `root`, and return their count."""
    leaf_count = len(children) // 2 + 1
    inner_nodes[0] = children[root, 0]
    visited_count, inner_count = 0, int(inner_nodes[0] >= leaf_count)
    while visited_count < inner_count:
        node = inner_nodes[visited_count]
        visited_count += 1
        for side in range(2):  # Branchless, because the node type is unpredictable.
            inner_nodes[inner_count] = children[node, side]
            inner_count += children[node, side] >= leaf_count
    return inner_count


@kernel
def _replace_child(parents: Ints, children: Ints, old: int, new: int) -> None:
    parent = parents[old]
    children[parent, int(children[parent, 0] != old)] = new
    parents[new] = parent


@kernel
def _add_rows(row_sums: Floats, node: int, left: int, right: int) -> None:
    total, first, second = row_sums[node], row_sums[left], row_sums[right]
    for leaf in range(len(total)):
        total[leaf] = first[leaf] + second[leaf]
