"""Bigrams that distinguish a cluster or label although neither of their words does."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from textnature.text.batch import TextBatch
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import BoolArray, Floats, Ints

# Tokens (words and separators) read in total, and the shortest length that a text is truncated to.
_MAX_TOKENS = 2_000_000
_MIN_TOKENS_PER_TEXT = 2_000
_MAX_LABELS = 30
_MAX_BIGRAMS_PER_LABEL = 6
_MIN_COUNT = 4
# Thousands of bigrams are tested, so a lower threshold would admit false positives.
_MIN_Z_SCORE = 4.0


def find_distinctive_bigrams(
    texts: TextBatch, labels: Sequence[str | None]
) -> dict[str, tuple[str, ...]]:
    """The distinctive bigrams of each label that has any, by descending score.

    `labels` has a label or cluster name for each text. A bigram is distinctive if it accounts for a
    larger fraction of each of its words' occurrences than under the other labels. The text that
    uses it most is excluded and a repeated passage counts once, so that no single text, quotation
    or signature can produce one.
    """
    is_labelled = [labels[row] is not None for row in texts.unique_rows]
    rows, words = _limit_tokens(texts, texts.unique_rows[is_labelled])
    word_counts, terms = words.count_terms()
    counts, (first_terms, space_counts, second_terms) = _count_bigrams(words)
    word_totals = word_counts.sum(axis=0)
    totals = counts.sum(axis=0)
    indices_by_label = defaultdict(list)
    for index, row in enumerate(rows):
        indices_by_label[str(labels[row])].append(index)
    bigrams_by_label = {}
    labels_by_size = sorted(indices_by_label.items(), key=lambda item: -len(item[1]))
    for label, indices in labels_by_size[:_MAX_LABELS]:
        label_counts = counts[indices]
        label_word_counts = word_counts[indices].sum(axis=0)
        label_totals = label_counts.sum(axis=0)
        trimmed_totals = label_totals - label_counts.max(axis=0).toarray().ravel()
        candidates = np.flatnonzero(trimmed_totals >= _MIN_COUNT)
        z_scores = [
            _compute_z_scores(
                trimmed_totals[candidates],
                label_word_counts[term_indices],
                (totals - label_totals)[candidates],
                (word_totals - label_word_counts)[term_indices],
            )
            for term_indices in (first_terms[candidates], second_terms[candidates])
        ]
        scores = np.minimum(*z_scores)
        top_indices = np.argsort(-scores, kind="stable")[:_MAX_BIGRAMS_PER_LABEL]
        bigrams = tuple(
            terms[first_terms[bigram]] + " " * space_counts[bigram] + terms[second_terms[bigram]]
            for bigram in candidates[top_indices[scores[top_indices] >= _MIN_Z_SCORE]]
        )
        if bigrams:
            bigrams_by_label[label] = bigrams
    return bigrams_by_label


def _limit_tokens(texts: TextBatch, rows: Ints) -> tuple[Ints, TokenizedTexts]:
    """The leading `rows` that fit in _MAX_TOKENS, and their words; long texts are truncated."""
    max_length = max(_MIN_TOKENS_PER_TEXT, _MAX_TOKENS // max(1, len(rows)))
    lengths = np.minimum(np.diff(texts.words.starts)[rows], max_length)
    keep_mask = np.cumsum(lengths) <= _MAX_TOKENS
    starts = texts.words.starts[rows[keep_mask]]
    return rows[keep_mask], texts.words.slice_spans(starts, starts + lengths[keep_mask])


def _count_bigrams(words: TokenizedTexts) -> tuple[csr_array, tuple[Ints, ...]]:
    """(texts, bigrams) counts, and each bigram's first term, spaces (0 or 1) and second term."""
    is_nonspace = np.array([not spelling.isspace() for spelling in words.token_strings], bool)
    token_indices = np.flatnonzero(is_nonspace[words.token_ids])
    terms = words.term_indices[words.token_ids[token_indices]]
    text_indices = np.searchsorted(words.starts, token_indices, side="right") - 1
    is_bigram = (terms[:-1] >= 0) & (terms[1:] >= 0) & (text_indices[:-1] == text_indices[1:])
    is_bigram &= _mark_first_in_context(terms)[:-1]
    shape = (len(words.terms) + 1, 2, len(words.terms) + 1)
    space_counts = (np.diff(token_indices)[is_bigram] > 1).astype(int)
    triples = terms[:-1][is_bigram], space_counts, terms[1:][is_bigram]
    keys, columns = np.unique(np.ravel_multi_index(triples, shape), return_inverse=True)
    entries = np.ones(len(columns)), (text_indices[1:][is_bigram], columns)
    return csr_array(entries, (len(words), len(keys))), np.unravel_index(keys, shape)


def _mark_first_in_context(terms: Ints) -> BoolArray:
    """Whether each term is the first with the same two preceding and three following terms."""
    hashes = np.zeros(len(terms), np.int64)
    for shift in range(-3, 3):
        hashes = hashes * 1_000_003 + np.roll(terms, shift)
    is_first = np.zeros(len(terms), bool)
    is_first[np.unique(hashes, return_index=True)[1]] = True
    return is_first


def _compute_z_scores(
    successes: Floats, trials: Floats, other_successes: Floats, other_trials: Floats
) -> Floats:
    """The two-proportion z-score; 0 where either sample has no trials."""
    total = trials + other_trials
    pooled = (successes + other_successes) / total
    variance = pooled * (1 - pooled) * trials * other_trials / total
    standard_errors = np.sqrt(np.where(variance > 0, variance, np.inf))
    scores: Floats = (successes - pooled * trials) / standard_errors
    return scores
