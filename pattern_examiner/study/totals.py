"""The totals that every figure is made of, from plain ledgers and counts.

"found" and "missed" count mentions. "note.found" and "note.missed" count notes, as `records.py` has it, and
"note.by_chance" is the share of the doubtful notes that hold a miss. Likewise for patients.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import floor, hypot, isnan, nan, sqrt
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import gammaincinv, ndtri

from pattern_examiner.estimation import Goal, Interval, Ledger, estimate_precision, estimate_total
from pattern_examiner.estimation.intervals import clip, weighted_interval, wilson, within
from pattern_examiner.estimation.sampling import DRAWS_PER_ROUND
from pattern_examiner.estimation.tally import Tally, allowed_share, tally
from pattern_examiner.recall.figures import NONE, confidence_for, found_of
from pattern_examiner.recall.ratios import f1_of, share_of
from pattern_examiner.study.layout import Layout, Rule
from pattern_examiner.study.plan import Plan
from pattern_examiner.study.records import FirstMisses, Need, RecordEvidence, Records

Totals: TypeAlias = Mapping[str, Interval]


class Sizes(NamedTuple):
    """Of one level: the records, the flagged ones, and how many of those are known to be positive and negative."""

    records: int
    flagged: int
    positive: int = 0
    negative: int = 0


@dataclass(frozen=True)
class Evidence:
    """All that a rule's figures rest on. It holds no text, and its size follows the answers."""

    matches: Ledger
    passages: Ledger
    records: Mapping[str, RecordEvidence] = field(default_factory=dict)
    """By level."""

    @property
    def sizes(self) -> dict[str, Sizes]:
        return {
            level: Sizes(one.records, one.found.size, one.positive, one.negative)
            for level, one in self.records.items()
        }


def gather(layout: Layout, name: str, rule: Rule, plan: Plan) -> Evidence:
    """What the answers so far say of a rule. It needs `Rule.order`, and no other guess."""
    levels = {level: Records(layout, rule, level).evidence() for level in plan.levels_of(name)}
    return Evidence(rule.matches, rule.passages, levels)


def needs(layout: Layout, name: str, rule: Rule, plan: Plan) -> list[Need]:
    """What the rule's answered draws still wait for. Show the first item of each, and ask again after its answer."""
    levels = plan.levels_of(name)
    return list(dict.fromkeys(need for level in levels for need in Records(layout, rule, level).needs()))


def estimate_totals(evidence: Evidence, goal: Goal | None = None) -> dict[str, Interval]:
    """With 95% intervals, or wider ones for a rule that stops at a width."""
    confidence, read = confidence_for(goal), tally(evidence.passages)
    matches, stopping = evidence.matches, Goal(width=goal.width) if goal else None
    found = found_of(estimate_precision(matches, stopping), matches.size) if matches.size else NONE
    totals = {"found": found, "missed": estimate_total(evidence.passages, confidence)}
    for level, one in evidence.records.items():
        totals[f"{level}.found"] = estimate_found(one.found, confidence)
        totals[f"{level}.by_chance"] = _by_chance(one, totals[f"{level}.found"], confidence)
        totals[f"{level}.missed"] = estimate_first_misses(read, one.missed, confidence)
    return totals


def totals_of(figure: str) -> tuple[str, ...]:
    """The totals that a figure is made of."""
    level, _, name = figure.rpartition("_")
    if not level:
        return ("found",) if name == "precision" else ("found", "missed")
    flagged, missed = (f"{level}.found", f"{level}.by_chance"), (f"{level}.missed",)
    return flagged if name == "ppv" else missed if name == "npv" else flagged + missed


def reads_passages(figures: Iterable[str]) -> bool:
    """Whether any of them needs draws of passages."""
    return any(total.endswith("missed") for figure in figures for total in totals_of(figure))


def figure_of(figure: str, totals: Totals, matches: int, sizes: Mapping[str, Sizes]) -> Interval:
    """Each figure rises with what is found or flagged by chance, and falls with what is missed."""
    level, _, name = figure.rpartition("_")
    if name == "precision":
        return _over(totals["found"], matches)
    if name == "recall":
        return share_of(totals["found"], totals["missed"])
    if name == "f1":
        return f1_of(totals["found"], totals["missed"], matches)
    size, missed = sizes[level], totals[f"{level}.missed"]
    positive = _positive(totals[f"{level}.found"], totals[f"{level}.by_chance"], size)
    if name == "ppv":
        return _over(positive, size.flagged)
    if name == "sensitivity":
        return share_of(positive, missed)
    negative = _rest(size.records - size.flagged, missed)
    if name == "npv":
        return _over(negative, size.records - size.flagged)
    return share_of(negative, _rest(size.flagged, positive))


