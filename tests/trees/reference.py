"""Brute-force reference implementations of the tree algorithms."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import shortest_path

from textnature.linalg.distance_matrix import Distances
from textnature.trees.tree import Tree


def make_random_matrix(leaf_count, seed):
    upper = np.triu(np.random.default_rng(seed).random((leaf_count, leaf_count)), 1)
    return upper + upper.T


def make_named_distances(distances, labels=None):
    return Distances(distances, tuple(f"d{row}" for row in range(len(distances))), labels)


def make_random_tree(leaf_count, seed):
    rng = np.random.default_rng(seed)
    roots = list(range(leaf_count))
    joins = []
    while len(roots) > 1:
        joins.append([roots.pop(rng.integers(len(roots))) for _ in range(2)])
        roots.append(leaf_count + len(joins) - 1)
    return Tree(np.array(joins))


def build_tree_from_tuples(nested, leaf_count):
    """A tree from pairs of pairs of leaf numbers."""
    joins = []

    def add_subtree(part):
        if isinstance(part, int):
            return part
        joins.append([add_subtree(child) for child in part])
        return leaf_count + len(joins) - 1

    add_subtree(nested)
    return Tree(np.array(joins))


def enumerate_trees(leaf_count):
    def iter_insertions(nested, leaf):
        yield nested, leaf
        if not isinstance(nested, int):
            first, second = nested
            yield from ((extended, second) for extended in iter_insertions(first, leaf))
            yield from ((first, extended) for extended in iter_insertions(second, leaf))

    topologies = [1]
    for leaf in range(2, leaf_count):
        topologies = [
            extended for topology in topologies for extended in iter_insertions(topology, leaf)
        ]
    return [build_tree_from_tuples((0, topology), leaf_count) for topology in topologies]


def compute_path_lengths(tree):
    """Edges between each two leaves of the unrooted tree."""
    graph = np.zeros((tree.root + 1,) * 2)
    for node, parent in enumerate(tree.parents[:-1]):
        graph[node, parent] = 0.5 if parent == tree.root else 1
    return shortest_path(graph, directed=False)[: tree.leaf_count, : tree.leaf_count]


def compute_pairing_costs(distances):
    """(quartets, 3): the cost of each way to pair each four leaves."""
    a, b, c, d = np.array(list(combinations(range(len(distances)), 4))).T
    pairs = [(a, b, c, d), (a, c, b, d), (a, d, b, c)]
    return np.stack([distances[u, v] + distances[w, x] for u, v, w, x in pairs], axis=1)


def compute_cost(tree, distances):
    pairing_indices = compute_pairing_costs(compute_path_lengths(tree)).argmin(axis=1)
    return np.take_along_axis(
        compute_pairing_costs(distances), pairing_indices[:, None], axis=1
    ).sum()


def get_leaf_sets(tree):
    leaf_sets = [frozenset([leaf]) for leaf in range(tree.leaf_count)]
    for first, second in tree.joins:
        leaf_sets.append(leaf_sets[first] | leaf_sets[second])
    return leaf_sets


def get_splits(tree):
    """Each edge as the leaves on the side without leaf 0."""
    *leaf_sets, all_leaves = get_leaf_sets(tree)
    return {all_leaves - side if 0 in side else side for side in leaf_sets}
