"""The figures of a study's report, computed from its evidence alone."""

from collections.abc import Mapping

from pattern_examiner import study
from pattern_examiner.estimation import Verdict, intervals
from pattern_examiner.report.figures import HintFigures, Interval
from pattern_examiner.report.hints import hint_figures
from pattern_examiner.report.recall_evidence import NoteField
from pattern_examiner.report.record import Record
from pattern_examiner.report.study.evidence import StudyEvidence, StudyRule
from pattern_examiner.study.groups import group_figures

Figures = dict[str, Interval | None]


class Attribute(Record):
    name: str
    checked: int
    right: Interval | None
    table: Figures | None
    """For a yes-or-no field, by what the rule said and what is true, as in "yes_no"."""


class Group(Record):
    name: str
    figures: Figures


class Grouped(Record):
    name: str
    groups: tuple[Group, ...]


class Row(Record):
    """One rule."""

    name: str
    figures: Figures
    """Those of the study, and that of its goal."""
    verdict: Verdict | None
    reached: bool
    matches: int
    labelled: int
    ok: int
    read: int
    marked: int
    missed: Interval | None
    """The mentions that it misses in all the notes."""
    flagged: dict[str, int]
    attributes: tuple[Attribute, ...]
    fields: tuple[Grouped, ...]
    hints: tuple[HintFigures, ...] = ()


class Fault(Record):
    name: str
    kind: str
    cost: float


class StudyFigures(Record):
    """All that `verify_report` recomputes."""

    rows: tuple[Row, ...]
    faults: tuple[Fault, ...]
    passages: int
    minutes: float
    previous: tuple[Row, ...]


def study_figures(evidence: StudyEvidence) -> StudyFigures:
    plan = evidence.plan
    estimates = {
        one.rule.title: study.estimate_rule(one.rule.title, one.samples.evidence, plan)
        for one in evidence.rules
    }
    return StudyFigures(
        rows=tuple(_row(one, estimates[one.rule.title], plan) for one in evidence.rules),
        faults=tuple(
            Fault(name=name, kind=kind, cost=cost) for name, kind, cost in study.fix_first(estimates)
        ),
        passages=evidence.rules[0].samples.passages.size,
        minutes=evidence.reading_minutes + sum(one.minutes for one in evidence.rules),
        previous=study_figures(evidence.previous).rows if evidence.previous else (),
    )


def _row(record: StudyRule, estimate: study.RuleEstimate, plan: study.Plan) -> Row:
    name, samples, flow = record.rule.title, record.samples, estimate.flow
    attributes = {
        field: study.estimate_attribute(samples.matches, checks.cells, checks.yes_or_no)
        for field, checks in samples.attributes.items()
    }

    def grouped(field: NoteField) -> Grouped:
        units = field.matches.numbers(samples.matches.size), field.passages.numbers(samples.passages.size)
        found = group_figures(samples.matches, samples.passages, record.goal, list(field.values), *units)
        return Grouped(
            name=field.name,
            groups=tuple(Group(name=value, figures=_known(own)) for value, own in found.items()),
        )

    return Row(
        name=name,
        figures=_known({figure: estimate[figure] for figure in plan.figures_of(name)}),
        verdict=estimate.verdict if record.goal and record.goal.bar else None,
        reached=estimate.reached,
        missed=Interval.known(estimate.totals["missed"]),
        **{count: getattr(flow, count) for count in ("matches", "labelled", "ok", "read", "marked")},
        flagged=dict(flow.flagged),
        attributes=tuple(
            Attribute(
                name=field,
                checked=one.checked,
                right=Interval.known(one.right),
                table=_known(one.table) if one.table else None,
            )
            for field, one in attributes.items()
        ),
        fields=tuple(map(grouped, samples.fields)),
        hints=hint_figures(record.hints, samples.matches, samples.passages),
    )


def _known(figures: Mapping[str, intervals.Interval]) -> Figures:
    return {name.replace("/", "_"): Interval.known(one) for name, one in figures.items()}
