"""The audit's headline figure: the precision of the whole dataset, and whether labelling can stop."""

from collections.abc import Sequence
from math import log2

import numpy as np

from pattern_examiner.estimation.intervals import Z_95, Estimate, Verdict, clip, weighted_interval, within
from pattern_examiner.estimation.ledger import Goal, Labels, Round
from pattern_examiner.estimation.tally import Ints, Tally, allowed_share, tally
from pattern_examiner.estimation.verdict import Bets

Z_STOPPING = 2.1
"""An audit that stops once its interval is narrow tends to stop when it is too narrow, so it needs more."""
HISTORY_POINTS = 100
DRAWS_TO_FORECAST = 20


def estimate_precision(
    size: int,
    rounds: Sequence[Round],
    labels: Labels,
    goal: Goal | None = None,
    *,
    unsure_as_ok: bool = False,
) -> Estimate:
    """The precision of `size` matches, with an approximate 95% interval, and how far the goal is."""
    return _Replay(tally(size, rounds, labels, unsure_as_ok=unsure_as_ok), goal or Goal()).now()


def history(size: int, rounds: Sequence[Round], labels: Labels, goal: Goal | None = None) -> list[Estimate]:
    """How the interval narrowed: estimates after evenly spaced numbers of draws, the current one last."""
    counted = tally(size, rounds, labels)
    if not len(counted):
        return []
    replay = _Replay(counted, goal or Goal())
    steps = np.linspace(1, len(counted), min(len(counted), HISTORY_POINTS)).round().astype(int).tolist()
    return [replay.after(n, counted.floor[n - 1], counted.ceiling[n - 1]) for n in steps[:-1]] + [
        replay.now()
    ]


class _Replay:
    def __init__(self, counted: Tally, goal: Goal) -> None:
        self.counted = counted
        self.goal = goal
        self.bets = Bets(counted, goal.bar) if goal.bar else None

    def now(self) -> Estimate:
        """From every draw that counts, and every label."""
        n, (floor, ceiling) = len(self.counted), allowed_share(self.counted.answers)
        if floor < ceiling:
            return self.after(n, floor, ceiling) if n else Estimate(0.5, 0.0, 1.0)
        verdict = self._verdict(n)
        if self.goal.bar and verdict == "undecided":
            verdict = "pass" if floor >= self.goal.bar else "fail"
        return Estimate(floor, floor, floor, n, verdict, True, None if self.goal == Goal() else 0)

    def after(self, n: int, floor: float, ceiling: float) -> Estimate:
        """From the first n ≥ 1 draws, when the labels put the precision between `floor` and `ceiling`."""
        width, ends = self.goal.width, self._interval(np.arange(n))
        p, low, high = within(ends, floor, ceiling)
        verdict = self._verdict(n)
        if verdict != "undecided" or (width and high - low <= width):
            return Estimate(p, low, high, n, verdict, done=True, labels_needed=0)
        if n >= DRAWS_TO_FORECAST and self.bets:
            more = self.bets.draws_needed(n)
        elif n >= DRAWS_TO_FORECAST and width:
            # The width falls as 1/√n, or as 1/n while the guard sets it. Each draw twice over shows which.
            _, twice_low, twice_high = self._interval(np.arange(2 * n) // 2)
            power = clip(log2((ends[2] - ends[1]) / (twice_high - twice_low)), 0.5, 1)
            more = max(1, n * (((high - low) / width) ** (1 / power) - 1))
        else:
            return Estimate(p, low, high, n)
        # Labels also shrink U, which matters as their number nears its size.
        unlabelled = (ceiling - floor) * len(self.counted.answers)
        more = 1 / (1 / more + 1 / unlabelled)
        return Estimate(p, low, high, n, labels_needed=max(1, round(more)))

    def _interval(self, draws: Ints) -> tuple[float, float, float]:
        columns = (self.counted.weight, self.counted.value, self.counted.least, self.counted.most)
        weight, value, least, most = (column[draws] for column in columns)
        return weighted_interval(weight, value, least, most, Z_STOPPING if self.goal.width else Z_95)

    def _verdict(self, n: int) -> Verdict:
        return self.bets.verdict(n) if self.bets else "undecided"
