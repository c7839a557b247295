"""The audit's headline figure: the precision of the whole dataset, from model-assisted draws."""

from collections.abc import Sequence

import numpy as np

from pattern_examiner.estimation.intervals import Estimate, clip, wilson
from pattern_examiner.estimation.ledger import Labels, Round
from pattern_examiner.estimation.tally import Tally, tally

HISTORY_POINTS = 100


def estimate_precision(
    size: int, rounds: Sequence[Round], labels: Labels, *, unsure_as_ok: bool = False
) -> Estimate:
    """The precision of `size` matches, with an approximate 95% interval."""
    counted = tally(size, rounds, labels, unsure_as_ok=unsure_as_ok)
    return _estimate(counted, len(counted))


def history(size: int, rounds: Sequence[Round], labels: Labels) -> list[Estimate]:
    """How the interval narrowed: estimates after evenly spaced numbers of draws, the current one last."""
    counted = tally(size, rounds, labels)
    steps = np.linspace(1, len(counted), min(len(counted), HISTORY_POINTS)).round().astype(int)
    return [_estimate(counted, int(draws)) for draws in steps]


def _estimate(counted: Tally, n: int) -> Estimate:
    size = len(counted.answers)
    ok, nok = int((counted.answers == 1).sum()), int((counted.answers == 0).sum())
    if ok + nok == size:
        return Estimate(ok / size, ok / size, ok / size, n, done=True)
    if n == 0:
        return Estimate(0.5, 0.0, 1.0)
    w, z = counted.weight[:n] / counted.weight[:n].sum(), counted.value[:n]
    mean = w @ z
    variance = w**2 @ (z - mean) ** 2 + np.mean(w**2)
    p = clip(mean)
    smoothed = (p * n + 1) / (n + 2)
    low, high = wilson(p, smoothed * (1 - smoothed) / variance)
    low = min(low, p - 3 * w**2 @ (p - counted.least[:n]))
    high = max(high, p + 3 * w**2 @ (counted.most[:n] - p))
    p, low, high = (clip(end, ok / size, 1 - nok / size) for end in (p, low, high))
    return Estimate(p, low, high, n)
