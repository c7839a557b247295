"""From the history of a dataset's labels to the answers that count, the second looks and the disagreements."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Said: TypeAlias = Literal["ok", "nok", "unsure", "withdrawn"]
Kind: TypeAlias = Literal["review", "import", "settlement"]

SAID: dict[bool | None, Said] = {True: "ok", False: "nok", None: "unsure"}


class Entry(NamedTuple):
    """One line of the history, which is only ever added to."""

    match: int
    """The match's index."""
    reviewer: str
    said: Said
    reason: str = ""
    kind: Kind = "review"

    @property
    def ok(self) -> bool | None:
        return None if self.said == "unsure" else self.said == "ok"


@dataclass
class Review:
    """Where one match stands."""

    answers: dict[str, Entry] = field(default_factory=dict)
    """Each reviewer's standing answer, in the order in which they first answered."""
    settlements: list[Entry] = field(default_factory=list)
    blind: list[Entry] = field(default_factory=list)
    """The first two reviewers' answers as they stood when the second came. Later, each may have seen the other's."""

    @property
    def counted(self) -> Entry:
        """The latest settlement or, without one, the first answer as its author last gave it."""
        return self.settlements[-1] if self.settlements else self.standing[0]

    @property
    def standing(self) -> list[Entry]:
        """The answers that have a say. An imported one has none once someone has reviewed the match here."""
        return [one for one in self.answers.values() if one.kind == "review"] or list(self.answers.values())

    @property
    def disputed(self) -> bool:
        return not self.settlements and len({entry.said for entry in self.standing}) > 1

    def add(self, entry: Entry) -> None:
        if entry.kind == "settlement":
            self.settlements = [one for one in self.settlements if one.reviewer != entry.reviewer]
            self.settlements += [] if entry.said == "withdrawn" else [entry]
        elif entry.said == "withdrawn":
            self.answers.pop(entry.reviewer, None)
        else:
            self.answers[entry.reviewer] = entry
        if not self.settlements and len(self.blind) < 2:
            self.blind = [one for one in self.answers.values() if one.kind == "review"]


def resolve(history: Iterable[Entry]) -> dict[int, Review]:
    """By match index, for the matches that have an answer. `history` is oldest first."""
    reviews: dict[int, Review] = defaultdict(Review)
    for entry in history:
        reviews[entry.match].add(entry)
    return {index: review for index, review in reviews.items() if review.answers or review.settlements}


def gets_second_look(index: int, seed: int, share: float) -> bool:
    """Whether a drawn match is among the random `share` that a second reviewer sees. No label sways this."""
    digest = hashlib.sha256(f"{seed}:{index}".encode()).digest()
    return int.from_bytes(digest[:6]) < share * 2**48


def second_looks(
    reviews: dict[int, Review], drawn: Iterable[int], seed: int, share: float
) -> list[tuple[bool | None, bool | None]]:
    """The first and second answer of each drawn match that has had its second look."""
    chosen = (reviews.get(index) for index in dict.fromkeys(drawn) if gets_second_look(index, seed, share))
    return [(review.blind[0].ok, review.blind[1].ok) for review in chosen if review and len(review.blind) > 1]
