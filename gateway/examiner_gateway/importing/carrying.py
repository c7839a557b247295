"""Labels carry over to a rule's later datasets wherever document, span, value and guideline are unchanged."""

from typing import NamedTuple, TypeAlias

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from examiner_gateway.labels import counted_labels
from examiner_gateway.matches import load_texts, slices
from examiner_gateway.resources import new_id, newest_first
from examiner_gateway.storage.tables import Dataset, Label, Match, MissLabel
from pattern_examiner.editing import NO_VALUES, Place
from pattern_examiner.reviews import Said

Where: TypeAlias = tuple[str, Place]
"""A document's id, and a match in it."""

CARRIED = " (carried over)"


class Known(NamedTuple):
    reviewer: str
    said: Said
    reason: str


def known_answers(session: Session, dataset: Dataset) -> dict[Where, Known]:
    """What the rule's other datasets, and the searches for misses, say of spans in this one's corpus."""
    version = dataset.version
    related = (
        newest_first(Dataset)
        .join(Dataset.version)
        .filter_by(rule_id=version.rule_id, guideline=version.guideline)
    )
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
    """Give a dataset's unlabelled matches the answers that are known. They are never draws."""
    known = known_answers(session, dataset)
    touched = set(session.scalars(select(Label.position).filter_by(dataset_id=dataset.id)))
    own = select(Match).filter_by(dataset_id=dataset.id)
    for some in slices(list({document_id for document_id, _ in known})):
        for match in session.scalars(own.where(Match.document_id.in_(some))).all():
            if match.position not in touched and (answer := known.get(_where(match))):
                label = Label(
                    id=new_id(),
                    dataset_id=dataset.id,
                    position=match.position,
                    reviewer=answer.reviewer + CARRIED,
                    kind="import",
                    said=answer.said,
                    reason=answer.reason,
                    comment="",
                )
                session.add(label)


def _where(match: Match) -> Where:
    return match.document_id, (match.start, match.end, frozenset(match.extracted.items()))


def _answers_on_matches(session: Session, dataset: Dataset) -> dict[Where, Known]:
    labels, own = counted_labels(session, dataset.id), select(Match).filter_by(dataset_id=dataset.id)
    return {
        _where(match): Known(
            (label := labels[match.position]).reviewer.removesuffix(CARRIED), label.said, label.reason
        )
        for some in slices(list(labels))
        for match in session.scalars(own.where(Match.position.in_(some)))
    }


def _answers_on_misses(session: Session, dataset: Dataset) -> dict[Where, Known]:
    rows = session.scalars(select(MissLabel).filter_by(dataset_id=dataset.id).order_by(MissLabel.sequence))
    latest = {
        (row.document_id, (row.start, row.end, NO_VALUES)): Known(row.reviewer, row.said, "") for row in rows
    }
    return {where: answer for where, answer in latest.items() if answer.said != "withdrawn"}
