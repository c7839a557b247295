"""A sample that keeps its own ledger. An audit has one, and a comparison three."""

from dataclasses import dataclass
from numbers import Integral
from typing import Generic, TypeVar, cast

from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation.arrays import check_index, check_seed
from pattern_examiner.estimation.ledger import Goal, Ledger, Round
from pattern_examiner.estimation.sampling import Frame, draw_rounds

Answer = TypeVar("Answer", bound=int | None)


@dataclass(frozen=True)
class StoredSample:
    """All of a sample but its frame."""

    seed: int
    goal: Goal
    rounds: list[Round]
    labels: dict[int, bool | int | None]


class Sample(Generic[Answer]):
    """Random draws from a frame, for one person to answer in order."""

    def __init__(self, frame: Frame, seed: int, goal: Goal | None = None) -> None:
        check_seed(seed)
        self.frame = frame
        self.seed = seed
        self.goal = goal or Goal()
        self.rounds: list[Round] = []
        self.labels: dict[int, Answer] = {}

    @property
    def ledger(self) -> Ledger:
        return Ledger(len(self.frame.units), self.rounds, self.labels)

    def draw(self) -> list[int]:
        """Distinct units to label next: the unanswered draws, or else a new round.

        Empty only when every unit has a label.
        """
        if waiting := self.ledger.pending():
            return waiting
        self.rounds += self._next_round(self.ledger)
        return self.ledger.pending()

    def stored_sample(self) -> StoredSample:
        return StoredSample(self.seed, self.goal, self.rounds, dict(self.labels))

    def resume(self, stored: StoredSample) -> None:
        """Go on from where a sample of the same frame stood."""
        self.seed, self.goal, self.rounds = stored.seed, stored.goal, stored.rounds
        self.labels = cast("dict[int, Answer]", stored.labels)

    def _next_round(self, ledger: Ledger) -> list[Round]:
        return draw_rounds(ledger, self.frame, self.seed, self.goal)


def checked_label(size: int, index: int, ok: bool | None) -> tuple[int, bool | None]:
    """A caller's label as plain Python values. Raises `InputError` unless it is one, for one of `size` matches."""
    if not isinstance(index, Integral) or isinstance(index, bool):
        raise InputError(f"index must be a whole number; got a {type(index).__name__}.")
    check_index(size, index)
    if ok not in (True, False, None):
        raise InputError(f"The label of match {index} must be True, False, or None for unsure.")
    return int(index), None if ok is None else bool(ok)
