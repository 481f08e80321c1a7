"""Samples that bound the run time of a comparison. They depend on content alone."""

from dataclasses import replace

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.stats.sampling import encode_labels, rank_within_labels
from textnature.text.batch import TextBatch
from textnature.text.near_duplicates import find_near_duplicates

DOCUMENTS = 1000
MAX_DOCUMENTS = 5000
_MIN_PER_LABEL = 10


def sample_labelled(corpus: Corpus, documents: int) -> tuple[Corpus, list[str]]:
    """At most `documents` labelled documents in canonical order, and notes on the rest."""
    if not 2 <= documents <= MAX_DOCUMENTS:
        raise InputError(f"`documents` must be from 2 to {MAX_DOCUMENTS:,}; got {documents:,}.")
    corpus.require_documents(2, "a comparison")
    digests = TextBatch.from_corpus(corpus).digests.tolist()
    keys = {row: (digests[row], label) for row, label in enumerate(corpus.labels) if label}
    if len(keys) < 2:
        raise InputError(
            f"{corpus.name} has no labels to compare clusters with; put each label's texts in a "
            "directory, or name a column with `label`."
        )
    notes = []
    if len(keys) < len(corpus):
        notes.append(f"Documents with no label, which are left out: {len(corpus) - len(keys):,}.")
    if len(keys) > documents:
        notes.append(
            f"Compared on a random {documents:,} of the {len(keys):,} labelled documents; "
            "--documents changes that."
        )
    return corpus.take(sorted(keys, key=keys.__getitem__)[:documents]), notes


def drop_near_duplicates(corpus: Corpus) -> tuple[Corpus, list[str]]:
    """Keep the first document of each label in each set of near duplicates, and note the rest.

    Every method clusters near duplicates together, so they would inflate all scores.
    """
    set_labels = find_near_duplicates(TextBatch.from_corpus(corpus))
    pairs = np.column_stack([set_labels, encode_labels(corpus.labels)])
    rows = np.sort(np.unique(pairs, axis=0, return_index=True)[1])
    if len(rows) in (1, len(corpus)):
        return corpus, []
    note = (
        f"Copies and near copies with one label, which are left out: {len(corpus) - len(rows):,}."
    )
    return corpus.take(rows), [note]


def sample_by_label(corpus: Corpus, max_documents: int) -> Corpus:
    """Sample at most `max_documents`, dropping whole labels so that the rest stay clusters."""
    if len(corpus) <= max_documents:
        return corpus
    label_codes = encode_labels(corpus.labels)
    batch_size = max(_MIN_PER_LABEL, max_documents // len(set(corpus.labels)))
    sort_order = np.lexsort((label_codes, rank_within_labels(label_codes) // batch_size))
    return corpus.take(sorted(sort_order[:max_documents].tolist()))


def truncate_texts(
    corpus: Corpus, max_total_bytes: int, max_text_bytes: int | None = None
) -> tuple[Corpus, int | None]:
    """Truncate the longest texts to their middles, so that all total at most `max_total_bytes`.

    Also returns the truncated length in bytes, or None if no text was truncated.
    """
    encoded = TextBatch.from_corpus(corpus).encoded
    sizes = np.sort([len(data) for data in encoded])
    # Keeping the i shortest texts whole leaves this many bytes for each of the others.
    limits = (max_total_bytes - np.cumsum(sizes) + sizes) // np.arange(len(sizes), 0, -1)
    limit = int(limits.max())
    limit = min(limit, max_text_bytes or limit)
    if sizes[-1] <= limit:
        return corpus, None
    middles = (data[max(0, len(data) - limit) // 2 :][:limit] for data in encoded)
    texts = (data.decode("latin-1" if corpus.binary else "utf-8", "ignore") for data in middles)
    return replace(corpus, texts=tuple(texts)), limit
