"""Views of a clustering: a map, each document's nearest neighbors, and a tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from textnature.api.clustering_result import Clustering
from textnature.api.tree import TreeResult, quartet_tree
from textnature.api.tree_support import add_branch_support
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.corpus.corpus import Corpus
from textnature.feature_extraction.counts import get_unique_indices
from textnature.linalg.distance_matrix import Distances
from textnature.linalg.vectors import normalize_rows
from textnature.manifold.projections import project_points
from textnature.measures.pairwise import CosineDistance, PairwiseDistance
from textnature.neighbors import find_nearest_neighbors
from textnature.stats.sampling import extract_middle
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints
from textnature.utils.progress import track_stage

TREE_DOCUMENT_RANGE = range(3, 101)
NEIGHBOR_COUNT = 6

# Above this document count, a neighbor search by compression would dominate the run time.
_MAX_COMPRESSED_DOCUMENTS = 2000
# Every replicate refits the measure, so both the replicate count and the text length are bounded.
_REPLICATE_COUNT = 20
_MAX_SUPPORT_CHARACTERS = 1_000_000


@dataclass(frozen=True, eq=False)
class Views:
    """Arrays have a row for each document, in input order."""

    # (documents, 2): map coordinates.
    points: Floats
    # (documents, up to NEIGHBOR_COUNT): row indices, nearest first.
    neighbor_indices: Ints
    # Both None unless the number of documents is in TREE_DOCUMENT_RANGE.
    distances: Distances | None = None
    tree: TreeResult | None = None


def make_views(
    corpus: Corpus,
    texts: TextBatch,
    clustering: Clustering,
    fit: Callable[[TextBatch], PairwiseDistance],
    seed: int,
) -> Views:
    """`fit` fits the clustering's measure; branch support calls it on subsamples of the texts."""
    space = clustering.distance
    inverse_indices = get_unique_indices(texts)
    points = ReducedFeatures.from_pairwise(space, texts.unique_rows)
    coordinates = _project_points(points, len(clustering.groups), seed)[inverse_indices]
    if len(points) > _MAX_COMPRESSED_DOCUMENTS and space.vectors is None:
        space = CosineDistance(points.vectors[inverse_indices])
    # Exact duplicates are sorted by id, so that the result is independent of the input order.
    id_order = np.array(sorted(range(len(corpus)), key=corpus.ids.__getitem__))
    sort_order = id_order[np.argsort(texts.digests[id_order], kind="stable")]
    with track_stage("Finding neighbours"):
        sorted_neighbors = find_nearest_neighbors(
            space.compute_block, sort_order, NEIGHBOR_COUNT, seed=seed
        )
    neighbors = sort_order[sorted_neighbors.indices][np.argsort(sort_order)]
    if len(corpus) not in TREE_DOCUMENT_RANGE:
        return Views(coordinates, neighbors)
    distances = Distances(
        space.compute_matrix(np.arange(len(corpus))),
        corpus.ids,
        corpus.labels if any(corpus.labels) else None,
        measure=clustering.choice.measure,
        length_corrected=clustering.length_corrected,
    )
    if clustering.choice.measure == "embedding":
        # Each replicate would run the encoder again, and the user's vectors cannot be resampled.
        return Views(coordinates, neighbors, distances, quartet_tree(distances, seed))
    max_length = _MAX_SUPPORT_CHARACTERS // len(texts)
    excerpts = TextBatch([extract_middle(text, max_length) for text in texts.strings], texts.binary)
    tree = add_branch_support(quartet_tree(distances, seed), excerpts, fit, _REPLICATE_COUNT, seed)
    return Views(coordinates, neighbors, distances, tree)


def _project_points(points: ReducedFeatures, cluster_count: int, seed: int) -> Floats:
    """The leading components get half the weight, or every rare word forms an isolated cluster."""
    vectors = normalize_rows(
        np.hstack([points.vectors, normalize_rows(points.vectors[:, : cluster_count + 1])])
    )
    return project_points(CosineDistance(vectors).compute_block, np.arange(len(points)), seed=seed)
