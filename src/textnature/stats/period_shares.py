"""Which clusters have another share in a new period than in the earlier one."""

import numpy as np
from scipy.special import betainc

from textnature.utils.arrays import Floats, Ints

# The chance of reporting anything when nothing has changed.
FALSE_ALARM_RATE = 0.01
# The earlier counts come from cross-validation, which is slightly biased. In a large corpus a test
# would detect that, so a share must be shown to change by more than this factor.
_MIN_RATIO = 1.1


def compute_excess_p_values(counts: Floats, other_counts: Floats, size_ratio: float) -> Floats:
    """One-sided exact tests that Poisson `counts` exceed `size_ratio` times `other_counts`."""
    # Given their sum, a count is binomial. This is its upper tail, for fractional counts too.
    tails = betainc(np.maximum(counts, 1e-9), other_counts + 1, size_ratio / (1 + size_ratio))
    p_values: Floats = np.asarray(tails)
    return p_values


def find_share_changes(earlier_counts: Floats, new_counts: Floats, size_ratio: float) -> Ints:
    """(clusters,): 1 where the share rose, -1 where it fell, else 0.

    `size_ratio` is the number of new documents over that of earlier ones.
    """
    threshold = FALSE_ALARM_RATE / (2 * len(new_counts))
    rises = compute_excess_p_values(new_counts, earlier_counts, _MIN_RATIO * size_ratio)
    falls = compute_excess_p_values(earlier_counts, new_counts, _MIN_RATIO / size_ratio)
    directions: Ints = (rises < threshold).astype(int) - (falls < threshold)
    return directions
