"""A dataset's labels, read from the database."""

from collections.abc import Mapping
from typing import TypeAlias

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.resources import as_time
from examiner_gateway.storage.tables import Label
from pattern_examiner.client.messages import ANSWERS
from pattern_examiner.reviews import SAID, Entry, Kind, Said, resolve
from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1.common_pb2 import ANSWER_UNSPECIFIED, Answer

KINDS: dict[Kind, pb.LabelKind.ValueType] = {
    "review": pb.LABEL_KIND_REVIEW,
    "import": pb.LABEL_KIND_IMPORT,
    "settlement": pb.LABEL_KIND_SETTLEMENT,
}
SAID_IN: dict[Answer.ValueType, Said] = {
    ANSWER_UNSPECIFIED: "withdrawn",
    **{ANSWERS[ok]: said for ok, said in SAID.items()},
}
MAX_REASON, MAX_COMMENT = 100, 2000

Counted: TypeAlias = Mapping[int, Entry]
"""The label that counts for each labelled match, by index."""


def label_history(session: Session, dataset_id: str) -> list[Entry]:
    """Oldest first."""
    entries = select(Label.position, Label.reviewer, Label.said, Label.reason, Label.kind)
    return [
        Entry(*row)
        for row in session.execute(entries.filter_by(dataset_id=dataset_id).order_by(Label.sequence))
    ]


def counted_labels(session: Session, dataset_id: str) -> Counted:
    return {index: review.counted for index, review in resolve(label_history(session, dataset_id)).items()}


def answers_of(labels: Counted) -> dict[int, Answer.ValueType]:
    return {index: ANSWERS[label.ok] for index, label in labels.items()}


def answer_to_proto(said: Said) -> Answer.ValueType:
    return next(answer for answer, own in SAID_IN.items() if own == said)


def label_to_proto(label: Label) -> pb.Label:
    return pb.Label(
        name=f"labels/{label.id}",
        match=f"datasets/{label.dataset_id}/matches/{label.position}",
        answer=answer_to_proto(label.said),
        reason=label.reason,
        comment=label.comment,
        withdrawn=label.said == "withdrawn",
        kind=KINDS[label.kind],
        reviewer=label.reviewer,
        create_time=as_time(label.created),
    )
