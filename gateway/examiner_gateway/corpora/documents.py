"""A corpus's documents: as rows for the gateway, and as an artifact for the workers."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from grpc import StatusCode
from sqlalchemy import ARRAY, Row, SQLColumnExpression, Text, bindparam, func, literal, select, true
from sqlalchemy.orm import Session

import pattern_examiner as pe
from examiner_common.records import BLANK_PREFIX, is_blank
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.resources import not_ready
from examiner_gateway.storage.prepared import run
from examiner_gateway.storage.slices import slices
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.common_pb2 import Artifact

_scans = threading.Semaphore(2)
_TEXTS = select(Document.id, Document.text).where(
    Document.corpus_id == bindparam("corpus"), Document.id.in_(bindparam("ids", expanding=True))
)


def documents_of(corpus: Corpus) -> Artifact:
    if corpus.expired:
        raise not_ready(f"The retention period has deleted the notes of {corpus.title}.")
    if corpus.erasing:
        raise ServiceError(
            StatusCode.UNAVAILABLE, f"Documents are being deleted from {corpus.title}. Try again in a moment."
        )
    return Artifact(path=f"{corpus.name}/documents", digest=corpus.fingerprint)


def load_texts(session: Session, corpus_id: str, ids: Collection[str]) -> dict[str, str]:
    return {
        document_id: text.decode()
        for some in slices(list(ids))
        for document_id, text in run(session, _TEXTS, corpus=corpus_id, ids=some)
        if text is not None
    }


def rows_by_id(
    session: Session, corpus_id: str, ids: Sequence[str], *columns: SQLColumnExpression[Any]
) -> Iterator[Row[*tuple[Any, ...]]]:
    """The id and the `columns` of each of the notes that the corpus has."""
    own = select(Document.id, *columns).where(Document.corpus_id == corpus_id)
    for some in slices(ids):
        if session.get_bind().dialect.name == "sqlite":
            yield from session.execute(own.where(Document.id.in_(some))).all()
        else:
            # A lookup for each id. The statistics do not know a new corpus, and would have all its rows read.
            wanted = func.unnest(literal(list(some), ARRAY(Text))).table_valued("id").render_derived()
            found = own.where(Document.id == wanted.c.id).limit(1).lateral()
            yield from session.execute(select(found).select_from(wanted).join(found, true())).all()


def load_notes(session: Session, corpus_id: str, ids: Collection[str]) -> dict[str, pe.Document]:
    """With their patients and metadata. The blanks of deleted notes are left out."""
    wanted = [one for one in ids if not is_blank(one)]
    rows = rows_by_id(session, corpus_id, wanted, Document.text, Document.patient_id, Document.fields)
    return {
        document_id: pe.Document(document_id, text.decode(), patient_id, fields)
        for document_id, text, patient_id, fields in rows
        if text is not None
    }


def note_fields(session: Session, corpus: Corpus) -> list[str]:
    """The names in the metadata of its first notes."""
    own = select(Document.fields).filter_by(corpus_id=corpus.id).where(~Document.id.startswith(BLANK_PREFIX))
    some = own.order_by(Document.id).limit(200)
    return sorted(set().union(*session.scalars(some))) if corpus.fields_hash else []


def notes_without_patient(session: Session, corpus_id: str) -> tuple[int, str]:
    """How many there are, and the id of one. The blanks of deleted notes do not count."""
    own = select(func.count(), func.min(Document.id)).where(
        Document.corpus_id == corpus_id, Document.patient_id == ""
    )
    count, example = session.execute(own.where(~Document.id.startswith(BLANK_PREFIX))).one()
    return count, example or ""


def count_patients(session: Session, corpus_id: str) -> int:
    known = select(func.count(Document.patient_id.distinct())).where(Document.patient_id != "")
    return session.scalar(known.where(Document.corpus_id == corpus_id)) or 0


@contextmanager
def scanning_turn() -> Iterator[None]:
    """However many people run patterns at once, the gateway's other threads have room."""
    if not _scans.acquire(timeout=20):
        raise ServiceError(
            StatusCode.RESOURCE_EXHAUSTED,
            "Other patterns are being run. Try again in a moment.",
            retry_after=1,
        )
    try:
        yield
    finally:
        _scans.release()
