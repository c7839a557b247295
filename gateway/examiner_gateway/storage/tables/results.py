"""What jobs make."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from examiner_gateway.storage.tables.base import Base, Resource
from examiner_gateway.storage.tables.jobs import Job
from examiner_gateway.storage.tables.matches import Dataset


class Model(Resource):
    __tablename__ = "models"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    role: Mapped[str]
    """Which of the job's artifacts it is: "words", "encoder" or "filter"."""
    title: Mapped[str]
    corpus_id: Mapped[str | None] = mapped_column(ForeignKey("corpora.id"))
    recipe: Mapped[dict[str, Any]]
    """An encoder's recipe."""

    job: Mapped[Job] = relationship()


class Embedding(Resource):
    __tablename__ = "embeddings"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    encoder_id: Mapped[str] = mapped_column(ForeignKey("models.id"))
    spec: Mapped[dict[str, Any]]
    """The `EmbeddingSpec` message."""
    title: Mapped[str]
    adopted: Mapped[float | None]
    """The dataset's embedding is the one that was adopted last."""

    job: Mapped[Job] = relationship()
    encoder: Mapped[Model] = relationship()


class Clustering(Resource):
    __tablename__ = "clusterings"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    embedding_id: Mapped[str] = mapped_column(ForeignKey("embeddings.id"))
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("clusterings.id"))
    parent_cluster: Mapped[int | None]
    title: Mapped[str]
    threshold: Mapped[float]

    dataset: Mapped[Dataset] = relationship()
    embedding: Mapped[Embedding] = relationship()
    job: Mapped[Job] = relationship()


class Check(Resource):
    __tablename__ = "checks"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    audited_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"))
    audited_embedding_id: Mapped[str] = mapped_column(ForeignKey("embeddings.id"))
    clustering_id: Mapped[str] = mapped_column(ForeignKey("clusterings.id"))

    job: Mapped[Job] = relationship()
    dataset: Mapped[Dataset] = relationship(foreign_keys=dataset_id)
    audited: Mapped[Dataset] = relationship(foreign_keys=audited_id)
    audited_embedding: Mapped[Embedding] = relationship()
    clustering: Mapped[Clustering] = relationship()


class Filter(Resource):
    """Its model has the same id."""

    __tablename__ = "filters"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    number: Mapped[int]
    title: Mapped[str]

    dataset: Mapped[Dataset] = relationship()
    job: Mapped[Job] = relationship()


class Experiment(Resource):
    """Its operation has the same id."""

    __tablename__ = "experiments"

    title: Mapped[str]
    request: Mapped[dict[str, Any]]
    """The `Experiment` message: its grid and inputs."""
    varied_parameters: Mapped[list[str]]


class Cell(Base):
    __tablename__ = "cells"

    experiment_id: Mapped[str] = mapped_column(ForeignKey("experiments.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"))
    recipe: Mapped[dict[str, Any]]
    method: Mapped[dict[str, Any]]
    embed_job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"))
    score_job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"))
    refusal: Mapped[str] = mapped_column(default="")
    """Why it has no jobs."""
