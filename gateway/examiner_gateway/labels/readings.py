"""The one way in which a reading is saved, and carried to the rule's other datasets."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import delete, exists, insert, select
from sqlalchemy.orm import Session

from examiner_gateway.corpora.cuts import cuts_at
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.passages import load_passages, passages_of_notes
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.labels.disclosures import disclosed_to
from examiner_gateway.labels.tables import Label, PassageAnswer, Reading
from examiner_gateway.labels.twins import related_datasets
from examiner_gateway.labels.writing import AS_A_MISS, CARRIED, carried_label, save_carried
from examiner_gateway.resources import new_id
from examiner_gateway.storage.slices import slices
from pattern_examiner import reviews
from pattern_examiner.recall.marks import Passage
from pattern_examiner.recall.readings import carried_marks
from pattern_examiner.reviews import Kind, Review, Spans, resolve


@dataclass(frozen=True)
class NewReading:
    """A row of the log. Its marks have been through `checked_marks`; None withdraws the reviewer's answer."""

    dataset_id: str
    position: int
    reviewer: str
    marks: Spans | None
    kind: Kind = "review"
    file: str = ""
    blind: bool = True
    id: str = field(default_factory=new_id)


def save_readings(
    session: Session, dataset: Dataset, readings: Sequence[NewReading]
) -> dict[int, Review[reviews.Reading]]:
    """As `save_labels`, under the same lock. Returns where each of the passages now stands, unless it has no answer."""
    positions = {one.position for one in readings}
    seen = disclosed_to(session, dataset.id, {one.reviewer for one in readings}, positions, "passages")
    readings = [replace(one, blind=(one.reviewer, one.position) not in seen) for one in readings]
    before = resolve_rows(reading_history(session, dataset.id, positions))
    standing = _append(session, dataset, readings)
    _withdraw_carried_labels(session, dataset, _marks_of(before) - _marks_of(standing))
    related = _with_passages(session, dataset)
    if others := [one for one in related if one is not dataset]:
        notes = {cut.document_id for cut in cuts_at(session, dataset.corpus_id, positions).values()}
        _carry(session, related, others, notes)
    return standing


def carry_readings(session: Session, dataset: Dataset) -> None:
    """Give a dataset's passages the answers that are known from the rule's other datasets. They are never draws."""
    others, notes = [one for one in _with_passages(session, dataset) if one is not dataset], set()
    for other in others:
        read = (
            select(PassageAnswer.position)
            .filter_by(dataset_id=other.id)
            .where(PassageAnswer.kind != "carried")
        )
        notes |= {
            cut.document_id for cut in cuts_at(session, other.corpus_id, session.scalars(read).all()).values()
        }
    _carry(session, others, [dataset], notes)


def reading_history(
    session: Session, dataset_id: str, positions: Collection[int] | None = None
) -> list[Reading]:
    """Of all passages, or of some. Each passage's rows come oldest first."""
    own = select(Reading).filter_by(dataset_id=dataset_id).order_by(Reading.sequence)
    if positions is None:
        return list(session.scalars(own))
    return [
        row
        for some in slices(list(positions))
        for row in session.scalars(own.where(Reading.position.in_(some)))
    ]


def resolve_rows(rows: Iterable[Reading]) -> dict[int, Review[reviews.Reading]]:
    return resolve(map(entry_of, rows))


def entry_of(row: Reading) -> reviews.Reading:
    if row.marks is None:
        return reviews.Reading(row.position, row.reviewer, "withdrawn", row.kind, retracted=bool(row.file))
    return reviews.Reading(row.position, row.reviewer, spans_of(row.marks), row.kind, row.blind, id=row.id)


def spans_of(marks: Iterable[Sequence[int]]) -> Spans:
    return tuple((start, end) for start, end in marks)


def marked_passages(session: Session, dataset: Dataset) -> Iterator[tuple[PassageAnswer, Passage]]:
    """Those in which the answer that counts has a miss."""
    own = select(PassageAnswer).filter_by(dataset_id=dataset.id).where(PassageAnswer.count > 0)
    rows = session.scalars(own.order_by(PassageAnswer.position)).all()
    passages = load_passages(session, dataset, [row.position for row in rows])
    return ((row, passages[row.position]) for row in rows)


def _marks_of(standing: Mapping[int, Review[reviews.Reading]]) -> set[tuple[int, int, int]]:
    return {(position, *mark) for position, review in standing.items() for mark in review.counted.marks}


