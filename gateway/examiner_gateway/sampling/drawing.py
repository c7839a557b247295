"""Assigns matches or passages, and has more drawn when they run short."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from examiner_common.translate import pool_to_proto
from examiner_gateway.context import Context
from examiner_gateway.datasets.loading import joined
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.default import restore_embedding
from examiner_gateway.labels.writing import Key, lock_labels
from examiner_gateway.sampling.assignment import Assignment, fill_queue
from examiner_gateway.sampling.ledgers import Standing, members_of, pool_of
from examiner_gateway.sampling.steering import hint_scores, passage_guesses, steering
from examiner_gateway.sampling.tables import Round, Sample
from pattern_examiner.estimation.sampling import DRAWS_PER_ROUND
from pattern_examiner.recall.audit import OWN_DRAWS
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.transport.messages import goal_to_proto
from pattern_examiner.v1 import estimator_pb2 as pb


def assign(context: Context, assignment: Assignment, sample_ids: Sequence[str]) -> list[Key]:
    """The units that are now reserved for the reviewer, in the order to answer them. Closed samples give none."""
    # Near the end most draws hit matches that are out, and a short queue beats a wait.
    spare_rounds = assignment.count // 5 + 3
    while True:
        with context.database.write() as session:
            samples = _locked(session, sample_ids)
            if not samples or any(one.closed for one in samples):
                return []
            standings = [Standing.load(session, one) for one in samples]
            slots, can_draw = fill_queue(session, assignment, standings)
        keys = [(one.dataset_id, one.position) for one in slots]
        missing = assignment.count - len(keys)
        if not (missing and can_draw) or (keys and spare_rounds <= 0):
            return keys
        try:
            drawn = _draw(context, standings, ceil(missing / DRAWS_PER_ROUND))
        except ServiceError:
            if keys:
                return keys
            raise
        if not drawn:
            return keys
        spare_rounds -= drawn


def _draw(context: Context, standings: Sequence[Standing], count: int) -> int:
    """Returns how many rounds were drawn. No transaction is open while the estimator works."""
    standing = standings[0]
    if len(standings) > 1:
        choice = pb.ChoosePartRequest(parts={one.sample.part: one.ledger() for one in standings})
        chosen, count = context.estimator.ChoosePart(choice).part, 1
        if not chosen:
            return 0
        standing = next(one for one in standings if one.sample.part == chosen)
    sample = standing.sample
    request = pb.DrawRoundsRequest(
        ledger=standing.ledger(),
        goal=goal_to_proto(sample.bar, None),
        seed=sample.seed if sample.unit == "matches" else sample.seed ^ OWN_DRAWS,
        count=count,
    )
    with context.database.read() as session:
        if sample.unit == "matches":
            request.MergeFrom(steering(session, context.artifacts, session.get_one(Sample, sample.id)))
            request.MergeFrom(_units(sample))
            request.unreadable.extend(standing.unreadable.tolist())
        elif guesses := passage_guesses(session, dataset := session.get_one(Dataset, sample.dataset_id)):
            request.passages.CopyFrom(guesses)
            request.scores.extend(hint_scores(session, dataset, "passages"))
        else:
            return 0
    rounds = context.estimator.DrawRounds(request).rounds
    with context.database.write() as session:
        sizes = [one.size for one in _locked(session, [sample.id])]
        stored = session.scalar(select(func.count()).select_from(Round).filter_by(sample_id=sample.id))
        # If another call has drawn meanwhile, its draws stand and these are never seen.
        if rounds and (stored, sizes) == (len(standing.rounds), [sample.size]):
            rows = [
                {"sample_id": sample.id, "number": number, "message": one.SerializeToString()}
                for number, one in enumerate(rounds, len(standing.rounds) + 1)
            ]
            session.execute(insert(Round), rows)
            if sample.unit == "matches" and not request.HasField("features"):
                restore_embedding(session, session.get_one(Dataset, sample.dataset_id))
    return len(rounds)


def _units(sample: Sample) -> pb.DrawRoundsRequest:
    """The fields of the request that say which matches it draws from."""
    request = pb.DrawRoundsRequest(pool=pool_to_proto(pool := pool_of(sample)))
    if sample.members is not None:
        members = members_of(sample)
        request.units.extend(
            (pool.indices[members[pool.indices]] if pool else np.flatnonzero(members)).tolist()
        )
        if not request.units:  # deletions left nothing of the pool
            return pb.DrawRoundsRequest(units=np.flatnonzero(members).tolist())
    return request


def _locked(session: Session, sample_ids: Sequence[str]) -> Sequence[Sample]:
    samples = select(Sample).where(Sample.id.in_(sample_ids)).order_by(Sample.part)
    own = Dataset.id.in_(samples.with_only_columns(Sample.dataset_id).order_by(None))
    datasets = {one.id: one for one in session.scalars(select(Dataset).where(own).options(*joined()))}
    for dataset in datasets.values():
        lock_labels(session, dataset)
    locked = session.scalars(samples, execution_options={"populate_existing": True}).all()
    for sample in locked:
        set_committed_value(sample, "dataset", datasets[sample.dataset_id])
    return locked
