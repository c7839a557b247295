"""A rule, or a pipeline's output, against a suite."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pattern_examiner.core.attributes import attribute_of
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Match
from pattern_examiner.core.quoting import listing, quote
from pattern_examiner.core.rule_titles import rule_title
from pattern_examiner.core.wording import advice
from pattern_examiner.suites.cases import Case, Found, NoteMatches, Offsets
from pattern_examiner.suites.discretion import quoting
from pattern_examiner.suites.gathering import Gathered
from pattern_examiner.suites.reports import as_text
from pattern_examiner.suites.results import CHECKS, Change, Check, RuleResult, SuiteResult, Tolerance
from pattern_examiner.suites.suite import SealedCase, Suite, damaged, read_suite

_WHAT: dict[tuple[str, Found], str] = {
    ("ok", "no"): "OK match lost",
    ("ok", "partly"): "OK match found with other boundaries",
    ("ok", "yes"): "OK match found again",
    ("missed", "no"): "marked mention lost",
    ("missed", "yes"): "marked miss found",
    ("nok", "no"): "NOK match gone",
    ("nok", "partly"): "NOK match found with other boundaries or values",
    ("nok", "yes"): "NOK match back",
}


def run_suite(
    path: str | os.PathLike[str],
    given: object = None,
    pattern: str | Mapping[str, str] | None = None,
    *,
    rule: str = "",
    rule_column: str = "",
    tolerance: int | str = 0,
    count_all: bool = False,
    **options: object,
) -> SuiteResult:
    """Test the matches that are `given`, or those of `pattern` in the given notes, against the suite at `path`.

    `given` and `options` are what `read_matches` takes, or `Document`s and `Match`es. A suite with notes needs none
    for a pattern. For a study's suite, `pattern` maps titles to regexes, or the field `rule_column` names each match's
    rule, or `rule` picks one. `tolerance` is the regressions that each check may have: 2, say, or "1%".
    A pattern searches only the suite's notes, unless it is to `count_all` its matches.
    Raises `InputError` if a note of the suite is missing or has changed.
    """
    suite, limit = read_suite(path), Tolerance.parse(tolerance)
    if options.get("skip_bad_rows"):
        raise InputError(
            advice(
                "A row that is skipped could be a regression. Mend the rows, and leave out <skip_bad_rows>."
            ),
            code=Code.BAD_OPTION,
        )
    titles = [_title_in(suite, rule)] if rule else sorted(suite.rules)
    if given is None:
        if not (suite.texts and pattern is not None):
            raise InputError(
                "Give the notes and a regex, or the pipeline's output. Only a suite with notes can do without."
            )
        given = suite.documents
    gathered = Gathered(suite, titles)
    if pattern is None:
        gathered.read(given, rule_column, options)
    else:
        if isinstance(engines := options.get("engine"), Mapping):
            options["engine"] = _by_title(engines, titles)
        gathered.search(given, _patterns(pattern, titles), count_all, options)
    gathered.check_complete(path, pattern is not None or options.get("notes") is not None)
    counts = {title: gathered.counts[title] for title in titles if count_all or pattern is None}
    runs = [_RuleRun(suite, Path(path), title, gathered) for title in titles]
    found = {key: now for run in runs for key, now in run.found.items()}
    accepted = replace(
        suite,
        rules={**suite.rules, **counts},
        cases=[case._replace(found=found.get(case.key, case.found)) for case in suite.cases],
        spans={**suite.spans, **{key: spans for run in runs for key, spans in run.spans.items()}},
    )
    return SuiteResult(Path(path), [run.result(limit, counts) for run in runs], accepted)


def assert_no_regression(
    path: str | os.PathLike[str],
    given: object = None,
    pattern: str | Mapping[str, str] | None = None,
    *,
    show_text: bool = False,
    **options: object,
) -> SuiteResult:
    """`run_suite` for a test: a regression raises `AssertionError`. Only with `show_text` does that quote the notes."""
    __tracebackhide__ = True  # or pytest would print the arguments, which may be notes
    try:
        with quoting(show_text):
            result = run_suite(path, given, pattern, **options)  # type: ignore[arg-type]
    except InputError as error:
        raise error.with_traceback(None) from None
    if not result.passed:
        raise AssertionError(as_text(result, show_text))
    return result


class _RuleRun:
    def __init__(self, suite: Suite, path: Path, title: str, gathered: Gathered) -> None:
        self._suite, self._path, self._title, self._gathered = suite, path, title, gathered
        self.found: dict[tuple[str, ...], Found] = {}
        self.spans: dict[tuple[str, str], str] = {}
        self._guarded: Counter[Check] = Counter()
        self._worse: list[Change] = []
        self._better: list[Change] = []
        self._new: list[Match] = []
        by_note = defaultdict[str, list[SealedCase]](list)
        for line in suite.cases:
            if line.rule == title:
                by_note[line.note].append(line)
        for note, lines in by_note.items():
            self._run(note, lines)

    def result(self, tolerance: Tolerance, counts: Mapping[str, int]) -> RuleResult:
        return RuleResult(
            self._title,
            {check: self._guarded[check] for check in CHECKS},
            {check: tolerance.allowed(self._guarded[check]) for check in CHECKS},
            self._worse,
            self._better,
            self._new,
            len(self.spans),
            counts.get(self._title),
            self._suite.rules[self._title],
        )

    def _run(self, note: str, lines: Sequence[SealedCase]) -> None:
        seal, cases = self._gathered.seals[note], [self._opened(line) for line in lines]
        matches, accepted = (
            NoteMatches(self._gathered.matches(self._title, note), cases),
            self._accepted(note),
        )
        for line, case in zip(lines, cases, strict=True):
            if (now := matches.found(case)) is None:
                continue
            before = _found_by(accepted, case, cases) if line.found == "unknown" else line.found
            check: Check = "value" if case.field else "nok" if case.answer == "nok" else "ok"
            self._guarded[check] += before != ("yes" if case.answer == "nok" else "no")
            self.found[line.key] = now
            if gain := case.gain(before, now):
                judged = Match("", self._gathered.ids[seal.text], seal.text, *case.span)
                change = Change(check, line.line, _what(case, now, gain), judged, _detail(case, now, matches))
                (self._better if gain > 0 else self._worse).append(change)
        self._new += (match for match in matches.unjudged() if (match.start, match.end) not in accepted)
        self.spans[self._title, note] = seal.seal_spans(matches.at)

    def _accepted(self, note: str) -> set[Offsets]:
        try:
            return self._gathered.seals[note].open_spans(self._suite.spans.get((self._title, note), ""))
        except ValueError:
            raise damaged(
                self._path, 0, f"the spans of the note {note} are damaged. Restore the file."
            ) from None

    def _opened(self, line: SealedCase) -> Case:
        try:
            span, values = self._gathered.seals[line.note].open_case(line.sealed)
        except ValueError:
            raise damaged(self._path, line.line) from None
        if line.field and line.field not in values:
            raise damaged(self._path, line.line)
        return Case(*span, line.answer, line.field, values)


def _found_by(spans: Iterable[Offsets], case: Case, cases: Sequence[Case]) -> Found:
    """Their values are not known, and are taken to be those that were judged."""
    bare = [replace(one, values={}) for one in cases]
    return (
        NoteMatches((Match("", "", "", *span) for span in spans), bare).found(replace(case, values={}))
        or "no"
    )


def _what(case: Case, now: Found, gain: int) -> str:
    if case.field:
        return f"{quote(case.field)} {'changed' if gain < 0 else 'now right' if case.answer == 'ok' else 'mended'}"
    return _WHAT[case.answer, now]


def _detail(case: Case, now: Found, matches: NoteMatches) -> str:
    near = matches.near(case)
    if case.field:
        value = case.values[case.field]
        judged = ("yes" if value else "no") if isinstance(value, bool) else quote(value)
        verdict = "right" if case.answer == "ok" else "wrong"
        return f"now {quote(attribute_of(near[0], case.field))}; {judged} was judged {verdict}"
    return f"now {listing(match.matched for match in near)}" if now == "partly" else ""


def _title_in(suite: Suite, rule: str) -> str:
    for title in suite.rules:
        if title.casefold() == rule_title(rule).casefold():
            return title
    raise InputError(
        f"The suite has no rule {quote(rule)}. It has {listing(suite.rules)}.",
        code=Code.NO_SUCH_RULE,
        option="rule",
    )


def _patterns(pattern: str | Mapping[str, str], titles: Sequence[str]) -> dict[str, str]:
    if not isinstance(pattern, Mapping):
        if len(titles) > 1:
            raise InputError(
                f"The suite has several rules: {listing(titles)}. "
                + advice("Say whose regex this is with <rule>, or give each rule its own."),
                code=Code.CHOICE_NEEDED,
            )
        return {titles[0]: pattern}
    given = _by_title(pattern, titles)
    if lacking := [title for title in titles if title not in given]:
        raise InputError(
            f"There is no regex for the suite's {listing(lacking)}. "
            + advice("Add it, or test one rule with <rule>."),
            code=Code.CHOICE_NEEDED,
        )
    return given


def _by_title(typed: Mapping[str, str], titles: Sequence[str]) -> dict[str, str]:
    given = {rule_title(title).casefold(): one for title, one in typed.items()}
    return {title: given[title.casefold()] for title in titles if title.casefold() in given}
