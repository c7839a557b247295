"""The ledger of an audit: with the labels, it is enough to recompute every figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse
from typing import TypeAlias

from pattern_examiner.errors import InputError

Labels: TypeAlias = Mapping[int, bool | None]
"""Answers by match index: True for OK, False for NOK, None for unsure."""


@dataclass(frozen=True)
class Goal:
    """When an audit may stop. It is fixed before the first draw, and has at most one of the two."""

    bar: float | None = None
    """Stop at a verdict: pass if the precision is at least this, fail if it is below."""
    width: float | None = None
    """Stop when high − low is at most this: 0.06 for about ±3 points."""

    def __post_init__(self) -> None:
        if self.bar is not None and self.width is not None:
            raise InputError("An audit has a bar or a width, not both. Leave one of them out.")
        for name, value, example in (("bar", self.bar, 0.9), ("width", self.width, 0.06)):
            if value is not None and not 0 < value < 1:
                raise InputError(f"{name} must be above 0 and below 1, such as {example}; got {value}.")


@dataclass(frozen=True)
class Draw:
    """One random pick of a match."""

    index: int
    probability: float
    """f: the model's P(OK) for this match when the round opened."""
    chance: float
    """q: the probability that a draw of this round picks this match."""


@dataclass(frozen=True)
class Round:
    """Independent draws from U, the matches that had no label when the round opened."""

    number: int
    """Counted from 1."""
    known: tuple[int, ...]
    """K: the matches that had a label when the round opened."""
    predicted_ok: float
    """The sum of f over U."""
    max_ok_ratio: float
    """The largest f/q in U."""
    max_nok_ratio: float
    """The largest (1 − f)/q in U."""
    draws: tuple[Draw, ...]


def pending(rounds: Sequence[Round], labels: Labels) -> list[int]:
    """The distinct unanswered matches that the count waits for, in order.

    A round needs the labels of its K too, so a match whose label was withdrawn is pending again.
    """
    needed = chain.from_iterable(chain(one.known, [draw.index for draw in one.draws]) for one in rounds)
    return list(dict.fromkeys(filterfalse(labels.__contains__, needed)))
