"""Labels."""

import time

from sqlalchemy import Index, String
from sqlalchemy.orm import Mapped, mapped_column

from examiner_gateway.storage.base import Base, part_of
from pattern_examiner.reviews import Kind, Said, Unit


class Label(Base):
    """The log. Only a deletion changes or removes a row. See `Entry` for the columns."""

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
    file: Mapped[str]
    """The file or field that it was read from, if any."""
    blind: Mapped[bool]
    guided: Mapped[bool | None]
    created: Mapped[float] = mapped_column(default=time.time)


class Answer(Base):
    """Where a labelled match stands now. It follows from the log, and only `save_labels` writes it."""

    __tablename__ = "answers"
    __table_args__ = (
        Index(None, "dataset_id", "kind", "said", "position"),
        Index(None, "dataset_id", "disputed"),
    )

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    reviewer: Mapped[str]
    """Of the label that counts, as are the next four."""
    said: Mapped[Said] = mapped_column(String)
    reason: Mapped[str]
    kind: Mapped[Kind] = mapped_column(String)
    guided: Mapped[bool | None]
    disputed: Mapped[bool]
    first_look: Mapped[Said | None] = mapped_column(String)
    second_look: Mapped[Said | None] = mapped_column(String)
    """With the first, the two answers that measure agreement."""


class Reading(Base):
    """The log of the answers for passages. It holds offsets, and no text."""

    __tablename__ = "readings"
    __table_args__ = (Index(None, "dataset_id", "position"),)

    sequence: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    dataset_id: Mapped[str] = mapped_column(part_of("datasets"))
    position: Mapped[int]
    """The passage's number in the dataset's corpus."""
    reviewer: Mapped[str]
    marks: Mapped[list[list[int]] | None]
    """None withdraws its reviewer's answer."""
    kind: Mapped[Kind] = mapped_column(String)
    file: Mapped[str]
    blind: Mapped[bool]
    created: Mapped[float] = mapped_column(default=time.time)


class PassageAnswer(Base):
    """Where a passage that was read stands now, as `Answer` has it for a match. Only `save_readings` writes it."""

    __tablename__ = "passage_answers"
    __table_args__ = (Index(None, "dataset_id", "kind", "count", "position"),)

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    sequence: Mapped[int]
    """Of its latest reading."""
    reviewer: Mapped[str]
    kind: Mapped[Kind] = mapped_column(String)
    marks: Mapped[list[list[int]]]
    count: Mapped[int]
    """How many marks those are."""
    disputed: Mapped[bool]
    first_look: Mapped[list[list[int]] | None]
    second_look: Mapped[list[list[int]] | None]


ANSWERS: dict[Unit, type[Answer | PassageAnswer]] = {"matches": Answer, "passages": PassageAnswer}


class AttributeCheck(Base):
    """What a reviewer last said of the fields of a match that they called OK."""

    __tablename__ = "attribute_checks"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    reviewer: Mapped[str] = mapped_column(primary_key=True)
    cells: Mapped[dict[str, str]]
    """By field, its `cell_of`."""
    corrections: Mapped[dict[str, str]]
    """By field, the true value that they typed."""


class Disclosure(Base):
    """Someone has been shown another's answer for a match or passage, and so cannot give it a blind second look."""

    __tablename__ = "disclosures"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), primary_key=True)
    unit: Mapped[Unit] = mapped_column(String, primary_key=True, default="matches")
    reviewer: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)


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
