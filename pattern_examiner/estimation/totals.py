"""The total of a count over all units, such as the mentions that a rule missed in each passage."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import floor, inf, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, ndtri

from pattern_examiner.estimation.arrays import Floats, Ints
from pattern_examiner.estimation.intervals import Interval
from pattern_examiner.estimation.ledger import Ledger
from pattern_examiner.estimation.tally import Tally, tally

MADE_UP_CLUMP = 4
"""Things may come in clumps though none has yet, so the upper end counts one more thing, from a clump of this size."""
LEFT_COUNT = 2
"""The upper end counts at least this much for a draw that was left."""


class Part(NamedTuple):
    """Some of what is counted, such as the misses in one ward's notes, or those of one kind."""

    counts: Mapping[int, int]
    """How much of each label belongs to it."""
    unlabelled: int
    """How many units without a label could hold more."""
    drawn: bool = True
    """Whether any answered draw could have held some."""


def estimate_total(ledger: Ledger, confidence: float = 0.95) -> Interval:
    """With an approximate interval. Each draw gives Σ_K y + Σ_U f + (y − f)/q."""
    seen = sum(filter(None, ledger.labels.values()))
    return _total(tally(ledger), seen, ledger.size - len(ledger.labels), confidence)


def estimate_parts(ledger: Ledger, parts: Sequence[Part], confidence: float = 0.95) -> list[Interval]:
    """The totals of parts that make up every label. They add up to `estimate_total`.

    The ledger has no guesses for a part, so a draw gives Σ_K y + y/q. What the parts have not seen is then scaled to
    the whole's own, better, estimate, and a part without a draw is taken to be like the whole. An interval only widens.
    """
    counted, whole = tally(ledger), estimate_total(ledger, confidence).value
    seen = np.array([sum(part.counts.values()) for part in parts], dtype=float)
    alone = [
        _total(_only(counted, part.counts), known, part.unlabelled, confidence)
        for part, known in zip(parts, seen.tolist(), strict=True)
    ]
    unlabelled = np.array([part.unlabelled for part in parts], dtype=float)
    if isnan(whole) or not unlabelled.any():
        return alone
    rest = whole - seen.sum()
    unseen = np.where(
        [part.drawn for part in parts],
        [one.value for one in alone] - seen,
        rest * unlabelled / unlabelled.sum(),
    )
    shares = unseen / unseen.sum() if unseen.any() else unlabelled / unlabelled.sum()
    return [
        Interval(value, min(one.low, value), max(one.high, value))
        for one, value in zip(alone, (seen + rest * shares).tolist(), strict=True)
    ]


def _total(counted: Tally, seen: float, unlabelled: int, confidence: float) -> Interval:
    """What has not been seen is skewed, so its interval comes from a gamma distribution.

    The upper end allows for half a clump in the least likely unit, as a mid-p interval does for a Poisson count.
    A draw that was left counts 0 below, and as the largest answer above.
    """
    seen, tail = float(seen), (1 - confidence) / 2
    if not unlabelled:
        return Interval(seen, seen, seen)
    if not len(counted):
        return Interval(nan, seen, inf)
    y = np.nan_to_num(counted.y)
    clump = float((y @ y + MADE_UP_CLUMP) / (y.sum() + 1))  # the mean size of a thing's clump
    allowance = clump / float(np.sum(1 / counted.rarest))
    unseen, variance = _unseen(counted, seen, max(LEFT_COUNT, y.max()))
    high = _gamma_quantile(unseen + allowance / 2, variance + allowance**2 / 2, 1 - tail)
    if not y.any() and counted.is_complete:
        return Interval(seen, seen, seen + high)  # anything more would come from the guesses alone
    value = _unseen(counted, seen, None)[0]
    low = floor(_gamma_quantile(*_unseen(counted, seen, 0), tail)) if y.any() else 0
    return Interval(seen + value, seen + min(low, value), seen + max(high, value))


def _unseen(counted: Tally, seen: float, missing: float | None) -> tuple[float, float]:
    """The estimate of what the labels do not hold, and its variance."""
    w, totals = counted.weight / counted.weight.sum(), counted.scores(missing).value * counted.size
    mean = float(w @ totals)
    return max(mean - seen, 0), float(w**2 @ (totals - mean) ** 2)


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    """An upper one is at least the bell curve's, since a gamma with a tiny shape has nearly all its mass at 0."""
    quantile = float(gammaincinv(mean**2 / variance, share)) * variance / mean if mean and variance else 0.0
    return max(quantile, mean + float(ndtri(share)) * sqrt(variance)) if share > 0.5 else quantile


def _only(counted: Tally, counts: Mapping[int, int]) -> Tally:
    def own(units: Ints, y: Floats) -> Floats:
        return np.where(np.isnan(y), nan, [counts.get(unit, 0) for unit in units.tolist()])

    known, nothing = (
        replace(counted.known, y=own(counted.known.unit, counted.known.y)),
        np.zeros(len(counted)),
    )
    return replace(counted, y=own(counted.unit, counted.y), known=known, guess=nothing, predicted=nothing)
