"""Starts studies, and keeps them right when notes are deleted."""

import secrets
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

import pattern_examiner as pe
from examiner_common.translate import goal_from_proto
from examiner_gateway.audits.opening import SECOND_LOOK_SHARE
from examiner_gateway.corpora.documents import documents_of, notes_without_patient
from examiner_gateway.datasets.hints import refuse_hints
from examiner_gateway.datasets.records import check_notes_fit_in_memory, matches_of
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.recalls.opening import has_unmatched_note
from examiner_gateway.resources import check_text, find
from examiner_gateway.sampling.ledgers import Standing
from examiner_gateway.sampling.members import is_gutted
from examiner_gateway.sampling.queues import lock_study
from examiner_gateway.studies.tables import Study, StudyRule
from pattern_examiner import study as library
from pattern_examiner.core.attributes import attribute_of
from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation.ledger import MOST_UNREADABLE
from pattern_examiner.recall.corpus import only_matched_notes
from pattern_examiner.study.plan import DEFAULT_FIGURES
from pattern_examiner.study.totals import reads_passages
from pattern_examiner.v1 import studies_pb2 as pb

MAX_RULES, MAX_ATTRIBUTES = 100, 9


def plan_of(study: Study) -> library.Plan:
    goals = {
        rule.title: library.RuleGoal(rule.bar, rule.width, figure=rule.goal_figure)
        for rule in study.rules
        if rule.bar is not None or rule.width is not None
    }
    return library.Plan(study.figures, goals, study.minutes, study.answers, study.joint)


def shows_passages(study: Study) -> bool:
    """Even a PPV may need some, of the records whose matches are all wrong."""
    plan = plan_of(study)
    return any(plan.figures_of(rule.title) != ("precision",) for rule in study.rules)


def set_budget(study: Study, budget: pb.Budget) -> None:
    study.minutes = budget.minutes if budget.HasField("minutes") else None
    study.answers = budget.answers if budget.HasField("answers") else None
    plan_of(study)  # refuses one that is not above 0


def open_study(session: Session, study_id: str, given: pb.Study) -> Study:
    if not 1 <= len(given.rules) <= MAX_RULES:
        raise InputError(f"A study has from 1 to {MAX_RULES} rules; got {len(given.rules):,}.")
    if not 0 <= given.second_look_share <= 1:
        raise InputError("The share of second looks must be between 0 and 1, such as 0.1.")
    datasets = [find(session, Dataset, rule.dataset) for rule in given.rules]
    _check_datasets(datasets)
    previous = find(session, Study, given.previous) if given.previous else None
    before = {rule.title: rule for rule in previous.rules} if previous else {}
    study = Study(
        id=study_id,
        title=check_text("A study's title", given.title.strip(), 200) or datasets[0].corpus.title,
        corpus=datasets[0].corpus,
        previous_id=previous.id if previous else None,
        figures=list(dict.fromkeys(given.figures or (previous.figures if previous else DEFAULT_FIGURES))),
        joint=given.joint or bool(previous and previous.joint),
        whole=given.whole,
        seed=given.seed if given.HasField("seed") else secrets.randbits(32),
        second_look_share=given.second_look_share
        if given.HasField("second_look_share")
        else SECOND_LOOK_SHARE,
        rules=[
            _rule(session, place, dataset, rule, before.get(dataset.version.rule.title), given.attributes)
            for place, (dataset, rule) in enumerate(zip(datasets, given.rules, strict=True))
        ],
    )
    if unknown := set(given.attributes).difference(*(rule.attributes for rule in study.rules)):
        raise InputError(f"No match of any rule has a value in the field {min(unknown)[:100]!r}.")
    set_budget(study, given.budget)
    if previous and not given.HasField("budget"):
        study.minutes, study.answers = previous.minutes, previous.answers
    _check_notes(session, study, datasets)
    session.add(study)
    session.flush()
    return study


def studies_of(session: Session, dataset_ids: Sequence[str]) -> Sequence[Study]:
    return session.scalars(select(Study).where(Study.rules.any(StudyRule.dataset_id.in_(dataset_ids)))).all()


