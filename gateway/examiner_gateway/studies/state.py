"""A study with its samples, read from the database."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.context import Context
from examiner_gateway.datasets.tables import Hint
from examiner_gateway.resources import find
from examiner_gateway.sampling.ledgers import Standing
from examiner_gateway.sampling.steering import hint_scores, steering
from examiner_gateway.sampling.tables import Sample
from examiner_gateway.studies.attributes import checked_cells
from examiner_gateway.studies.spending import Spent
from examiner_gateway.studies.tables import Study, StudyRule
from pattern_examiner.transport.messages import goal_to_proto
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.estimator_pb2 import StudyState


@dataclass(frozen=True, eq=False)
class RuleStanding:
    rule: StudyRule
    matches: Standing
    passages: Standing


def standings_of(
    session: Session, study: Study, samples: Sequence[Sample] | None = None
) -> list[RuleStanding]:
    """In the order of the rules. The study must have its layout."""
    samples = samples or session.scalars(select(Sample).filter_by(study_id=study.id)).all()
    own = {(one.sample.dataset_id, one.sample.unit): one for one in Standing.load_all(session, samples)}
    return [
        RuleStanding(rule, own[rule.dataset_id, "matches"], own[rule.dataset_id, "passages"])
        for rule in study.rules
    ]


def state_of(session: Session, study: Study, standings: Sequence[RuleStanding], spent: Spent) -> StudyState:
    """All that the figures rest on."""
    state = StudyState(
        layout=Artifact(path=study.layout),
        figures=study.figures,
        minutes=study.minutes,
        answers=study.answers,
        joint=study.joint,
        seconds_per_match=spent.prices.match,
        seconds_per_word=spent.prices.word,
        order=Artifact(path=study.order) if study.order else None,
        passages_ready=study.order is not None,
        deleted=standings[0].passages.deleted.tolist(),
        seed=study.seed,
        last=study.last,
        passage_rounds=study.passage_rounds,
    )
    passage_scores = _passage_scores(session, study)
    for one in standings:
        rule = one.rule
        message = state.rules.add(
            title=rule.title,
            matches=one.matches.ledger(),
            passages=one.passages.ledger(),
            goal=goal_to_proto(rule.bar, rule.width),
            goal_figure=rule.goal_figure,
            passage_scores=passage_scores.get(rule.dataset_id),
            opened={
                level: StudyState.Rule.Records(numbers=numbers) for level, numbers in rule.opened.items()
            },
        )
        for field, cells in checked_cells(session, rule).items():
            counted = {index: cell for index, cell in cells.items() if index in one.matches.labelled}
            message.attributes[field].CopyFrom(
                StudyState.Rule.Checks(yes_or_no=rule.attributes[field], cells=counted)
            )
    return state


def _passage_scores(session: Session, study: Study) -> dict[str, list[Artifact]]:
    """By dataset. It takes one query if no rule has hints for passages."""
    own = (
        select(Hint)
        .filter_by(unit="passages")
        .where(Hint.dataset_id.in_([one.dataset_id for one in study.rules]))
    )
    datasets = {hint.dataset for hint in session.scalars(own).all()}
    return {one.id: hint_scores(session, one, "passages") for one in datasets}


def add_steering(context: Context, name: str, state: StudyState, titles: Collection[str]) -> None:
    """What the models of some rules' matches learn from. None of it is taken for the truth."""
    with context.database.read() as session:
        study = find(session, Study, name)
        for rule, message in zip(study.rules, state.rules, strict=True):
            if rule.title in titles:
                own = select(Sample).filter_by(study_id=study.id, dataset_id=rule.dataset_id, unit="matches")
                message.steering.CopyFrom(steering(session, context.artifacts, session.scalars(own).one()))
                message.steering.SetInParent()
