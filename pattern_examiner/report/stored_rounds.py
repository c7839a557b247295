"""An audit's rounds as a report stores them: K only as its changes, since it may hold thousands of labels."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from pattern_examiner.estimation import Draw, Round
from pattern_examiner.report.record import Record


class _StoredRound(Record):
    number: int
    joined: tuple[int, ...]
    """The matches that are in this round's K, and were not in that of the round before."""
    left: tuple[int, ...]
    """The other way round: their labels were withdrawn."""
    predicted_ok: float
    max_ok_ratio: float
    max_nok_ratio: float
    draws: tuple[tuple[int, float, float], ...]
    """The match's index, f and q."""


_STORED = TypeAdapter(list[_StoredRound])


def _store(rounds: Sequence[Round]) -> list[_StoredRound]:
    stored = []
    before: set[int] = set()
    for one in rounds:
        known = set(one.known)
        stored.append(
            _StoredRound(
                number=one.number,
                joined=tuple(sorted(known - before)),
                left=tuple(sorted(before - known)),
                predicted_ok=one.predicted_ok,
                max_ok_ratio=one.max_ok_ratio,
                max_nok_ratio=one.max_nok_ratio,
                draws=tuple((draw.index, draw.probability, draw.chance) for draw in one.draws),
            )
        )
        before = known
    return stored


def _restore(given: object) -> tuple[Round, ...]:
    if isinstance(given, list | tuple) and all(isinstance(one, Round) for one in given):
        return tuple(given)
    rounds = []
    known: set[int] = set()
    for one in _STORED.validate_python(given):
        known = known.difference(one.left).union(one.joined)
        sums = (one.predicted_ok, one.max_ok_ratio, one.max_nok_ratio)
        rounds.append(Round(one.number, tuple(sorted(known)), *sums, tuple(Draw(*d) for d in one.draws)))
    return tuple(rounds)


Rounds: TypeAlias = Annotated[Sequence[Round], PlainValidator(_restore), PlainSerializer(_store)]
