"""A study in the terminal: its forecast, and its table."""

from collections.abc import Iterator, Mapping, Sequence

from examiner_cli.output import err, figure, say, show_table, word_for
from pattern_examiner.v1 import studies_pb2 as pb
from pattern_examiner.v1.common_pb2 import Interval
from pattern_examiner.v1.estimator_pb2 import StudySubgroup, Verdict

_FAULTS_SHOWN = 5


def budget_in_words(budget: pb.Budget) -> str:
    if budget.minutes:
        return f"{budget.minutes:,g} minutes"
    return f"{budget.answers:,} answers" if budget.answers else "no limit"


def show_forecast(study: pb.Study) -> None:
    """What the budget buys, and what is wrong with the plan."""
    _show_heading(study)
    widths, figures = study.forecast.widths, _figures_of(study)
    has_end = bool(study.budget.ListFields()) or any(rule.goal_figure for rule in study.rules)
    shown = figures if widths and has_end else []
    if shown and study.budget.ListFields():
        say(f"A budget of {budget_in_words(study.budget)} buys intervals about this wide, from end to end:")
    elif shown:
        say(
            f"The goals take about {max(study.forecast.spent, 2):,.0f} minutes, and give intervals about this wide:"
        )
    elif not has_end:
        say(
            "It has no budget and no goal, so it goes on until you stop. With --minutes, it says what they buy."
        )

    def width(rule: pb.StudyRule, name: str) -> str:
        own = widths[rule.title].figures
        return "" if name not in own else _lacking(rule, name) or f"{own[name]:.2f}"

    rows = [
        (
            rule.title,
            f"{rule.result.match_count:,}",
            *(width(rule, name) for name in shown),
            _goal(rule),
            ", ".join(rule.attributes),
        )
        for rule in study.rules
    ]
    show_table(("rule", "matches", *shown, "goal", "attributes"), rows)
    _show_warnings(study)


def show_study(
    study: pb.Study, previous: pb.Study | None, groups: Mapping[str, Sequence[StudySubgroup]]
) -> None:
    _show_heading(study)
    figures = _figures_of(study)
    rows = [
        (
            rule.title,
            f"{rule.result.label_count:,} of {rule.result.match_count:,}",
            *(_cell(rule, name) for name in figures),
            _goal(rule),
            _standing(rule),
            f"{rule.minutes:,.1f}",
        )
        for rule in study.rules
    ]
    show_table(("rule", "labelled", *figures, "goal", "verdict", "minutes"), rows)
    for sentence in _sentences(study):
        say(sentence)
    if checked := list(_attribute_rows(study)):
        say("\nAttributes, as shares of the OK matches:")
        show_table(("rule", "field", "checked", "outcome", "share"), checked)
    if previous:
        _show_beside(study, previous)
    for field, own in groups.items():
        names = list(
            dict.fromkeys(
                name for name in ("precision", "recall", "f1") if any(name in one.figures for one in own)
            )
        )
        values = [
            (one.rule, one.value or "(no value)", *(_given(one.figures, name) for name in names))
            for one in own
        ]
        say(f"\nBy {field}:")
        show_table(("rule", field, *names), values)
    _show_warnings(study)


def _show_heading(study: pb.Study) -> None:
    patients = f" of {study.patient_count:,} patients" if study.patient_count else ""
    rules = f"{len(study.rules)} rule{'s' * (len(study.rules) != 1)}"
    say(f"{study.title}: {rules} over {study.note_count:,} notes{patients}: {study.name}")


def _show_warnings(study: pb.Study) -> None:
    for rule in study.rules:
        if not rule.result.match_count:
            is_read = rule.result.HasField("missed")
            more = (
                "Passages are read to count its misses."
                if is_read
                else "To count its misses, ask for recall."
            )
            say(f"Warning: The rule {rule.title!r} has no matches, so it has no precision. {more}", err)
    if study.forecast.warning and not all(rule.result.done or rule.result.reached for rule in study.rules):
        say(f"Warning: {study.forecast.warning}", err)


def _sentences(study: pb.Study) -> Iterator[str]:
    spent = study.spent
    yield (
        f"Spent: {spent.answers:,} answers and {spent.minutes:,.0f} minutes, {spent.reading_minutes:,.0f} of them on "
        f"passages. The budget: {budget_in_words(study.budget)}."
    )
    if study.closed:
        yield "This study draws no more, because notes were deleted or answers taken back. Its figures stand."
    elif study.done:
        is_reached = all(rule.result.done for rule in study.rules)
        yield (
            "Every rule is done."
            if is_reached
            else "The budget is spent. `pattern-examiner study budget` raises it."
        )
    for rule in study.rules:
        if not rule.result.match_count and rule.result.read_count:
            missed = figure(rule.result.missed, ",.0f")
            yield f"Mentions that {rule.title} misses: {missed}, of which {rule.result.marked_count:,} are marked."
    if study.faults:
        yield "Fix first:"
    for fault in study.faults[:_FAULTS_SHOWN]:
        lowered = "recall" if fault.kind == "misses" else "precision"
        yield f"  {fault.rule}: its {fault.kind}, which take about {fault.cost:.2f} off its {lowered}."
    if disputed := sum(rule.disagreement_count for rule in study.rules):
        yield f"Disagreements to settle: {disputed:,}."
    for reviewer, count in sorted(study.sheets.items()):
        yield f"{count:,} items are out in a sheet for {reviewer}."
    for one in study.signatures:
        signer = ", ".join(filter(None, (one.signer, one.role)))
        yield f"Signed by {signer} on {one.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC: {one.name}"
    yield study.promise


def _attribute_rows(study: pb.Study) -> Iterator[tuple[str, ...]]:
    for rule in study.rules:
        for field in rule.attributes:
            one = rule.result.attributes[field]
            yield rule.title, field, f"{one.checked_count:,}", "right", figure(one.right)
            for cell in sorted(one.table if one.checked_count else (), reverse=True):
                yield "", "", "", "said {}, is {}".format(*cell.split("/")), figure(one.table[cell])


def _show_beside(study: pb.Study, previous: pb.Study) -> None:
    before = {rule.title: rule for rule in previous.rules}
    rows = [
        (rule.title, name, _cell(before[rule.title], name) if rule.title in before else "", _cell(rule, name))
        for rule in study.rules
        for name in _figures_of(study)
    ]
    say(f"\nBeside {previous.title}, which it repeats:")
    show_table(("rule", "figure", "before", "now"), [row for row in rows if any(row[2:])])


def _figures_of(study: pb.Study) -> list[str]:
    return list(dict.fromkeys(filter(None, [*study.figures, *(rule.goal_figure for rule in study.rules)])))


def _cell(rule: pb.StudyRule, name: str) -> str:
    return _lacking(rule, name) or _given(rule.result.figures, name)


def _given(figures: Mapping[str, Interval], name: str) -> str:
    return figure(figures[name]) if name in figures else ""


def _lacking(rule: pb.StudyRule, name: str) -> str:
    return "no matches" if not rule.result.match_count and name.endswith(("precision", "ppv")) else ""


def _goal(rule: pb.StudyRule) -> str:
    if rule.goal.HasField("bar"):
        return f"{rule.goal_figure} at least {rule.goal.bar:g}"
    return f"{rule.goal_figure} within {rule.goal.width:g}" if rule.goal.HasField("width") else ""


def _standing(rule: pb.StudyRule) -> str:
    if rule.goal.HasField("bar"):
        return word_for(Verdict.Name(rule.result.verdict)) or "undecided"
    return "done" if rule.result.done else "reached" if rule.result.reached else ""
