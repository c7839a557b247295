"""Who has been shown whose answers. A second look counts as blind, and is assigned, only to someone who has not."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from google.protobuf.message import Message
from sqlalchemy import ColumnElement, bindparam, select
from sqlalchemy.orm import Session

from examiner_gateway.access.callers import caller
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.tables import Answer, Disclosure, PassageAnswer
from examiner_gateway.labels.twins import related_datasets, twins_of
from examiner_gateway.storage.database import Database, insert_new
from examiner_gateway.storage.prepared import DATASET, POSITIONS, run
from examiner_gateway.storage.slices import slices
from pattern_examiner.reviews import Unit
from pattern_examiner.v1.audits_pb2 import Label
from pattern_examiner.v1.estimator_pb2 import MarkedMiss
from pattern_examiner.v1.recalls_pb2 import Reading
from pattern_examiner.v1.rules_pb2 import Match

Handler = Callable[[Message], Message]

_DISCLOSED = select(Disclosure.reviewer, Disclosure.position).where(
    Disclosure.dataset_id == DATASET,
    Disclosure.unit == bindparam("unit"),
    Disclosure.reviewer.in_(bindparam("reviewers", expanding=True)),
    Disclosure.position.in_(POSITIONS),
)


def awaits_second_look(table: type[Answer | PassageAnswer]) -> ColumnElement[bool]:
    return (table.kind == "review") & table.second_look.is_(None)


def disclosed_to(
    session: Session,
    dataset_id: str,
    reviewers: Collection[str],
    positions: Collection[int],
    unit: Unit = "matches",
) -> set[tuple[str, int]]:
    """Which of these reviewers have seen the answers for which of these matches or passages."""
    theirs = {"dataset": dataset_id, "unit": unit, "reviewers": list(reviewers)}
    return {
        (reviewer, position)
        for some in slices(list(positions))
        for reviewer, position in run(session, _DISCLOSED, positions=some, **theirs)
    }


def disclose(
    session: Session, dataset: Dataset, reviewer: str, positions: Collection[int] | None = None
) -> None:
    """Note that someone is shown the answers for some matches, or for all. A carried one gives its source away."""
    others = select(Answer.position, Answer.kind).where(
        Answer.dataset_id == dataset.id,
        Answer.reviewer != reviewer,
        awaits_second_look(Answer) | (Answer.kind == "carried"),
    )
    queries = (
        [others]
        if positions is None
        else [others.where(Answer.position.in_(s)) for s in slices(list(positions))]
    )
    kinds = {position: kind for query in queries for position, kind in session.execute(query)}
    keys = [(dataset.id, position) for position, kind in kinds.items() if kind == "review"]
    if carried := [position for position, kind in kinds.items() if kind == "carried"]:
        keys += [twin for _, twin in twins_of(session, dataset, carried)]
    insert_new(
        session, Disclosure, [{"dataset_id": key, "reviewer": reviewer, "position": at} for key, at in keys]
    )


def disclose_passages(session: Session, dataset: Dataset, reviewer: str, positions: Collection[int]) -> None:
    """The same for the marks in some passages. The rule's other datasets of the corpus may have given or got them."""
    same_notes = related_datasets(dataset).where(Dataset.corpus_id == dataset.corpus_id)
    others = select(PassageAnswer.dataset_id, PassageAnswer.position).where(
        PassageAnswer.dataset_id.in_(session.scalars(same_notes.with_only_columns(Dataset.id)).all()),
        PassageAnswer.reviewer != reviewer,
        awaits_second_look(PassageAnswer),
    )
    rows = [
        {"dataset_id": key, "unit": "passages", "reviewer": reviewer, "position": at}
        for some in slices(list(positions))
        for key, at in session.execute(others.where(PassageAnswer.position.in_(some)))
    ]
    insert_new(session, Disclosure, rows)


def disclosing(database: Database, handler: Handler) -> Handler:
    """Notes the answers in any response, before it leaves."""

    def handle(request: Message) -> Message:
        response, shown = handler(request), defaultdict[tuple[str, str], set[int]](set)
        for name in _answered(response):
            _, dataset_id, unit, number = name.split("/")
            shown[dataset_id, unit].add(int(number))
        if shown:
            with database.write() as session:
                for (dataset_id, unit), positions in shown.items():
                    if dataset := session.get(Dataset, dataset_id):
                        note = disclose if unit == "matches" else disclose_passages
                        note(session, dataset, caller().holder, positions)
        return response

    return handle


def _answered(message: Message) -> Iterator[str]:
    """The names of the matches and passages of which it tells another's answer."""
    if isinstance(message, Match):
        yield from [message.name] if message.answer and message.name else []
    elif isinstance(message, Label):
        yield from [message.match] if message.overruled_by or message.reviewer != caller().holder else []
    elif isinstance(message, Reading):
        yield from [message.passage] if message.overruled_by or message.reviewer != caller().holder else []
    elif isinstance(message, MarkedMiss):
        yield message.passage
    else:
        for field, value in message.ListFields():
            if field.message_type and not field.message_type.GetOptions().map_entry:
                for inner in value if field.is_repeated else [value]:
                    yield from _answered(inner)
