"""What a run of a suite found."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Match
from pattern_examiner.core.wording import advice
from pattern_examiner.suites.suite import Suite

Check: TypeAlias = Literal["ok", "nok", "value"]
"""That true mentions stay found, that fixed NOK matches stay away, and that checked values stay right."""
CHECKS: tuple[Check, ...] = get_args(Check)


@dataclass(frozen=True)
class Tolerance:
    """How many regressions each check of each rule may have."""

    count: int = 0
    share: Fraction = Fraction(0)
    """Of the cases that could have failed it."""

    @classmethod
    def parse(cls, given: int | str) -> "Tolerance":
        text = str(given).strip()
        try:
            if text.isdecimal():
                return cls(count=int(text))
            if text.endswith("%") and 0 <= (share := Fraction(text[:-1].strip().replace(",", ".")) / 100) < 1:
                return cls(share=share)
        except (ValueError, ZeroDivisionError):
            pass
        raise InputError(
            advice("<tolerance> takes a count, such as 2, or a share under 100%, such as 1.5%. Got ")
            + f"{text[:20]!r}.",
            code=Code.BAD_OPTION,
        )

    def allowed(self, cases: int) -> int:
        return self.count + math.floor(self.share * cases)


@dataclass(frozen=True)
class Change:
    """A case that the rule now does better or worse."""

    check: Check
    line: int
    """In the suite's file."""
    what: str
    """Such as "OK match lost". It holds nothing of the note."""
    case: Match = field(repr=False)
    """The span that was judged."""
    detail: str = field(default="", repr=False)
    """What the rule gives there now."""


@dataclass(frozen=True)
class RuleResult:
    rule: str
    guarded: Mapping[Check, int]
    """How many cases could have failed each check."""
    allowed: Mapping[Check, int]
    regressions: Sequence[Change]
    improvements: Sequence[Change]
    new: Sequence[Match] = field(repr=False)
    """The matches in the suite's notes that were not there before, and that nobody has judged."""
    notes: int
    matches: int | None
    """In the whole input, if they were counted."""
    matches_before: int
    """When they were last counted and accepted."""

    def regressions_of(self, check: Check) -> list[Change]:
        return [change for change in self.regressions if change.check == check]

    def passes(self, check: Check) -> bool:
        return len(self.regressions_of(check)) <= self.allowed[check]

    @property
    def passed(self) -> bool:
        return all(map(self.passes, CHECKS))


@dataclass(frozen=True)
class SuiteResult:
    """It says nothing of precision, since these labels shaped the rule."""

    path: Path
    rules: Sequence[RuleResult]
    accepted: Suite = field(repr=False)
    """The suite, if what the rules do now is taken as what they should do."""

    @property
    def passed(self) -> bool:
        return all(rule.passed for rule in self.rules)

    def __bool__(self) -> bool:
        """So that `assert run_suite(...)` can fail."""
        return self.passed

    def accept(self) -> None:
        """Write that suite to the file. No label changes: a lost OK match stays OK, and may be found again."""
        self.accepted.save(self.path)
