"""A claim of the paper, and the statistics that decide it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from benchmarks.replication.markdown import format_list


@dataclass(frozen=True)
class Claim:
    """`holds` is one answer, or one for each measure that the claim was tested with."""

    source: str
    statement: str
    holds: bool | Mapping[str, bool]

    @property
    def outcome(self) -> str:
        if not isinstance(self.holds, Mapping):
            return "**Yes**" if self.holds else "**No**"
        supporting = [name for name, holds in self.holds.items() if holds]
        contradicting = [name for name in self.holds if name not in supporting]
        if supporting and contradicting:
            return (
                f"**Partly**: with {format_list(supporting)}, not with {format_list(contradicting)}"
            )
        return (
            f"**Yes**, with {format_list(supporting)}"
            if supporting
            else f"**No**, with {format_list(contradicting)}"
        )


@dataclass(frozen=True)
class Findings:
    claims: list[Claim]
    markdown: str


def compute_margin(samples: ArrayLike) -> float:
    """Return the half-width of the mean's 95% t interval, or 0 for a single sample."""
    sample_count = np.size(samples)
    return (
        float(stats.t.ppf(0.975, sample_count - 1) * stats.sem(samples))
        if sample_count > 1
        else 0.0
    )


def is_significantly_positive(samples: ArrayLike) -> bool:
    return bool(np.mean(samples) > compute_margin(samples))


def is_significantly_greater(higher: ArrayLike, lower: ArrayLike) -> bool:
    """Compare the means of two independent samples."""
    return bool(
        np.mean(higher) - np.mean(lower) > np.hypot(compute_margin(higher), compute_margin(lower))
    )


def format_with_margin(samples: ArrayLike) -> str:
    suffix = f" ± {compute_margin(samples):.3f}" if np.size(samples) > 1 else ""
    return f"{np.mean(samples):z.3f}{suffix}"
