"""Parsing of a tree topology from Newick, Nexus or Graphviz text."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from textnature.trees.labels import make_distinct_labels, make_phylip_labels
from textnature.trees.tokens import TokenError, resolve_taxon, split_commands, unquote_word
from textnature.utils.arrays import Ints

_DOT_TOKEN = re.compile(r'(?s)"(?:[^"\\]|\\.)*+"|--|[\w.]++|\S')
_NOT_BINARY = "is not a binary tree with a name on every leaf"


class TreeSyntaxError(Exception):
    """A malformed tree file. The message is a predicate that follows the file name."""


class _Graph(NamedTuple):
    edges: list[tuple[object, object]]
    names: dict[object, str]


def parse_tree(text: str, ids: Sequence[str]) -> Ints:
    """The first tree in `text`, as the search's array of parents in which leaf i is `ids[i]`."""
    is_dot = re.match(r"\s*(strict\s+)?graph\b", text)
    edges, names = _parse_dot(text) if is_dot else _parse_newick(text)
    neighbors: dict[object, list[object]] = defaultdict(list)
    for source, neighbor in edges:
        neighbors[source].append(neighbor)
        neighbors[neighbor].append(source)
    leaves = [node for node in neighbors if len(neighbors[node]) == 1 and names.get(node)]
    leaf_indices = dict(
        zip(leaves, _match_leaves([names[leaf] for leaf in leaves], ids), strict=True)
    )

    parents = np.full(2 * len(ids) - 2, -1)
    visited = {leaves[0]}
    next_inner_index = len(ids)
    queue = [(neighbors[leaves[0]][0], leaves[0], leaf_indices[leaves[0]])]
    for node, previous, parent in queue:
        children = [neighbor for neighbor in neighbors[node] if neighbor != previous]
        if node in visited or len(children) > 2 or not (children or node in leaf_indices):
            raise TreeSyntaxError(_NOT_BINARY)
        visited.add(node)
        if len(children) != 1:  # Skip nodes of degree 2, such as a root.
            node_index, next_inner_index = (
                (next_inner_index, next_inner_index + 1)
                if children
                else (leaf_indices[node], next_inner_index)
            )
            if node_index == len(parents):  # Too many inner nodes.
                raise TreeSyntaxError(_NOT_BINARY)
            parents[node_index], parent = parent, node_index
        queue += [(neighbor, node, parent) for neighbor in children]
    if not visited.issuperset(leaves):
        raise TreeSyntaxError("is not a connected graph")
    return parents


def _match_leaves(names: list[str], ids: Sequence[str]) -> list[int]:
    """The index in `ids` of each name. Other programs change case, spaces and underscores."""
    for normalize in (str, _replace_underscores, lambda name: _replace_underscores(name).lower()):
        # A tree that another program built from our matrix has that file's labels.
        for labels in (ids, make_distinct_labels(ids), make_phylip_labels(ids)):
            label_indices = {normalize(label): index for index, label in enumerate(labels)}
            indices = [label_indices.get(normalize(name), -1) for name in names]
            if sorted(indices) == list(range(len(ids))):
                return indices
    if unmatched := sorted(set(names) ^ set(ids)):
        raise TreeSyntaxError(f"and the documents differ on {unmatched[0][:60]!r}")
    raise TreeSyntaxError("has two leaves of the same name")


def _replace_underscores(name: str) -> str:
    return name.replace("_", " ")


def _parse_newick(text: str) -> _Graph:
    """A Nexus file has the tree after TREE name =, and may number or TRANSLATE its leaves."""
    commands = (list(chain.from_iterable(lines)) for lines in split_commands(text, "(),:="))
    try:
        tokens = next(commands, None)
        if tokens is None:
            raise TreeSyntaxError("is empty")
        if tokens[0].upper() == "#NEXUS":
            return _parse_nexus(commands)
    except TokenError as error:
        raise TreeSyntaxError(str(error)) from None
    return _parse_brackets(tokens, unquote_word)


def _parse_nexus(commands: Iterator[list[str]]) -> _Graph:
    taxa: list[str] = []
    translation: dict[str, str] = {}

    def resolve_leaf(token: str) -> str:
        return resolve_taxon(translation.get(unquote_word(token), token), taxa)

    for name, *tokens in commands:
        if name.upper() == "TAXLABELS":
            taxa = list(map(unquote_word, tokens))
        elif name.upper() == "TRANSLATE":
            translation = dict(zip(map(unquote_word, tokens[::3]), tokens[1::3], strict=False))
        elif name.upper() in ("TREE", "UTREE") and "=" in tokens:
            return _parse_brackets(tokens[tokens.index("=") + 1 :], resolve_leaf)
    raise TreeSyntaxError("has no TREE command")


def _parse_brackets(tokens: list[str], resolve_leaf: Callable[[str], str]) -> _Graph:
    graph = _Graph([], {})
    open_nodes: list[int] = []
    for node, (previous_token, token) in enumerate(pairwise(["(", *tokens])):
        if token in ",)" and not open_nodes:
            raise TreeSyntaxError(f"has a {token} without its partner")
        if previous_token in ("(", ","):
            graph.edges.extend((parent, node) for parent in open_nodes[-1:])
            if token == "(":
                open_nodes.append(node)
            elif token not in ",:)":
                graph.names[node] = resolve_leaf(token)
        elif token == "(":
            raise TreeSyntaxError("lacks a comma before a (")
        if token == ")":
            open_nodes.pop()
    if open_nodes:
        raise TreeSyntaxError("has a ( without its partner")
    return graph


def _parse_dot(text: str) -> _Graph:
    """Parse a Graphviz graph, ignoring dotted edges, which CompLearn uses for annotations."""
    graph = _Graph([], {})
    for nodes, attributes in _iter_dot_statements(text):
        if attributes.get("style") != "dotted":
            graph.edges.extend(pairwise(nodes))
        if len(nodes) == 1 and "label" in attributes:
            graph.names[nodes[0]] = attributes["label"]
    return graph


def _iter_dot_statements(text: str) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Each node or chain of edges, with the attributes in the brackets after it."""
    nodes: list[str] = []
    attributes: dict[str, str] = {}
    tokens = ["", "", *_DOT_TOKEN.findall(text)]
    in_brackets = False
    for key, previous_token, token in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token in ("[", "]"):
            in_brackets = token == "["
        elif in_brackets:
            if previous_token == "=":
                attributes[key] = _unquote_dot_token(token)
        elif token != "--":
            if previous_token != "--":
                yield nodes, attributes
                nodes = []
                attributes = {}
            nodes.append(_unquote_dot_token(token))
    yield nodes, attributes


def _unquote_dot_token(token: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        return {"n": "\n", "r": "\r"}.get(match[1], match[1])

    return html.unescape(re.sub(r"\\(.)", unescape, token[1:-1])) if token[0] == '"' else token
