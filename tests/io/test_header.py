import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature import Corpus, InputError

TEXTS = tuple(f"The parcel from depot {letter} came late again" for letter in "abcdefghijkl")


def format_csv(rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


@pytest.fixture
def read_rows(tmp_path):
    def read(rows, **options):
        (tmp_path / "t.csv").write_text(format_csv(rows), newline="")
        return Corpus.read(tmp_path / "t.csv", **options)

    return read


@given(
    st.sampled_from(["text", "comment", "id", "Review"]),
    st.sets(st.integers(0, len(TEXTS) - 1), min_size=1),
    st.sampled_from([[], [("Case", "Channel", "Remarks")]]),
)
def test_value_equal_to_column_name_is_not_a_header(tmp_path_factory, value, indices, header):
    rows = [(f"C{i:02}", value if i in indices else "phone", text) for i, text in enumerate(TEXTS)]
    path = tmp_path_factory.getbasetemp() / "t.csv"
    path.write_text(format_csv(header + rows), newline="")
    assert Corpus.read(path).texts == TEXTS


@pytest.mark.parametrize("index", [5, 11])
def test_one_word_text_is_not_a_header(read_rows, index):
    texts = (*TEXTS[:index], "text", *TEXTS[index:])
    assert read_rows(zip(texts)).texts == texts


@pytest.mark.parametrize(
    "top_rows",
    [
        [("Nr", "Beschreibung")],
        [("Export",), ("Nr", "Beschreibung")],
        [("Exported by", "Ann"), (), ("Nr", "Beschreibung")],
        [("Exported by", "Ann"), ("Month", "May"), ("id", "text")],
        [("Respondent", "What could we have done better for you today?")],
    ],
)
def test_header_is_found_below_titles(read_rows, top_rows):
    corpus = read_rows([*top_rows, *enumerate(TEXTS)])
    assert (corpus.texts, corpus.listing.header) == (TEXTS, top_rows[-1])


@pytest.mark.parametrize("name", ["Beschreibung", "Customer feedback"])
def test_single_column_header_is_detected(read_rows, name):
    assert read_rows(zip((name, *TEXTS))).texts == TEXTS


def test_ambiguous_first_row_is_rejected_until_header_is_given(read_rows):
    rows = list(zip(("Too slow", *TEXTS)))
    with pytest.raises(InputError, match=r"Row 1 .*'Too slow'.* `header=1`"):
        read_rows(rows)
    assert read_rows(rows, header=1).texts == TEXTS
    assert read_rows(rows, header=0).texts == ("Too slow", *TEXTS)


def test_data_above_a_header_is_not_dropped(read_rows):
    rows = list(enumerate(TEXTS))
    with pytest.raises(InputError, match="`header=6`"):
        read_rows([*rows[:5], ("id", "text"), *rows[5:]])


def test_header_counts_empty_rows(read_rows):
    rows = [("Title", "May"), (), ("a", "b"), *enumerate(TEXTS)]
    assert read_rows(rows, header=3).listing.header == ("a", "b")
    with pytest.raises(InputError, match=r"Row 2 .* is empty"):
        read_rows(rows, header=2)


def test_repeated_header_is_skipped_with_a_reason(read_rows):
    rows = [("ab"[index % 2], text) for index, text in enumerate(TEXTS)]
    corpus = read_rows([("label", "text"), *rows[:5], ("label", "text"), *rows[5:]])
    assert (corpus.texts, set(corpus.labels), corpus.ids[-1]) == (TEXTS, {"a", "b"}, "12")
    assert [entry.reason for entry in corpus.skipped] == ["a repeat of the header"]
    assert corpus.listing.rows[5] == ("label", "text")


def test_name_beside_a_year_is_ambiguous(read_rows):
    with pytest.raises(InputError, match="`header=1`"):
        read_rows([("Feedback", "2024"), *((text, len(text)) for text in TEXTS)])


@pytest.mark.parametrize("first_cell", ["'@timestamp", "'Tis"])
def test_leading_apostrophe_is_not_a_quote(read_rows, first_cell):
    assert read_rows([(first_cell, "text"), *enumerate(TEXTS)]).texts == TEXTS


def test_rare_label_with_a_column_name_is_ambiguous(read_rows):
    rows = [("question", "Where is my lost bag now"), *zip("ab" * 6, TEXTS, strict=True)]
    with pytest.raises(InputError, match="`header=1`"):
        read_rows(rows)


def test_survey_question_above_statements_is_ambiguous(read_rows):
    with pytest.raises(InputError, match="`header=1`"):
        read_rows(zip(("What went wrong with your most recent order?", *TEXTS)))