def adjust_studies(session: Session, datasets: Sequence[Dataset]) -> None:
    """After a deletion. The intervals allow for what nobody can read, so a study that has lost much draws no more."""
    for study in studies_of(session, [one.id for one in datasets]):
        standings = Standing.load_all(session, lock_study(session, study.id))
        study.closed |= any(rule.dataset.expired for rule in study.rules)
        for unit in ("matches", "passages") if shows_passages(study) else ("matches",):
            own = [one for one in standings if one.sample.unit == unit]
            lost, size = sum(len(one.unreadable) for one in own), sum(one.sample.size for one in own)
            study.closed |= lost > MOST_UNREADABLE * size


def close_gutted_studies(session: Session, dataset: Dataset) -> None:
    """After imported answers were taken back."""
    for study in studies_of(session, [dataset.id]):
        own = (one for one in lock_study(session, study.id) if one.dataset_id == dataset.id)
        study.closed |= any(is_gutted(Standing.load(session, one)) for one in own)


def _check_datasets(datasets: Sequence[Dataset]) -> None:
    first, titles = datasets[0], set()
    documents_of(first.corpus)  # refuses one whose text is gone, as does the next
    for dataset in datasets:
        matches_of(dataset)
        check_notes_fit_in_memory(dataset, "A study")
        title = dataset.version.rule.title
        if dataset.corpus_id != first.corpus_id:
            raise InputError(
                f"The rules of a study must have run on one stored corpus, but {title!r} and "
                f"{first.version.rule.title!r} did not. Import them together, or name the same corpus in each import."
            )
        if title in titles:
            raise InputError(f"The rule {title!r} is in the study twice. Compare its versions instead.")
        titles.add(title)


def _check_notes(session: Session, study: Study, datasets: Sequence[Dataset]) -> None:
    plan, titles = plan_of(study), [rule.title for rule in study.rules]
    if any("patient" in plan.levels_of(title) for title in titles):
        count, example = notes_without_patient(session, study.corpus.id)
        if count:
            raise InputError(
                f"Figures by patient need every note's patient, but {count:,} of the {study.corpus.document_count:,} "
                f"notes have none, such as {example[:100]!r}. Give each its patient, or ask for figures by note."
            )
    reads = any(reads_passages(plan.figures_of(title)) for title in titles)
    if reads and not study.whole and not has_unmatched_note(session, datasets):
        raise only_matched_notes()


def _rule(
    session: Session,
    place: int,
    dataset: Dataset,
    given: pb.StudyRule,
    before: StudyRule | None,
    shared: Sequence[str],
) -> StudyRule:
    goal, title = goal_from_proto(given.goal), dataset.version.rule.title
    bar, width, figure = goal.bar, goal.width, given.goal_figure or "precision"
    if before and not given.HasField("goal"):
        bar, width, figure = before.bar, before.width, before.goal_figure
    elif given.goal_figure and bar is None and width is None:
        raise InputError(f"The goal of {title!r} names a figure, but no bar and no width.")
    own = given.attributes or (before.attributes if before else ())
    rows = select(Match.extracted, Match.fields).filter_by(dataset_id=dataset.id)
    matches = [pe.Match("", "", "", 0, 0, *row) for row in session.execute(rows)] if own or shared else []
    valued = [field for field in shared if any(attribute_of(one, field).strip() for one in matches)]
    fields = list(dict.fromkeys([*own, *valued]))
    refuse_hints(session, dataset, set(fields), "be checked by them")
    if len(fields) > MAX_ATTRIBUTES:
        raise InputError(
            f"Reviewers can check at most {MAX_ATTRIBUTES} fields of a match; {title!r} has {len(fields):,}."
        )
    attributes = {
        field: library.is_yes_or_no(title, matches, check_text("A field's name", field, 200))
        for field in fields
    }
    return StudyRule(
        place=place,
        dataset=dataset,
        title=title,
        bar=bar,
        width=width,
        goal_figure=figure,
        attributes=attributes,
    )
