import numpy as np
import pytest

from tests.invented import make_vocabulary
from textnature.clustering.naming import KeywordExtractor, make_cluster_names
from textnature.text.batch import TextBatch
from textnature.text.tokenizer import tokenize

FILLERS = ["it was on the way", "we have my time for that", "they are up to it", "I do my work"]


def extract_keywords(*clusters, stop_words=(), keep_punctuation=False):
    """Surround each given string with English function words and words that occur once."""
    rng = np.random.default_rng(0)
    strings = [
        f"{rng.choice(FILLERS)} x{label}y{index} {text} z{label}y{index} {rng.choice(FILLERS)}"
        for label, cluster in enumerate(clusters)
        for index, text in enumerate(cluster)
    ]
    labels = np.repeat(range(len(clusters)), [len(cluster) for cluster in clusters])
    texts = TextBatch(strings)
    texts.words = tokenize(strings, keep_punctuation)
    rows = texts.unique_rows
    return KeywordExtractor(texts, rows, stop_words).extract_keywords(labels[rows])


BACKGROUND = ["weather"] * 400


@pytest.mark.parametrize(
    "phrase", ["exchange rate", "source of funds", "disposable virtual card", "auto-renewal"]
)
def test_collocation_is_one_keyword(phrase):
    assert extract_keywords([phrase] * 20, BACKGROUND)[0] == (phrase,)


def test_preposition_and_particle_join_a_word_but_determiner_does_not():
    keywords = extract_keywords(
        ["off duty"] * 20,
        ["cool down"] * 20,
        ["our luggage"] * 20,
        ["off the down the"] * 40,
        BACKGROUND,
    )
    assert keywords[:3] == [("off duty",), ("cool down",), ("luggage",)]


def test_phrase_does_not_span_punctuation():
    assert extract_keywords(["exchange, rate"] * 20, BACKGROUND)[0] == ("exchange", "rate")


def test_keywords_keep_their_usual_case():
    clusters = [[form] * 15 + [form.lower()] * 5 for form in ("iPhone", "5G", "C#", "🍕")]
    keywords = extract_keywords(*clusters, BACKGROUND, keep_punctuation=True)
    assert keywords[:4] == [("iPhone",), ("5G",), ("C#",), ("🍕",)]


def test_capital_at_the_start_of_a_sentence_is_dropped():
    cluster = ["it. Refund"] * 15 + ["refund"] * 5
    assert extract_keywords(cluster, BACKGROUND)[0] == ("refund",)


def test_word_that_long_texts_repeat_precedes_a_signature():
    padding = "it is " * 300
    cluster = [f"{padding} qwertz"] * 10 + [f"{padding} qwertz, {'hockey, ' * 6}"] * 5
    assert extract_keywords(cluster, BACKGROUND)[0][0] == "hockey"


def test_rare_words_numbers_and_function_words_are_not_keywords():
    cluster = ["refund, hasn't, whenever, 2024"] * 100 + ["zebra"] * 4
    assert extract_keywords(cluster, BACKGROUND)[0] == ("refund",)


def test_variants_of_one_word_give_one_keyword():
    cluster = ["subversion"] * 30 + ["svn"] * 12 + ["atheist"] * 20 + ["atheism", "atheists"] * 9
    assert set(extract_keywords(cluster, BACKGROUND)[0]) == {"subversion", "atheist"}


def test_stop_words_are_left_out_of_phrases():
    keywords = extract_keywords(["source of funds"] * 20, BACKGROUND, stop_words={"of"})
    assert set(keywords[0]) == {"source", "funds"}


def test_keywords_of_a_long_text_come_from_all_its_parts():
    rng = np.random.default_rng(0)
    filler = " ".join(rng.choice(make_vocabulary(rng, 50), 60_000))
    texts = TextBatch([filler + " Moriarty," * 2000, filler])
    keywords = KeywordExtractor(texts, np.arange(2)).extract_keywords(np.arange(2))
    assert keywords[0] == ("Moriarty",)


def test_wordless_texts_have_no_keywords():
    extractor = KeywordExtractor(TextBatch(["...", "?!"]), np.arange(2))
    assert extractor.extract_keywords(np.arange(2)) == [(), ()]


def test_names_differ_by_more_than_order_and_case():
    keywords = [("a", "b", "c"), ("B", "a", "c", "d"), ("c", "b", "a"), ()]
    assert make_cluster_names(keywords) == ["a, b, c", "B, a, d", "c, b, a (3)", "group 4"]
