"""The records that the readers return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from textnature.io.origin import Origin


@dataclass(frozen=True)
class Skipped:
    """The id of an unusable document, and the reason."""

    id: str
    reason: str


@dataclass(frozen=True)
class Listing:
    """The input as a table: one row of cells for each id, including skipped documents."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    ids: tuple[str, ...]
    separator: str | None = None  # None unless the input is delimited text.
    text_columns: tuple[int, ...] = ()  # Empty unless the input is a table.
    id_column: int | None = 0


@dataclass(frozen=True, repr=False)
class CorpusRecord:
    """The fields of `Corpus`, which documents the public ones and adds the methods."""

    texts: tuple[str, ...]
    ids: tuple[str, ...]
    labels: tuple[str | None, ...]
    skipped: tuple[Skipped, ...] = ()
    label_source: str | None = None
    binary: bool = False
    name: str = field(default="The corpus", compare=False)
    sources: tuple[Path, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    listing: Listing | None = field(default=None, compare=False)
    # Maps the id of each chunk to the id of its source document.
    source_id_by_chunk: Mapping[str, str] = field(default_factory=dict, compare=False)
    # Whether the ids are paths or cells that the user did not select with `id`.
    has_private_ids: bool = field(default=False, compare=False)
    origin: Origin = field(default_factory=Origin, compare=False)
