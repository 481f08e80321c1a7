import pytest

from tests.authorship.synthetic import make_texts
from textnature import Corpus, InputError, verify_authorship
from textnature.preprocessing.chunking import split_into_chunks

KNOWN = make_texts(0, 2)
QUESTIONED = make_texts(0, 1, seed=1) + make_texts(99, 1)


def make_background(authors=range(1, 21), text_count=3, genre=0):
    texts = [text for author in authors for text in make_texts(author, text_count, genre=genre)]
    labels = [f"author{author}" for author in authors for _ in range(text_count)]
    return Corpus.from_texts(texts, labels=labels)


BACKGROUND = make_background()


def compute_probabilities(*corpora):
    return [document.probability for document in verify_authorship(*corpora).documents]


def test_background_separates_authors_in_any_order():
    same, different = verify_authorship(QUESTIONED, KNOWN, BACKGROUND).documents
    assert (same.answer, same.basis, different.answer) == ("same", "background", "different")
    assert same.probability > 0.9
    reversed_background = BACKGROUND.take(reversed(range(len(BACKGROUND))))
    assert compute_probabilities(QUESTIONED[:1], KNOWN[::-1], reversed_background) == [
        same.probability
    ]


def test_claims_less_without_a_background_or_with_few_authors():
    same, different = compute_probabilities(QUESTIONED, KNOWN)
    assert 0.15 <= different < 0.5 < same <= 0.85
    assert max(compute_probabilities(QUESTIONED, KNOWN, make_background((1, 2), 6))) <= 0.75


def test_background_of_another_genre_does_not_make_authors_alike():
    [document] = verify_authorship(QUESTIONED[1:], KNOWN, make_background(genre=1)).documents
    assert (document.basis, document.probability < 0.5) == ("chunks", True)


def test_shared_names_do_not_decide():
    names = " Xerxes Quixote Wyoming" * 5
    known = [text.replace(" ", f"{names} ", 1) for text in KNOWN]
    [document] = verify_authorship([QUESTIONED[1] + names], known, BACKGROUND).documents
    assert document.answer == "different"


def test_copies_and_the_known_author_are_left_out_of_the_background():
    texts = (*BACKGROUND.texts, KNOWN[0], *make_texts(0, 3, seed=2), QUESTIONED[1])
    background = Corpus.from_texts(texts, labels=(*BACKGROUND.labels, *"kkkkq"))
    result = verify_authorship(QUESTIONED[1:], [*KNOWN, KNOWN[0]], background)
    expected = verify_authorship(QUESTIONED[1:], KNOWN, BACKGROUND)
    assert result.documents == expected.documents
    assert [note[-3:] for note in result.notes] == [" 1.", " 5."]


def test_overlap_is_reported_and_is_no_evidence():
    excerpt = " ".join(KNOWN[0].split()[100:400]).upper()
    [document] = verify_authorship([excerpt], KNOWN[:1]).documents
    assert (document.probability, document.answer) == (0.5, "undecided")
    assert [(overlap.id, overlap.share) for overlap in document.overlaps] == [("0", 1)]


def test_chunks_of_one_text_are_not_independent():
    chunks = split_into_chunks(Corpus.from_texts(make_texts(5, 1, word_count=2000)), 500)
    [document] = verify_authorship(chunks.take([0]), chunks.take([1, 2, 3])).documents
    assert (document.basis, document.overlaps[0].id) == ("none", "0")
    [note, *_] = verify_authorship(QUESTIONED, KNOWN, split_into_chunks(chunks, 100)).notes
    assert "it has 1 usable" in note


@pytest.mark.parametrize("text", ["!!!", "word", "word " * 500, "1, 2; " * 300])
def test_degenerate_texts_are_not_attributed(text):
    for background in None, BACKGROUND.take(range(12)):
        assert verify_authorship([text], KNOWN, background).documents[0].answer != "same"


def test_known_texts_have_one_author():
    with pytest.raises(InputError, match="20 labels"):
        verify_authorship(QUESTIONED, BACKGROUND)


def test_other_questioned_texts_do_not_change_the_background():
    background = make_background(range(1, 5))
    alone = compute_probabilities(QUESTIONED[:1], KNOWN, background)
    batch = [QUESTIONED[0], *background.texts[:3]]
    assert compute_probabilities(batch, KNOWN, background)[:1] == alone


def test_small_overlap_is_no_evidence():
    questioned = [QUESTIONED[1] + " " + " ".join(KNOWN[0].split()[:100])]
    [document] = verify_authorship(questioned, KNOWN[:1]).documents
    assert 0.02 < document.overlaps[0].share < 0.2
    assert document.basis == "none"


def test_background_of_tiny_texts_is_not_used():
    result = verify_authorship(QUESTIONED, KNOWN, list("abcdefghijkl"))
    assert {document.basis for document in result.documents} == {"chunks"}
