"""What a model remembers of its table, to read new rows and to write them to match."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from textnature.corpus.corpus import Corpus


@dataclass(frozen=True)
class SourceColumns:
    """The names of a training table's columns, by which a table of new texts is read."""

    text: tuple[str, ...] = ()
    id: str | None = None
    header: tuple[str, ...] = ()

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> "SourceColumns":
        if not corpus.origin.text or corpus.listing is None:
            return cls()
        return cls(corpus.origin.text, corpus.origin.id, corpus.listing.header)


@dataclass(frozen=True)
class TableLayout:
    """The columns of a clusters.csv, under which the rows of a later period are to stack."""

    header: tuple[str, ...]
    separator: str | None
    # By cluster number: the number and the name of its coarser cluster.
    parents: dict[int, tuple[int, str]]
    # The clusters that are the user's categories, whose names are also the `predicted_label`.
    category_numbers: tuple[int, ...] = ()

    def name_categories(
        self, numbers: Iterable[int | None], names: Mapping[int, str]
    ) -> list[str | None]:
        """The `predicted_label` of each document, from its cluster number."""
        categories: dict[int | None, str | None] = {n: names.get(n) for n in self.category_numbers}
        return [categories.get(number) for number in numbers]
