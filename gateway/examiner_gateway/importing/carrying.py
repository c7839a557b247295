"""Labels carry over to a rule's other datasets wherever document, span, value and guideline are unchanged."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session

from examiner_gateway.labels import label_history
from examiner_gateway.matches import load_texts, slices
from examiner_gateway.resources import new_id, newest_first
from examiner_gateway.storage.tables import Dataset, Label, Match, MissLabel
from pattern_examiner.editing import NO_VALUES, Place
from pattern_examiner.reviews import Said, resolve

Where: TypeAlias = tuple[str, Place]
"""A document's id, and a match in it."""

CARRIED = "carried over"
"""The reviewer of every carried label, so that a later one replaces an earlier one."""


class Known(NamedTuple):
    said: Said
    reason: str
    origin: str


def known_answers(session: Session, dataset: Dataset) -> dict[Where, Known]:
    """What the rule's other datasets, and the searches for misses, say of spans in this one's corpus."""
    related = _related(dataset)
    answered = exists().where(Label.dataset_id == Dataset.id) | exists().where(
        MissLabel.dataset_id == Dataset.id
    )
    known: dict[Where, Known] = {}
    for other in reversed(session.scalars(related.where(answered)).all()):
        own = _answers_on_misses(session, other) | (
            {} if other is dataset else _answers_on_matches(session, other)
        )
        if other.corpus_id != dataset.corpus_id:
            ids = {document_id for document_id, _ in own}
            here = load_texts(session, dataset.corpus_id, ids)
            there = load_texts(session, other.corpus_id, here)
            own = {
                where: answer
                for where, answer in own.items()
                if where[0] in here and here[where[0]] == there[where[0]]
            }
        known |= own
    return known


def carry_labels(session: Session, dataset: Dataset) -> None:
    """Give a new dataset's matches the answers that are known. They are never draws."""
    known = known_answers(session, dataset)
    for match in _matches_in(session, dataset, known):
        _carry(session, match, known[_where(match)])


def pass_on(session: Session, dataset: Dataset, indices: Sequence[int]) -> None:
    """Carry the present answers for some matches to the rule's other datasets, so that no copy goes stale."""
    if not (others := session.scalars(_related(dataset).where(Dataset.id != dataset.id)).all()):
        return
    session.flush()
    known = _answers_on_matches(session, dataset, indices)
    ids = {document_id for document_id, _ in known}
    texts = load_texts(session, dataset.corpus_id, ids)
    for other in others:
        matches = _matches_in(session, other, known)
        there = (
            load_texts(session, other.corpus_id, ids)
            if matches and other.corpus_id != dataset.corpus_id
            else texts
        )
        for match in matches:
            if there[match.document_id] == texts[match.document_id]:
                _carry(session, match, known[_where(match)])


def _related(dataset: Dataset) -> Select[Dataset]:
    version = dataset.version
    return (
        newest_first(Dataset)
        .join(Dataset.version)
        .filter_by(rule_id=version.rule_id, guideline=version.guideline)
    )


def _where(match: Match) -> Where:
    return match.document_id, (match.start, match.end, frozenset(match.extracted.items()))


def _matches_in(session: Session, dataset: Dataset, places: Collection[Where]) -> list[Match]:
    own = select(Match).filter_by(dataset_id=dataset.id)
    return [
        match
        for some in slices(list({document_id for document_id, _ in places}))
        for match in session.scalars(own.where(Match.document_id.in_(some)))
        if _where(match) in places
    ]


def _carry(session: Session, match: Match, answer: Known) -> None:
    label = Label(
        id=new_id(),
        dataset_id=match.dataset_id,
        position=match.position,
        reviewer=CARRIED,
        kind="import",
        said=answer.said,
        reason=answer.reason,
        comment=answer.origin,
    )
    session.add(label)


def _answers_on_matches(
    session: Session, dataset: Dataset, indices: Sequence[int] | None = None
) -> dict[Where, Known]:
    """The dataset's own answers, not those carried to it. Of `indices`, a match without one is withdrawn."""
    reviews = resolve(entry for entry in label_history(session, dataset.id) if entry.reviewer != CARRIED)
    own, version = select(Match).filter_by(dataset_id=dataset.id), f"version {dataset.version.number}"
    known = {}
    for some in slices(list(reviews) if indices is None else indices):
        for match in session.scalars(own.where(Match.position.in_(some))):
            label = reviews[match.position].counted if match.position in reviews else None
            known[_where(match)] = (
                Known(label.said, label.reason, f"By {label.reviewer}, in {version}.")
                if label
                else Known("withdrawn", "", f"In {version}.")
            )
    return known


def _answers_on_misses(session: Session, dataset: Dataset) -> dict[Where, Known]:
    rows = session.scalars(select(MissLabel).filter_by(dataset_id=dataset.id).order_by(MissLabel.sequence))
    latest = {
        (row.document_id, (row.start, row.end, NO_VALUES)): Known(
            row.said, "", f"By {row.reviewer}, as a miss."
        )
        for row in rows
    }
    return {where: answer for where, answer in latest.items() if answer.said != "withdrawn"}
