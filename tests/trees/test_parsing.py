import contextlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature import Distances, InputError, quartet_tree
from textnature.api.tree import score_tree_file
from textnature.cli.app import run
from textnature.output.matrices import write_matrix
from textnature.output.trees import write_tree
from textnature.trees.parsing import TreeSyntaxError, parse_tree

IDS = ("a", "b", "c d", "e")


def make_distances(ids):
    points = np.random.default_rng(0).random((len(ids), 3))
    return Distances(np.abs(points[:, None] - points).sum(axis=2), tuple(ids))


ID_STRATEGY = st.text("abA~2 _'\"\\&;:,()[]=-{}né$%", min_size=1, max_size=6)


@given(
    st.lists(ID_STRATEGY, min_size=2, max_size=9, unique=True),
    st.sampled_from([".nwk", ".nex", ".dot"]),
)
def test_tree_file_round_trip_preserves_cost(tmp_path_factory, ids, suffix):
    path = tmp_path_factory.mktemp("tree") / f"tree{suffix}"
    written = quartet_tree(make_distances(ids))
    write_tree(written, path)
    read = score_tree_file(make_distances(ids), path)
    # On random distances, no two trees cost the same.
    assert read.cost == pytest.approx(written.cost)


@pytest.mark.parametrize(
    "text",
    [
        "((a:0.1,c_d:2e-3)95:1,(b,e)[&x=1]:1)root:0;\n(a,b);",
        "(a,'c d',((b,e)));",
        "(A,C_D,[a [nested] comment]\r\n(B,E));",
        "(a,c_d~3,(b,e));",  # From PHYLIP, with the labels of our matrix.
        "#NEXUS begin taxa; taxlabels e a b c_d; end; begin trees; tree t = (2,4,(b,1)); end;",
        "#NEXUS\nbegin trees;\ntranslate 1 a, 2 b, 3 'c d', 4 e;\ntree t = [&U] (1,3,(2,4));\nend;",
        'graph "tree" {\nlabel="S(T)=0.9";\n0 [label="a"];\n1 [label="b"]\n2 [label="c d"];\n'
        '3 [label="e"];\n4 [label=""];\n0 -- 4 [weight="2"];\n2 -- 4\n4 -- 5 -- 1\n3 -- 5\n'
        'i0 [label="note"];\n0 -- i0 [style="dotted"];\n}',
    ],
)
def test_parser_accepts_third_party_files(text):
    # Rooted at a: "c d" is a child of the first inner node, and b and e are siblings.
    parents = parse_tree(text, IDS)
    assert parents[parents[2]] == 0
    assert parents[1] == parents[3] != parents[2]


def test_numeric_taxon_label_takes_precedence_over_index():
    text = "#NEXUS begin taxa; taxlabels 3 1 2 x; end; begin trees; tree t = (1,2,(3,4)); end;"
    parents = parse_tree(text, ("1", "2", "3", "x"))
    assert parents[2] == parents[3] != parents[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a,b,c_d,e);", "not a binary"),
        ("((a,b),(c_d,(e,)));", "not a binary"),
        ("((a,b),(c_d,x));", "differ on"),
        ("((a,b),('c d',(e,e)));", "same name"),
        ("((a,b),(c_d,e);", "without its partner"),
        ("", "is empty"),
    ],
)
def test_malformed_tree_raises_error(tmp_path, text, cause):
    with pytest.raises(TreeSyntaxError, match=cause):
        parse_tree(text, IDS)
    (tmp_path / "t.nwk").write_text(text)
    with pytest.raises(InputError, match=r"t\.nwk"):
        score_tree_file(make_distances(IDS), tmp_path / "t.nwk")


TOKENS = ["(", ")", ",", ";", ":", "'", '"', "[", "]", "a", "b", "--", " ", "=", "label"]


@given(st.sampled_from(["", "graph{", "#NEXUS;tree t="]), st.lists(st.sampled_from(TOKENS)))
def test_arbitrary_text_parses_or_raises_syntax_error(prefix, tokens):
    with contextlib.suppress(TreeSyntaxError):
        assert sorted(parse_tree(prefix + "".join(tokens), "ab"))[0] == -1


def test_tree_command_scores_given_tree(tmp_path, capsys):
    write_matrix(make_distances(IDS), tmp_path / "m.csv")
    scores = []
    for tree in ("(a,b,(c_d,e));", "(a,e,(c_d,b));", "(a,c_d,(b,e));"):
        (tmp_path / "t.nwk").write_text(tree)
        assert run(["tree", f"{tmp_path}/m.csv", "--given", f"{tmp_path}/t.nwk", "--json"]) == 0
        scores.append(json.loads(capsys.readouterr().out)["score"])
    assert (min(scores), max(scores)) == pytest.approx((0, 1), abs=1e-9)
