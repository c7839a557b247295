"""Corpora and their documents."""

import numpy as np
from sqlalchemy import BigInteger, ColumnElement, Index, case, literal_column, select
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, aliased, mapped_column

from examiner_gateway.storage.base import Base, Resource, part_of
from examiner_gateway.storage.scope import InProject


class Corpus(InProject, Resource):
    __tablename__ = "corpora"

    title: Mapped[str]
    document_count: Mapped[int]
    text_bytes: Mapped[int] = mapped_column(BigInteger, default=0)
    """Borrowed text counts too."""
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


_BORROWED = literal_column("lender_id").is_not(None)


class Document(Base):
    __tablename__ = "documents"
    __table_args__ = (Index(None, "lender_id", "id", sqlite_where=_BORROWED, postgresql_where=_BORROWED),)

    corpus_id: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    own_text: Mapped[bytes] = mapped_column("text")
    """UTF-8, since a note may hold NUL, which PostgreSQL's text cannot. Empty if it is borrowed."""
    lender_id: Mapped[str | None]
    """The corpus whose note of the same id has the text. See `borrowing.py`."""
    file: Mapped[int | None]
    """The number of the corpus's file that it is in. Unknown for notes of release 0.1.0, which so lend nothing."""
    patient_id: Mapped[str]
    fields: Mapped[dict[str, str]]
    """Its metadata. Like the patient, it is in no artifact."""

    @hybrid_property
    def text(self) -> bytes:
        raise TypeError("Select it: a row may only borrow its text.")

    @text.inplace.expression
    @classmethod
    def _text(cls) -> ColumnElement[bytes]:
        """Null for a row that is about to be deleted, once its lender has been."""
        lender = aliased(Document)
        lent = select(lender.own_text).where(lender.corpus_id == cls.lender_id, lender.id == cls.id)
        return case(
            (cls.lender_id.is_(None), cls.own_text), else_=lent.correlate_except(lender).scalar_subquery()
        )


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
