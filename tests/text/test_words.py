import unicodedata
from collections import Counter
from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.text.batch import TextBatch
from textnature.text.tokenizer import tokenize
from textnature.text.words import normalize_word

spaced_texts = st.lists(st.text("aAbß1é\u0301क\u093f'’ ,.\n😀\x00", max_size=30), max_size=5)


def get_token_strings(words):
    return [
        [words.token_strings[token] for token in words.token_ids[start:stop]]
        for start, stop in pairwise(words.starts)
    ]


def tokenize_reference(text):
    is_letter = [unicodedata.category(character)[0] in "LMN" for character in text] + [False]
    in_word = [
        is_letter[index]
        or (character in "'’" and index > 0 and is_letter[index - 1] and is_letter[index + 1])
        for index, character in enumerate(text)
    ]
    runs = groupby(range(len(text)), in_word.__getitem__)
    return [("".join(text[index] for index in run), is_word) for is_word, run in runs]


@given(spaced_texts)
def test_tokens_and_counts_match_reference(texts):
    words = tokenize(texts)
    expected = [tokenize_reference(text) for text in texts]
    assert get_token_strings(words) == [[token for token, _ in text] for text in expected]
    counts, terms = words.count_terms()
    punctuation, marks = words.count_punctuation()
    for row, text in enumerate(expected):
        actual = Counter(dict(zip(terms, counts.toarray()[row], strict=True)))
        assert actual == Counter(normalize_word(token) for token, is_word in text if is_word)
        assert words.word_counts[row] == actual.total()
        separators = "".join("".join(token.split()) for token, is_word in text if not is_word)
        assert Counter(dict(zip(marks, punctuation.toarray()[row], strict=True))) == Counter(
            separators
        )


@given(st.lists(st.text(max_size=30), max_size=5), st.booleans())
def test_encode_round_trips_any_text(texts, keep_punctuation):
    assert tokenize(texts, keep_punctuation).encode() == [text.encode() for text in texts]


def test_tokenizer_grows_hash_table():
    numbers = [str(number) for number in range(40_000)]
    words = tokenize([" ".join(numbers * 2)])
    assert words.terms == sorted(numbers)
    assert set(words.term_totals) == {2}


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("😀我们今天去北京大学", "今天"),
        ("私は学校に行きます", "学校"),
        ("ฉันชอบอาหารไทย", "อาหาร"),
        ("मुझे किताबें पसंद हैं", "किताबें"),
        ("Η Γλώσσα μας", "γλώσσα"),
        ("هذا كِتَاب جديد", "كِتَاب"),
    ],
)
def test_tokenizer_keeps_words_whole_in_non_latin_scripts(text, word):
    assert word in tokenize([text]).terms


def test_keep_punctuation_splits_only_at_whitespace():
    assert get_token_strings(tokenize(["See a@b.org, e.g."], keep_punctuation=True)) == [
        ["See", " ", "a@b.org,", " ", "e.g."]
    ]


def test_take_drops_unused_terms():
    texts = TextBatch(["one two", "three", "two, four"])
    assert texts.words.terms == ["four", "one", "three", "two"]
    subset = texts.take(np.array([2, 1]))
    assert subset.words.terms == ["four", "three", "two"]
    assert subset.words.encode() == [b"two, four", b"three"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("It was late, and the train that we had hoped to take was gone.", "en"),
        ("Es war spät, und der Zug, mit dem wir fahren wollten, ist nicht gekommen.", "de"),
        ("Ήταν αργά και το τρένο για την πόλη δεν είχε έρθει από το πρωί.", "el"),
        ("gattacagattaca ccgtaacg", None),
        ("...", None),
    ],
)
def test_language_is_identified(text, language):
    assert TextBatch([text]).language == language
