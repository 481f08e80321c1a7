from dataclasses import replace
from xml.etree import ElementTree

import dendropy
import numpy as np
import pydot
import pytest

from tests.trees import reference
from textnature.api.map import project_matrix
from textnature.api.tree import quartet_tree, score_tree_file
from textnature.figures.canvas import render_figure
from textnature.figures.map import render_map
from textnature.figures.palette import split_series
from textnature.figures.tree import render_tree
from textnature.linalg.distance_matrix import Distances
from textnature.output.trees import format_tree_lines, write_tree

NAMES = ("(a:b,'c')", "a_b c", "[x];", 'say "hi"', "$x$", "<b>&amp;", "back\\", "2", "日本\x1b")


def make_distances(size=9):
    names = (*NAMES, *map(str, range(10, 10 + size)))[:size]
    labels = tuple(["_$y$", "b", None][row % 3] for row in range(size))
    return Distances(reference.make_random_matrix(size, 0), names, labels)


def make_supported_tree(size=9):
    """Each branch's support is a hundredth of the leaves on its smaller side."""
    result = quartet_tree(make_distances(size))
    return replace(result, support=np.minimum(result.tree.sizes, size - result.tree.sizes) / 100)


@pytest.mark.parametrize("size", [2, 3, 4, 9])
@pytest.mark.parametrize(("suffix", "schema"), [(".nwk", "newick"), (".nex", "nexus")])
def test_dendropy_parses_the_same_tree(tmp_path, suffix, schema, size):
    result = make_supported_tree(size)
    path = tmp_path / f"t{suffix}"
    write_tree(result, path)
    parsed = dendropy.Tree.get(data=path.read_text("utf-8"), schema=schema)
    splits = set()
    for node in parsed.preorder_node_iter(lambda node: node.parent_node):
        side = frozenset(NAMES.index(leaf.taxon.label) for leaf in node.leaf_iter())
        splits.add(frozenset(range(size)) - side if 0 in side else side)
        assert node.is_leaf() or int(node.label) == min(len(side), size - len(side))
    assert splits == reference.get_splits(result.tree)
    assert len(parsed.seed_node.child_nodes()) == min(size, 3)


@pytest.mark.parametrize(("suffix", "schema"), [(".nwk", "newick"), (".nex", "nexus")])
def test_ids_that_differ_in_case_stay_distinct(tmp_path, suffix, schema):
    distances = Distances(reference.make_random_matrix(5, 0), ("a]é", "A]É", "A]é", "b", "B"))
    result = quartet_tree(distances)
    path = tmp_path / f"t{suffix}"
    write_tree(result, path)
    parsed = dendropy.Tree.get(data=path.read_text("utf-8"), schema=schema)
    assert sorted(parsed.taxon_namespace.labels()) == ["A]É", "A]é~2", "B", "a]é~3", "b~2"]
    assert "'b~2'[&textnature_id=b]" in path.read_text("utf-8")
    assert reference.get_splits(score_tree_file(distances, path).tree) == reference.get_splits(
        result.tree
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")
@pytest.mark.parametrize("size", [2, 9])
def test_graphviz_has_the_same_paths_and_escapes_names(tmp_path, size):
    result = make_supported_tree(size)
    write_tree(result, tmp_path / "t.dot")
    [graph] = pydot.graph_from_dot_file(tmp_path / "t.dot", encoding="utf-8")
    edges = np.zeros((2 * size - 2,) * 2)
    for edge in graph.get_edges():
        edges[int(edge.get_source()), int(edge.get_destination())] = 1
    paths = reference.shortest_path(edges, directed=False)[:size, :size]
    assert np.array_equal(paths, reference.compute_path_lengths(result.tree))
    labels = [graph.get_node(str(leaf))[0].get_label()[1:-1] for leaf in range(size)]
    escaped = [*NAMES[:3], r"say \"hi\"", "$x$", "<b>&amp;amp;", "back\\\\", *NAMES[7:]]
    assert labels == escaped[:size]


def test_terminal_tree_has_one_line_per_leaf():
    tree = reference.build_tree_from_tuples(((0, 1), (2, (3, 4))), 5)
    result = replace(
        quartet_tree(reference.make_named_distances(reference.make_random_matrix(5, 0))), tree=tree
    )
    assert list(format_tree_lines(result)) == [
        "─┬─┬─ d0",
        " │ └─ d1",
        " └─┬─ d2",
        "   └─┬─ d3",
        "     └─ d4",
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda: render_tree(make_supported_tree(), ".svg"), NAMES[:8]),
        (lambda: render_tree(make_supported_tree(61), ".svg"), NAMES[:8]),
        (lambda: render_map(project_matrix(make_distances()), ".svg"), NAMES[:8]),
        (lambda: render_map(project_matrix(make_distances(61)), ".svg"), ()),
    ],
    ids=["rows", "circle", "named map", "labelled map"],
)
def test_figure_text_is_not_parsed_as_markup(draw, expected):
    texts = {element.text for element in ElementTree.fromstring(draw()).iterfind(".//{*}text")}
    assert texts >= {*expected, "_$y$", "no label"}


@pytest.mark.parametrize(("suffix", "expected_count"), [(".png", 1), (".pdf", 1), (".svg", 0)])
def test_missing_glyphs_give_one_message(caplog, suffix, expected_count):
    render_figure(lambda figure: figure.text(0, 0, "a\U00012000\U00012001"), (1, 1), suffix)
    assert caplog.text.count("lack characters such as '\U00012000'") == expected_count


def test_legend_shows_a_leading_underscore_on_old_matplotlib(monkeypatch):
    from matplotlib.legend import Legend

    create_legend = Legend.__init__

    def create_filtered_legend(self, parent, handles, labels, **options):
        """Matplotlib 3.9's behavior."""
        pairs = [pair for pair in zip(handles, labels, strict=True) if not pair[1].startswith("_")]
        create_legend(self, parent, *zip(*pairs, strict=True), **options)

    monkeypatch.setattr(Legend, "__init__", create_filtered_legend)
    assert b">_$y$<" in render_tree(make_supported_tree(), ".svg")


@pytest.mark.parametrize(
    ("suffix", "magic"), [(".svg", b"<?xml"), (".pdf", b"%PDF"), (".png", b"\x89PNG")]
)
def test_figure_output_is_deterministic(suffix, magic):
    first, second = (render_tree(make_supported_tree(2), suffix) for _ in range(2))
    assert first.startswith(magic)
    assert first == second


def test_1500_identical_texts_can_be_drawn():
    result = quartet_tree(reference.make_named_distances(np.zeros((1500, 1500))))
    assert b"1,500 documents" in render_tree(result, ".svg")
    assert len(list(format_tree_lines(result))) == 1500


def test_series_cover_all_documents_with_distinct_styles():
    all_series = split_series([f"label {number}" for number in range(40)] + [None], 41)
    assert sorted(row for series in all_series for row in series.rows) == list(range(41))
    assert len({(series.color, series.marker) for series in all_series}) == len(all_series) == 32


def test_measuring_names_needs_no_bitmap_for_each(tmp_path, monkeypatch):
    from matplotlib.backends.backend_agg import RendererAgg

    calls = []
    original_init = RendererAgg.__init__
    monkeypatch.setattr(
        RendererAgg, "__init__", lambda *args: calls.append(1) or original_init(*args)
    )
    names = tuple(map(str, range(30)))
    write_tree(
        quartet_tree(Distances(reference.make_random_matrix(30, 0), names)), tmp_path / "t.svg"
    )
    assert 0 < len(calls) < 5
