"""What a dataset has at present: its embedding, its newest audit, and that audit's ledger."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.labels import Counted, answers_of
from examiner_gateway.resources import newest_first
from examiner_gateway.scheduling.jobs import ABANDONED, artifact_of
from examiner_gateway.storage.tables import Audit, Dataset, Embedding, Job, Round
from pattern_examiner.client.messages import goal_to_proto
from pattern_examiner.v1 import estimator_pb2
from pattern_examiner.v1.common_pb2 import Artifact


def adopted_embedding(session: Session, dataset: Dataset) -> Embedding | None:
    """The one adopted last or, until someone chooses, the oldest. One that failed does not count."""
    own = (
        select(Embedding)
        .filter_by(dataset_id=dataset.id)
        .join(Embedding.job)
        .where(Job.state.not_in(ABANDONED))
    )
    return session.scalar(own.order_by(Embedding.adopted.desc().nulls_last(), Embedding.created).limit(1))


def adopted_features(session: Session, dataset: Dataset) -> Artifact | None:
    embedding = adopted_embedding(session, dataset)
    return artifact_of(embedding.job, "features") if embedding else None


def newest_audit(session: Session, dataset: Dataset) -> Audit | None:
    return session.scalar(newest_first(Audit).filter_by(dataset_id=dataset.id).limit(1))


def load_ledger(
    session: Session, dataset: Dataset, audit: Audit | None, labels: dict[int, Counted]
) -> estimator_pb2.Ledger:
    ledger = estimator_pb2.Ledger(size=dataset.match_count, labels=answers_of(labels))
    if audit:
        ledger.goal.CopyFrom(goal_to_proto(audit.bar, audit.width))
        for message in session.scalars(
            select(Round.message).filter_by(audit_id=audit.id).order_by(Round.number)
        ):
            ledger.rounds.add().MergeFromString(message)
    return ledger
