"""How well clusters predict words that were held out of their texts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from textnature.clustering.centroids import sum_by_cluster
from textnature.feature_extraction.counts import count_document_frequencies, repeat_for_entries
from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel

_TEXT_COUNT = 1500
# An equal number of words for every text, so that long and short texts are judged alike.
_WORDS_PER_TEXT = 12
# The corpus's word distribution is the prior, with this share of a mean cluster's word count.
_PRIOR_WEIGHT = 0.3


@dataclass(frozen=True, eq=False)
class WordLikelihood:
    """Document completion under a mixture of multinomials, with each text left out in turn.

    A cluster that one keyword holds together gains nothing here, as no other word predicts it.
    """

    # (texts, words): 1 where a text has a word, in the columns of the held-out words only.
    presence: csr_array
    # (texts,): the number of distinct words.
    lengths: Floats
    # (words,): the relative frequency, without one occurrence.
    frequencies: Floats
    # The held-out words of the first texts, as CSR indices and indptr.
    indices: Ints
    indptr: Ints

    @classmethod
    def from_weights(cls, weights: csr_array) -> Self:
        weights = weights[:, count_document_frequencies(weights) > 1]
        presence = weights.sign()
        totals = presence.sum(axis=0)
        sample = weights[:_TEXT_COUNT]
        rows = repeat_for_entries(np.arange(sample.shape[0]), sample)
        # Exponential keys draw words without replacement, in proportion to their weights.
        keys = np.random.default_rng(0).exponential(size=sample.nnz) / sample.data
        is_drawn = np.arange(sample.nnz) - sample.indptr[rows] < _WORDS_PER_TEXT
        columns, indices = np.unique(
            sample.indices[np.lexsort((keys, rows))][is_drawn], return_inverse=True
        )
        return cls(
            presence[:, columns],
            presence.sum(axis=1),
            (totals[columns] - 1) / max(1, totals.sum()),
            indices,
            np.searchsorted(rows[is_drawn], np.arange(sample.shape[0] + 1)),
        )

    def compute_gain(self, labels: Ints) -> float:
        """The mean log-likelihood ratio of a held-out word, in nats, against a single cluster."""
        counts = np.ascontiguousarray(sum_by_cluster(self.presence, labels).toarray().T)
        totals = np.bincount(labels, self.lengths).astype(np.float64)
        return _compute_gain(
            self.indices,
            self.indptr,
            labels.astype(np.int64),
            np.bincount(labels),
            counts.astype(np.float32),
            totals,
            self.lengths.astype(np.float64),
            self.frequencies.astype(np.float64),
            _PRIOR_WEIGHT * totals.mean(),
        )


@kernel
def _compute_gain(
    indices: Ints,
    indptr: Ints,
    labels: Ints,
    sizes: Ints,
    counts: Floats,
    totals: Floats,
    lengths: Floats,
    frequencies: Floats,
    prior_count: float,
) -> float:
    """Predict each held-out word from the posterior over clusters that the text's others give.

    `counts` is (words, clusters), and `totals` (clusters,) sums `lengths`. `ratios[j, c]` is the
    probability of word j in cluster c without this text, divided by its corpus frequency. A text's
    words are not independent, so the posterior takes the square root of their likelihood.
    """
    cluster_count = len(sizes)
    ratios = np.empty((_WORDS_PER_TEXT, cluster_count))
    tempered = np.empty((_WORDS_PER_TEXT, cluster_count))
    joint = np.empty(cluster_count)
    total_gain = 0.0
    text_count = 0
    for text in range(len(indptr) - 1):
        words = indices[indptr[text] : indptr[text + 1]]
        if len(words) < 2:
            continue
        label = labels[text]
        for cluster in range(cluster_count):
            joint[cluster] = sizes[cluster] - (cluster == label)
        for index, word in enumerate(words):
            for cluster in range(cluster_count):
                is_member = cluster == label
                count = (counts[word, cluster] - is_member) / frequencies[word] + prior_count
                ratio = count / (totals[cluster] - is_member * lengths[text] + prior_count)
                ratios[index, cluster] = ratio
                tempered[index, cluster] = np.sqrt(ratio)
                joint[cluster] *= tempered[index, cluster]
        gain = 0.0
        for index in range(len(words)):
            expected_ratio = 0.0
            evidence = 0.0
            for cluster in range(cluster_count):
                posterior = joint[cluster] / tempered[index, cluster]
                expected_ratio += posterior * ratios[index, cluster]
                evidence += posterior
            gain += np.log(expected_ratio / evidence)
        total_gain += gain / len(words)
        text_count += 1
    return total_gain / max(text_count, 1)
