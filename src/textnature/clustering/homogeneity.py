"""Permutation tests of whether texts differ by more than a random deal of their words would."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from textnature.clustering.centroids import compact_labels
from textnature.feature_extraction.counts import repeat_for_entries
from textnature.text.batch import TextBatch
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Ints
from textnature.utils.kernels import kernel

_MAX_TEXT_COUNT = 400
# Words and separators, shared equally among the texts.
_MAX_TOKEN_COUNT = 100_000
# A statistic is significant if it exceeds all of this many permutations: p = 0.005.
_PERMUTATION_COUNT = 199
# To claim any structure, it must also lie this many standard deviations above their mean.
_MIN_Z_SCORE = 4
# To save time, the test stops if it lies this many above the first few.
_DECISIVE_Z_SCORE = 10
_MIN_PERMUTATION_COUNT = 6
# With less, the tests have too little power for a negative result to mean anything.
_MIN_WORD_COUNT = 150
_MIN_WORDS_PER_TEXT = 2
_MIN_RECURRING_SHARE = 0.1
_MAX_SWAPPED_TEXT_COUNT = 300
_FREQUENT_TERM_COUNT = 8
_SWAPS_PER_ENTRY = 3
# From Thai on, scripts may be written without spaces.
_FIRST_UNSPACED_CHARACTER = "\u0e00"


def are_words_random(texts: TextBatch) -> bool:
    """Whether the texts pass for their own words, dealt to them at random.

    They do unless adjacent words recur, or the texts differ in their word rates, or some texts
    resemble each other, more than in such deals. Too few words never pass, nor do tokens that
    never recur, such as the lines of a genome.
    """
    if texts.binary:
        return False
    terms, indptr = _sample_terms(texts.words, texts.unique_rows[:_MAX_TEXT_COUNT])
    text_count = len(indptr) - 1
    totals = np.bincount(terms)
    has_enough_words = len(terms) >= max(_MIN_WORD_COUNT, _MIN_WORDS_PER_TEXT * text_count)
    if not has_enough_words or totals[totals > 1].sum() < _MIN_RECURRING_SHARE * len(terms):
        return False
    text_indices = np.repeat(np.arange(text_count), np.diff(indptr))
    shape = text_count, len(totals)

    def count_bigram_repeats(terms: Ints) -> float:
        return len(terms) - len(np.unique(terms[:-1] * len(totals) + terms[1:]))

    def compute_g_statistic(terms: Ints) -> float:
        """Up to terms in the margins, which no deal changes."""
        counts = csr_array((np.ones(len(terms)), (text_indices, terms)), shape).data
        return float(counts @ np.log(counts))

    permute = np.random.default_rng(0).permutation
    top_eigenvalue = partial(_compute_top_eigenvalue, rows=text_indices)
    statistics = count_bigram_repeats, compute_g_statistic, top_eigenvalue
    return not any(_is_significant(each, terms, permute, _MIN_Z_SCORE) for each in statistics)


def is_homogeneous(weights: csr_array) -> bool:
    """Whether the words of these texts co-occur as by chance.

    The null keeps each text's number of distinct words, and each word's number of texts.
    """
    weights = weights[:_MAX_SWAPPED_TEXT_COUNT]
    terms = compact_labels(weights.indices).astype(np.int64)
    rows = repeat_for_entries(np.arange(weights.shape[0]), weights)
    frequent_terms = np.argsort(-np.bincount(terms), kind="stable")[:_FREQUENT_TERM_COUNT]
    rng = np.random.default_rng(0)

    def swap(terms: Ints) -> Ints:
        partners = rng.integers(len(terms), size=(_SWAPS_PER_ENTRY, len(terms)))
        return _swap_entries(terms, rows, partners)

    def compute_chi_square(terms: Ints) -> float:
        """Of pairs of frequent words, which topics of one keyword each never have together."""
        presence = csr_array((np.ones(len(terms)), (rows, terms)))[:, frequent_terms]
        observed = (presence.T @ presence).toarray()
        expected = np.outer(observed.diagonal(), observed.diagonal()) / weights.shape[0]
        return float(np.triu((observed - expected) ** 2 / expected, 1).sum())

    statistics = compute_chi_square, partial(_compute_top_eigenvalue, rows=rows)
    return not any(_is_significant(statistic, terms, swap) for statistic in statistics)


def _compute_top_eigenvalue(terms: Ints, rows: Ints) -> float:
    """As in correspondence analysis, but without each text's similarity to itself."""
    totals = np.bincount(terms)[terms]
    lengths = np.bincount(rows)
    profiles = csr_array((np.sqrt((totals > 1) / totals / lengths[rows]), (rows, terms)))
    similarities = (profiles @ profiles.T).toarray()
    trivial = np.sqrt(lengths / len(terms))
    similarities -= np.outer(trivial, trivial @ similarities)
    similarities -= np.outer(similarities @ trivial, trivial)
    np.fill_diagonal(similarities, 0)
    return float(np.linalg.eigvalsh(similarities)[-1])


