"""What a dataset has at present: its embedding and its clustering."""

import io

import numpy as np
from google.protobuf.json_format import ParseDict
from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session, aliased

from examiner_common.artifacts import ArtifactStore
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.tables import Embedding
from examiner_gateway.jobs.states import ABANDONED, artifact_of
from examiner_gateway.jobs.tables import Dependency, Job
from examiner_gateway.models.stored import has_no_words
from examiner_gateway.models.tables import Model
from examiner_gateway.resources import find, not_ready
from pattern_examiner.embedding.recipes.recipe import NO_CONTEXTS, NO_WORDS
from pattern_examiner.v1 import embeddings_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact


def embeddings_by_adoption() -> Select[Embedding]:
    """First the one adopted last or, until someone chooses, the oldest. One that failed does not count."""
    usable = select(Embedding).join(Embedding.job).where(Job.state.not_in(ABANDONED))
    usable = usable.where(Embedding.trial.is_(None) | Embedding.adopted.is_not(None))
    return usable.order_by(Embedding.adopted.desc().nulls_last(), Embedding.created)


def adopted_embedding(session: Session, dataset: Dataset) -> Embedding | None:
    return session.scalar(embeddings_by_adoption().where(Embedding.dataset_id == dataset.id).limit(1))


def adopted_features(session: Session, dataset: Dataset) -> Artifact | None:
    embedding = adopted_embedding(session, dataset)
    return artifact_of(embedding.job, "features") if embedding else None


def favoured_embedding(session: Session, dataset: Dataset) -> Embedding | None:
    """The trial that steers the draws. Once a person has adopted any embedding, none does."""
    other = aliased(Embedding)
    chosen = exists().where(other.dataset_id == dataset.id, other.adopted.is_not(None))
    own = select(Embedding).filter_by(dataset_id=dataset.id, trial="favoured").where(~chosen)
    return session.scalar(own.order_by(Embedding.created.desc()).limit(1))


def required_embedding(session: Session, dataset: Dataset) -> Embedding:
    if (embedding := adopted_embedding(session, dataset)) is None:
        raise not_ready(f"{dataset.title} is not embedded yet. Cluster it first.")
    return embedding


def embedded_features(embedding: Embedding) -> Artifact:
    if (features := artifact_of(embedding.job, "features")) is None:
        raise not_ready("The matches are still being embedded. Try again when that is done.")
    return features


def why_empty(artifacts: ArtifactStore, session: Session, row: Embedding) -> str:
    trained = select(Job).join(Dependency, Dependency.needs_id == Job.id)
    jobs = list(session.scalars(trained.where(Dependency.job_id == row.encoder.job_id)))
    if named := ParseDict(row.spec, pb.EmbeddingSpec()).word_vectors:
        jobs.append(find(session, Model, named).job)
    if any(map(has_no_words, jobs)):
        return NO_WORDS
    # Only this file is read, since the features may be large and far away.
    usable = artifacts.read(f"{embedded_features(row).path}/usable.npy")
    return "" if np.load(io.BytesIO(usable), allow_pickle=False).any() else NO_CONTEXTS
