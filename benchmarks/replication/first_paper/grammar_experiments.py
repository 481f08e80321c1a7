"""The first paper's experiments on texts from a grammar."""

from collections.abc import Iterator, Sequence

from benchmarks.replication.cache import load_or_compute
from benchmarks.replication.first_paper.experiments import score_projections
from textnature.api.tree import quartet_tree
from textnature.datasets.grammars.groups import generate_corpus
from textnature.datasets.grammars.paper import build_paper_grammar
from textnature.experiments.distortion_grid.plan import ORDERS
from textnature.experiments.distortion_grid.running import iter_distance_matrices
from textnature.linalg.distance_matrix import Distances
from textnature.measures.registry import Measure
from textnature.text.batch import TextBatch

TREE_SEEDS = {"ppmd": 40, "ppm": 200}
MAP_SEEDS = {"ppmd": 8, "ppm": 20}
MAP_ORDERS = (2, 4, 6)
FIGURES_CONTEXT = 4


def score_trees(
    compressor: str, context: int, reuse_terminals: bool
) -> list[list[tuple[int, float]]]:
    """(seeds, ORDERS): the clustering error and the DSC of 12 texts."""
    seed_count = TREE_SEEDS[compressor]

    def score_seed(seed: int) -> list[tuple[int, float]]:
        trees = map(
            quartet_tree, _compute_matrices(compressor, ORDERS, context, reuse_terminals, 4, seed)
        )
        return [(tree.clustering_error, tree.dsc) for tree in trees]

    inputs = [compressor, context, reuse_terminals, ORDERS, seed_count]
    return load_or_compute(
        "grammar-trees", inputs, lambda: list(map(score_seed, range(seed_count)))
    )


def score_maps(compressor: str, reuse_terminals: bool) -> list[list[dict[str, float]]]:
    """(seeds, MAP_ORDERS): the silhouette of 90 texts on each kind of projection."""
    seed_count = MAP_SEEDS[compressor]

    def score_seed(seed: int) -> list[dict[str, float]]:
        distance_matrices = _compute_matrices(
            compressor, MAP_ORDERS, FIGURES_CONTEXT, reuse_terminals, 30, seed
        )
        return list(map(score_projections, distance_matrices))

    inputs = [compressor, FIGURES_CONTEXT, reuse_terminals, MAP_ORDERS, seed_count]
    return load_or_compute("grammar-maps", inputs, lambda: list(map(score_seed, range(seed_count))))


def _compute_matrices(
    compressor: str,
    orders: Sequence[int],
    context: int,
    reuse_terminals: bool,
    cluster_size: int,
    seed: int,
) -> Iterator[Distances]:
    corpus = generate_corpus(
        build_paper_grammar(context, reuse_terminals), cluster_size, seed=seed
    ).corpus
    measures = [Measure(compressor, order) for order in orders]
    return iter_distance_matrices(
        corpus, TextBatch.from_corpus(corpus), measures, length_correction=False
    )
