"""The last step of every reader: deduplicate ids, normalize texts and record skipped documents."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace

from textnature.exceptions import InputError
from textnature.io.records import CorpusRecord, Listing, Skipped
from textnature.io.sources import limits
from textnature.io.sources.decoding import UnreadableError, normalize_text
from textnature.io.tables.cells import format_cell, is_missing
from textnature.io.tables.table import deduplicate_names


def assemble_record(
    name: str,
    texts: Sequence[str | UnreadableError],
    ids: Sequence[str],
    labels: Sequence[str | None],
    label_source: str | None,
    *,
    listing: Listing | None = None,
    binary: bool = False,
    fold_label_case: bool = True,
) -> CorpusRecord:
    """Build a record from parallel sequences; `listing` has the input row of each entry."""
    limits.check_document_count(name, len(texts))
    notes = []
    unique_ids = deduplicate_names(ids)
    if unique_ids != tuple(ids):
        duplicate = next(old for old, new in zip(ids, unique_ids, strict=True) if old != new)
        notes.append(f"Some ids repeat, such as '{duplicate}'; later ones are numbered.")
    usable_texts: dict[int, str] = {}
    skipped = []
    for index, text in enumerate(texts):
        if isinstance(text, UnreadableError):
            skipped.append(Skipped(unique_ids[index], str(text)))
            continue
        limits.check_document_size(unique_ids[index], len(text))
        text = text if binary else normalize_text(text)
        if text and (binary or not text.isspace()):
            usable_texts[index] = text
        else:
            skipped.append(Skipped(unique_ids[index], "empty"))
    word_count = 0 if binary else limits.estimate_word_count(usable_texts.values())
    limits.check_memory(name, sum(map(len, usable_texts.values())), word_count)
    if fold_label_case:
        labels, label_notes = merge_case_variants(labels)
        notes += label_notes
    usable_labels = tuple(labels[index] for index in usable_texts)
    if listing is None and any(labels):
        rows = tuple((id, label or "") for id, label in zip(unique_ids, labels, strict=True))
        listing = Listing(("id", "label"), rows, ())
    return CorpusRecord(
        texts=tuple(usable_texts.values()),
        ids=tuple(unique_ids[index] for index in usable_texts),
        labels=usable_labels,
        skipped=tuple(skipped),
        label_source=label_source if any(usable_labels) else None,
        binary=binary,
        name=name,
        notes=(*notes, *_describe_similar_labels(usable_labels)),
        listing=replace(listing or Listing(("id",), tuple(zip(unique_ids)), ()), ids=unique_ids),
    )


def convert_values(
    texts: Iterable[object], ids: Iterable[object] | None, labels: Iterable[object] | None
) -> CorpusRecord:
    """Build a record from lists, arrays or data frame columns."""
    prefix = f"`texts` must be a sequence of strings, got {type(texts).__name__}"
    if isinstance(texts, str | bytes | os.PathLike):
        raise InputError(f"{prefix}; pass a list of strings, or use Corpus.read(path) for files.")
    if hasattr(texts, "columns"):
        raise InputError(f"{prefix}; pass the text column of the data frame.")
    if isinstance(texts, Mapping | Set) or not isinstance(texts, Iterable):
        raise InputError(f"{prefix}; pass a list of strings.")
    strings = []
    for index, value in enumerate(texts):
        if not (isinstance(value, str) or is_missing(value)):
            raise InputError(
                f"`texts` has a value of type {type(value).__name__} at index {index}; "
                "pass strings, or use Corpus.read(paths) for files."
            )
        strings.append(format_cell(value))

    def format_values(parameter: str, values: Iterable[object] | None) -> list[str]:
        cells = [""] * len(strings) if values is None else [*map(format_cell, values)]
        if len(cells) != len(strings):
            raise InputError(
                f"`{parameter}` has {len(cells)} values for {len(strings)} texts; "
                "pass one for each text."
            )
        return cells

    id_cells = [cell or str(index) for index, cell in enumerate(format_values("ids", ids))]
    label_cells = [cell or None for cell in format_values("labels", labels)]
    return assemble_record(
        "The corpus", strings, id_cells, label_cells, "the labels given", fold_label_case=False
    )


def merge_case_variants(labels: Sequence[str | None]) -> tuple[list[str | None], list[str]]:
    """Map labels that differ only in case to the most frequent variant; also return a note."""
    counts = Counter(filter(None, labels))
    canonical_labels: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        canonical_labels.setdefault(label.casefold(), label)
    notes = [
        f"Labels that differ only in case count as one, such as '{variant}' and "
        f"'{canonical_labels[variant.casefold()]}'."
        for variant in sorted(set(counts) - set(canonical_labels.values()))[:1]
    ]
    return [label and canonical_labels[label.casefold()] for label in labels], notes


def _describe_similar_labels(labels: Sequence[str | None]) -> list[str]:
    """A note on the first two labels that differ only in case, width or a trailing period."""
    label_by_key: dict[str, str] = {}
    for label in sorted(filter(None, set(labels))):
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if label_by_key.setdefault(key, label) != label:
            return [f"The labels '{label_by_key[key]}' and '{label}' look alike but count as two."]
    return []
