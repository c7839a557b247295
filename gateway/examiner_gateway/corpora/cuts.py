"""A corpus's passages by number, and by note."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from examiner_gateway.corpora.tables import Corpus, Cut
from examiner_gateway.storage.bitmaps import Mask, pack, unpack
from examiner_gateway.storage.slices import slices
from pattern_examiner.core.features import Indices


def store_cuts(session: Session, corpus: Corpus, cuts: Iterable[tuple[str, int, Indices]]) -> None:
    rows = [
        {"corpus_id": corpus.id, "document_id": document_id, "first": first, "ends": ends.tobytes()}
        for document_id, first, ends in cuts
    ]
    for some in slices(rows):
        session.connection().execute(insert(Cut), some)
    corpus.passage_count = Cut(**rows[-1]).numbers.stop


def cuts_at(session: Session, corpus_id: str, numbers: Iterable[int]) -> dict[int, Cut]:
    """The note of each passage."""
    own = select(Cut).filter_by(corpus_id=corpus_id).order_by(Cut.first.desc()).limit(1)
    found, cut = {}, None
    for number in sorted(numbers):
        if cut is None or number not in cut.numbers:
            cut = session.scalars(own.where(Cut.first <= number)).one()
        found[number] = cut
    return found


def cuts_of(session: Session, corpus_id: str, document_ids: Collection[str]) -> dict[str, Cut]:
    """By id, for those of the notes that have passages."""
    own = select(Cut).filter_by(corpus_id=corpus_id)
    return {
        cut.document_id: cut
        for some in slices(list(document_ids))
        for cut in session.scalars(own.where(Cut.document_id.in_(some)))
    }


def deleted_passages(corpus: Corpus) -> Mask:
    size = corpus.passage_count or 0
    return unpack(corpus.deleted_passages, size) if corpus.deleted_passages else np.zeros(size, dtype=bool)


def erase_cuts(session: Session, corpus: Corpus, blanks: Mapping[str, str]) -> None:
    """`blanks` has, by id, the blank that takes each deleted note's place. Its passages keep their numbers."""
    deleted = deleted_passages(corpus).copy()
    for cut in cuts_of(session, corpus.id, blanks).values():
        cut.document_id, deleted[cut.numbers] = blanks[cut.document_id], True
    corpus.deleted_passages = pack(deleted) if deleted.any() else None
