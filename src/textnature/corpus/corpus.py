"""The Corpus type and its constructors. Readers are imported lazily, to keep startup fast."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from textnature.exceptions import InputError
from textnature.io.records import CorpusRecord

if TYPE_CHECKING:
    from textnature.io.tables.options import TableOptions

PathName: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Corpus(CorpusRecord):
    """Non-empty texts with unique ids, in input order. Create one with `read` or `from_texts`.

    Attributes
    ----------
    texts, ids : tuple of str
        The text and the id of each document.
    labels : tuple of (str or None)
        The label of each document; None if it is unknown.
    skipped : tuple of Skipped
        The `id` and `reason` of each unusable document.
    label_source : str or None
        A description of where the labels were read from.
    binary : bool
        Whether each text holds a file's bytes, one character (U+0000 to U+00FF) per byte.
    name : str
        The name of the corpus in messages: its path, if it has one.
    sources : tuple of Path
        The files that were read, with symbolic links resolved.
    notes : tuple of str
        Messages on what the reader inferred, such as the text column.
    """

    @staticmethod
    def read(
        path_or_paths: PathName | Iterable[PathName],
        *,
        text: str | Sequence[str] | None = None,
        label: str | None = None,
        id: str | None = None,
        header: int | None = None,
        unlabelled: str | None = None,
        no_labels: bool = False,
        binary: bool = False,
    ) -> "Corpus":
        """Read a corpus from files.

        Parameters
        ----------
        path_or_paths : path-like or iterable of path-like
            A directory, an archive, a table, several files, or "-" for standard input.
        text : str or sequence of str, optional
            The text columns of a table, by name or 1-based number; several are concatenated.
            "line" reads one document from each line of a text file. Inferred by default.
        label, id : str, optional
            The label column and the id column, by name or 1-based number. Inferred by default.
        header : int, optional
            The 1-based row number of the header, or 0 for no header. Inferred by default.
        unlabelled : str, optional
            A label to replace with None.
        no_labels : bool, default=False
            Discard all labels.
        binary : bool, default=False
            Read each file as raw bytes.

        Returns
        -------
        Corpus

        Raises
        ------
        InputError
            If the input is missing, unreadable, ambiguous or over a size limit, has no usable
            document, or lacks a requested column or label.
        """
        from textnature.io.tables.options import TableOptions

        paths = [path_or_paths] if isinstance(path_or_paths, str | os.PathLike) else path_or_paths
        text_columns = (text,) if isinstance(text, str) else tuple(text or ())
        options = TableOptions(text_columns, label, id, header)
        return read_corpus([*map(Path, paths)], options, binary, unlabelled, no_labels)

    @staticmethod
    def from_texts(
        texts: Iterable[str | None],
        ids: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
    ) -> "Corpus":
        """Create a corpus from a list, an array or a data frame column.

        Parameters
        ----------
        texts : iterable of (str or None)
            Empty and missing texts are skipped.
        ids : iterable, optional
            One id per text. Defaults to the 0-based indices.
        labels : iterable, optional
            One label per text; None or NaN if it is unknown.

        Returns
        -------
        Corpus

        Raises
        ------
        InputError
            If `texts` is not a sequence of strings, or `ids` or `labels` has another length.

        Examples
        --------
        >>> corpus = Corpus.from_texts(["Call me.", "", "Do not."], labels=["yes", "yes", "no"])
        >>> corpus.ids, corpus.skipped
        (('0', '2'), (Skipped(id='1', reason='empty'),))
        """
        from textnature.io.assembly import convert_values

        return Corpus(**vars(convert_values(texts, ids, labels)))

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        label_count = len(set(self.labels) - {None})
        return f"<Corpus: {len(self)} documents, {label_count} labels, {len(self.skipped)} skipped>"

    def take(self, rows: Iterable[SupportsIndex]) -> "Corpus":
        """Select documents by index.

        Parameters
        ----------
        rows : iterable of int
            The indices of the documents, in output order.

        Returns
        -------
        Corpus

        Raises
        ------
        IndexError
            If an index is out of range.
        """
        indices = list(rows)
        return replace(
            self,
            texts=tuple(self.texts[index] for index in indices),
            ids=tuple(self.ids[index] for index in indices),
            labels=tuple(self.labels[index] for index in indices),
        )

    def require_documents(self, minimum: int, purpose: str) -> None:
        """Check the document count.

        Parameters
        ----------
        minimum : int
            The minimum document count.
        purpose : str
            A noun phrase for the error message, such as "a tree".

        Raises
        ------
        InputError
            If the corpus has fewer than `minimum` documents.
        """
        if len(self) >= minimum:
            return
        summary = "1 usable document" if len(self) == 1 else f"{len(self) or 'no'} usable documents"
        if self.skipped:
            remainder = f", and {len(self.skipped) - 1:,} more" if self.skipped[1:] else ""
            summary += f" (skipped {self.skipped[0].id}: {self.skipped[0].reason}{remainder})"
        advice = "provide more texts, one per file or table row"
        if len(self) == 1 and self.origin.paths and not self.skipped:
            advice += ', or split a text file with `text="line"` or `samples`'
        raise InputError(
            f"{self.name} has {summary}, but {purpose} needs at least {minimum}; {advice}."
        )


def read_corpus(
    paths: Sequence[Path],
    options: "TableOptions",
    binary: bool,
    unlabelled: str | None,
    no_labels: bool,
) -> Corpus:
    """`Corpus.read` with every table option available."""
    from textnature.io.labels import mask_label
    from textnature.io.reading import read_paths

    if no_labels:
        options = replace(options, guess_labels=False)
    corpus = Corpus(**vars(read_paths(paths, options, binary)))
    corpus.require_documents(1, "every command")
    if no_labels:
        return replace(corpus, labels=(None,) * len(corpus), label_source=None)
    if unlabelled is None:
        return corpus
    labels = mask_label(corpus.name, corpus.labels, unlabelled)
    return replace(corpus, labels=labels, label_source=corpus.label_source if any(labels) else None)


def as_corpus(data: Corpus | Iterable[str | None]) -> Corpus:
    """Return a Corpus unchanged; convert a list of strings or a data frame column."""
    return data if isinstance(data, Corpus) else Corpus.from_texts(data)
