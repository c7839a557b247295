"""Corpora and their documents."""

import numpy as np
from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from examiner_gateway.storage.base import Base, Resource, part_of
from examiner_gateway.storage.scope import InProject


class Corpus(InProject, Resource):
    __tablename__ = "corpora"

    title: Mapped[str]
    document_count: Mapped[int]
    fingerprint: Mapped[str] = mapped_column(index=True)
    fields_hash: Mapped[str] = mapped_column(default="")
    """Of its notes' patients and metadata, which the fingerprint leaves out. Empty if they have none."""
    patient_count: Mapped[int] = mapped_column(default=0)
    erasing: Mapped[bool] = mapped_column(default=False)
    """Documents were deleted from its rows, but not yet from its artifacts."""
    expired: Mapped[bool] = mapped_column(default=False)
    """Its documents are gone. The row stays for the datasets that have expired."""
    passage_count: Mapped[int | None]
    """Unknown until a recall audit has had it cut."""
    deleted_passages: Mapped[bytes | None]
    """A bitmap of those whose notes were deleted since, if there are any."""


class Document(Base):
    __tablename__ = "documents"

    corpus_id: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[bytes]
    """UTF-8. A note may hold NUL, which PostgreSQL's text cannot."""
    patient_id: Mapped[str]
    fields: Mapped[dict[str, str]]
    """Its metadata. Like the patient, it is in no artifact."""


class Cut(Base):
    """Where a note's passages lie. They are numbered through the corpus, once, so that readings outlast any model."""

    __tablename__ = "cuts"
    __table_args__ = (Index(None, "corpus_id", "document_id"),)

    corpus_id: Mapped[str] = mapped_column(part_of("corpora"), primary_key=True)
    first: Mapped[int] = mapped_column(primary_key=True)
    """The number of its first passage."""
    document_id: Mapped[str]
    ends: Mapped[bytes]
    """An int32 for each passage. The first starts at 0, and each other where the one before ends."""

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.ends) // 4)

    def span(self, number: int) -> tuple[int, int]:
        ends, place = np.frombuffer(self.ends, "<i4"), number - self.first
        return int(ends[place - 1]) if place else 0, int(ends[place])
