"""Each text's nearest neighbors under a measure, exactly or from candidate pairs."""

import hashlib
from functools import partial
from typing import cast

import numpy as np

from textnature.measures.candidates import count_candidates, find_candidate_pairs
from textnature.measures.compression_distance import NcdDistance
from textnature.measures.pairwise import PairwiseDistance
from textnature.measures.registry import Measure
from textnature.measures.tiles import Tile, Tiling
from textnature.neighbors import NeighborHeaps, Neighbors
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Ints
from textnature.utils.tasks import Scheduler

# With fewer texts than this for each candidate, an approximate search saves too little.
_MIN_TEXTS_PER_CANDIDATE = 8
# Neighbor lists take 32 bytes an entry for both sides of a tile, and a tile 8 bytes a cell.
_MIN_SIDE_PER_NEIGHBOR = 4


def search_neighbors(
    texts: TextBatch,
    measure: Measure,
    distance: PairwiseDistance,
    tie_order: Ints,
    neighbor_count: int,
    approximate: bool = False,
    scheduler: Scheduler = None,
) -> Neighbors:
    """`distance` is `measure` on `texts`. Ties go to the row that is first in `tie_order`.

    `approximate` needs a compressor. A point is a searched row's index in `tie_order`.
    """
    substitutes = _find_substitutes(texts, tie_order, neighbor_count)
    rows = tie_order[substitutes[tie_order] == tie_order]
    points = np.full(len(texts), -1)
    points[rows] = np.arange(len(rows))
    heaps = NeighborHeaps(len(rows), neighbor_count)
    candidate_count = count_candidates(neighbor_count)
    if approximate and len(rows) > _MIN_TEXTS_PER_CANDIDATE * candidate_count:
        ncd = cast("NcdDistance", distance)
        shuffled_rows = rows[np.argsort(texts.digests[rows], kind="stable")]
        pairs = find_candidate_pairs(
            [texts.encoded[row] for row in shuffled_rows], candidate_count, len(ncd.references) > 0
        )
        first_rows, second_rows = (shuffled_rows[indices] for indices in pairs)
        values = ncd.compute_pairs(first_rows, second_rows)
        heaps.push_pairs(values, points[first_rows], points[second_rows])
    else:
        tiling = Tiling(texts, measure, distance, scheduler, np.sort(rows))
        if tiling.uses_tasks and _MIN_SIDE_PER_NEIGHBOR * neighbor_count <= tiling.side:
            reduce = partial(_reduce_tile, points, len(rows), neighbor_count)
            key = neighbor_count, hashlib.sha256(points.tobytes()).hexdigest()
            for tile_points, nearest in tiling.reduce_tiles(reduce, key):
                heaps.push_candidates(nearest.distances, tile_points, nearest.indices)
        else:
            for tile in tiling.iter_tiles():
                _push_tile(heaps, tile, points[tile.rows], points[tile.columns])
    nearest = heaps.to_sorted_neighbors()
    row_points = points[substitutes]
    return Neighbors(rows[nearest.indices[row_points]], nearest.distances[row_points])


def _find_substitutes(texts: TextBatch, tie_order: Ints, neighbor_count: int) -> Ints:
    """Return (texts,): for each row, a row that has the same neighbors; itself, if it is searched.

    Of identical texts, only the first `neighbor_count + 1` can win a tie, and the last of these has
    the neighbors of all later ones.
    """
    sorted_rows = tie_order[np.argsort(texts.digests[tie_order], kind="stable")]
    digests = texts.digests[sorted_rows]
    last_searched = np.searchsorted(digests, digests) + neighbor_count
    substitutes = np.empty(len(texts), np.int64)
    substitutes[sorted_rows] = sorted_rows[np.minimum(np.arange(len(texts)), last_searched)]
    substitutes[texts.unique_rows] = texts.unique_rows
    return substitutes


def _push_tile(heaps: NeighborHeaps, tile: Tile, row_points: Ints, column_points: Ints) -> None:
    heaps.push_candidates(tile.values, row_points, column_points)
    if tile.rows is not tile.columns:
        heaps.push_candidates(tile.values.T, column_points, row_points)


def _reduce_tile(
    points: Ints, point_count: int, neighbor_count: int, tile: Tile
) -> tuple[Ints, Neighbors]:
    """Return the points of `tile`, and their nearest in it, padded as an empty heap is."""
    row_points = points[tile.rows]
    column_points = points[tile.columns]
    tile_points = np.union1d(row_points, column_points)
    heaps = NeighborHeaps(len(tile_points) + 1, neighbor_count)  # One point would have no heap.
    indices = (np.searchsorted(tile_points, part) for part in (row_points, column_points))
    _push_tile(heaps, tile, *indices)
    nearest = heaps.to_sorted_neighbors()
    padded_points = np.append(tile_points, [point_count, point_count])
    return tile_points, Neighbors(padded_points[nearest.indices[:-1]], nearest.distances[:-1])
