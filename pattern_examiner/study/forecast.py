"""Roughly what a budget buys, before anyone has answered: the study's own allocation, run on typical widths."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation import Interval
from pattern_examiner.estimation.intervals import wilson
from pattern_examiner.estimation.sampling import DRAWS_PER_ROUND, LEAST_COUNT_RATE
from pattern_examiner.recall.figures import FEWEST_DRAWS_TO_STOP, NONE
from pattern_examiner.study.allocation import weigh
from pattern_examiner.study.draws import PASSAGES
from pattern_examiner.study.layout import Layout, Rule
from pattern_examiner.study.plan import Plan, Prices
from pattern_examiner.study.totals import Sizes, Totals, figure_of, reads_passages, unseen_interval

TYPICAL = 0.8
"""The precision and the recall that are assumed."""
BAR_WIDTH = 0.14
"""A verdict comes at about this width, for a figure that lies ten points from its bar."""
DOUBT = 0.6
"""The upper end of the share of doubtful records that hold a miss, after a few are read."""
MODEL_SAVING = 2.0
FOLLOW_UPS = 1.25
"""With figures by note or by patient, the answers for each draw."""
MOST_ANSWERS = 100_000
_GROWTH = 0.2


@dataclass(frozen=True)
class Forecast:
    """A rough guess, for rules with a precision and a recall of about 0.8."""

    widths: Mapping[str, Mapping[str, float]]
    """High − low, by rule and figure."""
    answers: Mapping[str, int]
    """The draws of each sample."""
    spent: float
    """In the budget's unit: answers, or else minutes."""
    short: tuple[str, ...]
    """The rules whose goals the budget is not expected to reach."""
    warning: str
    """What to tell the user about those, or empty."""


def forecast(layout: Layout, rules: Mapping[str, Rule], plan: Plan, prices: Prices | None = None) -> Forecast:
    """Without a budget, it runs until the goals are reached. Raises `InputError` if a budget cannot even begin."""
    costs = plan.costs(prices or Prices(), float(layout.passages.cost.mean()))
    typical = {name: _Typical(layout, name, rule, plan) for name, rule in rules.items()}
    sizes = {name: rule.matches.size for name, rule in rules.items()}
    sizes[PASSAGES] = len(layout.passages) * any(one.reads for one in typical.values())
    more = FOLLOW_UPS if any(map(plan.levels_of, rules)) else 1
    price = {sample: more * costs[sample == PASSAGES] for sample in sizes}
    unit, each = ("answers", 1) if plan.answers else ("minutes", 60)

    def cost(draws: Mapping[str, int]) -> float:
        return sum(price[sample] * count for sample, count in draws.items())

    def run(budget: float, names: list[str]) -> dict[str, int]:
        draws = {sample: min(DRAWS_PER_ROUND, size) for sample, size in sizes.items()}
        while (left := budget - cost(draws)) > 0 and sum(draws.values()) < MOST_ANSWERS:
            gains = dict.fromkeys(sizes, 0.0)
            for name in names:
                for total, weight in typical[name].weights(draws[name], draws[PASSAGES]).items():
                    sample = name if total.endswith("found") else PASSAGES
                    if not total.endswith("by_chance"):
                        gains[sample] += weight / (draws[sample] * price[sample])
            if not gains[best := max(gains, key=gains.__getitem__)]:
                break
            step = min(max(DRAWS_PER_ROUND, _GROWTH * draws[best]), left / price[best] + 1)
            draws[best] = min(draws[best] + int(step), sizes[best])
        return draws

    least, amount = cost(run(0, [])) / more, (plan.budget or 0) / each
    budget = f"{amount:,.10g} {unit.removesuffix('s') if amount == 1 else unit}"
    if plan.budget is not None and plan.budget < least:
        raise InputError(
            f"A budget of {budget} is too small to give each rule a first estimate, which takes "
            f"about {np.ceil(least / each):,.0f}. Raise the budget, or study fewer rules."
        )
    draws = run(plan.budget or inf, list(rules if plan.budget else plan.goals))
    short = tuple(name for name in plan.goals if not typical[name].reached(draws[name], draws[PASSAGES]))
    warning = ""
    if short and plan.budget:
        needed = max(cost(run(inf, list(plan.goals))), plan.budget)
        warning = (
            f"A budget of {budget} is probably too small for the goals of {', '.join(short)}. "
            f"All the goals together may take about {needed / each:,.0f}. Raise the budget, or ease the goals."
        )
    widths = {name: one.widths(draws[name], draws[PASSAGES]) for name, one in typical.items()}
    return Forecast(widths, draws, cost(draws) / each, short, warning)


