"""What word order is worth, in held-out accuracy."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import stdtrit

from textnature.stats.cross_validation import CANDIDATE_COUNT, predict_held_out
from textnature.stats.labelled_sample import LabelledSample
from textnature.stats.word_features import count_pairs, count_words, shuffle_term_sequence
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel

# Each document is both tested and trained on, so errors are correlated across folds. Without a
# signal, every pair of documents contributes twice, which doubles the variance.
_VARIANCE_INFLATION = 2


@dataclass(frozen=True)
class Interval:
    """An estimate, with the bounds of its 95% confidence interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Accuracy:
    """Held-out accuracies, as fractions.

    Attributes
    ----------
    chance : float
        Always predicting the most frequent label.
    bag_of_words : float
        A linear classifier on lowercased words and punctuation marks.
    shuffled : float
        The same with word pairs, on shuffled texts, where pairs reveal only co-occurrence.
    with_order : float
        The same with word pairs, on the texts as written.
    gain : Interval
        `with_order` less the best of the other three. It is at least 0, because a model that sees
        order can ignore it.
    """

    chance: float
    bag_of_words: float
    shuffled: float
    with_order: float
    gain: Interval

    @property
    def is_masked_by_imbalance(self) -> bool:
        """Whether order adds more than all the words do, however few points one label leaves."""
        return self.gain.estimate > max(self.bag_of_words, self.shuffled, self.chance) - self.chance


def estimate_accuracy(sample: LabelledSample, seed: int) -> tuple[Accuracy, bool]:
    """Return the accuracies on `sample`, and whether any model predicts above chance."""
    words = sample.words
    label_codes = sample.label_codes
    word_features = count_words(words)

    def predict(sequence: Ints | None) -> Ints:
        pair_features = [] if sequence is None else [count_pairs(sequence, words.word_counts)]
        counts = csr_array(hstack([word_features, *pair_features], format="csr"))
        return predict_held_out(counts, label_codes, sample.groups)

    shuffled_sequence = shuffle_term_sequence(words, np.random.default_rng(seed))
    sequences = [None, shuffled_sequence, words.get_term_sequence()]
    predictions = map_parallel(predict, sequences, "Cross-validating")
    label_shares = np.bincount(label_codes) / len(label_codes)
    is_correct = [label_codes == predicted for predicted in (label_shares.argmax(), *predictions)]
    scores = np.array(is_correct, float)
    chance, bag_of_words, shuffled, with_order = scores.mean(axis=1).tolist()
    gain = estimate_gain(scores[-1], scores[:-1], sample.groups)
    # Unlike the lead over `chance`, the excess agreement detects a signal in imbalanced labels.
    excess_agreements = scores[1:] - label_shares[np.array(predictions)]
    margins = compute_margins(excess_agreements, sample.groups, len(predictions) * CANDIDATE_COUNT)
    has_signal = bool((excess_agreements.mean(axis=1) > margins).any())
    return Accuracy(chance, bag_of_words, shuffled, with_order, gain), has_signal


def estimate_gain(scores: Floats, baseline_scores: Floats, groups: Ints) -> Interval:
    """Estimate the lead of `scores` (documents,) over the best row of `baseline_scores`."""
    differences = scores - baseline_scores
    means = differences.mean(axis=1)
    margins = compute_margins(differences, groups)
    estimate = max(float(means.min()), 0.0)
    # The gain is positive only if the lead over every baseline is.
    low = max(float((means - margins).min()), 0.0)
    # A cue that is too weak to learn from this sample changes no prediction, so the paired margin
    # misses it. The margin of the accuracy itself is of the size of that detection limit.
    upper_margin = max(margins[means.argmin()], compute_margins(scores[None], groups)[0])
    return Interval(estimate, low, min(estimate + float(upper_margin), 1.0))


def compute_margins(values: Floats, groups: Ints, test_count: int = 1) -> Floats:
    """Return the cluster-robust 95% margin of the mean of each row of `values`, within [-1, 1].

    `groups` (documents,) is consecutive from 0, with at least two groups. The level has
    Bonferroni's correction for `test_count` tests.
    """
    sizes = np.bincount(groups)
    residuals = np.array([np.bincount(groups, row - row.mean()) for row in values])
    # Dividing by one less the leverage corrects the bias from a few large groups.
    variances = (residuals**2 / (1 - sizes / sizes.sum())).sum(axis=1)
    # One more discordant group keeps the margin positive where two models never disagree.
    variances = _VARIANCE_INFLATION * variances + sizes.mean() ** 2
    effective_group_count = sizes.sum() ** 2 / (sizes**2).sum()
    quantile = stdtrit(max(effective_group_count - 1, 1), 1 - 0.025 / test_count)
    margins: Floats = quantile * np.sqrt(variances) / sizes.sum()
    return margins
