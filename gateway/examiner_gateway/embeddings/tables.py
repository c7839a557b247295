"""Embeddings."""

from typing import Any, Literal

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from examiner_gateway.jobs.tables import Job
from examiner_gateway.models.tables import Model
from examiner_gateway.storage.base import Resource, part_of
from examiner_gateway.storage.scope import InProject


class Embedding(InProject, Resource):
    __tablename__ = "embeddings"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    job_id: Mapped[str] = mapped_column(part_of("jobs"))
    encoder_id: Mapped[str] = mapped_column(part_of("models"))
    spec: Mapped[dict[str, Any]]
    """The `EmbeddingSpec` message."""
    title: Mapped[str]
    adopted: Mapped[float | None]
    """The dataset's embedding is the one that was adopted last."""
    trial: Mapped[Literal["paused", "tried", "favoured"] | None] = mapped_column(String)
    """Set if nobody asked for it. It is paused while other jobs need the workers."""

    job: Mapped[Job] = relationship()
    encoder: Mapped[Model] = relationship()
