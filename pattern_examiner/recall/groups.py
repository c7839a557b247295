"""Recall within subgroups of the notes (wards, years), from the draws of one audit."""

from dataclasses import dataclass
from math import nan

import numpy as np

from pattern_examiner.estimation.arrays import Ints
from pattern_examiner.estimation.groups import GroupEstimate, estimate_groups
from pattern_examiner.estimation.intervals import Interval, clip
from pattern_examiner.estimation.ledger import Goal, Ledger
from pattern_examiner.estimation.precision import estimate_precision
from pattern_examiner.estimation.tally import tally
from pattern_examiner.estimation.totals import Part, estimate_parts
from pattern_examiner.recall.figures import NONE, confidence_for, found_of
from pattern_examiner.recall.ratios import f1_of, recall_of


@dataclass(frozen=True)
class GroupRecall:
    """The figures of one group of notes. Over the groups, `missed` and `found` add up to the whole's."""

    name: str
    missed: Interval
    found: Interval
    recall: Interval
    f1: Interval
    passages: int
    read: int
    draws: int
    """With none, its unread passages are taken to be like the rest, and only the intervals say anything of its own."""


def estimate_recall_groups(
    passages: Ledger,
    matches: Ledger,
    names: list[str],
    of_passages: Ints,
    of_matches: Ints,
    goal: Goal | None = None,
) -> list[GroupRecall]:
    """One estimate for each name. `of_passages` and `of_matches` hold each unit's group, as a place in `names`.

    −1 is for the units outside a sample.
    """
    counted, count = tally(passages), len(names)
    sizes = np.bincount(of_passages + 1, minlength=count + 1)[1:].tolist()
    draws = np.bincount(of_passages[counted.unit[counted.answered]], minlength=count).tolist()
    labels: list[dict[int, int]] = [{} for _ in names]
    for unit, y in passages.labels.items():
        labels[of_passages[unit]][unit] = y or 0
    parts = [Part(labels[g], sizes[g] - len(labels[g]), draws[g] > 0) for g in range(count)]
    missed = estimate_parts(passages, parts, confidence_for(goal))
    matched = estimate_groups(of_matches, matches) if matches.size else []
    matched += [GroupEstimate(0, 0, 0, 0, None)] * (count - len(matched))
    found = _found(matched, matches) if matches.size else [NONE] * count
    return [
        GroupRecall(
            name,
            missed[g],
            found[g],
            recall_of(found[g], missed[g]),
            f1_of(found[g], missed[g], matched[g].size),
            sizes[g],
            len(labels[g]),
            draws[g],
        )
        for g, name in enumerate(names)
    ]


def _found(groups: list[GroupEstimate], matches: Ledger) -> list[Interval]:
    """The groups without a drawn match share what the others leave of the whole, and may have any precision."""
    others = [one for one in groups if not one.estimate]
    left = matches.size * estimate_precision(matches).precision - sum(
        one.size * one.estimate.precision if one.estimate else one.ok for one in groups
    )
    share = nan if np.isnan(left) else clip(left / max(sum(one.size - one.labelled for one in others), 1))

    def found(one: GroupEstimate) -> Interval:
        if one.estimate:
            return found_of(one.estimate, one.size)
        unlabelled = one.size - one.labelled
        return Interval(one.ok + (share * unlabelled if unlabelled else 0.0), one.ok, one.ok + unlabelled)

    return [found(one) for one in groups]
