"""The answers that an upload's matches bring, as labels. They are never draws."""

from itertools import islice

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.records import read_match_records
from examiner_gateway.access import caller
from examiner_gateway.importing.carrying import pass_on
from examiner_gateway.resources import find, new_id
from examiner_gateway.storage.tables import Dataset, Label, Upload
from pattern_examiner.errors import InputError
from pattern_examiner.formats import field_name, parse_answer
from pattern_examiner.formats.answers import is_answered
from pattern_examiner.reviews import SAID, Said
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.uploads_pb2 import MatchRecord

_BATCH = 500


def import_answers(session: Session, artifacts: ArtifactStore, upload: Upload, field: str) -> None:
    """For a committed upload. What the same person imported before is not stored again, and undoes nothing."""
    dataset = find(session, Dataset, upload.result or "", lock=True)
    known = field if field in upload.metadata_fields else field_name(field)
    if known not in upload.metadata_fields:
        raise InputError(f"The matches have no field {field!r} with answers.")
    # Under a name of their own, old labels cannot overwrite what the same person answered here.
    own = {"dataset_id": dataset.id, "reviewer": f"{caller().holder} (imported)", "from_file": True}
    matches = enumerate(read_match_records(artifacts, Artifact(path=f"datasets/{upload.id}/matches")))
    answers = (
        (at, _said(match, known)) for at, match in matches if is_answered(match.metadata.get(known, ""))
    )
    added: list[int] = []
    while some := dict(islice(answers, _BATCH)):
        given = select(Label.position, Label.said).filter_by(**own).where(Label.position.in_(some))
        standing = dict(session.execute(given.order_by(Label.sequence)).all())
        rows = [
            own
            | {"id": new_id(), "position": at, "said": said, "kind": "import", "reason": "", "comment": ""}
            for at, said in some.items()
            if standing.get(at) != said
        ]
        if rows:
            session.execute(insert(Label), rows)
            added += (at for at, said in some.items() if standing.get(at) != said)
    pass_on(session, dataset, added)


def _said(match: MatchRecord, field: str) -> Said:
    try:
        return SAID[parse_answer(match.metadata[field])]
    except InputError as error:
        raise InputError(f"Match {match.id!r}, field {field!r}: {error}") from None
