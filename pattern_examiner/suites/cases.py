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
        self._at: dict[Offsets, list[Match]] = {}
        for match in matches:
            self._at.setdefault((match.start, match.end), []).append(match)
        self._labelled = {case.span for case in cases}
        self._ok = {case.span for case in cases if case.answer == "ok"}
        self._misses = [case.span for case in cases if case.answer == "missed"]

    def found(self, case: Case) -> Found | None:
        """None for a value whose match is gone. The match's own case tells of that."""
        exact, near = self._at.get(case.span, []), self.near(case)
        if case.field:
            return None if not near else "yes" if any(_has(match, case.values) for match in near) else "no"
        if case.answer == "missed":  # a mark was never meant to fix the boundaries
            return "yes" if near else "no"
        if any(_has(match, case.values) for match in exact):
            return "yes"
        if case.answer == "nok":
            near = [match for match in near if not self._is_true((match.start, match.end))]
        return "partly" if near else "no"

    def near(self, case: Case) -> list[Match]:
        """The matches at the case's span or, without any, those that overlap it and have no case of their own."""
        return self._at.get(case.span) or [
            match
            for span, matches in self._at.items()
            if _overlap(span, case.span) and (case.answer == "missed" or span not in self._labelled)
            for match in matches
        ]

    def unjudged(self) -> dict[Offsets, Match]:
        spans = (span for span in sorted(self._at) if span not in self._labelled and not self._is_true(span))
        return {span: self._at[span][0] for span in spans}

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
