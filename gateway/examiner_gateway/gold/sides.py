"""The annotated notes, with the gold's mentions and with the rule's matches."""

from collections.abc import Iterator, Mapping

from sqlalchemy import func, select
from sqlalchemy.orm import Session

import pattern_examiner as pe
from examiner_gateway.corpora.documents import load_notes
from examiner_gateway.corpora.tables import Document
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.resources import not_ready
from examiner_gateway.storage.slices import slices
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.quoting import quote
from pattern_examiner.gold.pairing import Side, loosely

MAX_NOTES, MAX_BYTES, MAX_SPANS = 20_000, 20_000_000, 100_000
"""A call holds them all in memory."""


def load_sides(
    session: Session, dataset: Dataset, gold: Dataset, empty_notes_read: bool
) -> tuple[Side, Side]:
    """The rule's side and the gold's. A match's id is its index."""
    if gold is dataset:
        raise InputError(
            "The gold is the dataset itself. Upload the annotations as a rule of their own.", option="gold"
        )
    for one in (dataset, gold):
        if one.expired:
            raise not_ready(f"The retention period has deleted the text of {one.title}.")
    annotated = load_notes(session, gold.corpus_id, _annotated_ids(session, gold, empty_notes_read))
    notes = load_notes(session, dataset.corpus_id, annotated)
    if absent := [note for key, note in annotated.items() if key not in notes]:
        notes |= _by_text(session, dataset, absent)
    found = Side(_records(session, dataset, notes))
    matched = select(func.count(Match.document_id.distinct())).filter_by(dataset_id=dataset.id)
    # A table of matches has no row for a note without one, so the rule found nothing in a gold note that it lacks.
    found.is_whole = not absent or dataset.corpus.document_count > (session.scalar(matched) or 0)
    return found, Side(_records(session, gold, annotated))


def check_size(what: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"The gold is too large for one call: it has more than {most:,} {what}. Upload it in parts.",
            code=Code.OVER_LIMIT,
            option="gold",
        )


def _annotated_ids(session: Session, gold: Dataset, empty_notes_read: bool) -> list[str]:
    """Its corpus may be a stored one, of which only the notes with a mention are known to have been read."""
    check_size("mentions", gold.match_count, MAX_SPANS)
    own = select(Document.id, func.length(Document.text)).filter_by(corpus_id=gold.corpus_id)
    if not empty_notes_read:
        own = own.where(Document.id.in_(select(Match.document_id).filter_by(dataset_id=gold.id)))
    sizes = dict(session.execute(own.order_by(Document.id).limit(MAX_NOTES + 1)).all())
    check_size("notes", len(sizes), MAX_NOTES)
    check_size("bytes of text", sum(sizes.values()), MAX_BYTES)
    return list(sizes)


def _by_text(session: Session, dataset: Dataset, absent: list[pe.Document]) -> dict[str, pe.Document]:
    """Annotation tools give notes ids of their own."""
    if dataset.corpus.document_count > MAX_NOTES:
        raise InputError(
            f"{dataset.title} has no note with the id {quote(absent[0].id)}, and too many notes to find it by its text. "
            "Give the gold's notes the ids that they have there, and leave out any others."
        )
    wanted = {loosely(note.text) for note in absent}
    own = select(Document.id, Document.text).filter_by(corpus_id=dataset.corpus_id).order_by(Document.id)
    rows = session.execute(own, execution_options={"yield_per": 200})
    return load_notes(
        session, dataset.corpus_id, [key for key, text in rows if loosely(text.decode()) in wanted]
    )


def _records(
    session: Session, dataset: Dataset, notes: Mapping[str, pe.Document]
) -> Iterator[pe.Document | pe.Match]:
    yield from (notes[key] for key in sorted(notes))
    own = select(Match.position, Match.document_id, Match.start, Match.end).filter_by(dataset_id=dataset.id)
    count = 0
    for some in slices(list(notes)):
        rows = session.execute(own.where(Match.document_id.in_(some)).limit(MAX_SPANS + 1)).all()
        check_size("matches in its notes", count := count + len(rows), MAX_SPANS)
        for position, key, start, end in sorted(rows):
            yield pe.Match(str(position), key, notes[key].text, start, end)
