"""Precision within subgroups (clusters, departments, years), from the draws of one audit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pattern_examiner.errors import InputError
from pattern_examiner.estimation.intervals import Estimate, clip, wilson, within
from pattern_examiner.estimation.ledger import Labels, Round
from pattern_examiner.estimation.tally import tally


@dataclass(frozen=True)
class GroupEstimate:
    """What an audit knows about one group of matches."""

    size: int
    labelled: int
    """Matches with a label, drawn or not."""
    ok: int
    """How many of those are OK."""
    draws: int
    estimate: Estimate | None
    """None when no draw fell in the group, unless every match in it has a label."""


def estimate_groups(groups: ArrayLike, rounds: Sequence[Round], labels: Labels) -> list[GroupEstimate]:
    """One estimate for each group number from 0 to the largest. A negative number means no group.

    A draw in group g estimates (Σ_{K∩g} y + |U∩g|·y) / N_g, and weighs a ∝ w / (q·|U∩g|).
    """
    numbers = np.asarray(groups)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu":
        raise InputError("groups must hold one whole number for each match; a negative one means no group.")
    counted = tally(len(numbers), rounds, labels)
    slot = np.maximum(numbers.astype(np.int64) + 1, 0)  # slot 0 collects the matches with no group
    sizes, y = np.bincount(slot), counted.answers
    labelled, ok = (np.bincount(slot[chosen], minlength=len(sizes)) for chosen in (~np.isnan(y), y == 1))

    home = slot[counted.index]
    unknown, known_ok = np.empty((2, len(counted)))
    for number, known in enumerate(counted.known, 1):
        here = counted.number == number
        unknown[here] = (sizes - np.bincount(slot[known], minlength=len(sizes)))[home[here]]
        known_ok[here] = np.bincount(slot[known], y[known], minlength=len(sizes))[home[here]]
    values = (known_ok + unknown * y[counted.index]) / sizes[home]
    weights = counted.weight / (counted.chance * unknown)

    def estimate(g: int) -> GroupEstimate:
        size, seen, good, here = int(sizes[g]), int(labelled[g]), int(ok[g]), home == g
        draws, result = int(here.sum()), None
        if size and seen == size:
            result = Estimate(good / size, good / size, good / size, draws, done=True)
        elif draws:
            a = weights[here] / weights[here].sum()
            p = clip(a @ values[here])
            ends = (p, *wilson(p, 1 / (a @ a)))
            p, low, high = within(ends, good / size, (size - seen + good) / size)
            result = Estimate(p, low, high, draws)
        return GroupEstimate(size, seen, good, draws, result)

    return [estimate(g) for g in range(1, len(sizes))]
