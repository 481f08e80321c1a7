"""The tree of a set of documents, with its scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from textnature.exceptions import InputError
from textnature.io.sources.decoding import UnreadableError, decode_bytes
from textnature.linalg.distance_matrix import Distances
from textnature.linalg.ordering import compute_canonical_order
from textnature.metrics.trees import compute_clustering_error, compute_dendrogram_silhouette
from textnature.trees.building import TreeMethod, build_tree, check_leaf_count
from textnature.trees.cost import center_distances, compute_quartet_bounds, compute_quartet_cost
from textnature.trees.layout import Layout, compute_layout
from textnature.trees.newick import format_newick
from textnature.trees.parsing import TreeSyntaxError, parse_tree
from textnature.trees.rooting import root_tree
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats, Ints
from textnature.utils.frames import format_html_paragraph
from textnature.utils.seeds import check_seed


@dataclass(frozen=True, eq=False)
class TreeResult:
    """A tree of documents, with its scores.

    Attributes
    ----------
    tree : Tree
        Leaf i is `ids[i]`, with the label `labels[i]` if there are labels.
    measure_description : str
        How the distances were measured.
    method : {"quartet", "nj", "given"}
        How the tree was obtained.
    cost, score : float
        The quartet cost, and S(T), which scales it to [0, 1].
    score_estimated : bool
        Whether the bounds that scale S(T) were estimated from a sample of quartets.
    arbitrary : bool
        Whether all trees fit the distances equally well.
    clustering_error : int or None
        None unless there are at least two distinct labels.
    dsc : float or None
        The dendrogram silhouette coefficient; None like `compute_clustering_error`.
    support : ndarray of shape (nodes,) or None
        The fraction of replicate trees that contain the branch above each node.
    """

    tree: Tree
    ids: tuple[str, ...]
    labels: tuple[str | None, ...] | None
    measure_description: str
    method: TreeMethod | Literal["given"]
    cost: float
    score: float
    score_estimated: bool
    arbitrary: bool
    clustering_error: int | None
    dsc: float | None
    support: Floats | None = None

    @cached_property
    def newick(self) -> str:
        """The tree in Newick format, with branch support if it was computed."""
        return format_newick(self.tree, self.ids, self.support)

    @cached_property
    def layout(self) -> Layout:
        return compute_layout(self.tree)

    def to_linkage(self) -> Floats:
        """Convert the tree to a SciPy linkage matrix.

        Returns
        -------
        ndarray of shape (leaves - 1, 4)
            The height of each merge is its leaf count.
        """
        tree = self.tree
        sizes = tree.sizes[tree.leaf_count :]
        sort_order = np.argsort(sizes, kind="stable")
        node_indices = np.concatenate(
            [np.arange(tree.leaf_count), tree.leaf_count + np.argsort(sort_order)]
        )
        return np.column_stack([node_indices[tree.joins], sizes, sizes])[sort_order].astype(
            np.float64
        )

    def _repr_html_(self) -> str:
        return format_html_paragraph(f"{self.title}:", "; ".join(self.caption_parts))

    @property
    def title(self) -> str:
        kind = {"quartet": "Quartet", "nj": "Neighbour-joining", "given": "Given"}[self.method]
        return f"{kind} tree of {len(self.ids):,} documents"

    @property
    def caption_parts(self) -> list[str]:
        """Short phrases for a caption."""
        estimated = " (estimated)" if self.score_estimated else ""
        facts = [self.measure_description, f"S(T) = {self.score:.3f}{estimated}"]
        if self.arbitrary:
            facts.append("arbitrary, as any tree fits these distances")
        if self.dsc is not None:
            facts += [f"clustering error {self.clustering_error:,}", f"DSC {self.dsc:.3f}"]
        return facts


def quartet_tree(
    distances: Distances, seed: int = 0, *, method: TreeMethod = "quartet"
) -> TreeResult:
    """Search for the unrooted binary tree of minimum quartet cost.

    Parameters
    ----------
    distances : Distances
        The distance matrix of the documents.
    seed : int, default=0
        Seed of the search.
    method : {"quartet", "nj"}, default="quartet"
        "nj" builds the neighbor-joining tree instead, and scores it in the same way.

    Returns
    -------
    TreeResult
        The best tree found, with its scores.

    Raises
    ------
    InputError
        If the document count or `seed` is out of range.

    Examples
    --------
    >>> from textnature import distances
    >>> tree = quartet_tree(distances(["cats purr", "rain fell", "cats purred", "rain falls"]))
    >>> tree.tree.sizes[tree.tree.parents[0]].item(), round(tree.score)
    (2, 1)
    """
    return _build_and_score(
        distances, lambda values, _: build_tree(values, method, seed), method, seed
    )


def score_tree_file(distances: Distances, path: Path, seed: int = 0) -> TreeResult:
    """The tree in a Newick, Nexus or Graphviz file, scored against `distances`."""

    def read_tree(values: Floats, leaf_order: Ints) -> Tree:
        try:
            text, _ = decode_bytes(path.read_bytes())
            return root_tree(
                parse_tree(text, [distances.ids[row] for row in leaf_order]),
                center_distances(values),
            )
        except (OSError, UnreadableError) as error:
            raise InputError(
                f"Cannot read {path} as text; pass a Newick, Nexus or Graphviz file."
            ) from error
        except TreeSyntaxError as error:
            raise InputError(f"{path} {error}; pass a binary tree of these documents.") from None

    return _build_and_score(distances, read_tree, "given", seed)


def _build_and_score(
    distances: Distances,
    build: Callable[[Floats, Ints], Tree],
    method: TreeMethod | Literal["given"],
    seed: int,
) -> TreeResult:
    """`build` receives the distances in canonical order, and that permutation."""
    check_seed(seed)
    check_leaf_count(len(distances))
    leaf_order = compute_canonical_order(distances)
    values = distances.values[np.ix_(leaf_order, leaf_order)].astype(np.float64)
    tree = build(values, leaf_order)
    cost = compute_quartet_cost(tree, values)
    bounds = compute_quartet_bounds(values, seed)
    tree = tree.relabel_leaves(leaf_order)
    labels = distances.labels or ()
    has_labels = len(set(labels) - {None}) > 1
    return TreeResult(
        tree=tree,
        ids=distances.ids,
        labels=distances.labels,
        measure_description=distances.describe(),
        method=method,
        cost=cost,
        score=bounds.score(cost),
        score_estimated=bounds.estimated,
        arbitrary=bounds.is_tied and len(values) > 3,
        clustering_error=compute_clustering_error(tree, labels) if has_labels else None,
        dsc=compute_dendrogram_silhouette(tree, labels) if has_labels else None,
    )
