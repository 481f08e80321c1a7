import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.text.stems import stem_terms
from textnature.text.tokenizer import tokenize

FAMILY = "👩\u200d👩\u200d👧"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C#/F# and g++11 i+++j issue#4", "c++ c# f# and g++ 11 i j issue 4"),
        ("5G 401k col·legi", "5g 401k col·legi"),
        (
            f"ok❤\ufe0fyes!👍🏽{FAMILY}🇸🇪🇫🇷 1\ufe0f\u20e3 ©",
            f"ok ❤\ufe0f yes 👍🏽 {FAMILY} 🇸🇪 🇫🇷 1\ufe0f\u20e3",
        ),
        ("L’enseignant qu'il dell'acqua", "l enseignant qu il dell acqua"),
        ("aujourd'hui don't o'clock all's", "aujourd'hui don't o'clock all's"),
        ("학교에서는 고양이 고양이가 iPhone을", "학교 에서 는 고양이 고양이 가 iphone 을"),
    ],
)
def test_extended_tokens(text, expected):
    words = tokenize([text], extended=True)
    indices = words.term_indices[words.token_ids]
    assert [words.terms[index] for index in indices if index >= 0] == expected.split()


@given(st.lists(st.text("Cla1+#·' 😀\ufe0f\u20e3\u200d학은", max_size=20), max_size=4))
def test_extended_tokens_round_trip_and_never_start_with_a_variation_selector(texts):
    words = tokenize(texts, extended=True)
    assert words.encode() == [text.encode() for text in texts]
    assert not any(term.startswith("\ufe0f") for term in words.terms)


def test_stems_follow_each_language_and_merge_emoji_variants():
    stems = stem_terms(["running", "facturas", "👍🏽", "❤\ufe0f"], ["en", "es"])
    assert stems == ["run", "factur", "👍", "❤"]
