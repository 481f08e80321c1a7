"""The parameter `categories`, in each form that it may take."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from textnature.clustering.categories.seeds import Seeds
from textnature.clustering.text_clusters import MIN_WORDS_FOR_STYLE
from textnature.corpus.corpus import Corpus, PathName
from textnature.exceptions import InputError
from textnature.io.assembly import merge_case_variants
from textnature.io.tables.category_table import read_category_table
from textnature.io.tables.cells import format_cell
from textnature.io.tables.options import fold_name
from textnature.model.examples import MAX_LABEL_COUNT
from textnature.model.training import TrainingSet

CategoriesLike: TypeAlias = (
    PathName | Corpus | Mapping[str, str | Iterable[str] | None] | Iterable[str]
)

# An underscore, a period between letters, or the start of a word in camelCase.
_WORD_BOUNDARY_PATTERN = re.compile(
    r"_|(?<=[^\W\d])\.(?=[^\W\d])|(?<=[a-zß-öø-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)


@dataclass(frozen=True)
class Categories:
    """The keywords and examples of each name. All are sorted, so input order has no effect."""

    texts_by_name: dict[str, tuple[str, ...]]
    # The number of texts that were left out, as they had no label.
    unlabelled_count: int

    @classmethod
    def read(cls, categories: CategoriesLike, binary: bool) -> Self:
        """`binary` is that of the corpus."""
        if isinstance(categories, str | os.PathLike) and Path(categories).is_dir():
            categories = Corpus.read(categories, binary=binary)
        if binary != (isinstance(categories, Corpus) and categories.binary):
            raise InputError(
                "Only one of the corpus and `categories` is read as bytes; with `binary=True`, "
                "give a directory of examples for each category."
            )
        labels, texts = _list_rows(categories)
        labels, _ = merge_case_variants([label and label.strip() for label in labels])
        texts_by_name: dict[str, set[str]] = {name: set() for name in sorted(filter(None, labels))}
        if not 1 <= len(texts_by_name) <= MAX_LABEL_COUNT:
            raise InputError(
                f"`categories` has {len(texts_by_name):,} names; give from 1 to "
                f"{MAX_LABEL_COUNT:,}, such as in a table with the columns label and text."
            )
        rows = [(label, text) for label, text in zip(labels, texts, strict=True) if text.strip()]
        for label, text in rows:
            if label and fold_name(text) != fold_name(label):
                texts_by_name[label].add(text)
        return cls(
            {name: tuple(sorted(examples)) for name, examples in texts_by_name.items()},
            sum(not label for label, _ in rows),
        )

    @property
    def has_long_examples(self) -> bool:
        """Whether every category has a text that is long enough to show a style."""
        return all(
            any(
                len(text.split(maxsplit=MIN_WORDS_FOR_STYLE)) > MIN_WORDS_FOR_STYLE
                for text in texts
            )
            for texts in self.texts_by_name.values()
        )

    def describe(self, predicted_labels: Sequence[str | None]) -> list[str]:
        """Notes for the user on the documents' categories."""
        other_count = predicted_labels.count(None)
        notes = [
            f"{len(predicted_labels) - other_count:,} of {len(predicted_labels):,} documents fit "
            f"a category{'; the others were grouped apart' * bool(other_count)}."
        ]
        if empty_names := sorted(self.texts_by_name.keys() - predicted_labels):
            quoted_names = ", ".join(f"'{name}'" for name in empty_names)
            notes.append(f"Categories that no document fits: {quoted_names}.")
        if self.unlabelled_count:
            notes.append(
                f"Left out the categories' texts without a label: {self.unlabelled_count:,}."
            )
        return notes

    def make_seeds(self, data: TrainingSet, compares_form: bool) -> Seeds:
        """Preprocess the texts as those of `data` were. A name is a keyword of its category.

        `compares_form` is for a measure of style or word order, and needs examples of each.
        """
        compares_form = compares_form and all(self.texts_by_name.values())
        vocabulary = frozenset(() if compares_form else data.texts.words.terms)
        labels = []
        strings: list[str] = []
        for label, (name, texts) in enumerate(self.texts_by_name.items()):
            # A code, such as "3", is no keyword.
            if not texts or (not compares_form and any(map(str.isalpha, name))):
                texts = (split_name(name, vocabulary) or name, *texts)
            labels += [label] * len(texts)
            strings += texts
        ids = tuple(map(str, range(len(strings))))
        corpus = Corpus(tuple(strings), ids, (None,) * len(ids), binary=data.corpus.binary)
        batch = data.preprocessor.make_batch(data.preprocessor.transform(corpus)[0])
        return Seeds(tuple(self.texts_by_name), batch, np.array(labels), compares_form)


def split_name(name: str, vocabulary: Collection[str]) -> str:
    """Split snake_case and camelCase into words, except a word of `vocabulary`, such as PayPal."""
    words: list[str] = []
    for part in name.replace("_", " ").split():
        words += [part] if part.lower() in vocabulary else _WORD_BOUNDARY_PATTERN.split(part)
    return " ".join(words)


def _list_rows(categories: CategoriesLike) -> tuple[list[str | None], list[str]]:
    """The label and the text of each row; the text is empty for a name alone."""
    if isinstance(categories, str | os.PathLike):
        return read_category_table(Path(categories))
    if isinstance(categories, Corpus):
        return list(categories.labels), list(categories.texts)
    # A data frame would give the names of its columns.
    if not isinstance(categories, Iterable) or hasattr(categories, "columns"):
        raise InputError(
            f"`categories` is a {type(categories).__name__}; pass a path, a labelled Corpus, a "
            "mapping from names to keywords or examples, or a list of names."
        )
    entries = (
        categories.items() if isinstance(categories, Mapping) else ((n, "") for n in categories)
    )
    labels: list[str | None] = []
    texts = []
    for name, value in entries:
        if isinstance(name, Iterable) and not isinstance(name, str):
            raise InputError(f"`categories` has {name!r} as a name; names must be strings.")
        cells = [*value] if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        for cell in cells or [""]:
            labels.append(format_cell(name))
            texts.append(format_cell(cell))
    return labels, texts
