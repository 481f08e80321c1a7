"""A tree as a Newick, Nexus or Graphviz file, as a figure, or as lines for a terminal."""

from collections.abc import Iterator
from pathlib import Path

from textnature.api.tree import TreeResult
from textnature.figures.canvas import FIGURE_SUFFIXES
from textnature.figures.tree import render_tree
from textnature.output.matrices.nexus import format_taxa_block
from textnature.output.suffixes import check_suffix
from textnature.storage.writing import write_file

# Graphviz reads backslashes and HTML entities in a label.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "&": "&amp;"})


def check_tree_path(path: Path) -> None:
    check_suffix(path, (*_TEXT_FORMATS, *FIGURE_SUFFIXES), "a tree")


def write_tree(result: TreeResult, path: Path) -> None:
    check_tree_path(path)
    suffix = path.suffix.lower()
    if suffix in FIGURE_SUFFIXES:
        write_file(path, render_tree(result, suffix))
    else:
        text = "".join(f"{line}\n" for line in _TEXT_FORMATS[suffix](result))
        write_file(path, text.encode(errors="surrogateescape"))


def format_tree_lines(result: TreeResult) -> Iterator[str]:
    """Yield one line per leaf in box-drawing characters, with support values on the branches."""
    tree = result.tree
    # Entries are (node, prefix of its first line, prefix of its other lines).
    stack = [(tree.root, "", "")]
    while stack:
        node, line, indent = stack.pop()
        if node < tree.leaf_count:
            yield f"{line}─ {result.ids[node]}"
            continue
        edge = "─"
        if result.support is not None and node != tree.root:
            edge = f"{100 * result.support[node]:.0f}"
        indent += " " * len(edge)
        left, right = tree.joins[node - tree.leaf_count]
        stack += [(right, f"{indent}└", f"{indent} "), (left, f"{line}{edge}┬", f"{indent}│")]


def _format_newick(result: TreeResult) -> Iterator[str]:
    yield result.newick


def _format_nexus(result: TreeResult) -> Iterator[str]:
    yield from format_taxa_block(result.ids)
    yield from ("BEGIN TREES;", f"  TREE textnature = [&U] {result.newick}", "END;")


def _format_graphviz(result: TreeResult) -> Iterator[str]:
    """Yield CompLearn's DOT format: leaves numbered from 0, internal nodes unlabeled."""
    tree = result.tree
    yield from ('graph "tree" {', f'label="S(T)={result.score:.6f}";')
    for leaf, name in enumerate(result.ids):
        yield f'{leaf} [label="{name.translate(_DOT_ESCAPES)}"];'
    for node in range(tree.leaf_count, tree.root):
        yield f'{node} [label="", shape=point];'
    edges = [edge for edge in enumerate(tree.parents[:-1].tolist()) if edge[1] != tree.root]
    for node, parent in [*edges, sorted(tree.joins[-1].tolist())]:
        label = ""
        if result.support is not None and node >= tree.leaf_count:
            label = f' [label="{100 * result.support[node]:.0f}"]'
        yield f"{node} -- {parent}{label};"
    yield "}"


_TEXT_FORMATS = {".nwk": _format_newick, ".dot": _format_graphviz, ".nex": _format_nexus}
