"""Which label counts, given the history."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.storage.tables import Label
from pattern_examiner.v1.common_pb2 import ANSWER_UNSPECIFIED, Answer


class Counted(NamedTuple):
    answer: Answer.ValueType
    reason: str


def counted_labels(session: Session, dataset_id: str) -> dict[int, Counted]:
    """By match index. The first reviewer's answer counts, as they last gave it, until they withdraw it."""
    history = select(Label.position, Label.reviewer, Label.answer, Label.reason).filter_by(
        dataset_id=dataset_id
    )
    answers: dict[int, dict[str, Counted]] = defaultdict(dict)
    for index, reviewer, answer, reason in session.execute(history.order_by(Label.sequence)):
        if answer == ANSWER_UNSPECIFIED:
            answers[index].pop(reviewer, None)
        else:
            answers[index][reviewer] = Counted(Answer.ValueType(answer), reason)
    return {index: next(iter(given.values())) for index, given in answers.items() if given}


def answers_of(labels: dict[int, Counted]) -> dict[int, Answer.ValueType]:
    return {index: label.answer for index, label in labels.items()}
