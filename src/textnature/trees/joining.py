"""Neighbor joining (Saitou and Nei)."""

import numpy as np

from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel

_JOINS_PER_CALL = 32


def join_neighbors(distances: Floats) -> Ints:
    """Return the neighbor-joining tree of (n, n) `distances`, as a parent array."""
    leaf_count = len(distances)
    matrix = distances.copy()
    row_sums = distances.sum(axis=1)
    nodes = np.arange(leaf_count)
    parents = np.full(2 * leaf_count - 2, -1)
    for active_count in range(leaf_count, 2, -_JOINS_PER_CALL):
        _join_pairs(
            matrix, row_sums, nodes, parents, active_count, max(2, active_count - _JOINS_PER_CALL)
        )
    parents[nodes[1]] = nodes[0]
    return parents


@kernel
def _join_pairs(
    matrix: Floats, row_sums: Floats, nodes: Ints, parents: Ints, start: int, stop: int
) -> None:
    """Join pairs until the number of active subtrees falls from `start` to `stop`.

    Invariant: active subtrees occupy the leading rows and columns of the (n, n) `matrix`;
    `row_sums` and `nodes`, both (n,), hold their row sums and roots. `parents`: (2n - 2,).
    """
    for active_count in range(start, stop, -1):
        min_criterion, target, source = np.inf, 0, 1
        for i in range(active_count):
            for j in range(i):
                criterion = (active_count - 2) * matrix[i, j] - row_sums[i] - row_sums[j]
                if criterion < min_criterion:
                    min_criterion, target, source = criterion, j, i
        new_node = 2 * len(nodes) - active_count
        parents[nodes[target]] = parents[nodes[source]] = new_node
        nodes[target], row_sums[target] = new_node, 0.0
        pair_distance = matrix[target, source]
        for i in range(active_count):
            if i != target and i != source:
                old_sum = matrix[target, i] + matrix[source, i]
                new_distance = (old_sum - pair_distance) / 2
                matrix[target, i] = matrix[i, target] = new_distance
                row_sums[i] += new_distance - old_sum
                row_sums[target] += new_distance
        last = active_count - 1
        nodes[source], row_sums[source] = nodes[last], row_sums[last]
        for i in range(last):
            matrix[source, i] = matrix[i, source] = matrix[last, i]
