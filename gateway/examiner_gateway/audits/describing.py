"""An audit as the API shows it."""

from functools import cache

import numpy as np
from sqlalchemy import bindparam, exists, func, select, true
from sqlalchemy.orm import Session, joinedload
from sqlalchemy.orm.interfaces import ORMOption

from examiner_gateway.access.callers import caller
from examiner_gateway.audits.tables import Audit, Signature
from examiner_gateway.context import Context
from examiner_gateway.datasets.loading import joined
from examiner_gateway.labels.tables import Answer
from examiner_gateway.resources import as_time, find, newest_first
from examiner_gateway.sampling.assignment import open_second_looks
from examiner_gateway.sampling.ledgers import Standing, shown_draws
from examiner_gateway.sampling.queues import out_in_sheets
from examiner_gateway.sampling.tables import Reservation, Sample
from examiner_gateway.storage.prepared import DATASET, run
from pattern_examiner.estimation import agreement
from pattern_examiner.reviews import OK_IF, gets_second_look
from pattern_examiner.transport.messages import goal_to_proto
from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1.estimator_pb2 import EstimateLedgerRequest

_LOOKS = select(Answer.position, Answer.first_look, Answer.second_look).where(
    Answer.dataset_id == DATASET, Answer.kind.in_(("review", "settlement")), Answer.second_look.is_not(None)
)
_RARITIES = select(
    select(func.count()).where(Answer.dataset_id == DATASET, Answer.disputed == true()).scalar_subquery(),
    exists().where(Reservation.dataset_id == DATASET, Reservation.sheet),
    exists().where(Signature.audit_id == bindparam("audit")),
)
"""Disagreements, sheets and signatures. Every open page asks often, and mostly there are none."""


def describe_audit(context: Context, name: str) -> pb.Audit:
    with context.database.read() as session:
        audit = find(session, Audit, name, options=_with_its_dataset())
        disputed, has_sheets, is_signed = run(
            session, _RARITIES, audit=audit.id, dataset=audit.dataset_id
        ).one()
        signatures = (
            session.scalars(newest_first(Signature).filter_by(audit_id=audit.id)) if is_signed else ()
        )
        standing = Standing.load(session, audit.sample)
        not_counted = np.setdiff1d(standing.drawn, standing.drawn[shown_draws(audit.sample)[:, 0]])
        message = pb.Audit(
            name=audit.name,
            dataset=f"datasets/{audit.dataset_id}",
            goal=goal_to_proto(audit.bar, audit.width),
            seed=audit.seed,
            label_count=len(standing.labelled),
            ok_count=standing.count("ok"),
            unsure_count=standing.count("unsure"),
            create_time=as_time(audit.created),
            second_look_share=audit.second_look_share,
            agreement=_agreement(session, audit, standing),
            open_second_looks=open_second_looks(session, standing, caller().holder),
            disagreement_count=disputed,
            waiting_count=int(np.isin(not_counted, standing.labelled).sum()),
            sheets=out_in_sheets(session, audit.sample.dataset, "matches") if has_sheets else {},
            match_count=audit.sample.size,
            deleted_count=len(standing.deleted),
            closed=audit.sample.closed,
            inherited_draws=audit.inherited_draws,
            imported_count=standing.count("import", "unvouched"),
            unvouched_count=standing.count("unvouched"),
            signatures=map(signature_to_proto, signatures),
        )
        request = EstimateLedgerRequest(
            ledger=standing.ledger(), goal=message.goal, goal_set_after=audit.inherited_draws
        )
    message.result.CopyFrom(context.estimator.EstimateLedger(request))
    return message


@cache
def _with_its_dataset() -> tuple[ORMOption]:
    return (
        joinedload(Audit.sample, innerjoin=True)
        .joinedload(Sample.dataset, innerjoin=True)
        .options(*joined()),
    )


def signature_to_proto(row: Signature) -> pb.Signature:
    return pb.Signature(
        name=row.name, signer=row.signer, role=row.role, digest=row.digest, create_time=as_time(row.created)
    )


def _agreement(session: Session, audit: Audit, standing: Standing) -> pb.Agreement:
    drawn = set(standing.drawn.tolist())
    pairs = [
        (OK_IF[first], OK_IF[second])
        for position, first, second in run(session, _LOOKS, dataset=audit.dataset_id)
        if first
        and second
        and position in drawn
        and gets_second_look(position, audit.seed, audit.second_look_share)
    ]
    return pb.Agreement(**vars(agreement(pairs)))
