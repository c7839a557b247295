"""An estimate with its interval, and the formulas for intervals."""

from dataclasses import dataclass
from math import sqrt
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import betaincinv

from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation.arrays import Floats

Verdict: TypeAlias = Literal["pass", "fail", "undecided"]

Z_95 = 1.96
FEW_CASES = 3
"""With fewer cases of a kind than this, a bell curve cannot rule out that there are none."""


@dataclass(frozen=True)
class Interval:
    """Any figure, with the ends of its 95% interval."""

    value: float
    """NaN while there is no estimate."""
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """A share of matches, with the ends of its interval."""

    precision: float
    """NaN while there is no estimate."""
    low: float
    high: float
    draws: int = 0
    """How many random draws were counted."""
    verdict: Verdict = "undecided"
    """Against an audit's bar. Always undecided without one."""
    done: bool = False
    """Labelling can stop: the audit's goal is reached, or every match has a label."""
    labels_needed: int | None = None
    """About how many more labels the audit's goal will take. None without a goal or a guess."""
    answers: int = 0
    """Of an audit: the distinct matches among its draws. A match that is drawn twice is answered once."""
    unanswered: int = 0
    """Of an audit: the matches that were seen and left, or whose label was withdrawn. The interval allows either answer."""


def bernoulli(ok: int, total: int, confidence: float = 0.95) -> Estimate:
    """The mean and central quantiles of Beta(ok + 1, total − ok + 1), for a simple random sample.

    Source: Roosalu 2017.
    """
    check_counts(ok, total)
    check_confidence(confidence)
    low, high = betaincinv(ok + 1, total - ok + 1, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Estimate((ok + 1) / (total + 2), float(low), float(high), total)


def weighted_interval(
    weight: Floats,
    value: Floats,
    least: Floats,
    most: Floats,
    z: float = Z_95,
    *,
    pseudo_weight: float | None = None,
    surprises: tuple[int, int] = (0, 0),
) -> tuple[float, float, float]:
    """A share and the ends of its interval, from n estimates of it and the range each could have had.

    `pseudo_weight` is that of one pseudo-observation, by default the root mean square weight. `surprises` counts the
    estimates that fell low, and high, where the model was sure. The ends may lie outside [0, 1].
    Shapes: all (n,), with n ≥ 1.
    """
    n, w = len(weight), weight / weight.sum()
    mean = w @ value
    variance = w**2 @ (value - mean) ** 2 + (np.mean(w**2) if pseudo_weight is None else pseudo_weight**2)
    p = clip(mean)
    smoothed = (p * n + 1) / (n + 2)
    effective = smoothed * (1 - smoothed) / variance
    low, high = wilson(p, effective, z)
    if effective < n / 2:
        # Wilson expects less noise near 0 and 1, but the noise that a bad model adds does not fade there.
        low, high = min(low, p - z * sqrt(variance)), max(high, p + z * sqrt(variance))
    low = min(low, p - _missed(surprises[0], z) * w**2 @ (p - least))
    high = max(high, p + _missed(surprises[1], z) * w**2 @ (most - p))
    return p, low, high


def _missed(seen: int, z: float) -> float:
    """By how many cases the draws may have fallen short of a small family that hides where they seldom go.

    The root of r² = 3r + z²·seen: the rule of three when none was seen, and a bell curve's reach when many were.
    """
    return FEW_CASES / 2 + sqrt((FEW_CASES / 2) ** 2 + z * z * seen)


def wilson(share: float, size: float, z: float = Z_95) -> tuple[float, float]:
    """Wilson's interval for an effective sample size, open on a side with fewer than 3 expected cases."""
    centre = (share + z * z / (2 * size)) / (1 + z * z / size)
    reach = z * sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2) / (1 + z * z / size)
    low = 0.0 if size * share < FEW_CASES else centre - reach
    high = 1.0 if size * (1 - share) < FEW_CASES else centre + reach
    return low, high


def within(ends: tuple[float, float, float], floor: float, ceiling: float) -> tuple[float, float, float]:
    """An estimate and its two ends, kept to what the labels allow.

    An estimate outside that range takes its ends along. Trimmed alone, they could meet, and look exact.
    If the labels refute the whole interval, the range itself is all that is known.
    """
    if ends[2] <= floor or ends[1] >= ceiling:
        return clip(ends[0], floor, ceiling), floor, ceiling
    shift = clip(ends[0], floor, ceiling) - ends[0]
    p, low, high = (clip(end + shift, floor, ceiling) for end in ends)
    return p, low, high


def clip(value: float, least: float = 0.0, most: float = 1.0) -> float:
    """The nearest number to `value` between `least` and `most`."""
    return float(min(max(value, least), most))


def check_counts(ok: int, total: int) -> None:
    """Refuse counts that no sample can have."""
    if not 0 <= ok <= total:
        raise InputError(f"ok must be between 0 and total, the number of labels; got {ok} of {total}.")


def check_confidence(confidence: float) -> None:
    """Refuse a confidence that is not a share."""
    if not 0 < confidence < 1:
        raise InputError(f"confidence must be above 0 and below 1, such as 0.95; got {confidence}.")
