"""From labelled notes to a suite."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Match
from pattern_examiner.core.wording import advice
from pattern_examiner.suites.cases import Case, NoteMatches
from pattern_examiner.suites.sealing import LEAST_KEY_NOTE, SHORT, Seal, unix_match, unix_span, unix_text
from pattern_examiner.suites.suite import SealedCase, Suite
from pattern_examiner.suites.wording import in_context


@dataclass(frozen=True)
class LabelledNote:
    """A note's cases for one rule, and all that the rule finds in it."""

    rule: str
    text: str = field(repr=False)
    cases: Sequence[Case]
    matches: Sequence[Match]


class CheckedValue(NamedTuple):
    """What a reviewer said of a field: its true value, or only that the given one is not."""

    value: str | bool
    is_true: bool


def cases_of_label(
    start: int, end: int, ok: bool, extracted: Mapping[str, str], checks: Mapping[str, CheckedValue] = {}
) -> list[Case]:
    """OK vouches for what was extracted too, but for the fields that have `checks`."""
    if not ok:
        return [Case(start, end, "nok", values=extracted)]
    fields = {**{name: CheckedValue(value, True) for name, value in extracted.items()}, **checks}
    return [
        Case(start, end, "ok"),
        *(
            Case(start, end, "ok" if one.is_true else "nok", name, {name: one.value})
            for name, one in fields.items()
        ),
    ]


def make_suite(
    notes: Iterable[LabelledNote], match_counts: Mapping[str, int], with_notes: bool = False
) -> Suite:
    """Give the notes in the order of their first labels. Later labels then leave the earlier lines as they are."""
    cases, matches = (
        defaultdict[tuple[str, str], list[Case]](list),
        defaultdict[tuple[str, str], list[Match]](list),
    )
    as_written: dict[str, str] = {}
    for note in notes:  # notes with the same text become one
        key = note.rule, unix_text(note.text)
        as_written.setdefault(key[1], note.text)
        for case in note.cases:
            start, end = unix_span(note.text, *case.span)
            cases[key].append(replace(case, start=start, end=end))
        matches[key] += map(unix_match, note.matches)
    agreed = {key: own for key in cases if (own := _agreed(cases[key]))}
    if not agreed:
        raise InputError(
            "Nothing has a label or a marked miss yet, so there is nothing to test. Label some matches first."
        )
    texts = list(dict.fromkeys(text for _, text in agreed))
    key_note = _key_note(texts, with_notes)
    seals = {text: key_note if key_note and text == key_note.text else Seal(text, key_note) for text in texts}
    lines, spans = {}, {}
    for (rule, text), own in agreed.items():
        seal, found = seals[text], NoteMatches(matches[rule, text], own)
        spans[rule, seal.name] = seal.seal_spans(found.at)
        for case in own:
            sealed, context = (
                seal.seal_case(case.span, case.values),
                _context(text, case) if with_notes else "",
            )
            line = SealedCase(
                rule, seal.name, case.answer, found.found(case) or "no", sealed, case.field, context
            )
            lines[line.key] = line
    return Suite(
        {rule: match_counts[rule] for rule, _ in agreed},
        list(lines.values()),
        spans,
        key_note.name if key_note else "",
        {seal.name: as_written[text] for text, seal in seals.items() if with_notes},
    )


def _agreed(cases: Sequence[Case]) -> list[Case]:
    """Without those that contradict each other, as the labels of two copies of a note may."""
    at = defaultdict[tuple[int, int], list[Case]](list)
    for case in cases:
        at[case.span].append(case)
    kept = []
    for own in at.values():
        ok = [case for case in own if case.answer == "ok"]
        right = {item for case in ok for item in case.values.items()}
        if not (ok and any(case.answer == "nok" and right.issuperset(case.values.items()) for case in own)):
            kept += [case for case in own if not (ok and case.answer == "missed")]
    return kept


def _key_note(texts: Sequence[str], with_notes: bool) -> Seal | None:
    if all(len(text) >= SHORT for text in texts):
        return None
    text = max(texts, key=lambda one: min(len(one), SHORT))
    if len(text) < LEAST_KEY_NOTE and not with_notes:
        raise InputError(
            f"Every labelled note has under {LEAST_KEY_NOTE} characters, so a suite could not keep them from being "
            "guessed. " + advice("Import whole notes or, where notes may be kept, use <with_notes>.")
        )
    return Seal(text)


def _context(text: str, case: Case) -> str:
    value = f" ({case.field}: {case.values[case.field]})" if case.field else ""
    return in_context(text, case.start, case.end) + value
