"""Samples, and what rests on them."""

from sqlalchemy import BigInteger, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.storage.base import Base, Resource, part_of
from examiner_gateway.storage.scope import InProject
from pattern_examiner.reviews import Unit


class Sample(InProject, Resource):
    """Random draws from some of a dataset's matches, or from the passages of its corpus."""

    __tablename__ = "samples"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    unit: Mapped[Unit] = mapped_column(String, default="matches")
    comparison_id: Mapped[str | None] = mapped_column(part_of("comparisons"), index=True)
    study_id: Mapped[str | None] = mapped_column(part_of("studies"), index=True)
    part: Mapped[str] = mapped_column(default="")
    """Which part of that comparison it is."""
    size: Mapped[int]
    members: Mapped[bytes | None]
    """A bitmap of the units that it draws from, unless those are all."""
    match_count: Mapped[int | None]
    """For passages: how many matches their notes have."""
    seed: Mapped[int] = mapped_column(BigInteger)
    bar: Mapped[float | None]
    """That of its newest audit, as is the next."""
    second_look_share: Mapped[float] = mapped_column(default=0)
    shown: Mapped[bytes] = mapped_column(default=b"")
    """Two int32 for each draw that a reviewer has reached: its number, and its turn among all of a comparison's."""
    closed: Mapped[bool] = mapped_column(default=False)
    """It draws and assigns no more. Answers to its sheets still count."""
    counts_unvouched: Mapped[bool] = mapped_column(default=False)
    """The first release drew it, and took every imported answer as true."""

    dataset: Mapped[Dataset] = relationship()


class Round(Base):
    __tablename__ = "rounds"

    sample_id: Mapped[str] = mapped_column(part_of("samples"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    message: Mapped[bytes]
    """The `Round` message."""


class Reservation(Base):
    """One entry in a reviewer's queue, on the page or in a sheet."""

    __tablename__ = "reservations"

    id: Mapped[int] = mapped_column(primary_key=True)
    sample_id: Mapped[str] = mapped_column(part_of("samples"), index=True)
    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    unit: Mapped[Unit] = mapped_column(String, default="matches")
    reviewer: Mapped[str]
    sheet: Mapped[bool]
    place: Mapped[int]
    position: Mapped[int]
    """The match or the passage."""
    draw: Mapped[int | None]
    """The number of its draw, until the reviewer reaches that."""
    asked: Mapped[bool]
    """False for a draw whose answer is known or comes from elsewhere. It only waits its turn to count."""
    second_look: Mapped[bool]
    answered: Mapped[bool] = mapped_column(default=False)
    until: Mapped[float]
    """After this, others may be given it. The row stays, so that a late answer still counts in its order."""
