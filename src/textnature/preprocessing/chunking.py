"""Splitting long texts into chunks of equal word count."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io.records import Listing
from textnature.io.sources import limits
from textnature.io.tables.table import deduplicate_names
from textnature.preprocessing.boilerplate import describe_boilerplate, remove_boilerplate
from textnature.text.tokenizer import tokenize
from textnature.utils.arrays import Ints

# The first columns of a table of chunks: the chunk's id and that of its source text.
CHUNK_COLUMNS = ("id", "source_id")


def split_into_chunks(corpus: Corpus, max_words: int, keep_shared_text: bool = False) -> Corpus:
    """Split each text into the fewest equal chunks of at most `max_words` words.

    Boilerplate is removed first; otherwise a license would become chunks of its own.

    >>> chunks = split_into_chunks(Corpus.from_texts(["One, two. Three, four.", "Five."]), 3)
    >>> chunks.ids, chunks.texts
    (('0#1', '0#2', '1'), ('One, two. ', 'Three, four.', 'Five.'))
    """
    if max_words < 1:
        raise InputError(f"`samples` must be 1 or more words per chunk, not {max_words}.")
    if corpus.binary:
        raise InputError("Binary files have no words to count; omit `samples` or `binary=True`.")
    corpus, boilerplate = remove_boilerplate(corpus, keep_shared_text, basic=True)
    notes = describe_boilerplate(passage.characters for passage in boilerplate)
    origin = replace(corpus.origin, samples=max_words, keep_shared_text=keep_shared_text)
    corpus = replace(corpus, notes=(*corpus.notes, *notes), origin=origin)
    all_offsets = find_word_offsets(corpus.texts)
    counts = [max(math.ceil((len(offsets) - 1) / max_words), 1) for offsets in all_offsets]
    chunk_count = sum(counts)
    limits.check_document_count(corpus.name, chunk_count)
    unsplit_count = counts.count(1)
    if unsplit_count == len(corpus):
        note = f"No text has over {max_words:,} words to cut."
        return replace(corpus, notes=(*corpus.notes, note))
    used_ids = {*corpus.ids, *(skipped.id for skipped in corpus.skipped)}
    chunks_by_source: dict[str, dict[str, str]] = {}
    for row, source_id in enumerate(corpus.ids):
        texts = cut_text(corpus.texts[row], all_offsets[row], counts[row])
        ids = _make_chunk_ids(source_id, len(texts), used_ids) if len(texts) > 1 else [source_id]
        used_ids.update(ids)
        chunks_by_source[source_id] = dict(zip(ids, texts, strict=True))
    source_by_chunk = {
        chunk_id: corpus.source_id_by_chunk.get(source_id, source_id)
        for source_id, chunks in chunks_by_source.items()
        for chunk_id in chunks
        if chunk_id != source_id or source_id in corpus.source_id_by_chunk
    }
    note = (
        f"Cut {len(corpus) - unsplit_count:,} of {len(corpus):,} texts into "
        f"{chunk_count - unsplit_count:,} pieces of at most {max_words:,} words."
    )
    return replace(
        corpus.take(row for row, count in enumerate(counts) for _ in range(count)),
        texts=tuple(text for chunks in chunks_by_source.values() for text in chunks.values()),
        ids=tuple(chunk_id for chunks in chunks_by_source.values() for chunk_id in chunks),
        notes=(*corpus.notes, note),
        listing=corpus.listing and _expand_rows(corpus.listing, chunks_by_source),
        source_id_by_chunk=source_by_chunk,
    )


def find_word_offsets(texts: Sequence[str]) -> list[Ints]:
    """For each text, the character offset of each word, followed by the text's length.

    The first word's offset is 0, so that any cuts at these offsets partition the text.
    """
    words = tokenize(texts)
    type_lengths = np.array([len(string) for string in words.token_strings])
    all_offsets = []
    for text, (start, stop) in zip(texts, pairwise(words.starts), strict=True):
        tokens = words.token_ids[start:stop]
        lengths = type_lengths[tokens]
        word_offsets = (np.cumsum(lengths) - lengths)[words.is_word[tokens]]
        word_offsets[:1] = 0
        all_offsets.append(np.append(word_offsets, len(text)))
    return all_offsets


def divide_evenly(item_count: int, part_count: int) -> Ints:
    """(part_count + 1,): the first item of each of `part_count` equal parts, then `item_count`."""
    return np.arange(part_count + 1) * item_count // part_count


def cut_text(text: str, offsets: Ints, part_count: int) -> list[str]:
    """Cut `text`, whose words start at `offsets`, into `part_count` parts of equal word count."""
    cuts = offsets[divide_evenly(len(offsets) - 1, part_count)[1:-1]].tolist()
    return [text[start:stop] for start, stop in pairwise([0, *cuts, len(text)])]


def _make_chunk_ids(prefix: str, chunk_count: int, used_ids: set[str]) -> list[str]:
    while True:
        prefix += "#"
        ids = [f"{prefix}{number}" for number in range(1, chunk_count + 1)]
        if used_ids.isdisjoint(ids):
            return ids


def _expand_rows(listing: Listing, chunks_by_source: Mapping[str, Mapping[str, str]]) -> Listing:
    """Repeat each input row for each of its chunks, with the chunk's id and text."""
    columns = [
        index
        for index, name in enumerate(listing.header)
        if index != listing.id_column or index in listing.text_columns or name.lower() != "id"
    ]
    rows = []
    for source_id, cells in zip(listing.ids, listing.rows, strict=True):
        chunks = chunks_by_source.get(source_id, {source_id: ""})
        for chunk_id, text in chunks.items():
            overrides = {}
            if len(chunks) > 1:  # The first text column gets the chunk; the others are emptied.
                overrides = dict(zip_longest(listing.text_columns, [text], fillvalue=""))
            values = (overrides.get(index, cells[index]) for index in columns)
            rows.append((chunk_id, source_id, *values))
    return Listing(
        deduplicate_names((*CHUNK_COLUMNS, *(listing.header[index] for index in columns))),
        tuple(rows),
        tuple(row[0] for row in rows),
        listing.separator,
        tuple(len(CHUNK_COLUMNS) + columns.index(index) for index in listing.text_columns),
    )
