"""A checked batch stores only the text that is new. It borrows the rest from the corpus that has it.

Only text is borrowed, and only from a row that has its own, so no chain forms. Before a lender's notes are swept,
`deletions/borrowers.py` gives each borrower what it needs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.corpora.documents import rows_by_id
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.storage.slices import slices
from pattern_examiner.v1.jobs_pb2 import Loan, NoteFile
from pattern_examiner.v1.uploads_pb2 import DocumentRecord

_MOST_FILES = 16
"""A worker reads at most so many other files to fill in one. Notes that are scattered over more are stored again."""


class Source(NamedTuple):
    corpus_id: str
    file: int

    @property
    def path(self) -> str:
        return f"corpora/{self.corpus_id}/documents/{self.file:08}.pb"


def find_sources(session: Session, corpus_ids: Iterable[str], texts: Mapping[str, str]) -> dict[str, Source]:
    """By id, where the text lies of each note that one of the corpora has too. It stays there until the commit."""
    found = dict[str, Source]()
    for corpus_id in corpus_ids:
        for document_id, source, text in _stored(
            session, corpus_id, [one for one in texts if one not in found]
        ):
            if text == texts[document_id].encode():
                found[document_id] = source
    counts = Counter(found.values())
    return {key: source for key, source in found.items() if counts[source] * _MOST_FILES >= len(found)}


def _stored(session: Session, corpus_id: str, ids: Sequence[str]) -> Iterator[tuple[str, Source, bytes]]:
    by_owner = defaultdict(list)
    for document_id, lender_id in rows_by_id(session, corpus_id, ids, Document.lender_id):
        by_owner[lender_id or corpus_id].append(document_id)
    # A deletion either has been marked by now, and the corpus is passed over, or it will find the borrower.
    live = select(Corpus.id).filter_by(expired=False, erasing=False).where(Corpus.id.in_(by_owner))
    for owner in session.scalars(live.with_for_update(read=True, key_share=True, skip_locked=True)).all():
        rows = rows_by_id(
            session, owner, by_owner[owner], Document.file, Document.own_text, Document.lender_id
        )
        for document_id, file, text, lender_id in rows:
            if file is not None and lender_id is None:
                yield document_id, Source(owner, file), text


def note_file(notes: Sequence[DocumentRecord], sources: Mapping[str, Source]) -> bytes:
    """As the workers read it: in order, and without the text that is borrowed."""
    file, loans = NoteFile(documents=notes), defaultdict[Source, Loan](Loan)
    for place, one in enumerate(file.documents if sources else ()):
        if source := sources.get(one.id):
            loans[source].places.append(place)
            loans[source].lengths.append(len(one.text))
            loans[source].path, one.text = source.path, ""
    file.loans.extend(loans.values())
    file.DiscardUnknownFields()
    return file.SerializeToString()


def with_borrowers(session: Session, ids: Mapping[str, Iterable[str]]) -> dict[str, set[str]]:
    """By corpus or upload, these notes and all that borrow their text."""
    found = defaultdict(set, {owner: set(own) for owner, own in ids.items()})
    for owner, own in ids.items():
        borrowers = select(Document.corpus_id, Document.id).filter_by(lender_id=owner)
        for some in slices(list(own)):
            for borrower, document_id in session.execute(borrowers.where(Document.id.in_(some))):
                found[borrower].add(document_id)
    return dict(found)
