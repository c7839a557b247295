"""Which corpus an upload's notes are. The same notes are stored once."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session, aliased

from examiner_gateway.corpora.documents import count_patients, documents_of
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.resources import find, not_ready
from examiner_gateway.uploads.tables import Upload


def name_corpus(session: Session, upload: Upload, name: str) -> None:
    """Have the upload's matches be in a stored corpus, as that is now."""
    corpus = find(session, Corpus, name)
    upload.corpus_id, upload.documents_hash = corpus.id, documents_of(corpus).digest


def corpus_of(session: Session, upload: Upload, title: str) -> Corpus:
    """The one that it names, a stored one of the same notes, or else a new one."""
    # Locked, so that a deletion either has changed its fingerprint by now, or finds the new dataset on it.
    same = select(Corpus).filter_by(fingerprint=upload.documents_hash).order_by(Corpus.created)
    stored = session.scalars(same.with_for_update(key_share=True)).all()
    if upload.corpus_id:
        if named := [one for one in stored if one.id == upload.corpus_id]:
            return named[0]
        raise not_ready("Notes of the corpus were deleted during this import. If it is left, try again.")
    if alike := [one for one in stored if upload.fields_hash in ("", one.fields_hash)]:
        return alike[0]
    if bare := [one for one in stored if not one.fields_hash]:
        _copy_fields(session, upload, corpus := bare[0])
    else:
        corpus = Corpus(
            id=upload.id,
            title=title,
            document_count=upload.document_count,
            text_bytes=upload.text_bytes,
            fingerprint=upload.documents_hash,
        )
        session.add(corpus)
    corpus.fields_hash = upload.fields_hash
    corpus.patient_count = count_patients(session, corpus.id) if upload.fields_hash else 0
    return corpus


def _copy_fields(session: Session, upload: Upload, corpus: Corpus) -> None:
    """Notes that were stored without patients or metadata get those that they now come with."""
    new = aliased(Document)
    session.connection().execute(
        update(Document)
        .where(Document.corpus_id == corpus.id, new.corpus_id == upload.id, new.id == Document.id)
        .values(patient_id=new.patient_id, fields=new.fields)
    )
