"""What a study is to find out, and what it may spend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite

import numpy as np

from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation import Goal

LEVELS = ("note", "patient")
"""The two kinds of record."""
FIGURES = (
    "precision",
    "recall",
    "f1",
    *(f"{level}_{name}" for level in LEVELS for name in ("ppv", "sensitivity", "specificity", "npv")),
)
DEFAULT_FIGURES = FIGURES[:3]
MADE_UP_ANSWERS = 10
"""The assumed prices weigh as much as so many measured answers."""
LONGEST_ANSWER = 120.0
"""In seconds. The rest of a longer one is taken to be a break."""


@dataclass(frozen=True)
class RuleGoal(Goal):
    """When a rule is done: at a verdict against a `bar`, or at a `width`, for one of its figures."""

    figure: str = "precision"
    passages_before: int = 0
    """As `set_after`, which counts the draws of matches, for those of passages."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_figure(self.figure)
        if self.bar is None and self.width is None:
            raise InputError("A goal needs a bar, such as 0.9, or a width, such as 0.1.")


@dataclass(frozen=True)
class Prices:
    """What answers cost, in seconds."""

    match: float = 10.0
    word: float = 0.3
    """For each word of a passage's cost, with the marking of its misses."""

    def __post_init__(self) -> None:
        if not all(isfinite(price) and price > 0 for price in (self.match, self.word)):
            raise InputError(f"Prices must be above 0 seconds; got {self.match} and {self.word}.")

    def refined(self, matches: Sequence[float], passages: Sequence[tuple[float, float]]) -> "Prices":
        """After measured answers: the seconds of each match, and the seconds and the cost of each passage."""
        seconds, words = np.reshape(passages, (-1, 2)).T
        made_up = MADE_UP_ANSWERS * (words.mean() if len(words) else 1)
        spent = [np.minimum(some, LONGEST_ANSWER).sum() for some in (np.array(matches), seconds)]
        return Prices(
            float(spent[0] + MADE_UP_ANSWERS * self.match) / (len(matches) + MADE_UP_ANSWERS),
            float((spent[1] + made_up * self.word) / (words.sum() + made_up)),
        )


@dataclass(frozen=True)
class Plan:
    """The figures of every rule, the goals of some, and at most one budget."""

    figures: Sequence[str] = DEFAULT_FIGURES
    goals: Mapping[str, RuleGoal] = field(default_factory=dict)
    """By rule. A rule without one goes on while there is budget."""
    minutes: float | None = None
    answers: int | None = None
    joint: bool = False
    """The bars share one 5% among them, so that the verdicts are all right 95% of the time. It takes more answers."""

    def __post_init__(self) -> None:
        if isinstance(self.figures, str) or not self.figures:
            raise InputError('figures must be a list of at least one name, such as ["precision", "recall"].')
        for figure in self.figures:
            _check_figure(figure)
        if not all(isinstance(goal, RuleGoal) for goal in self.goals.values()):
            raise InputError("Each goal must be a RuleGoal, such as RuleGoal(bar=0.9).")
        if self.minutes is not None and self.answers is not None:
            raise InputError("A budget is in minutes or in answers, not both. Leave one of them out.")
        if self.budget is not None and not (isfinite(self.budget) and self.budget > 0):
            raise InputError("A budget must be above 0.")

    @property
    def budget(self) -> float | None:
        """In seconds, or in answers."""
        return self.answers if self.minutes is None else 60 * self.minutes

    @property
    def bars(self) -> int:
        return sum(goal.bar is not None for goal in self.goals.values())

    def figures_of(self, rule: str) -> tuple[str, ...]:
        """Those of the study, and that of the rule's goal."""
        goal = self.goals.get(rule)
        return tuple(dict.fromkeys([*self.figures, *([goal.figure] if goal else [])]))

    def levels_of(self, rule: str) -> tuple[str, ...]:
        """The kinds of record that the rule's figures are about."""
        return tuple(one for one in LEVELS if any(name.startswith(one) for name in self.figures_of(rule)))

    def costs(self, prices: Prices, words: float) -> tuple[float, float]:
        """What a match takes of the budget, and what a passage of this cost does."""
        return (1.0, 1.0) if self.answers else (prices.match, prices.word * words)


def _check_figure(figure: str) -> None:
    if figure not in FIGURES:
        raise InputError(f"There is no figure {figure!r}. Choose among {', '.join(FIGURES)}.")
