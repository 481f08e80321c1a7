"""TF-IDF of stems and their bigrams, in one space for texts and seeds.

The `tfidf` measure does not serve here: it drops the "not" and "up" that tell categories apart,
and the keywords that only one text has.
"""

from bisect import bisect_left
from collections.abc import Collection
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from textnature.clustering.categories.seeds import Seeds
from textnature.clustering.centroids import sum_by_cluster
from textnature.feature_extraction.counts import (
    count_document_frequencies,
    look_up_names,
    repeat_for_entries,
)
from textnature.text.batch import TextBatch
from textnature.text.stems import rank_terms, stem_terms
from textnature.utils.arrays import Floats, Ints

_BIGRAM_SHARE = 0.25
_IDF_EXPONENT = 0.75
# The language's words above this frequency rank are function words, and have less weight.
_FUNCTION_WORD_COUNT = 100
# Stems are variants if they start with the same five letters, or one of four starts the other.
_MIN_VARIANT_LENGTH = 4
_MIN_SHARED_PREFIX_LENGTH = 5
# A text has a keyword if it has all of its few words, and they make up this much of its cosine.
_MAX_KEYWORD_LENGTH = 3
_MIN_KEYWORD_COSINE = 0.25


class Phrases(NamedTuple):
    # (unique texts, features) and (categories, features), whose product is a cosine.
    texts: csr_array
    prototypes: csr_array
    # (unique texts, categories): positive where a text has one of the category's keywords.
    keyword_hits: csr_array


def vectorize_phrases(texts: TextBatch, seeds: Seeds, stop_words: Collection[str]) -> Phrases:
    """Vectorize the unique `texts`, and the sum of each category's seeds.

    A seed's word that no text has still counts in its norm. Otherwise "card swallowed" would
    match every text that has "card".
    """
    text_count = len(texts.unique_rows)
    terms = [*texts.words.terms, *seeds.texts.words.terms]
    term_stems = stem_terms(terms, texts.languages)
    stems = sorted(set(term_stems))
    columns = look_up_names(term_stems, stems)
    ranks = np.full(len(stems), np.inf)
    np.minimum.at(ranks, columns, rank_terms(terms, texts.languages))
    columns[[term in stop_words for term in terms]] = -1
    unigrams, bigrams = _count_phrases(texts, seeds.texts, columns, len(stems))

    frequencies = count_document_frequencies(unigrams[:text_count])
    rarities = np.sqrt(1 - _FUNCTION_WORD_COUNT / (ranks + 1.1 * _FUNCTION_WORD_COUNT))
    idf = _compute_idf(frequencies, text_count)
    unigrams = _weigh_counts(unigrams, idf**_IDF_EXPONENT * rarities)
    bigram_frequencies = count_document_frequencies(bigrams[:text_count])
    is_shared = bigram_frequencies > 1
    bigram_idf = _compute_idf(bigram_frequencies[is_shared], text_count)
    bigrams = _weigh_counts(bigrams[:, is_shared], bigram_idf)

    def join_blocks(unigram_block: csr_array, bigram_block: csr_array) -> csr_array:
        blocks = unigram_block * (1 - _BIGRAM_SHARE) ** 0.5, bigram_block * _BIGRAM_SHARE**0.5
        return csr_array(hstack(blocks, "csr", np.float32))

    seed_unigrams = unigrams[text_count:]
    expanded = seed_unigrams @ _find_variants(stems, np.unique(seed_unigrams.indices))
    # "Weather and climate" does not match a corpus by its "and".
    is_content = (ranks >= _FUNCTION_WORD_COUNT).astype(np.float32)
    is_usable = (expanded @ (is_content * (frequencies > 0)) > 0) | (expanded @ is_content == 0)
    matched = diags_array(is_usable.astype(float)) @ join_blocks(expanded, bigrams[text_count:])
    sums = sum_by_cluster(join_blocks(seed_unigrams, bigrams[text_count:]), seeds.labels)
    prototypes = _invert_norms(sums) @ sum_by_cluster(matched, seeds.labels)
    return Phrases(
        join_blocks(unigrams[:text_count], bigrams[:text_count]),
        csr_array(prototypes, dtype=np.float32),
        _find_keyword_hits(unigrams[:text_count], seed_unigrams, seeds.labels),
    )


