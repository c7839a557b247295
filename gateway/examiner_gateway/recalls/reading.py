"""Hands out passages, and takes one person's answer for one."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import documents_of
from examiner_gateway.datasets.passages import find_passage, load_passages, show_passages
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.messages import kind_of, reading_to_proto
from examiner_gateway.labels.readings import (
    NewReading,
    entry_of,
    reading_history,
    resolve_rows,
    save_readings,
)
from examiner_gateway.labels.tables import Reading
from examiner_gateway.labels.writing import lock_labels
from examiner_gateway.recalls.opening import newest_recall
from examiner_gateway.recalls.preparing import catch_up, preparation_of, waiting_for
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.resources import find, new_id, not_ready
from examiner_gateway.sampling.assignment import Assignment
from examiner_gateway.sampling.drawing import assign
from examiner_gateway.sampling.queues import note_answers_in, reserve_again
from pattern_examiner import reviews
from pattern_examiner.core.errors import InputError
from pattern_examiner.recall import checked_marks
from pattern_examiner.v1 import recalls_pb2 as pb


def assign_passages(context: Context, name: str, assignment: Assignment) -> pb.AssignPassagesResponse:
    """For the recall audit that reading now goes to."""
    catch_up(context, name, to_draw=True)
    with context.database.read() as session:
        dataset = find(session, Recall, name).dataset
        recall, operation = newest_recall(session, dataset), waiting_for(session, dataset)
        if recall is None or dataset.expired or (recall.sample and recall.sample.closed):
            raise not_ready(f"{name} draws no more, because its notes were deleted.")
        if recall.sample is None and (job := preparation_of(session, dataset)):
            operation = f"operations/{job.id}"  # even if it has succeeded just now
    keys = assign(context, assignment, [recall.sample_id] if recall.sample_id else [])
    with context.database.read() as session:
        dataset = find(session, Dataset, dataset.name)
        if not keys:
            documents_of(dataset.corpus)  # while notes are being deleted, "nothing is left" would be wrong
        passages = show_passages(session, dataset, [number for _, number in keys])
    return pb.AssignPassagesResponse(
        passages=passages, hold_seconds=assignment.seconds, name=recall.name, operation=operation
    )


def answer(
    session: Session, given: Mapping[str, pb.Reading], holder: str, reserved_seconds: float
) -> list[pb.Reading]:
    """Save one passage's readings, each for another dataset, by their ids. Then move the reviewer's queue on."""
    saved, answered = [], defaultdict(list)
    for reading_id, one in given.items():
        if (kind := kind_of(one)) == "import" or (one.withdrawn and one.marks):
            raise InputError("A reading is a review or a settlement, and has no marks if it withdraws one.")
        dataset, number = find_passage(session, one.passage)
        lock_labels(session, dataset)
        history = reading_history(session, dataset.id, [number])
        if all(row.id != reading_id for row in history):
            spans = [(mark.start, mark.end) for mark in one.marks]
            marks = checked_marks(load_passages(session, dataset, [number])[number], spans) if spans else ()
            new = NewReading(
                dataset.id, number, holder, None if one.withdrawn else marks, kind, id=reading_id
            )
            save_readings(
                session, dataset, _with_settlement(resolve_rows(history).get(number), new, one.replaces)
            )
            if not one.withdrawn:
                answered[number].append(dataset.id)
            elif kind == "review":
                reserve_again(session, dataset, holder, number, time.time() + reserved_seconds, "passages")
            history = reading_history(session, dataset.id, [number])
        saved.append(_as_it_stands(history, reading_id))
    for number, dataset_ids in answered.items():
        note_answers_in(session, dataset_ids, holder, {number}, sheet=False, unit="passages")
    return saved


def _as_it_stands(history: Sequence[Reading], reading_id: str) -> pb.Reading:
    row = next(one for one in history if one.id == reading_id)
    message, review = reading_to_proto(row), resolve_rows(history).get(row.position)
    if review and row.marks is not None and review.counted.reviewer != row.reviewer:
        message.overruled_by = "" if review.counted.agrees_with(entry_of(row)) else review.counted.reviewer
    return message


def read_passages(
    session: Session, dataset: Dataset, numbers: Sequence[int], only_by: str | None
) -> list[pb.ReadPassage]:
    """With `only_by`, others' settlements are listed too, since a correction must name the one that it overturns."""
    history = [
        row
        for row in reading_history(session, dataset.id, numbers)
        if only_by in (None, row.reviewer) or row.kind == "settlement"
    ]
    rows, standing = {row.id: row for row in history}, resolve_rows(history)
    return [
        pb.ReadPassage(
            passage=passage,
            readings=[
                reading_to_proto(rows[one.id]) for one in (*review.settlements[::-1], *review.standing)
            ],
        )
        for number, passage in zip(numbers, show_passages(session, dataset, numbers), strict=True)
        if (review := standing.get(number))
        and any(only_by in (None, one.reviewer) for one in (*review.settlements, *review.standing))
    ]


def _with_settlement(
    review: reviews.Review[reviews.Reading] | None, new: NewReading, replaces: str
) -> list[NewReading]:
    """The readings to save for one that a person gives."""
    if (
        new.marks is None
        or not review
        or not review.is_overturned_by(reviews.Reading(new.position, new.reviewer, new.marks, new.kind))
    ):
        return [new]
    settlement = review.counted
    if settlement.reviewer != new.reviewer and replaces != (name := f"readings/{settlement.id}"):
        raise not_ready(
            f"{settlement.reviewer} has settled this passage otherwise ({name}), so your answer was not taken. "
            "To overturn that, open the passage's answers and settle it there."
        )
    return [new] if new.kind == "settlement" else [new, replace(new, kind="settlement", id=new_id())]