def _is_significant(
    compute_statistic: Callable[[Ints], float],
    terms: Ints,
    permute: Callable[[Ints], Ints],
    min_z_score: float = 0,
) -> bool:
    """A one-sided sequential Monte Carlo test, after Besag and Clifford."""
    observed = compute_statistic(terms)
    null_values: list[float] = []
    for _ in range(_PERMUTATION_COUNT):
        terms = permute(terms)
        null_values.append(compute_statistic(terms))
        if null_values[-1] >= observed - 1e-9 * abs(observed):
            return False
        if len(null_values) >= _MIN_PERMUTATION_COUNT:
            margin = _DECISIVE_Z_SCORE * np.std(null_values, ddof=1)
            if 0 < margin < observed - np.mean(null_values):
                break
    return bool(observed - np.mean(null_values) > min_z_score * np.std(null_values))


def _sample_terms(words: TokenizedTexts, rows: Ints) -> tuple[Ints, Ints]:
    """The first terms of each text, as CSR indices and indptr.

    Only the first word between two spaces counts, since "e-mail" or "U.S." is dealt as one.
    """
    starts = words.starts[rows]
    words = words.slice_spans(
        starts, np.minimum(words.starts[rows + 1], starts + _MAX_TOKEN_COUNT // len(rows))
    )
    is_unspaced = np.array(
        [token >= _FIRST_UNSPACED_CHARACTER for token in words.token_strings], bool
    )
    terms = words.term_indices[words.token_ids]
    is_first = np.roll(words.has_whitespace[words.token_ids], 1) | is_unspaced[words.token_ids]
    is_first[words.starts[words.starts < len(terms)]] = True
    indices = np.flatnonzero(is_first & (terms >= 0))
    return compact_labels(terms[indices]), np.searchsorted(indices, words.starts)


@kernel
def _swap_entries(terms: Ints, rows: Ints, partners: Ints) -> Ints:
    """Exchange the term of each entry with that of its `partners` (passes, entries).

    An exchange that would repeat a term in a row is skipped, so both margins stay the same.
    """
    terms = terms.copy()
    is_present = np.zeros((rows[-1] + 1, terms.max() + 1), np.bool_)
    for entry in range(len(terms)):
        is_present[rows[entry], terms[entry]] = True
    for pass_partners in partners:
        for entry, partner in enumerate(pass_partners):
            term = terms[entry]
            partner_term = terms[partner]
            if is_present[rows[entry], partner_term] or is_present[rows[partner], term]:
                continue
            is_present[rows[entry], term] = False
            is_present[rows[partner], partner_term] = False
            is_present[rows[entry], partner_term] = True
            is_present[rows[partner], term] = True
            terms[entry] = partner_term
            terms[partner] = term
    return terms
