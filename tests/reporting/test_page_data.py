"""What the page is built from: texts, quotes, confused labels and hints."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reporting.ticket_result import make_ticket_result
from textnature.reporting import excerpts
from textnature.reporting.page.confusion import ConfusedPair, find_confused_pairs
from textnature.reporting.page.embedded_texts import find_truncated_rows
from textnature.reporting.page.quotes import select_quote
from textnature.reporting.page.rendering import render_report
from textnature.reporting.page.script_data import build_script_data
from textnature.reporting.page.wording import describe_unlabelled_hint, find_placeholder_label


def test_only_the_longest_texts_are_truncated(monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_TOTAL_LENGTH", 40)
    originals = ["plain", "two\nlines", "well …", "x" * 100]
    entries = excerpts.describe_texts(originals, [*originals[:3], "xx"])
    assert entries == [
        {"excerpt": "plain"},
        {"excerpt": "two lines", "text": "two\nlines"},
        {"excerpt": "well …", "text": "well …"},
        {"excerpt": "xx", "text": "x" * 20, "text_length": 100},
    ]
    # An earlier result has only an excerpt.
    assert find_truncated_rows([*entries, {"excerpt": "cut …"}]) == {3: 100, 4: None}


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(0, 100))
def test_max_length_is_the_largest_that_fits(lengths, max_total):
    expected = max(
        limit
        for limit in range(max_total + 1)
        if sum(min(length, limit) for length in lengths) <= max_total
    )
    assert excerpts.find_max_length(lengths, max_total) == expected


def test_quote_is_prose_with_the_keywords():
    sentence = "The refund never reached my account."
    code = "refund(account[0], {id: 12, sum: 40});"
    text = f"Dear customer support team of the bank,\n\n{'It rained all week long here. ' * 6}"
    texts = [code, f"{text}{sentence} Thanks."]
    documents = excerpts.describe_texts(texts, texts)
    assert select_quote(documents, ["refund", "account"]) == (1, sentence)
    assert select_quote([{"id": "1"}], ["refund"]) is None


def test_confused_pairs_count_both_directions():
    labels = [0, 0, 1, 1, 2, -1]
    neighbors = [[2, 3, 1], [2, 5, 5], [0, 1, 3], [2, 0], [0, 1], [0, 1]]
    assert find_confused_pairs(labels, neighbors) == [
        ConfusedPair((0, 1), (2, 1)),
        ConfusedPair((2, 0), (1, 0)),
    ]


@pytest.mark.parametrize("label", ["disputed", "Unknown_author", "(anonymous)", "N/A", "??"])
def test_placeholder_label_is_found(label):
    assert find_placeholder_label(["jay", "madison", label, None]) == label


@pytest.mark.parametrize("label", ["unknown error", "disputed charge", "canon", "jay"])
def test_ordinary_label_gets_no_hint(label):
    assert describe_unlabelled_hint(["jay", "madison", label]) == ""


def test_hint_needs_two_other_labels_and_quotes_its_option():
    assert describe_unlabelled_hint(["disputed", "settled"]) == ""
    hint = describe_unlabelled_hint(["a", "b", "author unknown"])
    assert hint.endswith("--unlabelled 'author unknown'")
    result = make_ticket_result()
    assert b"--unlabelled" not in render_report(result)
    result["documents"][0]["label"] = "disputed"
    assert b"--unlabelled disputed" in render_report(result)


def test_themes_are_the_coarser_level_only_if_it_covers_every_cluster():
    result = make_ticket_result()
    row_by_id = {document["id"]: row for row, document in enumerate(result["documents"])}
    assert build_script_data(result, row_by_id)["themeLevel"] == "coarser"
    del result["documents"][0]["coarser"]
    assert build_script_data(result, row_by_id)["themeLevel"] == "cluster"
