"""The scores of a grid's trees, and the paper's summaries of them."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple, TypeAlias

from textnature.text.distortions import TECHNIQUES, Technique

Score: TypeAlias = Literal["clustering_error", "dsc"]
SHUFFLES = TECHNIQUES[1:]


class Trial(NamedTuple):
    """The scores of one tree."""

    measure: str
    technique: Technique
    level: float
    repeat: int
    clustering_error: int
    dsc: float


@dataclass(frozen=True)
class GridScores:
    """`trials` has every technique for each of `measures`, and `oo` for each of `sweep`."""

    trials: tuple[Trial, ...]
    measures: tuple[str, ...]
    sweep: dict[int, str]

    def get_curve(
        self, measure: str, technique: Technique, score: Score
    ) -> dict[float, list[float]]:
        """For each level, the score of each repeat."""
        return {
            level: [getattr(trial, score) for trial in repeats]
            for level, repeats in self._trials_by_level[measure, technique].items()
        }

    def mean(self, measure: str, technique: Technique, score: Score = "dsc") -> float:
        """Over the repeats and the levels above 0. For DSC, this is the paper's DSC_i."""
        return fmean(self._average_levels(measure, technique, score))

    def compute_relative_dsc_by_repeat(self, measure: str, technique: Technique) -> list[float]:
        """DSC^r computed from each repeat separately."""
        baseline = self.mean(measure, "oo")
        return [
            _compute_relative_dsc(baseline, dsc)
            for dsc in self._average_levels(measure, technique, "dsc")
        ]

    @property
    def dsc_relative(self) -> dict[str, dict[Technique, float]]:
        """The paper's DSC^r: the higher, the more a shuffle harms a measure's trees."""
        return {
            measure: {
                technique: _compute_relative_dsc(
                    self.mean(measure, "oo"), self.mean(measure, technique)
                )
                for technique in SHUFFLES
            }
            for measure in self.measures
        }

    @property
    def dsc_by_order(self) -> dict[int, float]:
        """DSC_OO at each order of the compressor."""
        return {order: self.mean(measure, "oo") for order, measure in self.sweep.items()}

    @property
    def best_orders(self) -> list[int]:
        """The context orders with the highest DSC_OO; small trees often tie."""
        by_order = self.dsc_by_order
        return [order for order, dsc in by_order.items() if dsc > max(by_order.values()) - 1e-9]

    def _average_levels(self, measure: str, technique: Technique, score: Score) -> list[float]:
        masked_scores = [
            row for level, row in self.get_curve(measure, technique, score).items() if level > 0
        ]
        return [fmean(repeat) for repeat in zip(*masked_scores, strict=True)]

    @cached_property
    def _trials_by_level(self) -> dict[tuple[str, Technique], dict[float, list[Trial]]]:
        index: dict[tuple[str, Technique], dict[float, list[Trial]]] = {}
        for trial in sorted(self.trials):
            levels = index.setdefault((trial.measure, trial.technique), {})
            levels.setdefault(trial.level, []).append(trial)
        return index


def _compute_relative_dsc(baseline: float, shuffled: float) -> float:
    # A DSC is below 1, as even sibling leaves are one node apart.
    return (baseline - shuffled) / (1 - shuffled)
