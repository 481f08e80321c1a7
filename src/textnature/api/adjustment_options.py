"""The parameter `adjust_for`."""

from dataclasses import dataclass
from typing import Self

from textnature.corpus.columns import ColumnLike, select_column
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.feature_extraction.counts import look_up_names
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Ints

# A value of one text has no effect that could be told from that text's own topic.
_MAX_VALUES_PER_TEXT = 0.5


@dataclass(frozen=True, eq=False)
class Adjustment:
    """A column whose effect is to be removed. An empty cell is a value of its own."""

    name: str
    # (documents,): the index of each value among the sorted ones.
    values: Ints
    # The words of the values themselves.
    words: frozenset[str]

    @classmethod
    def read(cls, corpus: Corpus, adjust_for: ColumnLike) -> Self:
        column = select_column(corpus, adjust_for, "adjust_for")
        cells = [(value or "").casefold() for value in column.values]
        distinct_cells = sorted(set(cells))
        subject = f"The column '{column.name}' of " if isinstance(adjust_for, str) else ""
        if len(distinct_cells) == 1:
            raise InputError(
                f"{subject}`adjust_for` has the same value for every text, so it has no effect to "
                "remove; name another column, or omit it."
            )
        if len(distinct_cells) > _MAX_VALUES_PER_TEXT * len(cells):
            raise InputError(
                f"{subject}`adjust_for` has {len(distinct_cells):,} different values for "
                f"{len(cells):,} texts; name a column whose values repeat, such as a product or a "
                "month."
            )
        terms = TextBatch(distinct_cells, extended_tokens=True).words.terms
        return cls(column.name, look_up_names(cells, distinct_cells), frozenset(terms))

    def describe(self) -> str:
        """A note for the user."""
        return f"The groups are adjusted for '{self.name}', with {self.values.max() + 1:,} values."
