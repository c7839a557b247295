"""One measure of change, and the test that every measure has to pass."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pattern_examiner.features import Dense

SHUFFLES = 999
LEVEL = 0.005
"""The chance of a false alarm that each signal is allowed."""
_LEAST_UNITS = 5


@dataclass(frozen=True)
class Signal:
    """What a batch like the audited one would show, and what the new batch shows."""

    audited: float
    new: float
    p_value: float | None
    """None if the two cannot be compared. It is never under 1 / (SHUFFLES + 1)."""
    alarm: bool
    """Whether the change is both beyond chance and large enough to matter."""


def p_value(observed: float, shuffled: Dense) -> float:
    """How often chance gives as much, counting the observed deal as one of the shuffles."""
    as_large = np.count_nonzero(shuffled >= observed - 1e-6)  # rounding must not break a tie
    return float(1 + as_large) / (1 + len(shuffled))


def excess_signal(shares: Dense, is_new: NDArray[np.bool_], least_excess: float) -> Signal:
    """From a share as observed, followed by the same share after each shuffle. Shape (1 + SHUFFLES,).

    `is_new` is each unit's side. An excess that a few odd documents could explain raises no alarm.
    """
    observed, chance = float(shares[0]), float(shares[1:].mean())
    p = p_value(observed, shares[1:])
    matters = observed - chance >= max(least_excess, _LEAST_UNITS / int(is_new.sum()))
    return Signal(chance, observed, p, p <= LEVEL and matters)
