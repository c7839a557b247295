"""Draws and labels."""

import time

from sqlalchemy import BigInteger, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from examiner_gateway.storage.scope import InProject
from examiner_gateway.storage.tables.base import Base, Resource, part_of
from examiner_gateway.storage.tables.matches import Dataset
from pattern_examiner.reviews import Kind, Said


class Audit(InProject, Resource):
    __tablename__ = "audits"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    seed: Mapped[int] = mapped_column(BigInteger)
    bar: Mapped[float | None]
    width: Mapped[float | None]
    second_look_share: Mapped[float]

    dataset: Mapped[Dataset] = relationship()


class Round(Base):
    __tablename__ = "rounds"

    audit_id: Mapped[str] = mapped_column(part_of("audits"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    message: Mapped[bytes]
    """The `Round` message."""


class Comparison(InProject, Resource):
    __tablename__ = "comparisons"

    old_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    new_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    seed: Mapped[int] = mapped_column(BigInteger)

    old: Mapped[Dataset] = relationship(foreign_keys=old_id)
    new: Mapped[Dataset] = relationship(foreign_keys=new_id)


class ComparisonRound(Base):
    __tablename__ = "comparison_rounds"

    comparison_id: Mapped[str] = mapped_column(part_of("comparisons"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    message: Mapped[bytes]
    """The `Round` message, over the part's own indices."""


class Sample(Base):
    """A cluster's random sample is the start of a fixed shuffle of its matches, so its size says it all."""

    __tablename__ = "samples"

    clustering_id: Mapped[str] = mapped_column(part_of("clusterings"), primary_key=True)
    cluster: Mapped[int] = mapped_column(primary_key=True)
    size: Mapped[int]


class Label(Base):
    """Only a deletion changes or removes a row. Labels are under the guideline of their dataset's version."""

    __tablename__ = "labels"
    __table_args__ = (Index(None, "dataset_id", "position"),)

    sequence: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    dataset_id: Mapped[str] = mapped_column(part_of("datasets"))
    position: Mapped[int]
    reviewer: Mapped[str]
    said: Mapped[Said] = mapped_column(String)
    kind: Mapped[Kind] = mapped_column(String)
    reason: Mapped[str]
    comment: Mapped[str]
    from_file: Mapped[bool] = mapped_column(default=False)
    created: Mapped[float] = mapped_column(default=time.time)


class MissLabel(Base):
    """An answer for a span that the dataset's rule did not find. Rows are only ever added; the latest counts."""

    __tablename__ = "miss_labels"

    sequence: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    document_id: Mapped[str]
    start: Mapped[int]
    end: Mapped[int]
    reviewer: Mapped[str]
    said: Mapped[Said] = mapped_column(String)
    created: Mapped[float] = mapped_column(default=time.time)


class Hold(Base):
    """A drawn match that a reviewer has in hand."""

    __tablename__ = "holds"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    reviewer: Mapped[str]
    sheet: Mapped[bool]
    """It is out in a spreadsheet, and not on the reviewer's page."""
    until: Mapped[float]
