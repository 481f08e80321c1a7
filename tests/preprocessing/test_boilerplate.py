import random
import textwrap
from collections import Counter

import pytest

from textnature.corpus.corpus import Corpus
from textnature.preprocessing.boilerplate import Preprocessor, remove_boilerplate
from textnature.preprocessing.passages import (
    _MIN_PASSAGE_WORD_COUNT,
    _SHINGLE_WORD_COUNT,
    CommonShingles,
    Shingles,
)


def make_prose(seed, word_count):
    return " ".join(f"word{n}" for n in random.Random(seed).choices(range(9999), k=word_count))


def remove_from_texts(texts):
    corpus, boilerplate = remove_boilerplate(Corpus.from_texts(texts))
    return list(corpus.texts), boilerplate


BODIES = [make_prose(seed, 40) for seed in range(4)]
PREAMBLE = make_prose("preamble", 250)


@pytest.mark.parametrize("seed", range(5))
def test_find_passages_matches_brute_force_shingle_counts(seed):
    rng = random.Random(seed)
    blocks = [make_prose(block, 6 + 2 * block) for block in range(8)]
    texts = [" ".join(rng.sample(blocks, 3)).split() for _ in range(8)]
    shingles_by_text = [
        [
            tuple(text[i : i + _SHINGLE_WORD_COUNT])
            for i in range(len(text) - _SHINGLE_WORD_COUNT + 1)
        ]
        for text in texts
    ]
    document_counts = Counter(shingle for text in shingles_by_text for shingle in set(text))
    expected = []
    for text_index, text in enumerate(texts):
        start = 0
        for stop in range(len(shingles_by_text[text_index]) + 1):
            if (
                stop == len(shingles_by_text[text_index])
                or document_counts[shingles_by_text[text_index][stop]] < 3
            ):
                if (
                    len(words := text[start : stop + _SHINGLE_WORD_COUNT - 1])
                    >= _MIN_PASSAGE_WORD_COUNT
                ):
                    expected.append((text_index, " ".join(words).encode()))
                start = stop + 1
    encoded = [" ".join(text).encode() for text in texts]
    shingles = Shingles(encoded)
    passages = CommonShingles.fit(shingles, 3).find_passages(shingles)
    actual = [(p.text_index, encoded[p.text_index][p.start : p.end]) for p in passages]
    assert actual == expected != []


def test_preamble_removal_ignores_wrapping_and_input_order():
    texts = [f"{textwrap.fill(PREAMBLE, 60 + n)} {body}" for n, body in enumerate(BODIES)]
    texts += [texts[0], PREAMBLE]
    cleaned_texts, (boilerplate,) = remove_from_texts(texts)
    assert cleaned_texts == [*BODIES, BODIES[0], PREAMBLE]
    assert (boilerplate.documents, boilerplate.characters) == (5, 5 * len(PREAMBLE))
    assert remove_from_texts(texts[::-1]) == (cleaned_texts[::-1], (boilerplate,))


def test_footer_is_removed_in_script_without_spaces():
    *bodies, footer = ["".join(map(chr, range(n, n + 40))) for n in range(0x4E00, 0x4F00, 64)]
    assert remove_from_texts([body + footer for body in bodies])[0] == bodies


def test_form_template_lines_are_removed():
    form = "Steps to reproduce:\n{}\nWhat you expected:\nWhat happened instead:\nVersion:"
    assert remove_from_texts([form.format(body) for body in BODIES])[0] == BODIES


def test_licenses_and_mail_headers_are_removed():
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK X ***"
    book = f"Terms\n{marker.format('START')}\nA poem\n{marker.format('END')}\nMore terms"
    mail = "From: a@example.org\nSubject: Gears\nLines: 1\n\nThey slip."
    assert remove_from_texts([book, mail])[0] == ["A poem", "Gears\n\nThey slip."]


@pytest.mark.parametrize(
    "texts",
    [
        [f"{PREAMBLE} {BODIES[0]}"] * 8,
        [f"{PREAMBLE} copy {number}" for number in range(4)],
        [f"{make_prose('work', 6000)} {body}" for body in BODIES],
        [("ACGT" * 15 + "\n") * 30 + body for body in BODIES],
        ["a", "b", "語"],
    ],
    ids=["copies", "near copies", "editions", "genomes", "tiny"],
)
def test_non_boilerplate_overlap_is_preserved(texts):
    assert remove_from_texts(texts) == (texts, ())


def test_common_quotation_is_removed_except_by_basic_rules():
    quotation = textwrap.indent(textwrap.fill(PREAMBLE, 200), "> ")
    corpus = Corpus.from_texts([f"{quotation}\n{body}" for body in BODIES])
    assert remove_boilerplate(corpus, basic=True) == (corpus, ())
    assert [text.lstrip("> \n") for text in remove_boilerplate(corpus)[0].texts] == BODIES


@pytest.mark.parametrize("name", ["books", "mammals", "headlines.csv", "reuters-authors.jsonl"])
def test_real_corpora_lose_only_entities_and_links(data, name):
    corpus = Corpus.read(data / name)
    assert remove_boilerplate(corpus, basic=True) == (corpus, ())
    expected = ["&amp;", ".com"] if name == "reuters-authors.jsonl" else []
    assert [entry.excerpt for entry in remove_boilerplate(corpus)[1]] == expected


def test_fitted_preprocessor_removes_its_boilerplate_from_one_new_text():
    training = Corpus.from_texts([f"{PREAMBLE} {body}" for body in BODIES[:3]])
    preprocessor, expected, _ = Preprocessor.fit_transform(training)
    assert preprocessor.transform(training)[0] == expected
    transformed, _ = preprocessor.transform(Corpus.from_texts([f"{BODIES[3]} {PREAMBLE}"]))
    assert transformed.texts == (BODIES[3],)
