"""The answers that an upload's matches bring in a field. They are never draws."""

from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.records import read_match_records
from examiner_gateway.access.callers import caller
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.annotators import second_looks
from examiner_gateway.labels.writing import NewLabel, lock_labels
from examiner_gateway.resources import find
from examiner_gateway.sheets.files import signature, store_answers
from examiner_gateway.uploads.commit import settings_of
from examiner_gateway.uploads.parts import Part, parts_of
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.formats import MatchOptions, field_name
from pattern_examiner.formats.records.answers import answer_in, is_answered
from pattern_examiner.reviews import SAID
from pattern_examiner.v1.common_pb2 import Artifact


def import_answers(session: Session, artifacts: ArtifactStore, upload: Upload, options: MatchOptions) -> None:
    """For a committed upload. What was imported before is not stored again, and undoes nothing."""
    if not (given := options.answers):
        return
    field = given if given in upload.metadata_fields else field_name(given)
    if field not in upload.metadata_fields:
        raise InputError(f"The matches have no field {given!r} with answers.")
    for name, part in zip(settings_of(upload).results, parts_of(upload).values(), strict=True):
        if field in part.metadata_fields:
            _import_part(
                session, artifacts, find(session, Dataset, name), part, field, options.answered_by or ""
            )


def _import_part(
    session: Session, artifacts: ArtifactStore, dataset: Dataset, part: Part, field: str, answered_by: str
) -> None:
    lock_labels(session, dataset)
    reviewer, kind = signature(session, dataset, answered_by, caller().holder)
    # The reviewer comes first, so that their unsure answer is the one that counts while annotators disagree.
    by_reviewer: dict[str, list[NewLabel]] = {reviewer: []}
    for at, match in enumerate(read_match_records(artifacts, Artifact(path=f"datasets/{part.id}/matches"))):
        if is_answered(answer := match.metadata.get(field, "")):
            said = SAID[answer_in(match.id, match.metadata, field)]
            joint = NewLabel(dataset.id, at, reviewer, said, kind, file=field)
            for label in (joint, *second_looks(joint, answer)):
                by_reviewer.setdefault(label.reviewer, []).append(label)
    for labels in by_reviewer.values():
        store_answers(session, dataset, labels)
