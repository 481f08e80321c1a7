from itertools import cycle

import pandas as pd
import pytest

from textnature import Corpus

TEXTS = tuple(f"The parcel from depot {letter} came late again" for letter in "abcdefgh")
ROW_NUMBERS = tuple("12345678")


@pytest.fixture
def read_with_column(tmp_path):
    def read(name, values, **options):
        frame = pd.DataFrame(zip(cycle(values), TEXTS), columns=[name, "text"])
        frame.to_csv(tmp_path / "t.csv", index=False)
        return Corpus.read(tmp_path / "t.csv", **options)

    return read


@pytest.mark.parametrize("name", ["closed", "target"])
@pytest.mark.parametrize(
    "values",
    [
        ["2024-03-01", "2024-03-02"],
        ["1 March 2024", "2 March 2024", ""],
        ["2024年3月1日", "2024年3月2日"],
        ["$9.99", "$19.99"],
        ["ann@example.org", "bob@example.org"],
    ],
)
def test_dates_amounts_and_addresses_are_not_labels(read_with_column, name, values):
    assert not any(read_with_column(name, values).labels)
    assert read_with_column(name, values, label=name).labels[0] == values[0]


@pytest.mark.parametrize(
    "values", [["Ann", "", "Bob", "Ann"], ["Mar-24", "Apr-24"], ["2023", "2024"]]
)
def test_ambiguous_label_column_is_reported_but_not_used(read_with_column, values):
    corpus = read_with_column("other", values)
    assert not any(corpus.labels)
    assert corpus.notes == ("Labels could be in 'other'; --label chooses a column.",)


@pytest.mark.parametrize("values", [["phone", "web"], ["P1", "P2"], ["0", "1"]])
def test_only_complete_categorical_column_is_the_label(read_with_column, values):
    corpus = read_with_column("other", values)
    assert corpus.labels == tuple(values * 4)
    assert "--no-labels" in corpus.notes[0]


def test_label_case_variants_are_merged(read_with_column):
    corpus = read_with_column("label", ["billing", "Billing", "billing", "login"])
    assert set(corpus.labels) == {"billing", "login"}
    assert "'Billing' and 'billing'" in corpus.notes[0]
    assert read_with_column("label", ["a", "Open"], unlabelled="open").labels[:2] == ("a", None)


@pytest.mark.parametrize(
    ("name", "template"),
    [("From", "{}@example.org"), ("id", "{}@example.org"), ("Betreff", "Re {}"), ("Subject", "{}")],
)
def test_addresses_and_subjects_are_not_ids(read_with_column, name, template):
    values = tuple(map(template.format, "abcdefgh"))
    assert read_with_column(name, values).ids == ROW_NUMBERS
    assert read_with_column(name, values, id=name).ids == values


def test_leading_column_of_codes_is_the_id(read_with_column):
    values = tuple(f"C{number}" for number in ROW_NUMBERS)
    assert read_with_column("Case", values).ids == values


def test_several_text_columns_are_joined(read_with_column):
    corpus = read_with_column("subject", ["Late", ""], text=["subject", "text"])
    assert corpus.texts[:2] == (f"Late\n\n{TEXTS[0]}", TEXTS[1])


def test_stacked_tables_align_columns_in_any_case(write_files):
    root = write_files({"a.csv": "id,Text\n1,One\n", "b.csv": "text,ID\nTwo,2\n"})
    assert Corpus.read(root).listing.rows == (("1", "One", "a.csv"), ("2", "Two", "b.csv"))


@pytest.mark.parametrize("values", [["1.1 Billing", "2.3 Login"], ["18-24", "25-34"]])
def test_named_label_column_may_have_digits(read_with_column, values):
    assert read_with_column("category", values).labels == tuple(values * 4)
