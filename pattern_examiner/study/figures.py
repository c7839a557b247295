"""A rule's row in a study's table, from its evidence alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pattern_examiner.estimation import Interval, Ledger, Verdict
from pattern_examiner.estimation.tally import tally
from pattern_examiner.recall.figures import FEWEST_DRAWS_TO_STOP
from pattern_examiner.study.plan import FIGURES, Plan
from pattern_examiner.study.totals import (
    Evidence,
    Totals,
    estimate_totals,
    figure_of,
    reads_passages,
    totals_of,
)
from pattern_examiner.study.verdicts import verdict_of

TOO_WIDE = 0.5
_BLAMED = dict.fromkeys(("precision", "ppv", "specificity"), "precision") | dict.fromkeys(
    ("recall", "sensitivity", "npv"), "recall"
)


@dataclass(frozen=True)
class Flow:
    """A rule's counts, from the corpus down to what was reviewed."""

    matches: int
    labelled: int
    ok: int
    passages: int
    read: int
    marked: int
    records: Mapping[str, int]
    """By level, as is the next."""
    flagged: Mapping[str, int]


@dataclass(frozen=True)
class RuleEstimate(Mapping[str, Interval]):
    """A rule's figures by name: those that were asked for, and any other that the same draws give."""

    figures: Mapping[str, Interval]
    totals: Totals
    flow: Flow
    verdict: Verdict
    """Against the bar of its goal. Always undecided without one."""
    done: bool
    """It needs no more answers: its goal is reached, or its figures are exact."""
    failed: str = ""
    """The figure that is below its bar, if the verdict is a fail."""
    reached: bool = False
    """Its goal has its verdict or its width."""
    vague: tuple[str, ...] = ()
    """The figures for which it goes on after that, while a budget lasts, since they say next to nothing."""

    def __getitem__(self, figure: str) -> Interval:
        return self.figures[figure]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)


def estimate_rule(name: str, evidence: Evidence, plan: Plan) -> RuleEstimate:
    """A figure's value is NaN until its samples have an answered draw, and where it has nothing to divide by."""
    goal, matches, passages = plan.goals.get(name), evidence.matches, evidence.passages
    totals, sizes = estimate_totals(evidence, goal), evidence.sizes
    reads = reads_passages(plan.figures_of(name))
    figures = {
        figure: figure_of(figure, totals, matches.size, sizes)
        for figure in FIGURES
        if totals.keys() >= set(totals_of(figure)) and (reads or not reads_passages([figure]))
    }
    verdict = verdict_of(evidence, goal, plan.bars if plan.joint else 1) if goal else "undecided"

    def exact(figure: str) -> bool:
        one = figures[figure]
        return one.low == one.high or all(
            totals[total].low == totals[total].high for total in totals_of(figure)
        )

    # A rule that stops must still have something to show for its other figures.
    begun = not reads or _has_begun(passages)
    reached = goal is not None and (
        verdict != "undecided"
        or exact(goal.figure)
        or figures[goal.figure].high - figures[goal.figure].low <= (goal.width or -1)
    )
    flow = Flow(
        matches.size,
        len(matches.labels),
        sum(filter(None, matches.labels.values())),
        passages.size,
        len(passages.labels),
        sum(filter(None, passages.labels.values())),
        {level: size.records for level, size in sizes.items()},
        {level: size.flagged for level, size in sizes.items()},
    )
    # Without matches, the first mark makes every figure exact, and says little of how much is missed.
    is_known = all(map(exact, plan.figures_of(name))) and bool(begun or matches.size)
    vague = tuple(
        one
        for one in plan.figures_of(name)
        if reached and plan.budget and not exact(one) and figures[one].high - figures[one].low > TOO_WIDE
    )
    failed = goal.figure if goal and verdict == "fail" else ""
    return RuleEstimate(
        figures, totals, flow, verdict, is_known or (reached and begun and not vague), failed, reached, vague
    )


def fix_first(estimates: Mapping[str, RuleEstimate]) -> list[tuple[str, str, float]]:
    """Each rule with its larger fault, "wrong matches" or "misses", and the share that this takes off its precision or
    recall. Rules that failed come first, with the fault that they failed for. Those that passed come last, and
    otherwise the worst first.
    """
    faults = []
    for name, one in estimates.items():
        kinds = (("precision", "wrong matches"), ("recall", "misses"))
        blamed = _BLAMED.get(one.failed.rpartition("_")[2])
        losses = [(1 - one[it].value, kind) for it, kind in kinds if it in one and blamed in (None, it)]
        if losses := [loss for loss in losses if loss[0] > 0]:
            faults.append((name, max(losses)[1], max(losses)[0]))
    rank = {"fail": 0, "undecided": 1, "pass": 2}
    return sorted(faults, key=lambda fault: (rank[estimates[fault[0]].verdict], -fault[2]))


def _has_begun(passages: Ledger) -> bool:
    unread = passages.size - len(passages.labels) - passages.unreadable
    return not unread or len(tally(passages).answered) >= FEWEST_DRAWS_TO_STOP
