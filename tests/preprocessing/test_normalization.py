import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature import cluster
from textnature.corpus.corpus import Corpus
from textnature.measures.style import StyleVectorizer
from textnature.measures.tfidf import TfidfVectorizer
from textnature.measures.vectorizer import FitOptions
from textnature.preprocessing.boilerplate import Preprocessor
from textnature.preprocessing.normalization import Normalizer
from textnature.text.batch import TextBatch

ENGLISH = ["It was late, and I saw Anna at the café.", "Then I told Anna that it was on the way."]
SPANISH = [
    "La información de la página no está en el catálogo.",
    "También la dirección que me dio es de un almacén.",
]
SWEDISH = [
    "Det är mycket snö på vägen och jag får inte gå.",
    "Vi har snö i år och det är kallt, så han får vänta.",
    "Min far är inte här.",
]


def normalize_text(training, text):
    return Normalizer.fit_transform(training)[0].transform([text]).strings[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“It’s late” — or «not»…", '"It\'s late"--or "not"...'),
        ("one\ntwo  three\n\n\nfour", "one two three\n\nfour"),
        ("an exam-\nple of well-\nknown words", "an example of well-known words"),
        ("oﬃce Ｗｉｎ ｶﾞｽ x² ™", "office Win ガス x² ™"),
        ("a **bold** and _slanted_ snake_case", "a bold and slanted snake_case"),
        ("كِتَاب שָׁלוֹם", "كتاب שלום"),
        ("SO I MET ANNA. SHE LEFT.", "So I met Anna. She left."),
        ("a USB port", "a USB port"),
    ],
)
def test_typography_and_case_are_normalized(text, expected):
    assert normalize_text(ENGLISH, text) == expected


def test_omitted_accents_are_restored():
    text = "Tambien la informacion del almacen"
    assert normalize_text(SPANISH, text) == "También la información del almacén"


@pytest.mark.parametrize("text", ["Han ville sno en cykel.", "Min far kommer.", "Sno är ett ord."])
def test_words_that_an_accent_distinguishes_stay_apart(text):
    assert normalize_text(SWEDISH, text) == text


def test_new_text_follows_training_texts_without_accents_or_capitals():
    assert normalize_text(["la pagina", "el almacen"], "La Página") == "la pagina"


@given(st.lists(st.text("aAlé’'-\n >*.+#😀\ufe0f\u20e31은", min_size=1, max_size=20), min_size=1))
def test_each_text_is_normalized_alone_as_in_training(texts):
    normalizer, batch = Normalizer.fit_transform(texts)
    assert batch.strings == tuple(normalizer.transform([text]).strings[0] for text in texts)
    assert Normalizer.fit_transform(texts[::-1])[1].strings == batch.strings[::-1]
    assert batch.words.term_totals.all()


def test_preprocessor_without_new_fields_keeps_its_behavior():
    corpus = Corpus.from_texts(["C++ l’eau https://a.example ﬁn"])
    shingles = Preprocessor.fit_transform(corpus)[0].shingles
    stored = Preprocessor(shingles, {})
    texts = stored.make_batch(stored.transform(corpus)[0])
    assert texts.words.terms == ["a", "c", "example", "https", "l'eau", "ﬁn"]


def test_tfidf_drops_the_stop_words_of_each_language():
    texts = TextBatch([f"{text} {index}" for index in range(4) for text in ENGLISH + SPANISH])
    assert sorted(texts.languages) == ["en", "es"]
    assert {"the", "la", "que"} <= set(
        TfidfVectorizer.fit(texts, FitOptions()).vectorizer.stop_words
    )
    assert TextBatch([f"{ENGLISH[0]} {index}" for index in range(9)]).languages == ("en",)


@pytest.mark.parametrize(("repeat_count", "is_equal"), [(1, False), (30, True)])
def test_typography_is_style_only_in_short_texts(repeat_count, is_equal):
    lines = [f"“{text}” " for text in ENGLISH] + [f'"{text}" Yes. ' for text in ENGLISH]
    normalizer, texts = Normalizer.fit_transform([line * repeat_count for line in lines])
    vectorizer = StyleVectorizer.fit(texts, FitOptions()).vectorizer
    features = vectorizer.transform(normalizer.transform(["“It was late.”", '"It was late."']))
    assert np.allclose(*features.stack_views(np.arange(2))) == is_equal


def test_quoted_lines_do_not_decide_style():
    rng = random.Random(0)
    vocabularies = [
        ["the", "of", "which", "upon", "thus", "however"],
        ["i", "you", "so", "just", "really", "like"],
    ]
    texts = [
        " ".join(rng.choices(vocabularies[index % 2], k=60))
        + f"\n> {' '.join(rng.choices(vocabularies[index // 2 % 2], k=300))}"
        for index in range(16)
    ]
    assignments = cluster(texts, by="style", clusters=2).assignments
    assert assignments == assignments[:2] * 8
