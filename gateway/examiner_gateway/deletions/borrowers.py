"""Before a corpus's notes are swept, the batches that borrow their text get it from elsewhere, or for themselves."""

from collections.abc import Callable, Collection, Sequence

from sqlalchemy import literal, select, update
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_gateway.context import Context
from examiner_gateway.corpora.borrowing import Source, find_sources, note_file
from examiner_gateway.corpora.documents import rows_by_id
from examiner_gateway.corpora.tables import Corpus, Document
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
    staying = select(Corpus.id, Corpus.created).filter_by(expired=False)
    arriving = select(Upload.id, literal(0)).filter_by(result=None)
    files = select(Document.corpus_id, Document.file).where(Document.lender_id.in_(lender_ids)).distinct()
    with context.database.read() as session:
        rows = session.execute(files).all()
        created = dict([*session.execute(arriving), *session.execute(staying)]) if rows else {}
    found = [Source(own, file) for own, file in rows if own in created and file is not None]
    return sorted(found, key=lambda one: (-created[one.corpus_id], one))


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
    if upload := session.scalar(select(Upload).filter_by(id=borrower_id, result=None).with_for_update()):
        return not is_doomed(upload)
    corpus = session.get(Corpus, borrower_id, with_for_update={"key_share": True})
    if corpus and corpus.erasing:
        raise BorrowerBusyError
    return corpus is not None and not corpus.expired


def _store_again(session: Session, store: ArtifactStore, file: Source, heirs: Sequence[str]) -> None:
    """The file gives only the order. The rest comes from the rows, which a restored backup has whole."""
    corpus_id = file.corpus_id
    ids = [one.id for one in NoteFile.FromString(store.read(file.path)).documents]
    stored = list(rows_by_id(session, corpus_id, ids, Document.text, Document.lender_id))
    texts = {one: text.decode() for one, text, _ in stored}
    borrowed = {one: texts[one] for one, _, lender_id in stored if lender_id}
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
