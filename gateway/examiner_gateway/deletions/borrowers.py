"""Before a corpus's notes are swept, the batches that borrow their text get it from elsewhere, or for themselves."""

from collections.abc import Callable, Collection, Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_gateway.context import Context
from examiner_gateway.corpora.borrowing import Source, find_sources, note_file
from examiner_gateway.corpora.documents import load_texts
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.storage.slices import slices
from examiner_gateway.uploads.discarding import is_doomed
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.v1.jobs_pb2 import NoteFile
from pattern_examiner.v1.uploads_pb2 import DocumentRecord

_HEIRS = 3
"""Each batch looks in so many of those that were served before it."""


class BorrowerBusyError(Exception):
    """Another deletion is rewriting its files."""


def borrowing_files(context: Context, lender_ids: Collection[str]) -> list[Source]:
    """The newest batch's first. It will be the last to expire, so it takes the text and lends it to the others."""
    files = select(Document.corpus_id, Document.file).where(Document.lender_id.in_(lender_ids)).distinct()
    with context.database.read() as session:
        found = [Source(own, file) for own, file in session.execute(files) if file is not None]
        created = dict(session.execute(select(Corpus.id, Corpus.created)).all()) if found else {}
    return sorted(found, key=lambda one: (-created.get(one.corpus_id, 0), one))


def hand_over(context: Context, files: Sequence[Source], working: Callable[[], None]) -> None:
    """Safe to repeat. `working` is called for each file."""
    served = list[str]()
    for file in files:
        working()
        with context.database.write() as session:
            if _lock_if_staying(session, file.corpus_id):
                heirs = [one for one in served if one != file.corpus_id][:_HEIRS]
                _store_again(session, context.artifacts, file, heirs)
                served = [file.corpus_id, *heirs]


def _lock_if_staying(session: Session, borrower_id: str) -> bool:
    """No deletion can then be marked that would rewrite or remove its files at the same time."""
    if (upload := session.get(Upload, borrower_id, with_for_update=True)) and not upload.result:
        return not is_doomed(upload)
    corpus = session.get(Corpus, borrower_id, with_for_update={"key_share": True})
    if corpus and corpus.erasing:
        raise BorrowerBusyError
    return corpus is not None and not corpus.expired


def _store_again(session: Session, store: ArtifactStore, file: Source, heirs: Sequence[str]) -> None:
    """The file gives only the order. The rest comes from the rows, which a restored backup has whole."""
    corpus_id = file.corpus_id
    ids = [one.id for one in NoteFile.FromString(store.read(file.path)).documents]
    texts = load_texts(session, corpus_id, ids)
    own = select(Document.id).filter_by(corpus_id=corpus_id).where(Document.lender_id.is_not(None))
    borrowed = {
        one: texts[one] for some in slices(ids) for one in session.scalars(own.where(Document.id.in_(some)))
    }
    sources = find_sources(session, [corpus_id, *heirs], borrowed)
    store.write(file.path, note_file([DocumentRecord(id=one, text=texts[one]) for one in ids], sources))
    rows = [
        {"corpus_id": corpus_id, "id": one}
        | (
            {"own_text": b"", "lender_id": sources[one].corpus_id}
            if one in sources
            else {"own_text": text.encode(), "lender_id": None}
        )
        for one, text in borrowed.items()
    ]
    if rows:
        session.execute(update(Document), rows)
