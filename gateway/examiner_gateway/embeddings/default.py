"""The embedding that an audit starts when nobody has asked for one. Without any, its draws would save no labels."""

import time

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.adopting import adopted_embedding
from examiner_gateway.embeddings.planning import plan_embedding
from examiner_gateway.embeddings.tables import Embedding
from examiner_gateway.jobs.plan import Plan
from examiner_gateway.jobs.status import cancel_operation
from examiner_gateway.jobs.tables import Operation, OperationJob
from examiner_gateway.resources import hashed_id
from pattern_examiner.core.errors import InputError
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec

FEWEST_MATCHES = 300
"""An audit of the usual length labels a smaller dataset in full."""


def start_default_embedding(session: Session, dataset: Dataset) -> None:
    """Unless the dataset has an embedding, or one is under way. The caller holds `lock_labels`, and wakes the scheduler."""
    if dataset.match_count < FEWEST_MATCHES or adopted_embedding(session, dataset):
        return
    plan = Plan(session)
    try:
        embedded = plan_embedding(plan, dataset, EmbeddingSpec())
    except (InputError, ServiceError):
        return  # Too many matches for the recipe, or their text is going or gone. Uniform draws are still sound.
    title = f"Embed {dataset.title} with {embedded.title}"
    operation = plan.store_or_resume(
        _operation_id(dataset.id), title, f"embeddings/{embedded.id}", dataset.id
    )
    operation.created = time.time()  # one that is resumed is the newest again


def restore_embedding(session: Session, dataset: Dataset) -> None:
    """For a draw: a deletion of notes takes every embedding along. One that was cancelled, or failed, stays so."""
    if not session.scalar(select(exists().where(Embedding.dataset_id == dataset.id))):
        start_default_embedding(session, dataset)


def unchosen_default(session: Session, dataset: Dataset) -> Embedding | None:
    """The dataset's embedding, if it has that only because an audit was opened."""
    embedding = adopted_embedding(session, dataset)
    if embedding is None or embedding.adopted:
        return None
    askers = session.scalars(select(OperationJob.operation_id).filter_by(job_id=embedding.job_id))
    return embedding if list(askers) == [_operation_id(dataset.id)] else None


def replace_default(session: Session, default: Embedding, chosen_id: str) -> None:
    """Adopt another, whose operation is stored, and stop whatever work on the default that one does not share."""
    if chosen_id != default.id:
        session.get_one(Embedding, chosen_id).adopted = time.time()
        operation = session.get_one(Operation, _operation_id(default.dataset_id), with_for_update=True)
        cancel_operation(session, operation)


def _operation_id(dataset_id: str) -> str:
    return hashed_id("default embedding", dataset_id)
