"""A case: what a person said of one span, and how far a rule's matches find it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as declared
from typing import Literal, TypeAlias

from pattern_examiner.core.attributes import attribute_of, plain_value, yes_or_no
from pattern_examiner.core.matches import Match

Answer: TypeAlias = Literal["ok", "nok", "missed"]
Found: TypeAlias = Literal["no", "partly", "yes"]
Offsets: TypeAlias = tuple[int, int]

_AMOUNT: dict[Found, int] = {"no": 0, "partly": 1, "yes": 2}
_WHOLE = re.compile(r"(?<=\d)\.0$")
"""A table whose column has gaps writes 5 as 5.0."""


@dataclass(frozen=True)
class Case:
    """With a `field`, the answer is about that value of the span's match. Otherwise it is about the match."""

    start: int
    end: int
    answer: Answer
    field: str = ""
    values: Mapping[str, str | bool] = declared(default_factory=dict, repr=False)
    """The field's value; or what a NOK match had extracted, which may be all that was wrong with it."""

    @property
    def span(self) -> Offsets:
        return self.start, self.end

    def gain(self, before: Found, now: Found) -> int:
        """Above 0 if the rule got better at it, and below if worse."""
        return (_AMOUNT[now] - _AMOUNT[before]) * (-1 if self.answer == "nok" else 1)


class NoteMatches:
    """One rule's matches in one note, beside the note's cases."""

    def __init__(self, matches: Iterable[Match], cases: Sequence[Case]) -> None:
        self.at: dict[Offsets, list[Match]] = {}
        for match in matches:
            self.at.setdefault((match.start, match.end), []).append(match)
        self._labelled = {case.span for case in cases}
        self._ok = {case.span for case in cases if case.answer == "ok"}
        self._misses = [case.span for case in cases if case.answer == "missed"]
        nok = (case for case in cases if case.answer == "nok" and not case.field)
        self._nok = {case.span for case in nok if self._is_there(case)}

    def found(self, case: Case) -> Found | None:
        """None for a value whose match is gone. The match's own case tells of that."""
        near = self.near(case)
        if case.field:
            # Of two rows for one span, the wrong one would reach whoever uses the output.
            has = all if case.answer == "ok" and case.span in self.at else any
            return None if not near else "yes" if has(_has(match, case.values) for match in near) else "no"
        if case.answer == "missed":  # a mark was never meant to fix the boundaries
            return "yes" if near else "no"
        if self._is_there(case):
            return "yes"
        if case.answer == "nok":
            near = [match for match in near if not self._is_true((match.start, match.end))]
        return "partly" if near else "no"

    def near(self, case: Case) -> list[Match]:
        """The matches that may stand for a case: those at its span, or else others that overlap it."""
        if case.answer != "missed" and case.span in self.at:
            return self.at[case.span]
        taken = self._nok if case.answer == "missed" else self._labelled
        spans = (span for span in self.at if _overlap(span, case.span) and span not in taken)
        return [match for span in spans for match in self.at[span]]

    def unjudged(self) -> list[Match]:
        return [
            self.at[span][0] for span in sorted(self.at.keys() - self._labelled) if not self._is_true(span)
        ]

    def _is_there(self, case: Case) -> bool:
        return any(_has(match, case.values) for match in self.at.get(case.span, ()))

    def _is_true(self, span: Offsets) -> bool:
        return span in self._ok or any(_overlap(span, miss) for miss in self._misses)


def _overlap(one: Offsets, other: Offsets) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _has(match: Match, values: Mapping[str, str | bool]) -> bool:
    return all(_same(attribute_of(match, field), value) for field, value in values.items())


def _same(given: str, value: str | bool) -> bool:
    if isinstance(value, bool):
        return yes_or_no(given) == value
    return _WHOLE.sub("", plain_value(given)) == _WHOLE.sub("", plain_value(value))
