"""The number missed, recall and F1, from the two ledgers alone: that of the passages, and that of the matches."""

from dataclasses import dataclass
from math import isnan
from typing import Literal

from scipy.special import ndtr

from pattern_examiner.estimation.intervals import Estimate, Interval, Verdict
from pattern_examiner.estimation.ledger import Goal, Ledger
from pattern_examiner.estimation.precision import Z_STOPPING, estimate_precision
from pattern_examiner.estimation.tally import tally
from pattern_examiner.estimation.totals import estimate_total
from pattern_examiner.recall.ratios import f1_of, recall_of
from pattern_examiner.recall.verdict import recall_verdict

FEWEST_DRAWS_TO_STOP = 50
"""The variance of fewer is too often far too small."""
NONE = Interval(0.0, 0.0, 0.0)


@dataclass(frozen=True)
class RecallEstimate:
    """What a recall audit knows. Each figure has a 95% interval, and its value is NaN while there is no estimate."""

    missed: Interval
    """The true mentions that overlap no match."""
    found: Interval
    """The OK matches."""
    recall: Interval
    f1: Interval
    draws: int
    """How many random draws of passages were counted."""
    read: int
    """The passages with an answer, drawn or not."""
    marked: int
    """The misses in those."""
    unanswered: int
    """The passages that were seen and left, or whose answer was withdrawn."""
    verdict: Verdict
    """Against the bar for the recall. Always undecided without one."""
    done: bool
    """Reading can stop: the goal is reached, or every passage has an answer."""
    limited_by: Literal["passages", "matches"]
    """The sample that adds more to the width of the recall's interval, and so needs answers more."""


def estimate_recall(
    passages: Ledger, matches: Ledger, goal: Goal | None = None, precision_goal: Goal | None = None
) -> RecallEstimate:
    """A label of `passages` is a number of misses. `goal` is for the recall, and `precision_goal` that of `matches`.

    For a rule without matches, give `Ledger(0)`. Its recall is 0 once a miss is marked.
    """
    goal, counted = goal or Goal(), tally(passages)
    missed = estimate_total(passages, confidence_for(goal))
    found = found_of(estimate_precision(matches, precision_goal), matches.size) if matches.size else NONE
    recall, all_read = recall_of(found, missed), len(passages.labels) == passages.size
    verdict = recall_verdict(passages, matches, goal.bar, goal.set_after) if goal.bar else "undecided"
    narrow = goal.width is not None and recall.high - recall.low <= goal.width
    return RecallEstimate(
        missed=missed,
        found=found,
        recall=recall,
        f1=f1_of(found, missed, matches.size),
        draws=len(counted.answered),
        read=len(passages.labels),
        marked=sum(filter(None, passages.labels.values())),
        unanswered=len(counted.unanswered()),
        verdict=verdict,
        done=all_read or verdict != "undecided" or (narrow and len(counted.answered) >= FEWEST_DRAWS_TO_STOP),
        limited_by=_limited_by(found, missed),
    )


def confidence_for(goal: Goal | None) -> float:
    """An audit that stops at a width needs more than 95%, as for the precision."""
    return 2 * float(ndtr(Z_STOPPING)) - 1 if goal and goal.width else 0.95


def found_of(precision: Estimate, matches: int) -> Interval:
    """T = N · precision."""
    return Interval(matches * precision.precision, matches * precision.low, matches * precision.high)


def _limited_by(found: Interval, missed: Interval) -> Literal["passages", "matches"]:
    if isnan(found.value + missed.value):
        return "matches" if isnan(found.value) else "passages"
    by_matches = recall_of(found, Interval(*[missed.value] * 3))
    by_passages = recall_of(Interval(*[found.value] * 3), missed)
    return "matches" if by_matches.high - by_matches.low > by_passages.high - by_passages.low else "passages"
