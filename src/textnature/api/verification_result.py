"""The result of `verify`."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from textnature.authorship.overlap import Overlap
from textnature.authorship.verification import Estimate
from textnature.preprocessing.boilerplate import Boilerplate

# An answer needs this probability. PAN's c@1 rewards abstaining only near even odds.
CASE_THRESHOLD = 2 / 3
PAN_THRESHOLD = 0.55


@dataclass(frozen=True)
class VerifiedDocument:
    id: str
    # That the author is the same, at equal prior odds.
    probability: float
    answer: Literal["same", "different", "undecided"]
    # What calibrated the probability: "background", "collection", "chunks" or "none".
    basis: str
    overlaps: tuple[Overlap, ...]

    @classmethod
    def from_estimate(
        cls, id: str, estimate: Estimate, overlaps: Iterable[Overlap], threshold: float
    ) -> Self:
        probability = round(float(estimate.probability), 6)
        answer: Literal["same", "different", "undecided"] = "undecided"
        if max(probability, 1 - probability) >= threshold:
            answer = "same" if probability > 0.5 else "different"
        return cls(id, probability, answer, estimate.basis, tuple(overlaps))

    @property
    def pan_probability(self) -> float:
        """The probability as PAN's answers state it: exactly 0.5 if undecided."""
        return 0.5 if self.answer == "undecided" else self.probability


@dataclass(frozen=True)
class Verification:
    documents: tuple[VerifiedDocument, ...]
    notes: tuple[str, ...]
    set_aside: tuple[Boilerplate, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
