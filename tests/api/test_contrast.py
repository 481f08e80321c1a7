import numpy as np
import pytest

from tests.authorship.synthetic import make_texts
from textnature import Corpus, InputError, contrast_labels
from textnature.preprocessing.chunking import split_into_chunks


def test_statistics_match_their_definitions():
    texts = ["x x a b", "x a b c", "a b c d", "x c b a", "d c b a", "a a a a"]
    result = contrast_labels(Corpus.from_texts(texts, labels=[*"AABBB", None]), "A")
    [entry] = [entry for entry in result.features if entry.feature == "x"]
    roots = np.sqrt([0.5, 0.25, 0, 0.25, 0])
    error = np.sqrt((roots.var() + 1 / 16) * (1 / 2 + 1 / 3))
    assert entry.favours == "A"
    assert entry.rates == pytest.approx({"A": 375, "not A": 1000 / 12})
    assert entry.zeta == pytest.approx(1 - 1 / 3)
    assert entry.log_odds == pytest.approx(
        np.log(3.5 / 5.5) - np.log((1 / 12 + 1 / 16) / (47 / 48))
    )
    assert entry.score == pytest.approx((roots[:2].mean() - roots[2:].mean()) / error)
    assert "no label, which are not used: 1." in result.notes[0]


@pytest.mark.parametrize("chunk_length", [500, 50_000])
def test_one_long_text_does_not_dominate(chunk_length):
    texts = make_texts(0, 12)
    texts[:6] = [text + " whilst" * 5 for text in texts[:6]]
    texts[0] += " " + make_texts(0, 1, seed=1, word_count=10_000)[0].replace(" ba", " ahab ba")
    corpus = split_into_chunks(Corpus.from_texts(texts, labels=[*"AAAAAABBBBBB"]), chunk_length)
    result = contrast_labels(corpus, "A", "B", top=1)
    assert result.sizes == {"A": 6, "B": 6}
    assert [entry.feature for entry in result.select_features("A", "word")] == ["whilst"]


@pytest.mark.parametrize(
    ("labels", "message"), [(("C",), "no label 'C'"), (("A", "A"), "two"), (("B",), "no text")]
)
def test_invalid_labels_are_rejected(labels, message):
    with pytest.raises(InputError, match=message):
        contrast_labels(Corpus.from_texts(["a b", "?!"], labels=["A", "B"]), *labels)
