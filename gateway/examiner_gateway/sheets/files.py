"""Stores the answers of a file, and takes them back."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import fields, replace

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.tables import Label
from examiner_gateway.labels.writing import NewLabel, as_stored, imported_by, save_labels
from examiner_gateway.resources import new_id
from examiner_gateway.sampling.queues import note_answers
from examiner_gateway.sampling.tables import Reservation
from examiner_gateway.sheets.names import known_reviewer
from examiner_gateway.sheets.tables import SheetRow
from pattern_examiner.core.errors import InputError
from pattern_examiner.reviews import Kind
from pattern_examiner.v1 import sheets_pb2 as pb


def signature(session: Session, dataset: Dataset, named: str, holder: str) -> tuple[str, Kind]:
    """Who signs answers that a user already had, and as what. Without a person's name they may be a program's."""
    return (
        (imported_by(known_reviewer(session, dataset, named)), "import")
        if named.strip()
        else (f"{holder} (hint)", "hint")
    )


def store_answers(session: Session, dataset: Dataset, labels: Sequence[NewLabel]) -> pb.ImportLabelsResponse:
    """All under one name. Only what differs from that name's last file is stored, so that no later correction is undone."""
    if not labels:
        return pb.ImportLabelsResponse()
    reviewer, columns = (
        labels[0].reviewer,
        (Label.position, Label.said, Label.kind, Label.reason, Label.comment),
    )
    given = select(*columns).filter_by(dataset_id=dataset.id, reviewer=reviewer).where(Label.file != "")
    standing = {
        position: tuple(content) for position, *content in session.execute(given.order_by(Label.sequence))
    }
    new = [
        one
        for one in as_stored(dataset, labels)
        if standing.get(one.position) != (one.said, one.kind, one.reason, one.comment)
    ]
    reviews = save_labels(session, dataset, new)
    return pb.ImportLabelsResponse(
        stored_count=len(new),
        unchanged_count=len(labels) - len(new),
        reviewer=reviewer,
        hints=labels[0].kind == "hint",
        overruled_count=sum(
            one.kind != "hint" and reviews[one.position].counted.said != one.said for one in new
        ),
    )


def store_sheet(session: Session, dataset: Dataset, labels: Sequence[NewLabel]) -> pb.ImportLabelsResponse:
    """A sheet's answers are its reviewer's own, and move their queue on."""
    reviewer, positions = labels[0].reviewer, {one.position for one in labels}
    sent = select(SheetRow.position, SheetRow.guided).filter_by(
        dataset_id=dataset.id, reviewer=reviewer, unit="matches"
    )
    if not positions <= dict(session.execute(sent).all()).keys():
        _take_over(session, dataset, labels[0], positions)
    guided = dict(session.execute(sent).all())
    stored = store_answers(
        session, dataset, [replace(one, guided=guided.get(one.position)) for one in labels]
    )
    note_answers(session, dataset, reviewer, positions, sheet=True)
    return stored


def standing_imports(session: Session, dataset: Dataset) -> dict[tuple[str, str], list[Label]]:
    """By file and reviewer, the answers that still stand as the file gave them. The newest file comes first."""
    named = select(Label.reviewer).filter_by(dataset_id=dataset.id).where(Label.file != "")
    theirs = (
        select(Label)
        .filter_by(dataset_id=dataset.id)
        .where(Label.reviewer.in_(named), Label.kind != "settlement")
    )
    latest = {(row.position, row.reviewer): row for row in session.scalars(theirs.order_by(Label.sequence))}
    imports: dict[tuple[str, str], list[Label]] = {}
    for row in sorted(latest.values(), key=lambda row: -row.sequence):
        if row.file and row.said != "withdrawn":
            imports.setdefault((row.file, row.reviewer), []).append(row)
    return imports


def withdraw(session: Session, dataset: Dataset, rows: Sequence[Label]) -> None:
    """Take back the answers of one file under one name. What that name had said before stands again."""
    file, reviewer = rows[0].file, rows[0].reviewer
    others = select(Label).filter_by(dataset_id=dataset.id, reviewer=reviewer)
    others = others.where(Label.file != file, Label.kind != "settlement").order_by(Label.sequence)
    before = {row.position: row for row in session.scalars(others)}
    labels = [NewLabel(dataset.id, row.position, reviewer, "withdrawn", row.kind, file=file) for row in rows]
    for row in filter(None, (before.get(one.position) for one in rows)):
        if row.said != "withdrawn":
            labels.append(
                replace(NewLabel(*(getattr(row, one.name) for one in fields(NewLabel))), id=new_id())
            )
    save_labels(session, dataset, labels)


def _take_over(session: Session, dataset: Dataset, label: NewLabel, positions: Collection[int]) -> None:
    """Give a reviewer the sheet that went out for another, unless that one may still be answering it, or has."""
    rows = session.scalars(select(SheetRow).filter_by(dataset_id=dataset.id, unit="matches")).all()
    owners = Counter(
        row.reviewer for row in rows if row.position in positions and row.reviewer != label.reviewer
    )
    if not owners:
        return
    [(owner, _)] = owners.most_common(1)
    for (file, reviewer), answers in standing_imports(session, dataset).items():
        if reviewer == owner and any(one.position in positions for one in answers):
            raise InputError(
                f"{label.file}: this sheet was read before as the answers of {owner!r}, and one sheet has one reviewer. "
                f"Give that name or, if {label.reviewer!r} answered it, first take back the answers of {file}."
            )
    queue = {"dataset_id": dataset.id, "reviewer": owner, "sheet": True, "unit": "matches"}
    out = select(Reservation.position).filter_by(**queue, asked=True).where(Reservation.until > time.time())
    if any(position in positions for position in session.scalars(out)):
        raise InputError(
            f"{label.file}: these matches went out in a sheet for {owner!r}, not for {label.reviewer!r}. "
            "Give that name or, if someone else answered, recall that sheet first."
        )
    session.execute(update(Reservation).filter_by(**queue).values(reviewer=label.reviewer))
    own = {row.position for row in rows if row.reviewer == label.reviewer}
    for row in rows:
        if row.reviewer == owner and row.position in positions and row.position not in own:
            row.reviewer = label.reviewer
