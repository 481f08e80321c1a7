"""Finding topics of new texts that the training texts lack, from word frequencies alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import repeat_for_entries
from textnature.model.novelty import KnownVocabulary
from textnature.stats.period_shares import FALSE_ALARM_RATE, compute_excess_p_values
from textnature.text.batch import TextBatch
from textnature.text.stems import rank_terms
from textnature.utils.arrays import BoolArray, Floats, Ints

_FUNCTION_WORD_COUNT = 100
_MIN_SIZE = 5
_MIN_SHARE = 0.01
_MAX_SEED_COUNT = 30
_MAX_ITERATIONS = 10
# In a topic's language model, the weight of its own words beside the background's is the
# likeliest of these.
_TOPIC_WEIGHTS = np.linspace(0.05, 0.95, 10)
_MARKER_COUNT = 10


class EmergingTopic(NamedTuple):
    # Indices into `unique_rows`.
    members: Ints
    # Its estimated share of the training texts.
    earlier_share: float


@dataclass(frozen=True, eq=False)
class _WordTable:
    # (distinct new texts, content words): 1 where a text has the word.
    presence: csr_array
    # (content words,): the training texts that have each, out of `earlier_text_count`.
    earlier_counts: Floats
    earlier_text_count: int

    @classmethod
    def from_texts(cls, texts: TextBatch, vocabulary: KnownVocabulary) -> Self:
        counts, terms = texts.words.count_terms()
        # Numbers are dates and references, which are new in every period.
        is_word = np.array([not term.isdigit() for term in terms], bool)
        columns = np.flatnonzero(
            is_word & (rank_terms(terms, texts.languages) >= _FUNCTION_WORD_COUNT)
        )
        presence = counts[texts.unique_rows][:, columns].sign().astype(np.float64)
        earlier_counts = vocabulary.look_up_frequencies(terms)[columns].astype(np.float64)
        return cls(presence, earlier_counts, vocabulary.text_count)

    @property
    def size_ratio(self) -> float:
        return int(self.presence.shape[0]) / self.earlier_text_count

    def count_words(self, is_selected: BoolArray) -> Floats:
        counts: Floats = is_selected @ self.presence
        return counts


def find_emerging_topics(
    texts: TextBatch, vocabulary: KnownVocabulary, outliers: BoolArray | None = None
) -> Iterator[EmergingTopic]:
    """Grow disjoint topics from seeds that a test has accepted, so that chance gives none.

    The seeds are the texts of each word that is significantly more frequent than it was, and then
    `outliers`: a mask of `texts.unique_rows`, given if significantly many fit no cluster.
    """
    table = _WordTable.from_texts(texts, vocabulary)
    if not table.presence.nnz:
        return
    is_free = np.ones(len(texts.unique_rows), bool)
    min_size = max(_MIN_SIZE, _MIN_SHARE * len(is_free))
    for is_seed in chain(
        _generate_word_seeds(table, is_free), [] if outliers is None else [outliers]
    ):
        is_member = _grow_topic(table, is_seed & is_free, is_free)
        if is_member.sum() >= min_size:
            is_free &= ~is_member
            yield EmergingTopic(np.flatnonzero(is_member), _estimate_share(table, is_member))


def _generate_word_seeds(table: _WordTable, is_free: BoolArray) -> Iterator[BoolArray]:
    """The most significant word first. The caller updates `is_free` between seeds."""
    word_count = table.presence.shape[1]
    size_ratio = table.size_ratio
    # Tarone's correction: a word too rare to pass does not count as a test.
    totals = table.count_words(is_free) + table.earlier_counts
    best_p_values = np.sort(compute_excess_p_values(totals, 0 * totals, size_ratio))
    test_count = np.count_nonzero(best_p_values * np.arange(1, word_count + 1) < FALSE_ALARM_RATE)
    is_untried = np.ones(word_count, bool)
    for _ in range(_MAX_SEED_COUNT):
        counts = table.count_words(is_free) * is_untried
        p_values = compute_excess_p_values(counts, table.earlier_counts, size_ratio)
        word = np.lexsort((-counts, p_values))[0]
        if p_values[word] >= FALSE_ALARM_RATE / (test_count + 1):
            return
        is_untried[word] = False
        yield table.presence[:, [word]].toarray()[:, 0] > 0


def _grow_topic(table: _WordTable, is_member: BoolArray, is_free: BoolArray) -> BoolArray:
    """Hard EM of two multinomials. Each text is scored without its own words."""
    presence = table.presence
    totals = presence.sum(axis=0)
    # A topic gets only the occurrences clearly beyond the earlier rate, or it drifts to an old one.
    expected = table.earlier_counts * table.size_ratio
    deviations = np.sqrt(expected * (1 + table.size_ratio))
    excess = np.maximum(totals - expected - deviations, 0)
    for _ in range(_MAX_ITERATIONS):
        inside = np.minimum(table.count_words(is_member), excess)
        outside = totals - inside + table.earlier_counts + 1
        is_member_entry = repeat_for_entries(is_member, presence)
        ratios = np.maximum(inside[presence.indices] - is_member_entry, 0)
        ratios /= np.maximum(outside[presence.indices] - ~is_member_entry, 1)
        ratios *= outside.sum() / max(inside.sum(), 1)
        likelihoods = np.log1p(np.outer(_TOPIC_WEIGHTS, ratios[is_member_entry] - 1)).sum(axis=1)
        evidence = np.log1p(_TOPIC_WEIGHTS[likelihoods.argmax()] * (ratios - 1))
        log_odds = csr_array((evidence, presence.indices, presence.indptr)).sum(axis=1)
        log_odds += np.log((is_member.sum() + 1) / ((~is_member).sum() + 1))
        previous = is_member
        is_member = is_free & (log_odds > 0)
        if np.array_equal(is_member, previous):
            break
    return is_member


def _estimate_share(table: _WordTable, is_member: BoolArray) -> float:
    """Solve earlier rate = share * inside rate + (1 - share) * outside rate, for marker words."""
    inside = table.count_words(is_member) / is_member.sum()
    outside = table.count_words(~is_member) / max((~is_member).sum(), 1)
    earlier = table.earlier_counts / table.earlier_text_count
    divergences = inside * np.log((inside + 1e-3) / (outside + 1e-3))
    markers = np.argsort(-divergences, kind="stable")[:_MARKER_COUNT]
    excess = (earlier - outside)[markers].sum()
    return float(np.clip(excess / max((inside - outside)[markers].sum(), 1e-9), 0, 1))