class _Typical:
    """A rule with this one's counts, after any number of draws."""

    def __init__(self, layout: Layout, name: str, rule: Rule, plan: Plan) -> None:
        self.name, self.plan, self.matches, self.passages = (
            name,
            plan,
            rule.matches.size,
            len(layout.passages),
        )
        self.reads = reads_passages(plan.figures_of(name))
        self.sizes, self.found = {}, {}
        for level in plan.levels_of(name):
            counts = layout.members(level, rule.notes).sizes
            self.sizes[level] = Sizes(len(counts), int(np.count_nonzero(counts)))
            self.found[level] = float((1 - (1 - TYPICAL) ** np.sqrt(counts)).sum())
        self._weights: dict[tuple[int, int], dict[str, float]] = {}

    def widths(self, labelled: int, read: int) -> dict[str, float]:
        totals = self._totals(labelled, read)
        figures = {
            one: figure_of(one, totals, self.matches, self.sizes) for one in self.plan.figures_of(self.name)
        }
        return {figure: one.high - one.low for figure, one in figures.items()}

    def reached(self, labelled: int, read: int) -> bool:
        goal = self.plan.goals.get(self.name)
        return goal is not None and self.widths(labelled, read)[goal.figure] <= (goal.width or BAR_WIDTH)

    def weights(self, labelled: int, read: int) -> dict[str, float]:
        if (key := (labelled, read)) not in self._weights:
            weights = weigh(self.name, self._totals(*key), self.matches, self.sizes, self.plan)
            if self.reached(*key):
                weights = (
                    {"missed": 1.0} if self.reads and read < min(FEWEST_DRAWS_TO_STOP, self.passages) else {}
                )
            self._weights[key] = weights
        return self._weights[key]

    def _totals(self, labelled: int, read: int) -> Totals:
        def share(value: float, size: int) -> Interval:
            if labelled >= self.matches:
                return Interval(value, value, value)
            draws = sqrt(MODEL_SAVING * size / self.matches) * labelled / (1 - labelled / self.matches)
            return Interval(value, *(size * end for end in wilson(value / size, draws)))

        def count(value: float, most: float) -> Interval:
            if read >= self.passages or not most:
                return Interval(value, value, value)
            each = (self.passages - read / 2) / max(read, 1)
            seen = value * read / self.passages
            low, high = unseen_interval(value - seen, value * each / MODEL_SAVING, each / LEAST_COUNT_RATE)
            return Interval(value, seen + low, min(seen + high, most))

        found = TYPICAL * self.matches
        totals = {
            "found": share(found, self.matches) if self.matches else NONE,
            "missed": count(max(found, 1) * (1 / TYPICAL - 1), inf),
        }
        for level, (records, flagged, _, _) in self.sizes.items():
            positive, unflagged = self.found[level], records - flagged
            totals[f"{level}.found"] = share(positive, flagged) if flagged else NONE
            totals[f"{level}.by_chance"] = Interval(0, 0, DOUBT * bool(flagged))
            totals[f"{level}.missed"] = count(min(max(positive, 1) * (1 - TYPICAL), unflagged / 2), unflagged)
        return totals
