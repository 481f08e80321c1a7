"""The order share: the fraction of a compressor's signal that shuffling the words destroys."""

import numpy as np
from scipy.special import stdtrit

from textnature.stats.accuracy import Interval
from textnature.stats.signal import Signal
from textnature.text.distortions import Distortions
from textnature.utils.arrays import Floats
from textnature.utils.parallel import map_parallel

# Under the null hypothesis, documents * signal + 1 is at worst chi-squared with one degree of
# freedom, as for any correlation of two centered distance matrices. This is its 97.5% quantile.
_CRITICAL_VALUE = 5.024
# With fewer documents, the jackknife alone is too imprecise to establish a signal.
_MIN_JACKKNIFE_DOCUMENTS = 15


def measure_order_share(
    signal: Signal, is_labelled: bool, seed: int
) -> tuple[float, float, Interval | None]:
    """Return the signal before and after shuffling, and the share; None if there is no signal."""
    # A large sample averages over many pairs, and so needs fewer shuffles.
    shuffle_count = int(np.clip(4_000_000 // sum(map(len, signal.texts.strings)), 3, 9))
    distortions = Distortions(signal.texts)

    def score_replicate(index: int) -> Floats:
        return signal.score(
            distortions.apply("rpe", seed=seed * 16 + index) if index else signal.texts
        )

    original, *replicates = map_parallel(
        score_replicate, range(1 + shuffle_count), "Shuffling words"
    )
    shuffled = np.mean(replicates, axis=0)
    share = _estimate_order_share(original, shuffled)
    document_count = len(signal.texts)
    has_signal = document_count * original[0] + 1 > _CRITICAL_VALUE
    # The loss from shuffling can be significant even where topic variation hides the signal.
    # Without labels, `find_order_structure` covers that case with fewer false positives.
    if is_labelled and document_count >= _MIN_JACKKNIFE_DOCUMENTS:
        has_signal |= share.low > 0
    return float(original[0]), float(shuffled[0]), share if has_signal else None


def _estimate_order_share(original: Floats, shuffled: Floats) -> Interval:
    """The estimate and Fieller's 95% interval, in [-1, 1], from two results of `Signal.score`.

    A share is rejected when `loss - share * signal` differs significantly from zero, by the
    jackknife over documents. Unlike a margin around the ratio, this keeps its power at 0 when the
    signal is weak.
    """
    loss = original - shuffled
    degrees_of_freedom = len(original) - 2
    estimate = float(np.clip(loss[0] / max(original[0], 1e-9), -1, 1))
    shares = np.arange(-1000, 1001) / 1000
    residuals = loss - np.outer(shares, original)
    margin = stdtrit(degrees_of_freedom, 0.975) * np.sqrt(
        degrees_of_freedom * residuals[:, 1:].var(axis=1)
    )
    too_low = shares[(residuals[:, 0] > margin) & (shares <= estimate)]
    too_high = shares[(residuals[:, 0] < -margin) & (shares >= estimate)]
    return Interval(estimate, float(too_low.max(initial=-1)), float(too_high.min(initial=1)))
