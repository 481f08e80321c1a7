"""The result of attribution."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from textnature.authorship.explanation import FeatureEvidence
from textnature.authorship.overlap import Overlap
from textnature.preprocessing.boilerplate import Boilerplate


@dataclass(frozen=True)
class Prediction:
    id: str
    # None stands for "none of these": the document is too unlike even the `nearest` label.
    label: str | None
    nearest: str
    # The lead of `nearest` over the next label: 0 is a tie, and about 1 a clear case.
    margin: float
    # That `nearest` is right. None if no label has two separate texts to calibrate it on.
    probability: float | None = None
    # The known texts that share passages with this one, the largest share first.
    overlaps: tuple[Overlap, ...] = ()
    # The words and phrases that favor `nearest` most. Only `analyze` finds them.
    features: tuple[FeatureEvidence, ...] = field(default=(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "predicted_label": self.label,
            "nearest_label": self.nearest,
            "margin": self.margin,
            "probability": self.probability,
            "overlaps": [asdict(overlap) for overlap in self.overlaps],
            **({"features": list(map(asdict, self.features))} if self.features else {}),
        }


@dataclass(frozen=True)
class LabelAccuracy:
    # None if the label has no two separate texts.
    accuracy: float | None
    tested: int


@dataclass(frozen=True)
class Window:
    """Words `start` to `end` of the text `id`, counted from 0 and without `end`."""

    id: str
    start: int
    end: int
    # As in `Prediction`.
    label: str | None
    nearest: str
    probability: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "start": self.start,
            "end": self.end,
            "predicted_label": self.label,
            "nearest_label": self.nearest,
            "probability": self.probability,
        }


@dataclass(frozen=True)
class ChangePoint:
    """At about `word` of the text `id`, the nearest label changes from `before` to `after`."""

    id: str
    word: int
    before: str
    after: str


@dataclass(frozen=True)
class Rolling:
    """The predictions for windows of `window` words, `step` words apart."""

    window: int
    step: int
    windows: tuple[Window, ...] = field(repr=False)
    change_points: tuple[ChangePoint, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "window": self.window,
            "step": self.step,
            "windows": [window.to_dict() for window in self.windows],
            "change_points": [asdict(point) for point in self.change_points],
        }


@dataclass(frozen=True)
class Attribution:
    """A prediction for each unlabelled document, in input order, and the evidence for them."""

    predictions: tuple[Prediction, ...] = field(repr=False)
    measure: str
    # The share of `tested` labelled documents whose nearest label, when held out, was their own.
    # None if no label has two separate texts.
    accuracy: float | None
    tested: int
    # The accuracy of each measure that was tried, the best first; on a sample, in a large corpus.
    trials: Mapping[str, float]
    # False if too few could be tested to calibrate open-set rejection.
    detects_strangers: bool
    set_aside: tuple[Boilerplate, ...] = field(default=(), repr=False)
    accuracy_by_label: Mapping[str, LabelAccuracy] = field(default_factory=dict, repr=False)
    # None unless `window` was given.
    rolling: Rolling | None = None

    @property
    def baseline(self) -> float | None:
        """The accuracy, on the `tested` documents, of always predicting their commonest label."""
        max_count = max((entry.tested for entry in self.accuracy_by_label.values()), default=0)
        return max_count / self.tested if max_count else None

    @property
    def untested_labels(self) -> list[str]:
        """The labels about which `accuracy` says nothing."""
        return [label for label, entry in self.accuracy_by_label.items() if not entry.tested]

    def with_overlaps(self, overlaps: Iterable[tuple[Overlap, ...]]) -> "Attribution":
        """A copy in which each prediction has its entry of `overlaps`."""
        pairs = zip(self.predictions, overlaps, strict=True)
        predictions = (replace(prediction, overlaps=entry) for prediction, entry in pairs)
        return replace(self, predictions=tuple(predictions))

    def to_columns(self, ids: Sequence[str]) -> dict[str, list[Any]]:
        """The result columns for the documents with these `ids`, by column name."""
        cells = {prediction.id: prediction.to_dict() for prediction in self.predictions}
        return {
            name: [cells[id][name] if id in cells else None for id in ids]
            for name in ("predicted_label", "nearest_label", "margin", "probability")
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            "accuracy": self.accuracy,
            "tested": self.tested,
            "baseline": self.baseline,
            "accuracy_by_label": {
                label: asdict(entry) for label, entry in self.accuracy_by_label.items()
            },
            "untested_labels": self.untested_labels,
            "trials": dict(self.trials),
            "detects_strangers": self.detects_strangers,
            "set_aside": [asdict(shared) for shared in self.set_aside],
            "documents": [prediction.to_dict() for prediction in self.predictions],
            **(self.rolling.to_dict() if self.rolling else {}),
        }
