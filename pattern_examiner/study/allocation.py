"""Where a study looks next: the sample where a minute should take most off the widths of the rules that go on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan, log, sqrt

from pattern_examiner.comparison.allocation import DRAWS_OF_NO_SAMPLE
from pattern_examiner.estimation import Interval, Ledger
from pattern_examiner.estimation.sampling import DRAWS_PER_ROUND
from pattern_examiner.study.draws import PASSAGES
from pattern_examiner.study.figures import RuleEstimate
from pattern_examiner.study.plan import Plan, Prices
from pattern_examiner.study.totals import Evidence, Sizes, Totals, figure_of, totals_of

OTHER_FIGURES = 0.25
"""In a rule with a goal, the weight of the figures that the goal does not name."""
STAYING = 0.6
"""The queue keeps to a sample while that gains this share of the best, so that people seldom change guidelines."""
_EDGE = 0.005
_FOR_WIDTH = 3
_STEP = 0.2
_LEAST = 1e-6


@dataclass(frozen=True)
class Choice:
    """What to do next: draw a round of a sample, or open a doubtful record of a rule."""

    sample: str
    """A rule's name, or `PASSAGES`."""
    weights: Mapping[str, Mapping[str, float]]
    """For each rule that it is for, how much each of its totals adds to the widths."""
    record: tuple[str, int] | None = None
    """A level and a record to add to the rule's `opened`, in place of a round."""


def choose(
    evidence: Mapping[str, Evidence],
    estimates: Mapping[str, RuleEstimate],
    plan: Plan,
    prices: Prices,
    words: float,
    last: str | None = None,
    *,
    passages_ready: bool = True,
) -> Choice | None:
    """What gains most once the open rounds are answered. None if every rule is done, or has nothing left to draw.

    `words` is the mean cost of a passage, and `last` the sample of the last choice. Every sample gets a first round
    before any gets a second, the matches first.
    """
    match, passage = (DRAWS_PER_ROUND * cost for cost in plan.costs(prices, words))
    options: list[tuple[float, Choice]] = []
    readers, reading = {}, 0.0
    for name, one in evidence.items():
        if estimates[name].done:
            continue
        weights = weigh(
            name, estimates[name].totals, one.matches.size, one.sizes, plan, estimates[name].vague
        )
        found, missed = ({t: w for t, w in weights.items() if t.endswith(end)} for end in ("found", "missed"))
        if found and (shrink := _shrink(one.matches)):
            gain = sum(found.values()) * shrink / match if one.matches.rounds else inf
            options.append((gain, Choice(name, {name: found})))
        if missed and (shrink := _shrink(one.passages)) and passages_ready:
            readers[name] = missed
            reading += sum(missed.values()) * shrink / passage if one.passages.rounds else inf
        for level, records in one.records.items():
            if (weight := weights.get(f"{level}.by_chance")) and records.unopened and passages_ready:
                (record, unread), opened = records.unopened, len(records.opened) + DRAWS_OF_NO_SAMPLE
                left = max(
                    records.found.size - estimates[name].totals[f"{level}.found"].low - len(records.opened), 1
                )
                shrink, cost = (
                    1 - sqrt(opened / (opened + 1) * (1 - 1 / left)),
                    unread / words / DRAWS_PER_ROUND * passage,
                )
                options.append(
                    (weight * shrink / max(cost, _LEAST), Choice(name, {name: {}}, (level, record)))
                )
    if readers:
        options.append((reading, Choice(PASSAGES, readers)))
    return max(
        options, key=lambda one: one[0] / (STAYING if one[1].sample == last else 1), default=(0, None)
    )[1]


def weigh(
    name: str, totals: Totals, matches: int, sizes: Mapping[str, Sizes], plan: Plan, only: Sequence[str] = ()
) -> dict[str, float]:
    """How fast a rule's widths fall as each total's own interval narrows. Exact totals are left out.

    `only` names the figures that count, unless all do.
    """
    goal, weights = plan.goals.get(name), dict[str, float]()
    totals = {total: _guessed(one, matches) for total, one in totals.items()}
    for figure in only or plan.figures_of(name):
        now = figure_of(figure, totals, matches, sizes)
        for total in totals_of(figure):
            if (one := totals[total]).low < one.high:
                ends = (one.value + (1 - _STEP) * (end - one.value) for end in (one.low, one.high))
                then = figure_of(figure, {**totals, total: Interval(one.value, *ends)}, matches, sizes)
                gain = max((_loss(now) - _loss(then)) / _STEP, _LEAST)
                share = OTHER_FIGURES if goal and goal.figure != figure else 1
                weights[total] = weights.get(total, 0) + share * gain * _pace(one)
    return weights


def _loss(figure: Interval) -> float:
    """The log-odds of its width, and a share of the width itself.

    So ten points count for more off 15 than off 50, and a figure that is still from 0 to 1 is not given up, though its
    first draws take little off. The second term keeps a narrow figure from being polished while others are wide.
    """
    width = figure.high - figure.low
    return log((width + _EDGE) / (1 - width + _EDGE)) + _FOR_WIDTH * width


def _pace(total: Interval) -> float:
    """A width falls as 1/√n, but a lopsided one as 1/n: it is mostly an allowance for what has not been seen."""
    return 1 + abs(total.high + total.low - 2 * total.value) / (total.high - total.low)


def _guessed(total: Interval, matches: int) -> Interval:
    if not isnan(total.value):
        return total
    high = total.low + matches + 1 if total.high == inf else total.high
    return Interval((total.low + high) / 2, total.low, high)


def _shrink(ledger: Ledger) -> float:
    """The share that one more round should take off a width, which falls with the draws and with the units left."""
    free = ledger.size - len(ledger.labels) - len(ledger.pending()) - ledger.unreadable
    if free <= 0:
        return 0.0
    drawn, more = len(ledger.drawn()) + DRAWS_OF_NO_SAMPLE, min(DRAWS_PER_ROUND, free)
    return (1 - sqrt(drawn / (drawn + more) * (free - more) / free)) * DRAWS_PER_ROUND / more
