"""The probability that a text's author is among the candidates."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textnature.authorship.calibration import Calibration, GaussianPrior
from textnature.classification.classifier import HeldOutScores
from textnature.classification.ridge import solve_exactly
from textnature.utils.arrays import Floats, Ints

# Below this probability every label is rejected, since a wrong author costs more than no answer.
MIN_PRESENCE = 0.7
# The prior puts even odds at this fraction of the mean strength of held-out texts.
_MIDPOINT = 0.72
_PRIOR = GaussianPrior(mean=(0.0, 3.0), deviation=(0.7, 1.0))
# Of held-out strengths after `_stabilize_variance`, where that prior holds.
_TYPICAL_DEVIATION = 0.8
_MAX_TRIALS_PER_AUTHOR = 3
_MIN_STRENGTH = 1e-6


@dataclass(frozen=True, eq=False)
class UnknownAuthorDetector:
    """Logistic regression on a text's strength: how far its best score is from prior to 1."""

    # (labels,): each label's share of the training texts.
    priors: Floats
    # The mean strength of held-out texts whose author is a candidate.
    mean_strength: float
    calibration: Calibration

    @classmethod
    def fit(cls, gram: Floats, labels: Ints, sources: Ints, penalty: float, priors: Floats) -> Self:
        """Contrast holding out one source with holding out its author, at equal prior odds.

        `gram` is (examples, examples). Some label must have two `sources`.
        """
        label_count = len(priors)
        targets = np.eye(label_count)[labels]
        scores = solve_exactly(gram, targets, sources, penalty)[1]
        present = HeldOutScores.from_scores(scores, labels, sources)
        strengths = _compute_strengths(present.scores, present.priors)
        mean_strength = max(float(strengths.mean()), _MIN_STRENGTH)
        # Without one of two authors there is nothing to classify, so only the prior applies.
        # Its slope is lowered if the strengths are more dispersed than it assumes.
        if label_count == 2:
            deviation = float(_stabilize_variance(strengths / mean_strength).std())
            slope = _PRIOR.mean[1] / max(deviation / _TYPICAL_DEVIATION, 1)
            prior = _PRIOR._replace(mean=(_PRIOR.mean[0], slope))
            return cls(priors, mean_strength, Calibration.from_prior(prior))
        scores = solve_exactly(gram, targets, labels, penalty)[1]
        absent = HeldOutScores.from_label_holdout(scores, labels, present.scale)
        # The features were centered with the held-out author, whose scores are therefore too low.
        correction = label_count / (label_count - 1)
        trials = np.append(strengths, correction * _compute_strengths(absent.scores, absent.priors))
        source_counts = np.bincount(np.unique([labels, sources], axis=1)[0])
        calibration = Calibration.fit(
            _stabilize_variance(trials / mean_strength),
            np.arange(len(trials)) < len(strengths),
            np.minimum(source_counts[source_counts > 1], _MAX_TRIALS_PER_AUTHOR).sum(),
            _PRIOR,
        )
        return cls(priors, mean_strength, calibration)

    def estimate_presence(self, scores: Floats) -> Floats:
        """(texts,): the probability that a candidate wrote each, from (texts, labels) `scores`."""
        ratios = _compute_strengths(scores, self.priors) / self.mean_strength
        return np.array(
            list(map(self.calibration.predict_probability, _stabilize_variance(ratios)))
        )


def _compute_strengths(scores: Floats, priors: Floats) -> Floats:
    fractions = (scores - priors) / np.maximum(1 - priors, _MIN_STRENGTH)
    strengths: Floats = fractions[np.arange(len(scores)), scores.argmax(axis=1)]
    return strengths


def _stabilize_variance(ratios: Floats) -> Floats:
    """A root, which is 0 at `_MIDPOINT`. Higher strengths are more dispersed."""
    roots: Floats = 2 * (np.sqrt(ratios.clip(min=0) / _MIDPOINT) - 1)
    return roots
