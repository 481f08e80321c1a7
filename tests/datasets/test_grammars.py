from collections import Counter
from itertools import product
from math import inf, log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.datasets.grammars.groups import generate_corpus
from textnature.datasets.grammars.notation import encode_terminal, parse_grammar, read_grammar
from textnature.datasets.grammars.paper import build_paper_grammar
from textnature.exceptions import InputError

# Several rules to a line, as when a table is pasted.
TABLE_4 = """
1 SS : S .123456
v S : a A0      1-v S : b B0
0.5 A0 : c D2   0.5 A0 : d E2   0.5 B0 : k G2   0.5 B0 : l H2
0.5 D2 : e D0   0.5 D2 : f D1   0.5 E2 : g E0   0.5 E2 : h E1
0.5 G2 : m G0   0.5 G2 : n G1   0.5 H2 : o H0   0.5 H2 : p H1
w D0 : r        1-w D0 : s      0.5 D1 : t      0.5 D1 : u
0.5 E0 : w      0.5 E0 : x      0.5 E1 : z      0.5 E1 : @
0.5 G0 : A      0.5 G0 : B      0.5 G1 : C      0.5 G1 : D
0.5 H0 : E      0.5 H0 : F      0.5 H1 : G      0.5 H1 : H
"""


def enumerate_sentences(grammar, values, symbol=None):
    """Every sentence of a finite grammar with its probability, by enumeration."""
    symbol = symbol or grammar.rules[0].head
    rules = [rule for rule in grammar.rules if rule.head == symbol]
    if not rules:
        return {encode_terminal(symbol).decode(): 1.0}
    sentences = Counter()
    for rule in rules:
        for parts in product(
            *(enumerate_sentences(grammar, values, child).items() for child in rule.body)
        ):
            probability = rule.constant + rule.sign * values.get(rule.parameter, 0)
            for _, factor in parts:
                probability *= factor
            sentences["".join(text for text, _ in parts)] += probability
    return dict(sentences)


def test_default_grammar_equals_table_4():
    values = {"v": 0.2, "w": 0.3}
    assert enumerate_sentences(build_paper_grammar(), values) == enumerate_sentences(
        parse_grammar(TABLE_4), values
    )
    assert enumerate_sentences(build_paper_grammar(), {"v": 0.5, "w": 0.5})["acft.123456"] == 1 / 16


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("context", [1, 3, 4, 6])
def test_entropies_and_divergences_equal_sums_over_sentences(context, reuse):
    grammar = build_paper_grammar(context, reuse).with_settings([] if reuse else ["w=0.5,0.1,0.9"])
    generated = generate_corpus(grammar, per_group=1, size=500)
    languages = {
        group.label: enumerate_sentences(grammar, group.values) for group in generated.groups
    }
    for group, text, bits in zip(
        generated.groups, generated.corpus.texts, generated.entropies, strict=True
    ):
        distribution = languages[group.label]
        assert len(distribution) == 2 ** (context + 1)
        assert group.entropy == pytest.approx(-sum(p * log2(p) for p in distribution.values()))
        for label, other in languages.items():
            expected = sum(p * log2(p / other[sentence]) for sentence, p in distribution.items())
            assert group.divergence[label] == pytest.approx(expected)
        if text.isascii():
            *complete_sentences, prefix = text.split(".123456")
            expected = -sum(
                log2(distribution[f"{sentence}.123456"]) for sentence in complete_sentences
            )
            expected -= log2(
                sum(p for sentence, p in distribution.items() if sentence.startswith(prefix))
            )
            assert bits == pytest.approx(expected)


@pytest.mark.parametrize("context", [1, 2, 5])
def test_reused_terminals_hide_labels_from_shorter_contexts(context):
    def count_ngrams(v, length):
        counts = Counter()
        for sentence, probability in enumerate_sentences(
            build_paper_grammar(context, True), {"v": v}
        ).items():
            for offset in range(len(sentence) - length + 1):
                counts[sentence[offset : offset + length]] += probability
        return dict(counts)

    assert count_ngrams(0.1, context) == pytest.approx(count_ngrams(0.4, context))
    assert count_ngrams(0.1, context + 1) != pytest.approx(count_ngrams(0.4, context + 1))


