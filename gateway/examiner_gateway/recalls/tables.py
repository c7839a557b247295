"""Recall audits."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column, relationship

from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.sampling.tables import Sample
from examiner_gateway.storage.base import Resource, part_of
from examiner_gateway.storage.scope import InProject


class Recall(InProject, Resource):
    """See `Audit` for the columns that both have."""

    __tablename__ = "recalls"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    sample_id: Mapped[str | None] = mapped_column(part_of("samples"), index=True)
    """None until the corpus has been cut into passages."""
    seed: Mapped[int] = mapped_column(BigInteger)
    bar: Mapped[float | None]
    width: Mapped[float | None]
    second_look_share: Mapped[float]
    inherited_draws: Mapped[int] = mapped_column(default=0)
    whole: Mapped[bool]
    """Someone has vouched that no note was left out of the corpus."""
    fitted_count: Mapped[int] = mapped_column(default=0)
    """How many passages had been read when the model was last set to learn from them."""

    dataset: Mapped[Dataset] = relationship()
    sample: Mapped[Sample | None] = relationship()
