"""How far each word is specific to one value of a column.

`values` has the index of a value for each unique text.
"""

from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from textnature.clustering.centroids import sum_by_cluster
from textnature.feature_extraction.counts import (
    get_unique_indices,
    look_up_names,
    map_columns,
    repeat_for_entries,
)
from textnature.text.batch import TextBatch
from textnature.text.stems import stem_terms
from textnature.utils.arrays import Floats, Ints

# A word is specific if one value accounts for this share of its texts beyond that value's share of
# the corpus. With few texts of other values, it must stay below that by some standard deviations.
_MIN_OTHER_COUNT = 5
_DEVIATION_COUNT = 2
_MAX_EXCESS_SHARE = 0.5
# Below this correlation, clusters hardly follow the column, and the differences are mostly those
# in the shares of real themes. Their words are discounted less.
_STRONG_CORRELATION = 0.1
_CORRELATION_RANGE = 1e-6, 0.5


@dataclass(frozen=True, eq=False)
class _WordShares:
    """A Dirichlet-multinomial model of how each word's texts divide among the values."""

    # (values, words): the number of texts.
    counts: csr_array
    # (words,) and (values,)
    totals: Floats
    priors: Floats
    # The weight of `priors`, in texts. It is large if the column has no effect on words.
    concentration: float

    @classmethod
    def fit(cls, weights: csr_array, values: Ints) -> Self:
        """By moments: Pearson's statistic over its degrees of freedom is 1 + (total - 1) rho."""
        counts = csr_array(sum_by_cluster(weights.sign(), values), dtype=np.float64)
        totals = counts.sum(axis=0)
        priors = np.bincount(values) / len(values)
        is_shared = totals > 1
        statistics = ((1 / priors) @ counts.power(2))[is_shared] / totals[is_shared]
        dispersions = (statistics - totals[is_shared]) / max(len(priors) - 1, 1)
        correlation = (dispersions - 1).sum() / max((totals[is_shared] - 1).sum(), 1)
        return cls(counts, totals, priors, 1 / float(np.clip(correlation, *_CORRELATION_RANGE)) - 1)

    def estimate_shares(self, values: Ints, counts: Floats, totals: Floats) -> Floats:
        """The posterior mean share of each of `values`, given `counts` of `totals` texts."""
        prior_counts = self.concentration * self.priors[values]
        shares: Floats = (counts + prior_counts) / (totals + self.concentration)
        return shares


def find_specific_words(texts: TextBatch, values: Ints) -> frozenset[str]:
    """The words whose stem may occur mostly with one of `values`.

    The stronger the column's effect, the more texts it takes to show that a word is general.
    """
    term_counts, terms = texts.words.count_terms()
    term_stems = stem_terms(terms, texts.languages)
    stems = list(dict.fromkeys(term_stems))
    columns = look_up_names(term_stems, stems)
    model = _WordShares.fit(
        map_columns(term_counts[texts.unique_rows], columns, len(stems)), values
    )
    entry_values = repeat_for_entries(np.arange(len(model.priors)), model.counts)
    totals = model.totals[model.counts.indices]
    shares = model.estimate_shares(entry_values, model.counts.data, totals)
    deviations = np.sqrt(shares * (1 - shares) / (totals + model.concentration + 1))
    priors = model.priors[entry_values]
    is_rare = totals - model.counts.data < _MIN_OTHER_COUNT
    excess = shares + is_rare * _DEVIATION_COUNT * deviations - priors
    is_specific = (excess > _MAX_EXCESS_SHARE * (1 - priors)) & (shares > priors) & (totals > 1)
    return frozenset(compress(terms, np.isin(columns, model.counts.indices[is_specific])))


def adjust_weights(texts: TextBatch, weights: csr_array, values: Ints) -> csr_array:
    """Divide each keyword's weight by the odds ratio with which it predicts its text's value.

    Unlike subtracting means, this leaves `weights` sparse and non-negative.
    """
    adjusted = weights[texts.unique_rows]
    if not adjusted.nnz:
        return weights
    model = _WordShares.fit(adjusted, values)
    entry_values = repeat_for_entries(values, adjusted)
    # Without the text itself, so that a value of few texts does not discount all their words.
    counts = model.counts[entry_values, adjusted.indices] - 1
    shares = model.estimate_shares(entry_values, counts, model.totals[adjusted.indices] - 1)
    priors = model.priors[entry_values]
    odds_ratios = shares * (1 - priors) / (priors * (1 - shares))
    exponent = min(1 / (1 + model.concentration) / _STRONG_CORRELATION, 1)
    adjusted.data /= np.maximum(odds_ratios, 1) ** exponent
    adjusted.data /= repeat_for_entries(np.sqrt(adjusted.power(2).sum(axis=1)), adjusted)
    return adjusted[get_unique_indices(texts)]