def _find_keyword_hits(unigrams: csr_array, seed_unigrams: csr_array, labels: Ints) -> csr_array:
    word_counts = np.diff(seed_unigrams.indptr)
    keywords = diags_array((word_counts <= _MAX_KEYWORD_LENGTH).astype(float)) @ seed_unigrams
    shared_counts = csr_array(keywords.sign() @ unigrams.sign().T)
    shared_counts.data = shared_counts.data == repeat_for_entries(word_counts, shared_counts)
    hits = csr_array(shared_counts.multiply(keywords @ unigrams.T))
    hits.data[hits.data < _MIN_KEYWORD_COSINE] = 0
    return csr_array(sum_by_cluster(hits, labels).T)


def _count_phrases(
    texts: TextBatch, seed_texts: TextBatch, columns: Ints, stem_count: int
) -> tuple[csr_array, csr_array]:
    """Count stems and bigrams in the unique `texts`, and below those in `seed_texts`.

    `columns` has the stem of each term of both batches, or -1.
    """
    batches = texts.words, seed_texts.words
    offsets = 0, len(texts.words.terms)
    pairs = zip(batches, offsets, strict=True)
    sequence = columns[
        np.concatenate([words.get_term_sequence() + start for words, start in pairs])
    ]
    word_counts = np.concatenate([words.word_counts for words in batches])
    rows = np.repeat(np.arange(len(word_counts)), word_counts)[sequence >= 0]
    sequence = sequence[sequence >= 0]
    is_pair = rows[1:] == rows[:-1]
    keys, key_indices = np.unique(
        (sequence[:-1] * stem_count + sequence[1:])[is_pair], return_inverse=True
    )
    selected_rows = np.append(texts.unique_rows, len(texts) + np.arange(len(seed_texts)))

    def count_entries(entry_rows: Ints, entry_columns: Ints, column_count: int) -> csr_array:
        entries = np.ones(len(entry_rows), np.float32), (entry_rows, entry_columns)
        return csr_array(entries, (len(word_counts), column_count))[selected_rows]

    return (
        count_entries(rows, sequence, stem_count),
        count_entries(rows[1:][is_pair], key_indices, len(keys)),
    )


def _compute_idf(frequencies: Ints, text_count: int) -> Floats:
    idf: Floats = np.log((text_count + 1) / np.maximum(frequencies, 1))
    return idf


def _weigh_counts(counts: csr_array, column_weights: Floats) -> csr_array:
    counts.data = (1 + np.log(counts.data)) * column_weights[counts.indices]
    return csr_array(_invert_norms(counts) @ counts)


def _invert_norms(matrix: csr_array) -> csr_array:
    """The diagonal matrix that scales the rows of `matrix` to unit length."""
    return csr_array(diags_array(1 / np.maximum(np.sqrt(matrix.power(2).sum(axis=1)), 1e-9)))


def _find_variants(stems: list[str], seed_columns: Ints) -> csr_array:
    """(stems, stems): 1 for each seed's stem itself, and less for what stemming misses.

    Examples are "verif" and "verifi", or "crypt" and "cryptographi". `stems` are sorted.
    """
    rows, columns, weights = [], [], []
    for row in seed_columns.tolist():
        stem = stems[row]
        prefix = stem[:_MIN_VARIANT_LENGTH]
        candidates = range(row, row + 1)
        if len(prefix) == _MIN_VARIANT_LENGTH and stem.isalpha():
            candidates = range(
                bisect_left(stems, prefix), bisect_left(stems, prefix + "\U0010ffff")
            )
        for column in candidates:
            other = stems[column]
            shared_length = sum(takewhile(bool, map(eq, stem, other)))
            if shared_length >= min(len(stem), len(other), _MIN_SHARED_PREFIX_LENGTH):
                rows.append(row)
                columns.append(column)
                weights.append(shared_length**2 / (len(stem) * len(other)))
    return csr_array((weights, (rows, columns)), (len(stems), len(stems)))