def test_texts_follow_probabilities_and_seed():
    generated = generate_corpus(build_paper_grammar(), per_group=1, size=220_000)
    frequencies = [text.count("a") / 20_000 for text in generated.corpus.texts]
    assert frequencies == pytest.approx([1 / 4, 1 / 5, 1 / 6], abs=0.01)
    assert generate_corpus(build_paper_grammar(), seed=1) == generate_corpus(
        build_paper_grammar(), seed=1
    )
    assert not {*generate_corpus(build_paper_grammar()).corpus.texts} & {
        *generate_corpus(build_paper_grammar(), seed=1).corpus.texts
    }


def test_recursive_grammar_has_geometric_entropy():
    [group] = generate_corpus(parse_grammar("1/2 S : a S \n 1/2 S : b")).groups
    assert group.entropy == pytest.approx(2)


def test_divergence_is_infinite_for_unsupported_sentence():
    mixed, pure = generate_corpus(parse_grammar("v = 0.5, 1 \n v S : a \n 1-v S : b")).groups
    assert (mixed.divergence["B"], pure.divergence["A"]) == (inf, 1)


def test_parser_accepts_quotes_comments_and_empty_bodies():
    grammar = parse_grammar('# Title\n1 S: "S" " :#\\n" Nothing é # note\n1 Nothing :')
    assert generate_corpus(grammar, 1, 13).corpus.texts == ("S :#\néS :#\n",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rule"),
        ("1 S : a\nS : a", "Line 2 .* not a rule"),
        ("1 S : a : b", "not a rule"),
        ("1 S -> a", "not a rule"),
        ('1 S : "a', "open quote"),
        ('1 S : "\\ud800"', "unknown escape"),
        ("1.5 S : a", "from 0 to 1"),
        ("1/0 S : a", "from 0 to 1"),
        ("0.5 S : a\n0.4 S : b", "add up to 0.9"),
        ("1 S : a BO\n1 B0 : b", "no rule leads to B0"),
        ("v S : a\n1-v S : b", "v has no value"),
        ("u = 1\n1 S : a", "uses u"),
        ("u = 1,1\nv = 1,1,1\nu S : T\nv T : a", "2 values for 3 groups"),
        ("1 S : a S", "S never ends"),
        ("0.5 S : a\n0.5 S : T\n1 T : b T", "T never ends"),
        ("v = 0.5, 1\nv S : a S\n1-v S : b", "v=1, S never ends"),
        ("0.5 S : S S\n0.5 S : a", "sentences never end"),
        ("0.9 S : S S\n0.1 S : a", "sentences never end"),
        ("0.99999 S : S " + "a" * 400 + "\n0.00001 S : b", "over 1,000,000 symbols"),
        ("1 S :", "under one byte"),
        ("".join(f"1 N{i} : N{i + 1} N{i + 1}\n" for i in range(1100)), "sentences never end"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_grammar_raises_with_cause(text, message):
    with pytest.raises(InputError, match=message):
        generate_corpus(parse_grammar(text))


def test_missing_or_oversized_file_raises(tmp_path):
    (tmp_path / "large").write_bytes(b"#" * 2_000_001)
    for name, message in [("missing", "Cannot read"), ("large", "limit")]:
        with pytest.raises(InputError, match=message):
            read_grammar(tmp_path / name)


TOKENS = ["1", "0.5", "0", "v", "1-v", "S", "T", ":", "a", "é", '"', "\\", "#", "=", ",", "\n"]


@given(st.sampled_from(["", "1 S : ", "0.5 S : a\n0.5 S : "]), st.lists(st.sampled_from(TOKENS)))
def test_arbitrary_grammar_generates_texts_or_raises_input_error(start, tokens):
    try:
        generated = generate_corpus(parse_grammar(start + " ".join(tokens)), 1, 50)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(47 <= len(text.encode()) <= 50 for text in generated.corpus.texts)
