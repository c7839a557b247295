"""The reviewers' time."""

from collections import defaultdict
from dataclasses import dataclass
from math import inf

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.storage.database import insert_new
from examiner_gateway.studies.tables import PASSAGES, Effort, Study
from pattern_examiner.recall.passages import SCREEN_COST
from pattern_examiner.reviews import Unit
from pattern_examiner.study import Prices
from pattern_examiner.study.plan import LONGEST_ANSWER
from pattern_examiner.v1 import studies_pb2 as pb


@dataclass(frozen=True)
class Spent:
    study: Study
    prices: Prices
    seconds: dict[int, float]
    """By the rule's place, or `PASSAGES`."""
    answers: int

    @classmethod
    def of(cls, session: Session, study: Study) -> "Spent":
        rows = session.execute(
            select(Effort.place, Effort.seconds, Effort.words).filter_by(study_id=study.id)
        ).all()
        timed = [row for row in rows if row.seconds is not None]
        prices = Prices().refined(
            [row.seconds for row in timed if row.place != PASSAGES],
            [(row.seconds, row.words) for row in timed if row.place == PASSAGES],
        )
        seconds = defaultdict[int, float](float)
        for place, measured, words in rows:
            price = prices.word * words if place == PASSAGES else prices.match
            seconds[place] += price if measured is None else min(measured, LONGEST_ANSWER)
        return cls(study, prices, dict(seconds), len(rows))

    @property
    def left(self) -> float:
        """In the budget's unit: answers, or else seconds."""
        if self.study.answers is not None:
            return self.study.answers - self.answers
        return inf if self.study.minutes is None else 60 * self.study.minutes - sum(self.seconds.values())

    @property
    def passage_seconds(self) -> float:
        return self.prices.word * self.study.counts["words"] / self.study.counts["passages"]

    def cost(self, unit: Unit) -> float:
        """What one more answer takes of the budget."""
        return 1 if self.study.answers else self.prices.match if unit == "matches" else self.passage_seconds

    def to_proto(self) -> pb.Spending:
        return pb.Spending(
            minutes=sum(self.seconds.values()) / 60,
            answers=self.answers,
            reading_minutes=self.seconds.get(PASSAGES, 0) / 60,
            seconds_per_match=self.prices.match,
            seconds_per_passage=self.passage_seconds,
        )


def note_effort(
    session: Session,
    study: Study,
    place: int,
    position: int,
    reviewer: str,
    seconds: float | None,
    text: str = "",
) -> None:
    """For a match of the rule at `place`, or for one of the `PASSAGES`, with its text."""
    key = {"study_id": study.id, "place": place, "position": position, "reviewer": reviewer}
    insert_new(session, Effort, [key | {"seconds": seconds, "words": len(text.split()) + SCREEN_COST}])
