"""Two-sample statistics for the two sides of a split, within a range of a text's segments."""

from functools import cache

import numpy as np

from textnature.utils.arrays import Floats

# In words. The weights below were fitted on segments of this length.
SEGMENT_LENGTH = 250
# A logistic regression, fitted on splices of English novels and news, of whether a split is a
# change of author. The intercept is lowered by 0.5, since a false change costs more than a miss.
_INTERCEPT = -4.8
_SEPARATION_WEIGHT = 6.7
_GAIN_WEIGHT = 1.0
_LOG_SHIFT_WEIGHT = 1.1
# A window counts for a label by at most this lead, since a quotation or a letter can mislead.
MAX_LEAD = 0.5
# In standard deviations within the sides. Scores that only drift across zero differ by less.
_MIN_EFFECT_SIZE = 2.5
# The scores have few dimensions, so a split explains far more of their variance by chance.
_SCORE_VARIANCE_WEIGHT = 0.02
_EPSILON = 1e-9


class SplitStatistics:
    """For the (segments, labels) scores of segments and of the windows around them.

    A side has `min_size` segments or more. `min_total_lead` is what its label's lead must sum to,
    for the scores alone to show a change.
    """

    def __init__(
        self,
        scores: Floats,
        window_scores: Floats,
        gram: Floats,
        segment_length: float,
        min_size: int,
        min_total_lead: float,
    ) -> None:
        self.min_size = min_size
        self._scores = scores
        self._window_scores = window_scores
        self._gram = gram
        self._min_total_lead = min_total_lead
        # The similarities of shorter segments are noisier.
        self._score_weight = _SCORE_VARIANCE_WEIGHT * max(SEGMENT_LENGTH / segment_length, 1)
        # Removing one change leaves the ranges of most others as they were.
        self.average_scores = cache(self._average_scores)
        self.locate_split = cache(self._locate_split)
        self.score_change = cache(self._score_change)

    def _average_scores(self, start: int, stop: int) -> Floats:
        means: Floats = self._scores[start:stop].mean(axis=0)
        return means

    def _locate_split(self, start: int, stop: int) -> int:
        """The split that explains the largest share of the variance (a kernel change point)."""
        deviations = self._scores[start:stop] - self.average_scores(start, stop)
        shares = compute_explained_shares(_center_gram(self._gram[start:stop, start:stop]))
        shares += self._score_weight * compute_explained_shares(deviations @ deviations.T)
        allowed = shares[self.min_size - 1 : stop - start - self.min_size]
        return start + self.min_size + int(allowed.argmax())

    def _score_change(self, start: int, split: int, stop: int, before: int, after: int) -> float:
        """Positive if the label changes at `split`, from `before` to `after`, by either test.

        Similarities need long segments, so with short windows the effect size decides.
        """
        change = start, split, stop, before, after
        excess = self._compute_effect_size(*change) - _MIN_EFFECT_SIZE
        return max(self._compute_log_odds(*change), excess if excess > 0 else -np.inf)

    def _compute_effect_size(
        self, start: int, split: int, stop: int, before: int, after: int
    ) -> float:
        """Cohen's d of the windows' lead of one label; 0 unless each side prefers its own."""
        leads = self._scores[start:stop, before] - self._scores[start:stop, after]
        sides = leads[: split - start], -leads[split - start :]
        if min(len(side) * min(side.mean(), MAX_LEAD) for side in sides) < self._min_total_lead:
            return 0.0
        leads = self._window_scores[start:stop, before] - self._window_scores[start:stop, after]
        first, second = np.split(leads, [split - start])
        variance = (len(first) * first.var() + len(second) * second.var()) / len(leads)
        return float((first.mean() - second.mean()) / max(np.sqrt(variance), _EPSILON))

    def _compute_log_odds(
        self, start: int, split: int, stop: int, before: int, after: int
    ) -> float:
        """That the author changes, from the scores and the similarities together."""
        first = self.average_scores(start, split)
        second = self.average_scores(split, stop)
        # How far the scores move from one label toward the other, wherever they start.
        shift = first[before] - first[after] - second[before] + second[after]
        if shift <= _EPSILON:
            return -np.inf
        squared_error = np.square(self._scores[start:split] - first).sum()
        squared_error += np.square(self._scores[split:stop] - second).sum()
        deviation = np.sqrt(squared_error / (stop - start - 2) / (len(first) - 1))
        # Of these two labels over any one label. It is negative if both sides prefer the same.
        gain = (first[before] + second[after] - (first + second).max()) / max(deviation, _EPSILON)
        # Adjacent segments share a subject, so evidence grows slower than the root of their count.
        effective_size = (split - start) * (stop - split) / (stop - start)
        correlation = correlate_with_split(self._gram[start:stop, start:stop], split - start)
        return float(
            _INTERCEPT
            + _SEPARATION_WEIGHT * correlation * effective_size**0.25
            + _GAIN_WEIGHT * gain
            + _LOG_SHIFT_WEIGHT * np.log(shift)
        )


def compute_explained_shares(centered_gram: Floats) -> Floats:
    """(rows - 1,): the between-sides share of the variance, for a split after each row."""
    count = len(centered_gram)
    sizes = np.arange(1, count)
    # The squared norm of the sum of the first rows.
    norms = np.cumsum(2 * np.tril(centered_gram).sum(axis=1) - centered_gram.diagonal())[:-1]
    shares: Floats = norms * count / (sizes * (count - sizes))
    return shares / max(centered_gram.trace(), _EPSILON)


def correlate_with_split(gram: Floats, split: int) -> float:
    """Mantel's correlation, over pairs of rows, of the centered cosine with being on one side."""
    centered = _center_gram(gram)
    norms = np.sqrt(np.maximum(centered.diagonal(), _EPSILON))
    contrast = (np.arange(len(gram)) < split) - split / len(gram)
    is_pair = np.tri(len(gram), k=-1, dtype=bool)
    cosines = (centered / np.outer(norms, norms))[is_pair]
    if cosines.std() < _EPSILON:
        return 0.0
    return float(np.corrcoef(cosines, np.outer(contrast, contrast)[is_pair])[0, 1])


def _center_gram(gram: Floats) -> Floats:
    means = gram.mean(axis=0)
    centered: Floats = gram - means - (means - means.mean())[:, None]
    return centered
