"""Detecting texts whose vocabulary is unlike that of all the training texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self
from zlib import crc32

import numpy as np

from textnature.classification.classifier import FALSE_REJECTION_RATE
from textnature.feature_extraction.counts import count_document_frequencies
from textnature.text.batch import TextBatch
from textnature.utils.arrays import BoolArray, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class KnownVocabulary:
    """Measures discount what all texts share, so another language can resemble one label."""

    # Sorted.
    term_hashes: Ints
    # The least share of a text's words that must be known.
    min_coverage: float
    # Of `text_count` distinct texts, the number that have each term. None before format 3.
    document_frequencies: Ints | None = None
    text_count: int = 0

    @classmethod
    def fit(cls, texts: TextBatch, rows: Ints) -> Self:
        all_counts, terms = texts.words.count_terms()
        counts = all_counts[rows]
        frequencies = count_document_frequencies(counts)
        coverages = _compute_known_shares(counts, frequencies > 1)  # Each by the other texts.
        used = np.flatnonzero(frequencies)
        hashes = _hash_terms(terms[index] for index in used)
        order = np.lexsort((frequencies[used], hashes))
        min_coverage = float(np.quantile(coverages, FALSE_REJECTION_RATE)) / 2
        return cls(
            hashes[order], min_coverage, frequencies[used[order]].astype(np.uint32), len(rows)
        )

    def look_up_frequencies(self, terms: Sequence[str]) -> Ints:
        """(terms,): the number of training texts that have each."""
        hashes = _hash_terms(terms)
        is_known = np.isin(hashes, self.term_hashes)
        frequencies = is_known.astype(np.int64)
        if self.document_frequencies is not None:
            indices = np.searchsorted(self.term_hashes, hashes[is_known])
            frequencies[is_known] = self.document_frequencies[indices]
        return frequencies

    def compute_coverages(
        self, texts: TextBatch, is_held_out: bool = False
    ) -> tuple[Floats, BoolArray]:
        """For each text, the known share of its words' IDF, and whether too few words are known.

        With `is_held_out`, `texts` are training texts, whose own words do not count as known.
        """
        counts, terms = texts.words.count_terms()
        frequencies = np.maximum(self.look_up_frequencies(terms) - is_held_out, 0)
        is_novel = _compute_known_shares(counts, frequencies > 0) < self.min_coverage
        weights = np.log((self.text_count + 2) / (frequencies + 1))
        presence = counts.sign()
        coverages = presence @ (weights * (frequencies > 0)) / np.maximum(presence @ weights, 1e-9)
        return coverages, is_novel


def _compute_known_shares(counts: "csr_array", is_known: BoolArray) -> Floats:
    shares: Floats = counts @ is_known / np.maximum(counts.sum(axis=1), 1)
    return shares


def _hash_terms(terms: Iterable[str]) -> Ints:
    return np.array([crc32(term.encode(errors="replace")) for term in terms], np.uint32)
