import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.cli.app import run
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.preprocessing.chunking import split_into_chunks
from textnature.text.tokenizer import tokenize


@given(st.text("ab' ,\nकि", min_size=1).filter(str.strip), st.integers(1, 6))
def test_chunks_have_equal_length_and_concatenate_to_text(text, max_words):
    corpus = Corpus.from_texts([text], labels=["x"])
    chunks = split_into_chunks(corpus, max_words)
    lengths = tokenize(chunks.texts).word_counts
    assert "".join(chunks.texts) == corpus.texts[0]
    assert lengths.sum() == tokenize(corpus.texts).word_counts[0]
    assert lengths.max() <= min(max_words, lengths.min() + 1)
    assert set(chunks.labels) == {"x"}


def test_unspaced_script_is_split_at_word_boundaries():
    chunks = split_into_chunks(Corpus.from_texts(["我们喜欢学习中文" * 2]), 4)
    assert chunks.texts == ("我们喜欢学习中文",) * 2


def test_chunk_ids_are_unique_and_map_to_source():
    chunks = split_into_chunks(Corpus.from_texts(["one two", "three"], ids=["a", "a#2"]), 1)
    assert chunks.ids == ("a##1", "a##2", "a#2")
    assert chunks.source_id_by_chunk == {"a##1": "a", "a##2": "a"}


def test_invalid_arguments_raise():
    with pytest.raises(InputError, match="1 or more"):
        split_into_chunks(Corpus.from_texts(["a"]), 0)
    with pytest.raises(InputError, match="`binary=True`"):
        split_into_chunks(Corpus(("a",), ("a",), (None,), binary=True), 5)


def test_output_table_has_one_row_per_chunk(tmp_path):
    table_path = tmp_path / "texts.csv"
    table_path.write_text("id,year,text\na,1990,cats purr cats nap\nb,1991,\nc,1992,rain fell\n")
    assert run(["cluster", str(table_path), "--samples", "2", "-o", str(tmp_path / "out")]) == 0
    with (tmp_path / "out" / "clusters.csv").open(encoding="utf-8-sig") as file:
        assert [row[:4] for row in csv.reader(file)] == [
            ["id", "source_id", "year", "text"],
            ["a#1", "a", "1990", "cats purr "],
            ["a#2", "a", "1990", "cats nap"],
            ["b", "b", "1991", ""],
            ["c", "c", "1992", "rain fell"],
        ]
