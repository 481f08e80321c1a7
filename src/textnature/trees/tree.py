"""The binary tree type shared by search, metrics, serialization and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textnature.utils.arrays import Ints


@dataclass(frozen=True, eq=False)
class Tree:
    """A binary tree on leaves 0 to n - 1, in which node n + k joins the two nodes `joins[k]`.

    Children come before their parents, so one loop does the work of a recursion. The last node is
    the root. It affects display only: scores and files treat the tree as
    unrooted, and the root's two edges as one.
    """

    joins: Ints

    @property
    def leaf_count(self) -> int:
        return len(self.joins) + 1

    @property
    def root(self) -> int:
        return 2 * len(self.joins)

    @cached_property
    def parents(self) -> Ints:
        """Each node's parent; -1 for the root."""
        parents = np.full(self.root + 1, -1)
        parents[self.joins] = np.arange(self.leaf_count, self.root + 1)[:, None]
        return parents

    @cached_property
    def sizes(self) -> Ints:
        """The number of leaves under each node."""
        return self.sum_over_leaves(np.ones(self.leaf_count, dtype=np.int64))

    @cached_property
    def starts(self) -> Ints:
        """The offset of each node's first leaf in depth-first leaf order."""
        starts = np.zeros(self.root + 1, dtype=np.int64)
        for node in range(self.root, self.leaf_count - 1, -1):
            first, second = self.joins[node - self.leaf_count]
            starts[first] = starts[node]
            starts[second] = starts[node] + self.sizes[first]
        return starts

    def sum_over_leaves(self, values: Ints) -> Ints:
        """(leaves, ...) to (nodes, ...): the sum of `values` over the leaves under each node."""
        totals = np.concatenate([values, values[1:]])
        for node, (first, second) in enumerate(self.joins.tolist(), self.leaf_count):
            np.add(totals[first], totals[second], out=totals[node, ...])
        return totals

    def relabel_leaves(self, leaves: Ints) -> "Tree":
        """Return the same topology with leaf i relabeled as `leaves[i]`."""
        return Tree(np.concatenate([leaves, np.arange(self.leaf_count, self.root + 1)])[self.joins])

    def prune_to_leaves(self, leaves: Sequence[int]) -> "Tree":
        """Return the subtree induced by two or more `leaves`; `leaves[i]` becomes leaf i."""
        new_indices = {leaf: index for index, leaf in enumerate(leaves)}
        joins: list[list[int]] = []
        for node, children in enumerate(self.joins.tolist(), self.leaf_count):
            retained_children = [new_indices[child] for child in children if child in new_indices]
            if len(retained_children) == 2:
                new_indices[node] = len(leaves) + len(joins)
                joins.append(retained_children)
            elif retained_children:
                new_indices[node] = retained_children[0]
        return Tree(np.array(joins))
