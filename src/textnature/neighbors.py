"""Nearest-neighbor search in bounded memory, from a distance function."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import in_place_kernel
from textnature.utils.parallel import map_parallel

# Maps (row indices, column indices) to that block of the distance matrix.
DistanceBlockFunction: TypeAlias = Callable[[Ints, Ints], Floats]

_TILE_SIZE = 1024
_TREE_COUNT = 6
_PIVOT_COUNT = 8


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Two (points, neighbors) arrays, nearest first. Indices refer to the searched `rows`."""

    indices: Ints
    distances: Floats


class NeighborHeaps:
    """One bounded max-heap per point, holding its `neighbor_count` nearest candidates so far."""

    def __init__(self, point_count: int, neighbor_count: int) -> None:
        shape = point_count, min(neighbor_count, point_count - 1)
        self._indices = np.full(shape, point_count)
        self._distances = np.full(shape, np.inf)

    def push_candidates(self, distances: Floats, points: Ints, candidates: Ints) -> None:
        """Push `distances` (points, m) to `candidates`, which are (m,) or (points, m).

        Concurrent calls must have disjoint `points`.
        """
        distances = np.ascontiguousarray(distances, np.float64)
        points = np.ascontiguousarray(points, np.int64)
        candidates = np.ascontiguousarray(np.atleast_2d(candidates), np.int64)
        _push_candidates(distances, points, candidates, self._indices, self._distances)

    def push_pairs(self, distances: Floats, first_points: Ints, second_points: Ints) -> None:
        """Push each point of a pair to the other's heap. All three arguments are (pairs,)."""
        self.push_candidates(distances[:, None], first_points, second_points[:, None])
        self.push_candidates(distances[:, None], second_points, first_points[:, None])

    def to_sorted_neighbors(self) -> Neighbors:
        """Sort each heap in place, which invalidates it for further candidates."""
        for start in range(0, len(self._indices), _TILE_SIZE):
            arrays = (
                self._indices[start : start + _TILE_SIZE],
                self._distances[start : start + _TILE_SIZE],
            )
            sort_order = np.lexsort(arrays)
            for array in arrays:
                array[:] = np.take_along_axis(array, sort_order, axis=1)
        return Neighbors(self._indices, self._distances)


def find_nearest_neighbors(
    get_distances: DistanceBlockFunction,
    rows: Ints,
    neighbor_count: int,
    *,
    exact: bool = False,
    seed: int = 0,
) -> Neighbors:
    """Find up to `neighbor_count` nearest neighbors of each row; the lower index wins ties.

    Unless `exact`, more than a few thousand points are searched approximately, in near-linear time:
    only points that share a leaf in one of `_TREE_COUNT` random trees are compared.
    """
    point_count = len(rows)
    heaps = NeighborHeaps(point_count, neighbor_count)
    if neighbor_count == 0 or point_count == 1:
        return heaps.to_sorted_neighbors()

    def search_block(points: Ints, candidates: Ints) -> None:
        heaps.push_candidates(get_distances(rows[points], rows[candidates]), points, candidates)

    if exact or point_count <= _TREE_COUNT * _TILE_SIZE // 2 or neighbor_count >= _TILE_SIZE // 4:
        tiles = np.array_split(np.arange(point_count), -(-point_count // _TILE_SIZE))
        for candidate_tile in tiles:
            map_parallel(partial(search_block, candidates=candidate_tile), tiles)
    else:
        rng = np.random.default_rng(seed)
        for _ in range(_TREE_COUNT):
            leaves = _partition_points(get_distances, rows, np.arange(point_count), rng)
            map_parallel(lambda leaf: search_block(leaf, leaf), leaves)
    return heaps.to_sorted_neighbors()


def _partition_points(
    get_distances: DistanceBlockFunction, rows: Ints, points: Ints, rng: np.random.Generator
) -> list[Ints]:
    """Bisect `points` by their distances to two random pivot sets, until each leaf fits a tile."""
    if len(points) <= _TILE_SIZE:
        return [points]
    pivots = rng.choice(points, (2, _PIVOT_COUNT), replace=False)
    distances = get_distances(rows[points], rows[pivots.ravel()]).reshape(
        len(points), 2, _PIVOT_COUNT
    )
    margins = distances[:, 0].sum(axis=1) - distances[:, 1].sum(axis=1)
    partitions = np.array_split(points[np.argsort(margins, kind="stable")], 2)
    return [
        leaf
        for partition in partitions
        for leaf in _partition_points(get_distances, rows, partition, rng)
    ]


@in_place_kernel
def _push_candidates(
    new_distances: Floats, points: Ints, candidates: Ints, indices: Ints, distances: Floats
) -> None:
    """Push `new_distances` (points, candidates) into rows `points` of `indices`, `distances`.

    `candidates` has one row for all points, or one for each.
    Invariant: each row is a non-empty max-heap on (distance, index), with no duplicates and
    without its own point.
    """
    neighbor_count = indices.shape[1]
    for row in range(len(points)):
        point = points[row]
        heap_indices, heap_distances = indices[point], distances[point]
        row_candidates = candidates[min(row, len(candidates) - 1)]
        for column in range(len(row_candidates)):
            distance, candidate = new_distances[row, column], row_candidates[column]
            if distance > heap_distances[0] or candidate == point:
                continue
            if distance == heap_distances[0] and candidate > heap_indices[0]:
                continue
            is_rejected = False
            for slot in range(neighbor_count):  # No break, so that the loop vectorizes.
                is_rejected |= heap_indices[slot] == candidate
            if is_rejected:
                continue
            parent, child = 0, 1
            while child < neighbor_count:
                sibling = min(child + 1, neighbor_count - 1)
                if (heap_distances[sibling], heap_indices[sibling]) > (
                    heap_distances[child],
                    heap_indices[child],
                ):
                    child = sibling
                if (heap_distances[child], heap_indices[child]) < (distance, candidate):
                    break
                heap_distances[parent], heap_indices[parent] = (
                    heap_distances[child],
                    heap_indices[child],
                )
                parent, child = child, 2 * child + 1
            heap_distances[parent], heap_indices[parent] = distance, candidate
