import random

import pytest

from textnature import Corpus, InputError, cluster

WORDS = [f"{a}{b}{c}on" for a in "bdfgklmn" for b in "aeiou" for c in "prstvz"]


def create_paragraphs(count):
    """Each has two sentences, and shares half of its words with the next."""
    words = random.Random(0).choices(WORDS, k=6 * count + 6)
    sentences = [" ".join(words[i : i + 6]).capitalize() + "." for i in range(0, len(words), 6)]
    return [" ".join(sentences[index : index + 2]) for index in range(count)]


@pytest.fixture
def read_lines(tmp_path):
    def read(lines, **options):
        (tmp_path / "t.txt").write_text("\n".join(lines))
        return Corpus.read(tmp_path / "t.txt", **options)

    return read


@pytest.mark.parametrize("count", [2, 12, 150])
def test_essay_with_a_paragraph_to_a_line_is_one_document(read_lines, count):
    lines = ["A Title", *create_paragraphs(count)]
    corpus = read_lines(lines)
    assert corpus.texts == ("\n".join(lines),)
    assert "--text line" in corpus.notes[0]
    with pytest.raises(InputError, match='`text="line"`'):
        cluster(corpus)
    assert read_lines(lines, text="line").texts == tuple(lines)


def test_many_unrelated_paragraphs_are_separate_texts(read_lines):
    lines = random.Random(0).sample(create_paragraphs(150), 150)
    assert read_lines(lines).texts == tuple(lines)


@pytest.mark.parametrize("first_line", ["PAR1 is a receptor", "ID3 is a tag", "BZh is a word"])
def test_text_may_begin_with_a_magic_number(read_lines, first_line):
    assert read_lines([first_line, "Insulin lowers glucose"]).texts[0] == first_line


def test_message_or_a_mailbox_needs_no_suffix(write_files):
    message = "From: ann@example.org\nSubject: Late\n\nThe parcel is late.\n"
    mailbox = f"From ann@example.org Fri Mar  1 10:00:00 2024\n{message}\n" * 2
    root = write_files({"Inbox": mailbox, "message": message})
    assert Corpus.read(root).ids == ("Inbox/1", "Inbox/2", "message")
    assert Corpus.read(root / "message").texts[0].split() == [
        "Late",
        "The",
        "parcel",
        "is",
        "late.",
    ]
