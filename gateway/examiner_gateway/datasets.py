"""What a dataset has at present: its embedding, clustering and audit, and that audit's ledger."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.clusters import finished_clusterings
from examiner_gateway.labels import Counted, answers_of, counted_labels
from examiner_gateway.resources import newest_first, not_ready
from examiner_gateway.scheduling.jobs import ABANDONED, artifact_of
from examiner_gateway.storage.tables import Audit, Check, Clustering, Dataset, Embedding, Job, Round, Version
from pattern_examiner.client.messages import goal_to_proto
from pattern_examiner.v1 import estimator_pb2
from pattern_examiner.v1.common_pb2 import Artifact

AUDITED_LABELS = 30
"""With fewer drawn matches answered, a dataset has only been glanced at."""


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


def required_embedding(session: Session, dataset: Dataset) -> Embedding:
    if (embedding := adopted_embedding(session, dataset)) is None:
        raise not_ready(f"{dataset.title} is not embedded yet. Cluster it first.")
    return embedding


def embedded_features(embedding: Embedding) -> Artifact:
    if (features := artifact_of(embedding.job, "features")) is None:
        raise not_ready("The matches are still being embedded. Try again when that is done.")
    return features


def newest_audit(session: Session, dataset: Dataset) -> Audit | None:
    return session.scalar(newest_first(Audit).filter_by(dataset_id=dataset.id).limit(1))


def load_ledger(
    session: Session, dataset: Dataset, audit: Audit | None, labels: Counted
) -> estimator_pb2.Ledger:
    ledger = estimator_pb2.Ledger(size=dataset.match_count, labels=answers_of(labels))
    if audit:
        ledger.goal.CopyFrom(goal_to_proto(audit.bar, audit.width))
        for message in session.scalars(
            select(Round.message).filter_by(audit_id=audit.id).order_by(Round.number)
        ):
            ledger.rounds.add().MergeFromString(message)
    return ledger


def current_ledger(session: Session, dataset: Dataset) -> estimator_pb2.Ledger:
    """The labels, with the rounds of the newest audit if there is one."""
    return load_ledger(session, dataset, newest_audit(session, dataset), counted_labels(session, dataset.id))


def drawn_in(ledger: estimator_pb2.Ledger) -> list[int]:
    """The match of every draw, in order."""
    return [draw.index for one in ledger.rounds for draw in one.draws]


def newest_clustering(session: Session, dataset: Dataset) -> Clustering | None:
    """Of those that are finished, and cover all matches."""
    whole = finished_clusterings().where(Clustering.dataset_id == dataset.id, Clustering.parent_id.is_(None))
    return session.scalar(whole.limit(1))


def audited_datasets(session: Session, rule_id: str) -> Iterator[Dataset]:
    """Those of a rule whose audit is well under way, most recently audited first."""
    audits = newest_first(Audit).join(Audit.dataset).join(Dataset.version).where(Version.rule_id == rule_id)
    for audit in session.scalars(audits).all():
        labels = counted_labels(session, audit.dataset_id)
        answered = labels.keys() & drawn_in(load_ledger(session, audit.dataset, audit, labels))
        if len(answered) >= AUDITED_LABELS or len(labels) == audit.dataset.match_count:
            yield audit.dataset


def earlier_labels(session: Session, dataset: Dataset) -> estimator_pb2.Earlier | None:
    """The labels of the dataset that this one was checked against, if they are of use to its model."""
    check = session.scalar(
        newest_first(Check).filter_by(dataset_id=dataset.id).where(Check.audited_id != dataset.id).limit(1)
    )
    if check is None or check.audited.version.guideline != dataset.version.guideline:
        return None
    own, features = adopted_embedding(session, dataset), artifact_of(check.audited_embedding.job, "features")
    if own is None or own.encoder_id != check.audited_embedding.encoder_id:
        return None
    return estimator_pb2.Earlier(
        features=features, labels=answers_of(counted_labels(session, check.audited_id))
    )
