"""Recall and F1, from independent intervals for the OK matches and for the misses."""

from math import inf, isnan, nan, sqrt

from pattern_examiner.estimation.intervals import Interval


def recall_of(found: Interval, missed: Interval) -> Interval:
    """T / (T + M)."""
    return share_of(found, missed)


def f1_of(found: Interval, missed: Interval, matches: int) -> Interval:
    """2T / (T + N + M), for N matches."""
    half = share_of(found, Interval(matches + missed.value, matches + missed.low, matches + missed.high))
    return Interval(2 * half.value, 2 * half.low, min(2 * half.high, 1.0))


def share_of(part: Interval, rest: Interval) -> Interval:
    """part / (part + rest). Each end joins the two margins that push it outwards, as the root of their squares' sum."""
    if part.high == 0 < rest.low:
        return Interval(0.0, 0.0, 0.0)
    if isnan(part.value + rest.value):
        return Interval(nan, _share(part.low, rest.high, 0), _share(part.high, rest.low, 1))
    return Interval(_share(part.value, rest.value, nan), _lowest(part, rest), 1 - _lowest(rest, part))


def _lowest(part: Interval, rest: Interval) -> float:
    """The share whose odds r solve x − r·y = √(a² + r²b²), where x may be lower by a, and y higher by b."""
    x, y, a, b = part.value, rest.value, part.value - part.low, rest.high - rest.value
    if b == inf:
        return 0.0
    return _share(x * x - a * a, x * y + sqrt(b * b * max(x * x - a * a, 0) + a * a * y * y), 0)


def _share(part: float, rest: float, of_nothing: float) -> float:
    return part / (part + rest) if part + rest else of_nothing
