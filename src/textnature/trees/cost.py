"""The quartet cost of a tree, and the bounds that scale it to S(T).

Every pairing of a quartet contains each leaf once, so subtracting `a[i] + a[j]` from every
distance lowers the cost of all trees equally. The search uses distances *centered* in that way,
whose rows sum to 0. With w(X) the sum of them inside a set of leaves X:

- the sum from X to all other leaves is -2 w(X), so X and its complement have the same w;
- the sum across two of the three branches P, Q, R at a node is d(P, Q) = w(R) - w(P) - w(Q).

One size and one w for each edge therefore determine the cost of a tree.
"""

from dataclasses import dataclass
from math import comb

import numpy as np

from textnature.linalg.offsets import remove_offsets
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats
from textnature.utils.kernels import kernel
from textnature.utils.parallel import map_parallel

MAX_EXACT_LEAVES = 300
_SUBSET_LEAVES = 50
_SUBSET_COUNT = 1000
_RELATIVE_TOLERANCE = 1e-12
_LANE_COUNT = 16


@dataclass(frozen=True)
class Bounds:
    """The sums, over all quartets, of the minimum and the maximum cost of their three pairings."""

    min_cost: float
    max_cost: float
    estimated: bool

    @property
    def is_tied(self) -> bool:
        """Whether all trees cost the same."""
        return self.max_cost - self.min_cost <= _RELATIVE_TOLERANCE * self.max_cost

    def score(self, cost: float) -> float:
        """Return S(T): 1 if every quartet has its minimum-cost pairing, 0 for the maximum."""
        if self.is_tied:
            return 1.0
        return min(max((self.max_cost - cost) / (self.max_cost - self.min_cost), 0.0), 1.0)


def center_distances(distances: Floats) -> Floats:
    """Center `distances` and scale them to [-1, 1]; all zeros if every tree has the same cost."""
    leaf_count = len(distances)
    if leaf_count < 4:
        return np.zeros((leaf_count, leaf_count))
    centered, _ = remove_offsets(distances)
    scale = np.abs(centered).max()
    return (
        centered / scale
        if scale > _RELATIVE_TOLERANCE * distances.max()
        else np.zeros((leaf_count, leaf_count))
    )


def compute_quartet_cost(tree: Tree, distances: Floats) -> float:
    """The sum of d(u, v) + d(w, x) over all quartets, which `tree` pairs as uv|wx."""
    leaf_count = tree.leaf_count
    leaves = np.argsort(tree.starts[:leaf_count])
    sorted_distances = distances[np.ix_(leaves, leaves)]
    starts = tree.starts.tolist()
    sizes = tree.sizes.tolist()
    cut_sums = sorted_distances.sum(axis=1)[tree.starts[:leaf_count]].tolist()
    cost = 0.0
    for first, second in tree.joins[:-1].tolist():
        middle = starts[second]
        cross_sum = float(
            sorted_distances[starts[first] : middle, middle : middle + sizes[second]].sum()
        )
        cut_sums.append(cut_sums[first] + cut_sums[second] - 2 * cross_sum)
        cost += comb(leaf_count - sizes[first] - sizes[second], 2) * cross_sum
        cost += comb(sizes[first], 2) * (cut_sums[second] - cross_sum)
        cost += comb(sizes[second], 2) * (cut_sums[first] - cross_sum)
    return cost


def compute_quartet_bounds(distances: Floats, seed: int) -> Bounds:
    """Exact up to MAX_EXACT_LEAVES; beyond that, from all the quartets of random subsets."""
    leaf_count = len(distances)
    if leaf_count <= MAX_EXACT_LEAVES:
        lower_deviation, upper_deviation = _sum_deviations(distances)
    else:
        rng = np.random.default_rng(seed)
        # Partitions use every leaf equally often, which cancels most of the sampling error.
        subsets = [
            subset
            for _ in range(_SUBSET_COUNT * _SUBSET_LEAVES // leaf_count)
            for subset in np.array_split(rng.permutation(leaf_count), leaf_count // _SUBSET_LEAVES)
        ]
        deviations = map_parallel(
            lambda subset: _sum_deviations(distances[np.ix_(subset, subset)]), subsets
        )
        sampled_quartet_count = sum(comb(len(subset), 4) for subset in subsets)
        lower_deviation, upper_deviation = np.sum(deviations, axis=0) * (
            comb(leaf_count, 4) / sampled_quartet_count
        )
    mean = distances.sum() / 2 * comb(leaf_count - 2, 2) / 3
    return Bounds(
        float(mean - lower_deviation), float(mean + upper_deviation), leaf_count > MAX_EXACT_LEAVES
    )


def _sum_deviations(distances: Floats) -> tuple[float, float]:
    """Sum (mean - min) and (max - mean) of the three pairing costs over all quartets."""
    leaf_count = len(distances)
    if leaf_count < 4:
        return 0.0, 0.0
    # Centering changes no deviation.
    centered, _ = remove_offsets(distances)
    padded = np.zeros((leaf_count, leaf_count + _LANE_COUNT))
    padded[:, :leaf_count] = centered
    minima, maxima = _sum_extremes(padded)
    # Centered distances sum to 0, and so do the means.
    return -minima, maxima


@kernel
def _sum_extremes(distances: Floats) -> tuple[float, float]:
    """Sum the minimum and the maximum of the three pairing costs over all quartets.

    `distances`: (n, n + _LANE_COUNT), symmetric in its first n columns.
    """
    leaf_count = len(distances)
    # One sum for each last leaf: the inner loop then has no reduction, and is vectorized.
    minima = np.zeros(distances.shape[1])
    maxima = np.zeros(distances.shape[1])
    min_total = 0.0
    max_total = 0.0
    for i in range(leaf_count):
        for j in range(i):
            for k in range(j):
                ij, ik, jk = distances[i, j], distances[i, k], distances[j, k]
                # Whole vectors with a mask are faster than a scalar remainder.
                for last in range((k + _LANE_COUNT - 1) // _LANE_COUNT * _LANE_COUNT):
                    a = ij + distances[k, last]
                    b = ik + distances[j, last]
                    c = jk + distances[i, last]
                    mask = np.float64(last < k)
                    minima[last] += mask * min(a, min(b, c))
                    maxima[last] += mask * max(a, max(b, c))
    for last in range(leaf_count):
        min_total += minima[last]
        max_total += maxima[last]
    return min_total, max_total