def estimate_found(records: Ledger, confidence: float = 0.95) -> Interval:
    """As for a precision. But other answers settle records fast, and a draw weighs more the fewer were left.

    A draw that waits counts 0 below and 1 above, even the last one: it waits because its first match was wrong.
    """
    if not records.size:
        return NONE
    counted, (least, most) = tally(records, to_the_end=True), allowed_share(records)
    if least == most or not len(counted):
        return Interval(*(records.size * end for end in (least if least == most else nan, least, most)))
    weight, z = 1 / (counted.unknown + DRAWS_PER_ROUND) ** 2, float(ndtri((1 + confidence) / 2))
    unknown = float(np.average(counted.unknown, weights=weight))

    def interval(missing: float | None) -> list[float]:
        """On the scale of the records that were unknown, since the others add no doubt."""
        scores, scale = counted.scores(missing), unknown / records.size
        start = float(np.average(scores.floor, weights=weight))
        value, lowest, highest = ((one - start) / scale for one in (scores.value, scores.least, scores.most))
        return [start + scale * end for end in weighted_interval(weight, value, lowest, highest, z)]

    likely, low, high = map(interval, (None, 0, 1))
    ends = within((likely[0], min(low[1], likely[1]), max(high[2], likely[2])), least, most)
    return Interval(*(records.size * end for end in ends))


def estimate_first_misses(read: Tally, misses: FirstMisses, confidence: float = 0.95) -> Interval:
    """Each draw gives known + first/q. The interval is that of `estimate_total`, for answers of at most 1.

    A draw weighs less when its round seldom looked where such records lie. One that waits counts 0 below and 1 above.
    """
    least, most = float(misses.least), float(misses.most)
    if least == most or not len(read):
        return Interval(least if least == most else nan, least, most)
    first, rarity = np.array(misses.first, float), np.array(misses.rarity)
    w = read.weight / rarity
    w /= w.sum()

    def unseen(missing: float) -> tuple[float, float]:
        z = misses.known + missing * np.array(misses.open) + np.nan_to_num(first, nan=missing) / read.chance
        return max(float(w @ z) - least, 0), float(w**2 @ (z - w @ z) ** 2)

    value, (mean, variance) = min(unseen(0.5)[0], most - least), unseen(0)
    low = unseen_interval(min(mean, value), variance, 0, confidence)[0]
    high = unseen_interval(*unseen(1), float(w**2 @ rarity), confidence)[1]
    return Interval(least + value, least + min(low, value), min(least + max(high, value), most))


def unseen_interval(
    mean: float, variance: float, allowance: float, confidence: float = 0.95
) -> tuple[float, float]:
    """Gamma quantiles. The upper end allows for half of what one more hit would add, as a mid-p interval does."""
    tail = (1 - confidence) / 2
    high = _quantile(mean + allowance / 2, variance + allowance**2 / 2, 1 - tail)
    return floor(_quantile(mean, variance, tail)), high


def _quantile(mean: float, variance: float, share: float) -> float:
    if not (mean and variance):
        return 0.0
    gamma = float(gammaincinv(mean**2 / variance, share)) * variance / mean
    return max(gamma, mean + float(ndtri(share)) * sqrt(variance)) if share > 0.5 else gamma


def _by_chance(one: RecordEvidence, found: Interval, confidence: float) -> Interval:
    """Wilson's interval for the opened records, each weighted by the doubtful records that it stands for."""
    doubtful = one.found.size - found.low
    if not doubtful:
        return NONE
    seen = one.by_chance / doubtful
    if not one.opened:
        return Interval(seen, seen, 1.0)
    counted, y = tally(one.found), np.array(list(one.opened.values()), float)
    each = counted.weight / counted.weight.sum() / counted.chance
    w = np.array([1 + each[counted.unit == record].sum() for record in one.opened])
    w /= w.sum()
    least, most = (clip(w @ np.nan_to_num(y, nan=missing)) for missing in (0, 1))
    if doubtful < len(y) + 0.5:
        least, most = (float(np.nan_to_num(y, nan=missing).mean()) for missing in (0, 1))
        return Interval(least, least, most)
    size, z = 1 / (w @ w) / (1 - len(y) / doubtful), float(ndtri((1 + confidence) / 2))
    return Interval(*(max(end, seen) for end in (least, wilson(least, size, z)[0], wilson(most, size, z)[1])))


def _positive(found: Interval, share: Interval, size: Sizes) -> Interval:
    """found + share · (flagged − found), within what the answers allow. The two margins join as for a sum."""
    least, most, doubtful = size.positive, size.flagged - size.negative, size.flagged - found.value
    if least == most or isnan(found.value):
        return Interval(least if least == most else nan, least, most)
    value = clip(found.value + share.value * doubtful, least, most)
    below = hypot((1 - share.low) * (found.value - found.low), doubtful * (share.value - share.low))
    above = hypot((1 - share.value) * (found.high - found.value), doubtful * (share.high - share.value))
    return Interval(value, clip(value - below, least, most), clip(value + above, least, most))


def _over(total: Interval, size: int) -> Interval:
    return (
        Interval(total.value / size, total.low / size, total.high / size) if size else Interval(nan, 0.0, 1.0)
    )


def _rest(size: int, total: Interval) -> Interval:
    return Interval(size - total.value, size - total.high, size - total.low)
