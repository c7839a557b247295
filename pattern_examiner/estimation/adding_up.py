"""Moves the estimates of the parts of a total so that they add up to the total's own, better, estimate."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from pattern_examiner.estimation.intervals import Estimate

_HALVINGS = 100
_DIGITS = 6
"""Beyond these, a number of units differs from a whole one only by rounding errors."""
_RELUCTANCE = 1e-6
"""A term without an estimate moves only when the others can move no further."""


class Term(NamedTuple):
    """A number of units, which is `size` times a share."""

    size: int
    known: int
    """What the labels show it to be at least."""
    unlabelled: int
    """By how much it can be more."""
    share: Estimate | None


def add_up(terms: Sequence[Term], total: float) -> list[Estimate | None]:
    """Each term moves in proportion to its variance, as in least squares, and stays within what its labels allow.

    A term without an estimate is taken to be like the whole. An interval only widens: to hold its new estimate, and
    to end at whole numbers of units, since 1% of 8 is no share that they can have.
    """
    size, known, unlabelled = np.array([term[:3] for term in terms], dtype=float).T
    start = known + unlabelled * (total - known.sum()) / max(unlabelled.sum(), 1)
    variance = _RELUCTANCE * unlabelled
    for place, term in enumerate(terms):
        if term.share:
            start[place] = term.size * term.share.precision
            variance[place] = (term.size * (term.share.high - term.share.low)) ** 2
    reach = size.sum() / variance[variance > 0].min(initial=1)
    low, high = -reach, reach
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        moved = np.clip(start + middle * variance, known, known + unlabelled)
        low, high = (middle, high) if moved.sum() < total else (low, middle)
    return [
        term.share and _moved(term.share, units / term.size, term.size)
        for term, units in zip(terms, moved.tolist(), strict=True)
    ]


def _moved(estimate: Estimate, share: float, size: int) -> Estimate:
    low, high = (round(size * end, _DIGITS) for end in (estimate.low, estimate.high))
    return replace(
        estimate, precision=share, low=min(floor(low) / size, share), high=max(ceil(high) / size, share)
    )
