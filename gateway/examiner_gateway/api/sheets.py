"""SheetService."""

import os
from collections.abc import Sequence
from typing import Literal, cast

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from examiner_common.scratch import scratch_folder
from examiner_gateway.access import caller
from examiner_gateway.assigning.audits import from_audit
from examiner_gateway.assigning.dealing import deal
from examiner_gateway.assigning.holds import SHEET_SECONDS, Hand
from examiner_gateway.deleting.erasure import erase_late_remarks
from examiner_gateway.importing.carrying import pass_on
from examiner_gateway.importing.files import check_file_name
from examiner_gateway.labels import MAX_COMMENT, MAX_REASON
from examiner_gateway.matches import load_matches, slices
from examiner_gateway.parts import Servicer
from examiner_gateway.resources import check_text, find, new_id, not_ready
from examiner_gateway.storage.tables import Audit, Dataset, Hold, Label, Match
from pattern_examiner.errors import InputError
from pattern_examiner.reviews import SAID
from pattern_examiner.sheets import AnswerRow, Answers, SheetRow, read_answers, write_sheet
from pattern_examiner.v1 import sheets_pb2 as pb
from pattern_examiner.v1.common_pb2 import File

MAX_FILE_BYTES = 30 * 10**6


class SheetService(Servicer):
    def ExportSheet(self, request: pb.ExportSheetRequest) -> File:
        if request.format not in ("", "xlsx", "csv"):
            raise InputError(f"A sheet's format is xlsx or csv, not {request.format[:20]!r}.")
        file_format = cast(Literal["xlsx", "csv"], request.format or "xlsx")
        wanted = Hand(_reviewer(request.reviewer), request.count or 50, SHEET_SECONDS, sheet=True)
        hand = [index for _, index in deal(self.parts, wanted, from_audit(self.parts, request.name))]
        if not hand:
            raise not_ready("No match is left to label.")
        with self.read() as session:
            dataset = find(session, Audit, request.name).dataset
            guideline, matches = dataset.version.guideline, load_matches(session, dataset, hand, labels={})
        rows = [
            SheetRow(
                f"{dataset.id}-{one.index}",
                one.context.left,
                one.context.match,
                one.context.right,
                dict(one.extracted),
            )
            for one in matches
        ]
        return File(
            name=f"batch-{dataset.id[:8]}.{file_format}", data=write_sheet(rows, guideline, file_format)
        )

    def RecallSheet(self, request: pb.RecallSheetRequest) -> Empty:
        with self.write() as session:
            dataset_id = find(session, Audit, request.name).dataset_id
            session.execute(
                delete(Hold).filter_by(
                    dataset_id=dataset_id, reviewer=_reviewer(request.reviewer), sheet=True
                )
            )
        return Empty()

    def ImportLabels(self, request: pb.ImportLabelsRequest) -> pb.ImportLabelsResponse:
        answers = self._read(request)
        is_sheet = any(row.key for row in answers.rows)
        reviewer = _reviewer(request.reviewer if is_sheet else request.reviewer.strip() or caller().holder)
        with self.write() as session:
            dataset = find(session, Dataset, request.parent, lock=True)
            # Compared with what a file said last, so that reading one again undoes no later correction.
            given = select(Label).filter_by(dataset_id=dataset.id, from_file=True)
            standing = {
                (row.position, row.reviewer): _content(row)
                for row in session.scalars(given.order_by(Label.sequence))
            }
            labels = [
                _label(request.file.name, dataset, index, row, reviewer)
                for index, row in zip(
                    _indices(session, dataset, request.file.name, answers.rows), answers.rows, strict=True
                )
            ]
            erase_late_remarks(session, dataset, labels)
            new = [
                label for label in labels if standing.get((label.position, label.reviewer)) != _content(label)
            ]
            held = select(Hold).filter_by(dataset_id=dataset.id, sheet=True).where(Hold.reviewer != reviewer)
            others = {hold.position: hold.reviewer for hold in session.scalars(held)} if is_sheet else {}
            if new and all(label.position in others for label in new):
                raise InputError(
                    f"{request.file.name}: these matches went out in a sheet for {others[new[0].position]!r}, not for "
                    f"{reviewer!r}. Give that name or, if someone else answered, recall that sheet first."
                )
            session.add_all(new)
            pass_on(session, dataset, [label.position for label in new])
            # Whoever a sheet was made for, its answered matches are out no longer.
            for some in slices([label.position for label in labels]):
                session.execute(
                    delete(Hold).filter_by(dataset_id=dataset.id, sheet=True).where(Hold.position.in_(some))
                )
        return pb.ImportLabelsResponse(
            stored_count=len(new), unchanged_count=len(labels) - len(new), blank_count=answers.blank
        )

    def _read(self, request: pb.ImportLabelsRequest) -> Answers:
        check_file_name(request.file.name)
        if len(request.file.data) > MAX_FILE_BYTES:
            raise InputError(
                f"{request.file.name} is over {MAX_FILE_BYTES // 10**6} MB. Leave out the columns of text."
            )
        with scratch_folder(self.parts.settings) as scratch:
            path = scratch / request.file.name
            path.write_bytes(request.file.data)
            try:
                return read_answers(
                    path, encoding=request.encoding or "utf-8-sig", column=request.column or None
                )
            except InputError as error:
                raise InputError(str(error).replace(f"{scratch}{os.sep}", "")) from None


def _reviewer(name: str) -> str:
    if not name.strip():
        raise InputError("Name the reviewer whose sheet it is, with --reviewer.")
    return check_text("The reviewer's name", name.strip(), 100)


def _indices(session: Session, dataset: Dataset, file: str, rows: Sequence[AnswerRow]) -> list[int]:
    """The match of each row."""
    by_id = select(Match.id, Match.position).filter_by(dataset_id=dataset.id)
    ids = [row.id for row in rows if row.id and "\0" not in row.id]
    places = {
        own: index for some in slices(ids) for own, index in session.execute(by_id.where(Match.id.in_(some)))
    }

    def index_of(row: AnswerRow) -> int | None:
        if row.key is None:
            return places.get(row.id or "")
        owner, _, number = row.key.lower().partition("-")
        known = owner == dataset.id and number.isascii() and number.isdigit() and len(number) < 10
        return int(number) if known and int(number) < dataset.match_count else None

    indices = [index_of(row) for row in rows]
    if lost := [row for row, index in zip(rows, indices, strict=True) if index is None]:
        named = "; ".join(f"{row.place}: {(row.key or row.id or '')[:50]!r}" for row in lost[:5])
        raise InputError(
            f"{file}: {len(lost):,} of {len(rows):,} answers are for no match of {dataset.title}, so none was taken. "
            f"{named}. Is it the right dataset? A match whose note was deleted has lost its id."
        )
    return [index for index in indices if index is not None]


def _label(file: str, dataset: Dataset, index: int, row: AnswerRow, reviewer: str) -> Label:
    return Label(
        id=new_id(),
        dataset_id=dataset.id,
        position=index,
        # Under a name of their own, old labels cannot overwrite what the same person answered here.
        reviewer=reviewer if row.key else f"{reviewer} (imported)",
        kind="review" if row.key else "import",
        said=SAID[row.ok],
        from_file=True,
        reason=check_text(f"{file}, {row.place}: a reason", " ".join(row.reason.split()), MAX_REASON),
        comment=check_text(f"{file}, {row.place}: a comment", row.comment, MAX_COMMENT),
    )


def _content(label: Label) -> tuple[str, str, str]:
    return label.said, label.reason, label.comment
