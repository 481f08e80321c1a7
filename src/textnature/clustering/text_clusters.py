"""What clustering needs from the texts themselves: floods of copies, non-answers, and noise."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from textnature.clustering.centroids import compact_labels, sum_by_cluster
from textnature.clustering.grouping import ClusteringFit, Partition, fit_clusters
from textnature.clustering.homogeneity import are_words_random
from textnature.feature_extraction.counts import repeat_for_entries
from textnature.measures.pairwise import PairwiseDistance
from textnature.text.batch import TextBatch
from textnature.text.near_duplicates import find_near_duplicates
from textnature.utils.arrays import BoolArray, Ints

Structure: TypeAlias = Literal["clear", "weak", "none"]

MIN_WORDS_FOR_STYLE = 800
_MIN_FLOOD_SIZE = 10
# Hennig's threshold, below which a cluster has dissolved.
_MIN_CLEAR_STABILITY = 0.5
_MAX_NON_ANSWER_WORD_COUNT = 4
# A keyword ties a short text to its cluster if this many of the cluster's texts have it.
_MIN_KEYWORD_TEXT_COUNT = 4
_MIN_NON_ANSWER_CLUSTER_SIZE = 20


@dataclass(frozen=True, eq=False)
class TextClusters:
    """`fit` has a row for each of the batch's `unique_rows`."""

    fit: ClusteringFit
    structure: Structure
    # The words pass for a random deal. There are clusters only if their count was given.
    is_random: bool


def cluster_texts(
    texts: TextBatch,
    distance: PairwiseDistance,
    cluster_count: int | None,
    *,
    intent: str,
    reads_texts: bool,
    algorithm: str,
    seed: int,
    max_cluster_count: int | None = None,
) -> TextClusters:
    """`intent` is the measure's; `reads_texts` is False for the user's vectors."""
    unique_rows = texts.unique_rows
    is_random = reads_texts and are_words_random(texts)
    if cluster_count is None and is_random:
        fit = fit_clusters(distance, unique_rows, cluster_count=1)
        return TextClusters(fit, "none", is_random)
    is_steady_style = has_steady_style(texts, intent)

    def fit_rows(rows: Ints) -> ClusteringFit:
        return fit_clusters(
            distance, rows, algorithm, cluster_count, seed, is_steady_style, max_cluster_count
        )

    def fit_with_floods_limited() -> ClusteringFit:
        indices, sources = _limit_floods(texts)
        if (cluster_count or 0) <= len(np.unique(sources)):
            fit = fit_rows(unique_rows[indices]).take(sources)
            if fit.main.cluster_labels.max() + 1 >= (cluster_count or 0):
                return fit
        return fit_rows(unique_rows)  # The requested count divides a flood.

    fit = fit_with_floods_limited() if reads_texts else fit_rows(unique_rows)
    if cluster_count is None and distance.sparse_weights is not None and distance.is_latent:
        is_short = texts.words.word_counts[unique_rows] <= _MAX_NON_ANSWER_WORD_COUNT
        weights = distance.sparse_weights[unique_rows]
        fit = _isolate(fit, _find_non_answers(weights, is_short, fit.main.cluster_labels))
    is_clear = np.mean(fit.main.stability >= _MIN_CLEAR_STABILITY) > 0.5 and not is_random
    return TextClusters(fit, "clear" if is_clear else "weak", is_random)


def has_steady_style(texts: TextBatch, intent: str) -> bool:
    """Whether a measure of this `intent` compares styles, in texts long enough to show them."""
    return intent == "style" and count_typical_words(texts) >= MIN_WORDS_FOR_STYLE


def count_typical_words(texts: TextBatch) -> int:
    """The geometric mean of the word counts."""
    return round(float(np.expm1(np.log1p(texts.words.word_counts[texts.unique_rows]).mean())))


def _limit_floods(texts: TextBatch) -> tuple[Ints, Ints]:
    """Return the indices in `unique_rows` to cluster, and for each unique text one of the results.

    A flood is a set of copies and near copies of at least the size of a typical cluster. It counts
    as exactly that size: enough for a cluster of its own, and too little to displace others.
    """
    all_sets = compact_labels(find_near_duplicates(texts))
    sets = all_sets[texts.unique_rows]
    flood_size = max(_MIN_FLOOD_SIZE, round(2 * (sets.max() + 1) ** 0.5))
    repeat_counts = np.ones(len(sets), int)
    representatives = np.arange(len(sets))
    for flood in np.flatnonzero(np.bincount(all_sets) >= flood_size):
        members = np.flatnonzero(sets == flood)
        repeat_counts[members] = np.bincount(
            np.arange(flood_size) % len(members), minlength=len(members)
        )
        representatives[members] = members[0]
    indices = np.repeat(np.arange(len(sets)), repeat_counts)
    return indices, np.searchsorted(indices, representatives)


def _find_non_answers(weights: csr_array, is_short: BoolArray, labels: Ints) -> BoolArray:
    """Find short texts, such as "No comment", that have no keyword of their cluster."""
    short_rows = np.flatnonzero(is_short)
    is_non_answer = is_short & (np.bincount(labels)[labels] >= _MIN_NON_ANSWER_CLUSTER_SIZE)
    short_weights = weights[short_rows]
    if short_weights.nnz:
        text_counts = csr_array(sum_by_cluster(weights.sign(), labels))
        entry_rows = repeat_for_entries(short_rows, short_weights)
        is_keyword = (
            text_counts[labels[entry_rows], short_weights.indices] >= _MIN_KEYWORD_TEXT_COUNT
        )
        is_non_answer[entry_rows[is_keyword]] = False
    return is_non_answer


def _isolate(fit: ClusteringFit, is_selected: BoolArray) -> ClusteringFit:
    """Move the selected texts to the cluster of the isolated ones, at every level."""
    if not (is_selected & ~fit.is_isolated).any():
        return fit
    is_isolated = fit.is_isolated | is_selected

    def isolate(partition: Partition) -> Partition:
        labels = partition.cluster_labels
        return Partition(
            compact_labels(np.where(is_isolated, labels.max() + 1, labels)),
            np.where(is_isolated, -1, partition.centrality),
            np.where(is_isolated, np.nan, partition.stability),
        )

    return replace(
        fit,
        main=isolate(fit.main),
        levels={name: isolate(level) for name, level in fit.levels.items()},
        confidences=np.where(is_isolated, 0, fit.confidences),
        is_isolated=is_isolated,
    )
