"""From the history of a dataset's labels to the answers that count, the second looks and the disagreements."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

Said: TypeAlias = Literal["ok", "nok", "unsure", "withdrawn"]
Kind: TypeAlias = Literal["review", "settlement", "import", "carried", "hint", "unvouched"]
"""An import is a named person's answer from a file, and a carried one comes from another dataset of the rule.
A hint is an imported answer that nobody vouches for. It steers the draws, and is no label.
So is an unvouched one, which the first release imported; but the audits of that release still count it."""
HINT_KINDS: tuple[Kind, ...] = ("hint", "unvouched")

Unit: TypeAlias = Literal["matches", "passages"]
"""What people answer: a match gets a label, and a passage a reading."""
Spans: TypeAlias = tuple[tuple[int, int], ...]

SAID: dict[bool | None, Said] = {True: "ok", False: "nok", None: "unsure"}
OK_IF = {said: ok for ok, said in SAID.items()}

REASONS = ("wrong span", "wrong value", "negated", "someone else", "hypothetical", "other meaning")
"""Why a match can be wrong, as stored."""
SHOWN_REASONS = {
    "wrong span": "wrong words highlighted",
    "wrong value": "wrong value (such as 5 for 0.5)",
    "negated": "note says it is absent",
    "someone else": "not about the patient",
    "hypothetical": "only possible or planned",
    "other meaning": "means something else",
}
"""Sheets that are out and signed reports hold these words, and are read and verified by them."""


def shown_reason(reason: str) -> str:
    """A stored reason as people read it. Imported labels may bring reasons of their own."""
    return SHOWN_REASONS.get(reason, reason)


class Entry(NamedTuple):
    """One line of the history, which is only ever added to."""

    match: int
    """The match's index."""
    reviewer: str
    said: Said
    reason: str = ""
    kind: Kind = "review"
    blind: bool = True
    """Whether its author had not been shown anyone else's answer."""
    guided: bool | None = None
    """Whether the guideline had been written when it was given. None if that was not recorded."""
    retracted: bool = False
    """It withdraws an answer that was read from a file by mistake, and so was never its reviewer's."""

    @property
    def ok(self) -> bool | None:
        return None if self.said == "unsure" else self.said == "ok"

    def agrees_with(self, other: "Entry") -> bool:
        return self.said == other.said


class Reading(NamedTuple):
    """The same for a passage."""

    passage: int
    reviewer: str
    said: Spans | Literal["withdrawn"]
    """The misses that are marked in it, in order."""
    kind: Kind = "review"
    blind: bool = True
    retracted: bool = False
    id: str = ""

    @property
    def marks(self) -> Spans:
        return () if self.said == "withdrawn" else self.said

    def agrees_with(self, other: "Reading") -> bool:
        """Marks that overlap are of the same mention."""
        return len(self.marks) == len(other.marks) == shared_marks(self.marks, other.marks)


def shared_marks(one: Spans, other: Spans) -> int:
    """How many pairs of overlapping marks two readings have, with no mark in two pairs."""
    count, rest = 0, list(other)
    for start, end in one:
        if twin := next((span for span in rest if span[0] < end and start < span[1]), None):
            rest.remove(twin)
            count += 1
    return count


E = TypeVar("E", Entry, Reading)


@dataclass
class Review(Generic[E]):
    """Where one match or passage stands."""

    answers: dict[str, E] = field(default_factory=dict)
    """Each reviewer's standing answer, in the order in which they first answered."""
    settlements: list[E] = field(default_factory=list)
    blind: list[E] = field(default_factory=list)
    """The first review and the first blind one after it, as they stood then. Later, each may have seen the other."""

    @property
    def counted(self) -> E:
        """The latest settlement or, without one, the first answer as its author last gave it."""
        return self.settlements[-1] if self.settlements else self.standing[0]

    @property
    def standing(self) -> list[E]:
        """The reviews or, without any, the answers from elsewhere or, without those, the latest hint."""
        given = list(self.answers.values())
        return (
            [one for one in given if one.kind == "review"]
            or [one for one in given if one.kind not in HINT_KINDS]
            or [one for one in given if one.kind == "unvouched"][:1]
            or given[-1:]
        )

    @property
    def disputed(self) -> bool:
        return not self.settlements and not all(map(self.counted.agrees_with, self.standing))

    def is_overturned_by(self, entry: E) -> bool:
        """Whether it is a settlement, or a reviewer's correction, that differs from a standing settlement."""
        is_correction = entry.kind == "review" and entry.reviewer in self.answers
        differs = bool(self.settlements) and entry.said not in ("withdrawn", self.counted.said)
        return differs and (is_correction or entry.kind == "settlement")

    def add(self, entry: E) -> None:
        if entry.kind == "settlement":
            self.settlements = [one for one in self.settlements if one.reviewer != entry.reviewer]
            self.settlements += [] if entry.said == "withdrawn" else [entry]
        elif entry.said == "withdrawn":
            self.answers.pop(entry.reviewer, None)
            if entry.retracted:
                self.blind = [one for one in self.blind if one.reviewer != entry.reviewer]
        else:
            self.answers[entry.reviewer] = entry
        if not self.settlements and len(self.blind) < 2:
            reviews = [one for one in self.answers.values() if one.kind == "review"]
            self.blind = reviews[:1] + [one for one in reviews[1:] if one.blind][:1]


def resolve(history: Iterable[E]) -> dict[int, Review[E]]:
    """By number, for the matches or passages that have an answer. `history` is oldest first."""
    reviews: dict[int, Review[E]] = defaultdict(Review)
    for entry in history:
        reviews[entry[0]].add(entry)
    return {index: review for index, review in reviews.items() if review.answers or review.settlements}


def gets_second_look(index: int, seed: int, share: float) -> bool:
    """Whether a drawn match is among the random `share` that a second reviewer sees. No label sways this."""
    digest = hashlib.sha256(f"{seed}:{index}".encode()).digest()
    return int.from_bytes(digest[:6]) < share * 2**48


def second_looks(
    reviews: dict[int, Review[Entry]], drawn: Iterable[int], seed: int, share: float
) -> list[tuple[bool | None, bool | None]]:
    """The first and second answer of each drawn match that has had its second look."""
    chosen = (reviews.get(index) for index in dict.fromkeys(drawn) if gets_second_look(index, seed, share))
    return [(review.blind[0].ok, review.blind[1].ok) for review in chosen if review and len(review.blind) > 1]
