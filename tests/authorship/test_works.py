from tests.invented import make_keyword_clusters
from textnature import Corpus, assign, contrast_labels

TEXTS, _ = make_keyword_clusters(2, 1, lambda rng: 2000)
EXCERPTS = [" ".join(text.split()[500:1400]) for text in TEXTS]
CORPUS = Corpus.from_texts([*TEXTS, *EXCERPTS], labels=["a", "b", "a", "b"])


def test_excerpt_does_not_validate_its_own_work():
    assert assign(["a new text"], CORPUS, measure="delta").tested == 0


def test_excerpt_is_no_further_work_in_a_contrast():
    assert contrast_labels(CORPUS, "a", "b").sizes == {"a": 1, "b": 1}
