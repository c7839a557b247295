"""How well two looks at the same matches agree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Agreement:
    """Agreement between first and second answers. Unsure is an answer of its own."""

    count: int
    """How many matches had two looks."""
    share: float
    """The share of them with equal answers; 0 when there are none."""
    kappa: float | None
    """Cohen's kappa. None when there are no answers, or all are the same, so chance explains everything."""


def agreement(pairs: Sequence[tuple[bool | None, bool | None]]) -> Agreement:
    """Compare the first and second answer for each match that had a second look."""
    count = len(pairs)
    equal = sum(first == second for first, second in pairs)
    firsts, seconds = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    by_chance = sum(firsts[answer] * seconds[answer] for answer in firsts)  # out of count²
    kappa = (equal * count - by_chance) / (count**2 - by_chance) if by_chance < count**2 else None
    return Agreement(count, equal / count if count else 0.0, kappa)
