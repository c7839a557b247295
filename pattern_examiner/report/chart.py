"""Where the lines go in the chart of how the interval narrowed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10

WIDTH, HEIGHT = 600, 150
"""Of the plotting area, in SVG units."""


@dataclass(frozen=True)
class Chart:
    """Answers across, and precision up from `bottom` to 1."""

    steps: Sequence[Mapping[str, float]]
    bar: float | None

    @property
    def bottom(self) -> float:
        """The first few draws say next to nothing, and may run off the chart."""
        lowest = min(step["low"] for step in self.steps[len(self.steps) // 5 :])
        return max(floor(10 * min(lowest, self.bar or 1) - 0.1) / 10, 0)

    def x(self, answers: float) -> float:
        return round(WIDTH * answers / self.steps[-1]["answers"], 1)

    def y(self, share: float) -> float:
        return round(HEIGHT * (1 - share) / (1 - self.bottom), 1)

    def line(self, name: str) -> list[str]:
        """The points of `low`, `value` or `high`. A match that is drawn again adds a step, but no answer."""
        latest = {step["answers"]: step[name] for step in self.steps}
        return [f"{self.x(answers)},{self.y(share)}" for answers, share in latest.items()]

    def answer_ticks(self) -> range:
        last = int(self.steps[-1]["answers"])
        return range(0, last + 1, _tick_step(last))

    def percent_ticks(self) -> range:
        least = round(100 * self.bottom)
        return range(100, least - 1, -_tick_step(100 - least))


def _tick_step(span: int) -> int:
    """The least of 1, 2, 5, 10, 20, ... that gives at most seven steps."""
    unit = 10 ** max(floor(log10(span / 7)), 0)
    return next(unit * factor for factor in (1, 2, 5, 10) if span <= 7 * unit * factor)
