"""Minimum quartet cost search: multi-start local search, followed by merging the local optima."""

import numpy as np

from textnature.trees.joining import join_neighbors
from textnature.trees.merging import (
    Clusters,
    enumerate_clusters,
    extract_clusters,
    generate_leaf_keys,
    merge_trees,
)
from textnature.trees.regrafting import allocate_search_tree, regraft_subtrees, reroot_at_leaf
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel

_MAX_EXHAUSTIVE_LEAVES = 10
_MAX_SWEEPS = 30
_MIN_DESCENTS = 16
_MAX_DESCENTS = 64
_MAX_UNCONFIRMED_SHARE = 0.005
# The limit on descent_count * leaf_count ** 2; one descent takes quadratic time.
_WORK_BUDGET = 24 * 1000**2
# With fewer leaves, thread startup takes longer than a descent.
_MIN_PARALLEL_LEAVES = 64


def search_tree(centered: Floats, seed: int, effort: float = 1.0) -> Ints:
    """Return the parent array of the best tree found. The work never depends on a clock."""
    leaf_count = len(centered)
    nj_parents = join_neighbors(centered)
    if not centered.any():
        return nj_parents
    if leaf_count <= _MAX_EXHAUSTIVE_LEAVES:
        return merge_trees([enumerate_clusters(centered)], leaf_count)
    keys = generate_leaf_keys(leaf_count)
    descent_count = max(
        2, round(effort * min(leaf_count, _MAX_DESCENTS, _WORK_BUDGET // leaf_count**2))
    )

    def run_descent(descent_index: int, initial_parents: Ints | None = None) -> Clusters:
        rng = np.random.default_rng([seed, descent_index])
        tree = allocate_search_tree(
            _generate_random_tree(leaf_count, rng) if initial_parents is None else initial_parents,
            centered,
        )
        # Costs are O(leaf_count ** 4), so a smaller improvement is rounding error.
        tolerance = 1e-15 * leaf_count**4
        for _ in range(_MAX_SWEEPS):
            # Subtrees that contain the root cannot move, so each sweep draws a new root.
            root = int(rng.integers(leaf_count))
            reroot_at_leaf(tree, root)
            if not regraft_subtrees(tree, root, rng.permutation(len(nj_parents)), tolerance):
                break
        return extract_clusters(tree, keys)

    def run_restart(descent_index: int) -> Clusters:
        return run_descent(descent_index, None if descent_index else nj_parents)

    local_optima: list[Clusters] = []
    while len(local_optima) < descent_count:
        batch_size = max(_MIN_DESCENTS, len(local_optima))
        indices = range(descent_count)[len(local_optima) :][:batch_size]
        if leaf_count < _MIN_PARALLEL_LEAVES:
            local_optima += map(run_restart, indices)
        else:
            local_optima += map_parallel(run_restart, indices, "Searching for the best tree")
        best = run_descent(descent_count, merge_trees(local_optima, leaf_count))
        if _count_unconfirmed(best, local_optima) <= _MAX_UNCONFIRMED_SHARE * leaf_count:
            break
    return merge_trees([*local_optima, best], leaf_count)


def _count_unconfirmed(tree: Clusters, local_optima: list[Clusters]) -> int:
    """The clusters of `tree` that fewer than two descents found.

    As in the Good-Turing estimate, they indicate how much further descents would add.
    """
    keys, counts = np.unique([optimum.keys for optimum in local_optima], return_counts=True)
    return int(np.count_nonzero(~np.isin(tree.keys, keys[counts > 1])))


def _generate_random_tree(leaf_count: int, rng: np.random.Generator) -> Ints:
    """A balanced tree with its leaves in random order."""
    parents = leaf_count + np.arange(2 * leaf_count - 2) // 2
    parents[-2:] = len(parents) - 1, -1
    parents[:leaf_count] = rng.permutation(parents[:leaf_count])
    return parents
