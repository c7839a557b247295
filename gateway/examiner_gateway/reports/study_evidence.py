"""Gathers what a study's report rests on."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from examiner_gateway.context import Context
from examiner_gateway.labels.readings import spans_of
from examiner_gateway.labels.tables import ANSWERS
from examiner_gateway.reports.evidence import rule_record
from examiner_gateway.reports.hints import hint_records
from examiner_gateway.resources import find, not_ready
from examiner_gateway.sampling.ledgers import Standing
from examiner_gateway.studies.groups import note_groups
from examiner_gateway.studies.opening import plan_of, studies_of
from examiner_gateway.studies.preparing import catch_up
from examiner_gateway.studies.spending import Spent
from examiner_gateway.studies.state import RuleStanding, standings_of, state_of
from examiner_gateway.studies.tables import PASSAGES, Effort, Study
from pattern_examiner.report.study import Reviewing, Samples, StudyEvidence, StudyRule
from pattern_examiner.reviews import Reading, gets_second_look
from pattern_examiner.v1.estimator_pb2 import EstimateStudyGroupsRequest, GatherStudyRequest


def gather_study(
    context: Context, name: str, fields: Iterable[str], *, with_previous: bool = True
) -> StudyEvidence:
    catch_up(context, name)
    with context.database.read() as session:
        study = find(session, Study, name)
        if not study.layout:
            raise not_ready(f"{study.title} has not begun, so it has no report.")
        standings, spent, plan = standings_of(session, study), Spent.of(session, study), plan_of(study)
        request = GatherStudyRequest(study=state_of(session, study, standings, spent))
        for field in fields:
            names, groups = note_groups(session, study, standings[0].passages.sample, field)
            shown = [value or "(no value)" for value in names]
            request.fields[field].CopyFrom(EstimateStudyGroupsRequest(names=shown, groups=groups.tolist()))
        rules = [
            (one.rule, rule_record(one.rule.dataset.version, False), _reviewing(session, one))
            for one in standings
        ]
        hints = {
            one.rule.title: tuple(
                hint_records(session, context.artifacts, one.matches.sample, one.passages.sample)
            )
            for one in standings
        }
        reviewers = session.scalars(
            select(func.count(Effort.reviewer.distinct())).filter_by(study_id=study.id)
        ).one()
        others = len(studies_of(session, [rule.dataset_id for rule in study.rules])) - 1
        previous = session.get(Study, study.previous_id) if with_previous and study.previous_id else None
    samples = map(Samples.model_validate_json, context.estimator.GatherStudy(request).samples)
    return StudyEvidence(
        name=study.name,
        title=study.title,
        opened=datetime.fromtimestamp(int(study.created), UTC),
        seed=study.seed,
        figures=tuple(study.figures),
        joint=study.joint,
        budget_minutes=study.minutes,
        budget_answers=study.answers,
        notes=study.counts["notes"],
        patients=study.counts["patients"],
        deleted_since=len(request.study.deleted),
        vouched_whole=study.whole,
        answers=spent.answers,
        reading_minutes=spent.seconds.get(PASSAGES, 0) / 60,
        reviewers=reviewers,
        others=others,
        rules=tuple(
            StudyRule(
                rule=record,
                fingerprint=rule.dataset.fingerprint,
                skipped_rows=rule.dataset.skipped_rows,
                goal=plan.goals.get(rule.title),
                minutes=spent.seconds.get(rule.place, 0) / 60,
                reviewing=reviewing,
                samples=own,
                hints=hints[rule.title],
            )
            for (rule, record, reviewing), own in zip(rules, samples, strict=True)
        ),
        previous=gather_study(context, previous.name, (), with_previous=False)
        if previous and previous.layout
        else None,
    )


def _reviewing(session: Session, rule: RuleStanding) -> Reviewing:
    agreed, disputed = [], 0
    for standing in (rule.matches, rule.passages):
        table = ANSWERS[standing.sample.unit]
        own = select(table.position, table.first_look, table.second_look).filter_by(
            dataset_id=rule.rule.dataset_id
        )
        twice = session.execute(own.where(table.second_look.is_not(None)))
        agreed += [
            _agree(first, second) for position, first, second in twice if _was_picked(standing, position)
        ]
        disputed += len(session.execute(own.where(table.disputed)).all())
    imported = rule.matches.count("import") + rule.passages.count("import")
    return Reviewing(second_looks=len(agreed), agreed=sum(agreed), disputed=disputed, imported=imported)


def _was_picked(standing: Standing, position: int) -> bool:
    sample = standing.sample
    return position in standing.drawn and gets_second_look(position, sample.seed, sample.second_look_share)


def _agree(first: Any, second: Any) -> bool:
    """Two labels, or the marks of two readings."""
    if isinstance(first, str):
        return bool(first == second)
    return Reading(0, "", spans_of(first)).agrees_with(Reading(0, "", spans_of(second)))