def _withdraw_carried_labels(
    session: Session, dataset: Dataset, gone: Collection[tuple[int, int, int]]
) -> None:
    """A mark made its span OK in the versions that find it. These marks, by passage and span, stand no more."""
    if not gone:
        return
    cuts = cuts_at(session, dataset.corpus_id, {position for position, _, _ in gone})
    spans = {(cuts[position].document_id, start, end) for position, start, end in gone}
    related = session.scalars(related_datasets(dataset).with_only_columns(Dataset.id)).all()
    its_match = (Match.dataset_id == Label.dataset_id) & (Match.position == Label.position)
    carried = (
        select(Label, Match.document_id, Match.start, Match.end)
        .join(Match, its_match)
        .where(Match.dataset_id.in_(related), Label.reviewer == CARRIED)
        .order_by(Label.sequence)
    )
    latest = {
        (label.dataset_id, label.position): label
        for some in slices(list({document_id for document_id, _, _ in spans}))
        for label, *span in session.execute(carried.where(Match.document_id.in_(some)))
        if tuple(span) in spans
    }
    stale = (key for key, label in latest.items() if label.said == "ok" and label.comment.endswith(AS_A_MISS))
    save_carried(session, [carried_label(key, None, dataset) for key in stale])


def _with_passages(session: Session, dataset: Dataset) -> Sequence[Dataset]:
    """The related datasets that may give or take readings, newest first. Most batches of a rule have no passages."""
    is_cut = exists().where(Corpus.id == Dataset.corpus_id, Corpus.passage_count.is_not(None))
    return session.scalars(related_datasets(dataset).where(is_cut, ~Dataset.expired)).all()


def _carry(
    session: Session, sources: Sequence[Dataset], targets: Sequence[Dataset], notes: Collection[str]
) -> None:
    """Bring the targets' carried answers for some notes up to date. Those of the first source win."""
    passages = {one: passages_of_notes(session, one, notes) for one in {*sources, *targets}}
    histories = {one: reading_history(session, one.id, own) for one, own in passages.items()}
    answers = [
        (source, passages[source][position], review.counted.marks)
        for source in reversed(sources)
        for position, review in resolve_rows(
            row for row in histories[source] if row.kind != "carried"
        ).items()
    ]
    for target in targets:
        here, known = passages[target], dict[int, Spans]()
        numbers = {passage: number for number, passage in here.items()}
        for source, read, marks in answers:
            number = numbers.get(read)
            if source is not target and number is not None and here[number].text == read.text:
                carried = carried_marks(read, marks, here[number])
                known |= {} if carried is None else {number: carried}
        before = {
            row.position: None if row.marks is None else spans_of(row.marks)
            for row in histories[target]
            if row.kind == "carried"
        }
        changed = sorted(at for at in known.keys() | before if known.get(at) != before.get(at))
        _append(
            session, target, [NewReading(target.id, at, CARRIED, known.get(at), "carried") for at in changed]
        )


def _append(
    session: Session, dataset: Dataset, readings: Sequence[NewReading]
) -> dict[int, Review[reviews.Reading]]:
    connection, positions = session.connection(), list({one.position for one in readings})
    for some in slices(readings):
        connection.execute(insert(Reading), list(map(vars, some)))
    history = reading_history(session, dataset.id, positions)
    standing, latest = resolve_rows(history), {row.position: row.sequence for row in history}
    for numbers in slices(positions):
        own = delete(PassageAnswer).filter_by(dataset_id=dataset.id)
        session.execute(own.where(PassageAnswer.position.in_(numbers)))
    for rows in slices([_answer_row(dataset, review, latest) for review in standing.values()]):
        connection.execute(insert(PassageAnswer), rows)
    return standing


def _answer_row(
    dataset: Dataset, review: Review[reviews.Reading], latest: Mapping[int, int]
) -> dict[str, Any]:
    counted, (first, second, *_) = review.counted, [*(one.marks for one in review.blind), None, None]
    return {
        "dataset_id": dataset.id,
        "position": counted.passage,
        "sequence": latest[counted.passage],
        **{name: getattr(counted, name) for name in ("reviewer", "kind", "marks")},
        "count": len(counted.marks),
        "disputed": review.disputed,
        "first_look": first,
        "second_look": second,
    }
