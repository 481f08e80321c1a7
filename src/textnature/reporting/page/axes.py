"""Chart axes. Positions are percentages, so that a chart fits any width."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_MAX_INTERVALS = 5


@dataclass(frozen=True)
class Axis:
    """Round `ticks`, of which the first is drawn at `start` percent and the last at `end`."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def from_values(cls, values: Iterable[float | None], start: float, end: float) -> "Axis":
        """Create an axis whose range includes zero and all `values`."""
        bounds = [0.0, 0.01, *(value for value in values if value is not None)]
        low = min(bounds)
        high = max(bounds)
        min_step = (high - low) / _MAX_INTERVALS
        unit = 10 ** math.floor(math.log10(min_step))
        step = max(0.01, next(unit * k for k in (1, 2, 5, 10) if unit * k >= min_step))
        steps = range(math.floor(low / step), math.ceil(round(high / step, 6)) + 1)
        return cls([round(index * step, 6) for index in steps], start, end)

    def normalize(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def format_position(self, value: float) -> str:
        return f"{self.start + (self.end - self.start) * self.normalize(value):.2f}%"
