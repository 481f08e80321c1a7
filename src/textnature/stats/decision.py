"""The rules that turn the measurements into a finding."""

import math
from dataclasses import replace

from textnature.stats.accuracy import Interval
from textnature.stats.verdict import MAX_KEYWORD_GAIN, Finding, Verdict, is_undecided

# A smaller gain can be significant in a large corpus, but does not justify another model.
_MIN_STRUCTURAL_GAIN = 0.01


def classify_share(share: Interval | None, threshold: float) -> Finding:
    if share is None:
        return "no signal"
    if share.low > 0 and share.estimate >= threshold:
        return "structural"
    return "keyword" if share.high < threshold else "wide interval"


def classify_gain(gain: Interval, has_signal: bool, share_finding: Finding) -> Finding:
    """`has_signal` refers to the classifiers. `share_finding` counts only if `gain` is wide."""
    if gain.low > 0 and gain.estimate >= _MIN_STRUCTURAL_GAIN:
        return "structural"
    is_small = gain.high < MAX_KEYWORD_GAIN
    if share_finding == "structural" and gain.estimate >= MAX_KEYWORD_GAIN:
        return "structural"
    if not has_signal:
        return "no signal" if is_small or share_finding == "no signal" else "wide interval"
    if is_small or (share_finding == "keyword" and gain.estimate < MAX_KEYWORD_GAIN):
        return "keyword"
    return "wide interval"


def add_required_documents(verdict: Verdict, max_documents: float = math.inf) -> Verdict:
    """Estimate the sample size at which a wide interval would decide, if its estimate held.

    A size above `max_documents` would not be sampled, and is left out.
    """
    interval = verdict.accuracy.gain if verdict.accuracy else verdict.order_share
    is_wide = is_undecided(verdict.accuracy.gain) if verdict.accuracy else True
    if interval is None or not is_wide or verdict.verdict != "inconclusive":
        return verdict
    estimate = max(interval.estimate, 0)
    if verdict.accuracy:
        target_margin = max(estimate, MAX_KEYWORD_GAIN - estimate)
    elif estimate >= verdict.threshold:
        target_margin = estimate
    else:
        target_margin = verdict.threshold - estimate
    margin = max(interval.high - interval.estimate, interval.estimate - interval.low)
    # A margin shrinks with the square root of the size. Less than twice the size changes little.
    count = verdict.sample.documents * max((margin / target_margin) ** 2, 2)
    unit = 10 ** (math.floor(math.log10(count)) - 1)
    rounded_count = int(math.ceil(count / unit) * unit)
    return replace(verdict, required_documents=rounded_count) if count <= max_documents else verdict
