"""Deals an audit's drawn matches out to reviewers, and has more drawn when they run short."""

import time
from collections.abc import Iterator, Mapping

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from examiner_common.translate import labels_from_proto, round_from_proto
from examiner_gateway.datasets import adopted_features, drawn_in, earlier_labels, load_ledger
from examiner_gateway.labels import label_history
from examiner_gateway.parts import Parts
from examiner_gateway.resources import find
from examiner_gateway.storage.database import insert_new
from examiner_gateway.storage.tables import Audit, Dataset, Hold, Round
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.errors import InputError
from pattern_examiner.estimation import pending
from pattern_examiner.reviews import Review, gets_second_look, resolve
from pattern_examiner.v1.estimator_pb2 import DrawRoundRequest, Ledger

MAX_HAND = 500
SHEET_SECONDS = 7 * 24 * 3600
_SPARE_ROUNDS = 3
"""Near the end most draws hit matches that are out already. A short hand is then better than a wait."""


def assign(parts: Parts, audit_name: str, reviewer: str, count: int, *, sheet: bool = False) -> list[int]:
    """The indices of the matches that `reviewer` now holds, on the page or in a sheet."""
    if not 1 <= count <= MAX_HAND:
        raise InputError(f"count must be between 1 and {MAX_HAND}, got {count}.")
    spare, seconds = count // 5 + _SPARE_ROUNDS, SHEET_SECONDS if sheet else parts.settings.hold_seconds
    while True:
        with parts.database.write() as session:
            audit = find(session, Audit, audit_name)
            dataset = find(session, Dataset, audit.dataset.name, lock=True)
            reviews = resolve(label_history(session, dataset.id))
            ledger = load_ledger(
                session, dataset, audit, {index: one.counted for index, one in reviews.items()}
            )
            waiting = pending(
                [round_from_proto(one) for one in ledger.rounds], labels_from_proto(ledger.labels)
            )
            # Second looks come after the draws that the count waits for, and before any new round.
            wanted = [*waiting, *_second_looks(audit, ledger, reviews, reviewer)]
            hand = _hold(session, dataset, reviewer, sheet, wanted, count, seconds)
            all_drawn = len(ledger.labels) + len(waiting) == ledger.size
            if len(hand) == count or all_drawn or (hand and spare <= 0):
                return hand
            request = DrawRoundRequest(
                ledger=ledger,
                features=adopted_features(session, dataset),
                seed=audit.seed,
                earlier=earlier_labels(session, dataset),
            )
        try:
            drawn = parts.estimator.DrawRound(request)
        except ServiceError:
            if hand:
                return hand
            raise
        # If another call drew this round meanwhile, its draws stand and these are never seen.
        with parts.database.write() as session:
            row = {"audit_id": audit.id, "number": drawn.number, "message": drawn.SerializeToString()}
            insert_new(session, Round, [row])
        spare -= 1


def _second_looks(
    audit: Audit, ledger: Ledger, reviews: Mapping[int, Review], reviewer: str
) -> Iterator[int]:
    for index in dict.fromkeys(drawn_in(ledger)):
        review = reviews.get(index)
        open_to = (
            review and len(review.blind) == 1 and not review.settlements and reviewer not in review.answers
        )
        if open_to and gets_second_look(index, audit.seed, audit.second_look_share):
            yield index


def _hold(
    session: Session,
    dataset: Dataset,
    reviewer: str,
    sheet: bool,
    wanted: list[int],
    count: int,
    seconds: float,
) -> list[int]:
    """Hold the reviewer's own matches anew, and then the first free ones."""
    now, own_holds = time.time(), (Hold.reviewer == reviewer) & (Hold.sheet == sheet)
    holds = select(Hold.position).filter_by(dataset_id=dataset.id)
    own = set(session.scalars(holds.where(own_holds)))
    session.execute(delete(Hold).filter_by(dataset_id=dataset.id).where(or_(own_holds, Hold.until < now)))
    taken = set(session.scalars(holds))
    hand = sorted((index for index in wanted if index not in taken), key=lambda index: index not in own)[
        :count
    ]
    held = {"dataset_id": dataset.id, "reviewer": reviewer, "sheet": sheet, "until": now + seconds}
    insert_new(session, Hold, [held | {"position": index} for index in hand])
    return hand
