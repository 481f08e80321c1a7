from collections import Counter
from math import log, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.experiments.compare.augmented_tfidf import compute_augmented_similarities
from textnature.text.batch import TextBatch


def compute_similarities(strings, language=None):
    texts = TextBatch(strings)
    texts.language = language
    return compute_augmented_similarities(texts)


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=8), min_size=2, max_size=6))
def test_similarities_equal_the_paper_formula(documents):
    document_frequencies = Counter(word for words in documents for word in set(words))
    vectors = []
    for counts in map(Counter, documents):
        weights = {
            word: (0.5 + 0.5 * count / max(counts.values()))
            * log(len(documents) / document_frequencies[word])
            for word, count in counts.items()
        }
        norm = sqrt(sum(weight**2 for weight in weights.values())) or 1
        vectors.append([weights.get(word, 0) / norm for word in "abcde"])
    expected = [sum(x * y for x, y in zip(a, b, strict=True)) for a in vectors for b in vectors]
    actual = compute_similarities([" ".join(words) + "." for words in documents])
    assert actual.ravel() == pytest.approx(expected)


def test_stemming_uses_the_text_language():
    assert compute_similarities(["Running", "runs", "rain"], "en")[0, 1] == pytest.approx(1)
    assert compute_similarities(["mogelijkheden", "mogelijkheid", "regen"], "nl")[
        0, 1
    ] == pytest.approx(1)
    assert compute_similarities(["mogelijkheden", "mogelijkheid", "regen"], "en")[0, 1] == 0
