"""Tree construction from a distance matrix."""

from typing import Literal, TypeAlias

from textnature.exceptions import InputError
from textnature.trees.cost import center_distances
from textnature.trees.joining import join_neighbors
from textnature.trees.rooting import root_tree
from textnature.trees.search import search_tree
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats

TreeMethod: TypeAlias = Literal["quartet", "nj"]

MAX_LEAVES = 2_000


def check_leaf_count(leaf_count: int, source_name: str = "The input") -> None:
    if leaf_count < 2:
        raise InputError(f"{source_name} has fewer than two documents; a tree needs two or more.")
    if leaf_count > MAX_LEAVES:
        raise InputError(
            f"{source_name} has {leaf_count:,} documents and a tree holds at most {MAX_LEAVES:,}; "
            "draw them with 'textnature map', or take a sample."
        )


def build_tree(distances: Floats, method: TreeMethod, seed: int, effort: float = 1.0) -> Tree:
    """Build a tree from `distances`, which should be in canonical order: row order breaks ties."""
    centered = center_distances(distances)
    # Centering changes the neighbor-joining criterion by a constant only.
    parents = (
        search_tree(centered, seed, effort) if method == "quartet" else join_neighbors(centered)
    )
    return root_tree(parents, centered)
