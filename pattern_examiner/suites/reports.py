"""A suite's result as text, as Markdown for a pull request, and as JUnit XML.

Without `show_text` none holds anything of a note, nor its id: a case goes by its line in the suite's file.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from pattern_examiner.core.matches import Match
from pattern_examiner.core.quoting import in_markdown
from pattern_examiner.suites.results import CHECKS, Change, Check, RuleResult, SuiteResult
from pattern_examiner.suites.wording import in_context

_TITLES: dict[Check, str] = {
    "ok": "OK matches lost",
    "nok": "Fixed NOK matches back",
    "value": "Checked values changed",
}
_NO_PRECISION = (
    "This measures no precision, since these labels shaped the rule. For that, compare the versions."
)
_MOST_IN_MARKDOWN = 50
"""A comment on a pull request has a limit."""
_MOST_OTHERS = 10
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def as_text(result: SuiteResult, show_text: bool = False) -> str:
    lines = []
    for rule in result.rules:
        lines.append(f"{rule.rule}: {_verdict(rule.passed)}")
        for check in filter(lambda one: rule.guarded[one] or one == "ok", CHECKS):
            lines.append(f"  {_TITLES[check]}: {_count(rule, check)}")
            lines += (f"    {_change(one, show_text)}" for one in rule.regressions_of(check))
        if rule.improvements:
            lines.append(f"  Better: {_improvements(rule)}")
        lines.append(f"  New and unjudged: {len(rule.new):,} in the suite's {rule.notes:,} notes")
        lines += (f"    {_placed(match)}" for match in (rule.new[:_MOST_OTHERS] if show_text else ()))
        if rule.matches is not None:
            lines.append(f"  Matches in the whole input: {_total(rule)}")
    return _printable("\n".join([*lines, _NO_PRECISION]))


def as_markdown(result: SuiteResult, show_text: bool = False) -> str:
    columns = ["Rule", "Result", *_TITLES.values(), "Better", "New and unjudged", "All matches"]
    rows = [
        [
            in_markdown(rule.rule),
            "passed" if rule.passed else "**failed**",
            *(_count(rule, check) for check in CHECKS),
            *(f"{len(some):,}" for some in (rule.improvements, rule.new)),
            _total(rule),
        ]
        for rule in result.rules
    ]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))
    listed = [
        f"- {in_markdown(f'{rule.rule}, {_change(one, show_text)}')}"
        for rule in result.rules
        for one in rule.regressions
    ]
    if len(listed) > _MOST_IN_MARKDOWN:
        listed[_MOST_IN_MARKDOWN:] = [f"- and {len(listed) - _MOST_IN_MARKDOWN:,} more"]
    where = f"Lines are those of {in_markdown(result.path.name)}. Run the test where the notes are to read each in context."
    blocks = [
        f"## Regression tests: {_verdict(result.passed)}",
        table,
        "\n".join(listed),
        where if listed and not show_text else "",
        f"New matches are counted in the suite's notes. {_NO_PRECISION}",
    ]
    return _printable("\n\n".join(filter(None, blocks))) + "\n"


def as_junit(result: SuiteResult, show_text: bool = False) -> str:
    """A test for each check of each rule, since the tolerance is theirs."""
    return _xml([_junit_suite(result, rule, show_text) for rule in result.rules])


def error_as_markdown(kind: str) -> str:
    return f"## Regression tests: not run\n\n{_not_run(kind)}\n"


def error_as_junit(kind: str) -> str:
    suite = ElementTree.Element("testsuite", name="pattern-examiner", tests="1", failures="0", errors="1")
    case = ElementTree.SubElement(
        suite, "testcase", classname="pattern-examiner", name="The suite can be run"
    )
    ElementTree.SubElement(case, "error", type=kind, message=_not_run(kind))
    return _xml([suite])


def _not_run(kind: str) -> str:
    """The error's own message may quote a note."""
    return f"Nothing was tested, because of the error {kind}. The command's output gives the cause."


def _junit_suite(result: SuiteResult, rule: RuleResult, show_text: bool) -> ElementTree.Element:
    failures = sum(not rule.passes(check) for check in CHECKS)
    suite = ElementTree.Element(
        "testsuite", name=rule.rule, tests=str(len(CHECKS)), failures=str(failures), errors="0"
    )
    for check in CHECKS:
        case = ElementTree.SubElement(
            suite, "testcase", classname=rule.rule, name=_TITLES[check], file=result.path.name
        )
        said = [_count(rule, check), *(_change(one, show_text) for one in rule.regressions_of(check))]
        if rule.passes(check):
            ElementTree.SubElement(case, "system-out").text = "\n".join(said)
        else:
            ElementTree.SubElement(case, "failure", message=said[0]).text = "\n".join(said[1:])
    return suite


def _xml(suites: Sequence[ElementTree.Element]) -> str:
    totals = {
        name: str(sum(int(one.attrib[name]) for one in suites)) for name in ("tests", "failures", "errors")
    }
    root = ElementTree.Element("testsuites", totals)
    root.extend(suites)
    ElementTree.indent(root)
    return _printable(
        f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
    )


def _verdict(passed: bool) -> str:
    return "passed" if passed else "failed"


def _count(rule: RuleResult, check: Check) -> str:
    allowed = f", {rule.allowed[check]:,} allowed" if rule.allowed[check] else ""
    return f"{len(rule.regressions_of(check)):,} of {rule.guarded[check]:,}{allowed}"


def _total(rule: RuleResult) -> str:
    return "not counted" if rule.matches is None else f"{rule.matches:,}, from {rule.matches_before:,}"


def _improvements(rule: RuleResult) -> str:
    counts = Counter(change.what for change in rule.improvements)
    return "; ".join(f"{what}: {count:,}" for what, count in counts.most_common())


def _change(change: Change, show_text: bool) -> str:
    def parts() -> Iterator[str]:
        yield f"line {change.line}: {change.what}"
        yield from filter(None, (_placed(change.case), change.detail) if show_text else ())

    return " · ".join(parts())


def _placed(match: Match) -> str:
    return f"note {' '.join(match.document_id.split())}: {in_context(match.text, match.start, match.end)}"


def _printable(text: str) -> str:
    """Without what a terminal would obey, or XML refuse."""
    return _UNPRINTABLE.sub(" ", text)
