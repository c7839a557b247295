"""Deals an audit's drawn matches out to reviewers, and has more drawn when they run short."""

import time

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from examiner_common.translate import labels_from_proto, round_from_proto
from examiner_gateway.datasets import adopted_features, load_ledger
from examiner_gateway.labels import counted_labels
from examiner_gateway.parts import Parts
from examiner_gateway.resources import find
from examiner_gateway.storage.database import insert_new
from examiner_gateway.storage.tables import Audit, Dataset, Hold, Round
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.estimation import pending
from pattern_examiner.v1.estimator_pb2 import DrawRoundRequest

_SPARE_ROUNDS = 3
"""Near the end most draws hit matches that are out already. A short hand is then better than a wait."""


def assign(parts: Parts, audit_name: str, reviewer: str, count: int) -> list[int]:
    """The indices of the matches that `reviewer` now holds."""
    spare = count // 5 + _SPARE_ROUNDS
    while True:
        with parts.database.write() as session:
            audit = find(session, Audit, audit_name)
            dataset = find(session, Dataset, audit.dataset.name, lock=True)
            ledger = load_ledger(session, dataset, audit, counted_labels(session, dataset.id))
            waiting = pending(
                [round_from_proto(one) for one in ledger.rounds], labels_from_proto(ledger.labels)
            )
            hand = _hold(session, dataset, reviewer, waiting, count, parts.settings.hold_seconds)
            all_drawn = len(ledger.labels) + len(waiting) == ledger.size
            if len(hand) == count or all_drawn or (hand and spare <= 0):
                return hand
            request = DrawRoundRequest(
                ledger=ledger, features=adopted_features(session, dataset), seed=audit.seed
            )
        try:
            drawn = parts.estimator.DrawRound(request)
        except ServiceError:
            if hand:
                return hand
            raise
        # If another call drew this round meanwhile, its draws stand and these are never seen.
        with parts.database.write() as session:
            insert_new(
                session,
                Round,
                [{"audit_id": audit.id, "number": drawn.number, "message": drawn.SerializeToString()}],
            )
        spare -= 1


def _hold(
    session: Session, dataset: Dataset, reviewer: str, waiting: list[int], count: int, seconds: float
) -> list[int]:
    """Hold the reviewer's own matches anew, and then the first free ones."""
    now = time.time()
    holders = {hold.position: hold for hold in session.scalars(select(Hold).filter_by(dataset_id=dataset.id))}
    own = [index for index in waiting if index in holders and holders[index].reviewer == reviewer]
    free = [
        index
        for index in waiting
        if index not in holders or (holders[index].until < now and index not in own)
    ]
    hand = (own + free)[:count]
    released = or_(Hold.reviewer == reviewer, Hold.until < now)
    session.execute(delete(Hold).where(Hold.dataset_id == dataset.id, released))
    rows = [
        {"dataset_id": dataset.id, "position": index, "reviewer": reviewer, "until": now + seconds}
        for index in hand
    ]
    insert_new(session, Hold, rows)
    return hand
