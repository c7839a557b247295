"""Pass or fail by betting against the bar, which is valid however often people look."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from pattern_examiner.estimation.intervals import Verdict
from pattern_examiner.estimation.tally import Floats, Tally

ALPHA = 0.05
"""The greatest chance of passing a rule that is below its bar, and of failing one that is not."""
MOST_STAKED = 0.9
"""The share of the wealth that one draw can lose."""
MADE_UP_DRAWS = 10
LOG_TARGET = log(1 / ALPHA)


@dataclass(frozen=True, eq=False)
class Bettor:
    """Bets that the draws lie on one side of the bar. Shapes: (n,), one entry for each draw."""

    log_wealth: Floats
    """After the draw."""
    largest_bet: Floats
    """The largest λ that was allowed."""
    won: NDArray[np.bool_]
    """True from the first draw at which the wealth reached 1/α, or the known labels left no doubt."""


class Bets:
    """The two bets on a bar, replayed from the draws that count."""

    def __init__(self, counted: Tally, bar: float) -> None:
        self.weight = counted.weight
        self.gap, self.variance = _running_moments(counted, bar)
        self.above = self._bet(+1, counted.value - bar, bar - counted.least, counted.floor >= bar)
        self.below = self._bet(-1, bar - counted.value, counted.most - bar, counted.ceiling < bar)

    def verdict(self, n: int) -> Verdict:
        """After n ≥ 1 draws. The bettor who wins first decides."""
        lead = int(self.above.won[:n].sum()) - int(self.below.won[:n].sum())
        return "pass" if lead > 0 else "fail" if lead < 0 else "undecided"

    def draws_needed(self, n: int) -> float:
        """How many more draws a verdict takes if they go on like the first n. Infinite if it never comes."""
        bettor = self.above if self.gap[n] > 0 else self.below
        bet = min(abs(self.gap[n]) / self.variance[n], bettor.largest_bet[n - 1])
        gap = abs(self.gap[n]) * (1 + MADE_UP_DRAWS / self.weight[:n].sum())  # of the real draws alone
        growth = bet * gap - bet**2 * self.variance[n] / 2
        return (LOG_TARGET - bettor.log_wealth[n - 1]) / growth if growth > 0 else np.inf

    def _bet(self, side: int, gain: Floats, worst_loss: Floats, certain: NDArray[np.bool_]) -> Bettor:
        largest = MOST_STAKED / np.maximum(worst_loss, 1e-9)
        bet = np.clip(side * self.gap[:-1] / self.variance[:-1], 0, largest)
        log_wealth = np.cumsum(np.log1p(bet * gain))
        return Bettor(log_wealth, largest, np.maximum.accumulate((log_wealth >= LOG_TARGET) | certain))


def _running_moments(counted: Tally, bar: float) -> tuple[Floats, Floats]:
    """The weighted means of Z − b and (Z − b)² over the first 0, 1, ..., n draws. Shapes (n + 1,).

    They start from made-up draws from a rule that is just at its bar, so that the first bets are modest.
    """
    w, gain = counted.weight, counted.value - bar
    total = np.cumsum(np.r_[MADE_UP_DRAWS, w])
    squares = np.cumsum(np.r_[MADE_UP_DRAWS * bar * (1 - bar), w * gain**2])
    return np.cumsum(np.r_[0, w * gain]) / total, squares / total
