"""Deals and draws in turn, until a hand is full."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from sqlalchemy.orm import Session

from examiner_common.translate import ledger_from_proto
from examiner_gateway.assigning.holds import Hand, Key
from examiner_gateway.parts import Parts
from examiner_gateway.storage.database import insert_new
from examiner_gateway.storage.tables import Base
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.estimation import pending
from pattern_examiner.v1.estimator_pb2 import DrawRoundRequest, Ledger


class NextRound(NamedTuple):
    request: DrawRoundRequest
    table: type[Base]
    owner: dict[str, Any]
    """The columns of its row, besides its number and itself."""


Deal: TypeAlias = Callable[[Session, Hand], tuple[list[Key], Callable[[], NextRound | None]]]
"""Takes a hand from the draws so far. It also gives a way to plan another round, outside its transaction."""


def deal(parts: Parts, hand: Hand, source: Deal) -> list[Key]:
    """The matches that the reviewer now holds."""
    rounds = 0
    while True:
        with parts.database.write() as session:
            keys, plan = source(session, hand)
        if len(keys) == hand.count or (keys and rounds >= hand.rounds):
            return keys
        try:
            if (planned := plan()) is None:
                return keys
            drawn = parts.estimator.DrawRound(planned.request)
        except ServiceError:
            if keys:
                return keys
            raise
        # If another call drew this round meanwhile, its draws stand and these are never seen.
        with parts.database.write() as session:
            insert_new(
                session,
                planned.table,
                [planned.owner | {"number": drawn.number, "message": drawn.SerializeToString()}],
            )
        rounds += 1


def waiting_in(ledger: Ledger) -> list[int]:
    """The matches that the count waits for, in order."""
    _, rounds, labels, _ = ledger_from_proto(ledger)
    return pending(rounds, labels)
