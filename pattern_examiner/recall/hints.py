"""Hints for passages: a machine's probability that each one holds a miss."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit, softmax

from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.estimation.hints import Hints, checked_hints

_SUREST = 0.02
_STEPS = 4
"""Log-odds are rounded to so many steps a unit, so that a fit takes one pass over the passages."""
_SLOPES = np.linspace(-1, 1.5, 26)
_LOG_PRIOR = -(((_SLOPES - 0.2) / 0.4) ** 2) / 2
"""Before any miss is marked, a hint is believed a little."""


def checked_passage_hints(hints: Hints | None, size: int) -> dict[str, Floats]:
    checked = checked_hints(hints, size, "passages")
    for name, scores in checked.items():
        if ((scores < 0) | (scores > 1)).any():
            raise InputError(
                f"The hint {name!r} must hold each passage's probability of a miss, from 0 to 1."
            )
    return checked


def weigh_hints(expected: ArrayLike, hints: Iterable[Floats], counts: Mapping[int, int | None]) -> Floats:
    """The model's guesses, moved towards the passages that the hints point at. Their sum stays. Shapes: all (P,).

    A guess is multiplied by the hint's odds to the power b. The `counts` of the passages that were read, by place,
    give b its posterior in a Poisson model, so a useless hint fades and an inverted one is turned round.
    """
    guesses = np.array(expected, dtype=float)
    read, y = np.fromiter(counts, np.int64), np.array([count or 0 for count in counts.values()], float)
    for scores in hints:
        if not (given := ~np.isnan(scores)).any():
            continue
        steps = np.rint(_STEPS * logit(np.nan_to_num(scores).clip(_SUREST, 1 - _SUREST))).astype(np.int64)
        steps -= steps.min()
        mass = np.bincount(steps, guesses * given)
        factors = np.exp(np.outer(_SLOPES, np.arange(len(mass)) / _STEPS))
        factors *= mass.sum() / (factors @ mass)[:, None]
        seen = factors[:, steps[read[given[read]]]]
        fit = np.log(seen) @ y[given[read]] - seen @ guesses[read[given[read]]]
        guesses[given] *= (softmax(_LOG_PRIOR + fit) @ factors)[steps[given]]
    return guesses
