"""A suite and its file: JSON Lines in a fixed order, so that a diff shows just the cases that changed."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Document
from pattern_examiner.core.private_files import write_private
from pattern_examiner.core.quoting import listing
from pattern_examiner.core.wording import advice
from pattern_examiner.suites.cases import Answer, Found

FORMAT = 1
_MARK, _END = "pattern_examiner_suite", {"end": True}
_PATIENT_DATA = "PATIENT DATA. This file holds whole clinical notes. Keep it only where those may be kept."
_RESTORE = "Restore the file from git, or delete it and export it again."


class SealedCase(NamedTuple):
    """One line."""

    rule: str
    note: str
    answer: Answer
    found: Found | Literal["unknown"]
    """By the rule as it was last accepted."""
    sealed: str
    field: str = ""
    context: str = ""
    """For people to read, in a suite with notes."""
    line: int = 0

    @property
    def key(self) -> tuple[str, ...]:
        return self.rule, self.note, self.sealed, self.answer, self.field


@dataclass(frozen=True, repr=False)
class Suite:
    """Notes go by their `Seal`'s name."""

    rules: Mapping[str, int]
    """By title, how many matches the rule had in all its notes."""
    cases: Sequence[SealedCase]
    spans: Mapping[tuple[str, str], str]
    """By rule and note, the sealed spans of all its matches as they were last accepted."""
    key_note: str = ""
    """Empty if no note is short."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """Only in a suite with notes."""

    @property
    def documents(self) -> list[Document]:
        """The notes that it carries, for a pipeline to run on."""
        return [Document(name, text) for name, text in sorted(self.texts.items())]

    def after(self, earlier: "Suite", drop: bool = False) -> "Suite":
        """This export in the place of an `earlier` file. What was accepted there stays accepted.

        Raises `InputError` if one of that file's notes would be tested no more, unless it may `drop` those.
        """
        known, mine = ({(case.rule, case.note) for case in one.cases} for one in (earlier, self))
        if (lost := known - mine) and not drop:
            rules = listing(sorted({rule for rule, _ in lost}))
            raise InputError(
                f"this export lacks {len(lost):,} of the file's labelled notes, for {rules}. "
                "So it is when notes were deleted, the guideline changed, or the file is another rule's or a study's. "
                + advice("Choose another file, or let their cases go with <drop>.")
            )
        found, cases = {case.key: case.found for case in earlier.cases}, []
        for case in self.cases:
            key = case.rule, case.note
            # The rule may have changed since the dataset was made. Only the note can tell what it was accepted to find.
            is_stale = (
                key in known and not case.field and earlier.spans.get(key, "") != self.spans.get(key, "")
            )
            cases.append(case._replace(found=found.get(case.key, "unknown" if is_stale else case.found)))
        return replace(
            self,
            rules={title: earlier.rules.get(title, count) for title, count in self.rules.items()},
            cases=cases,
            spans={key: (earlier if key in known else self).spans.get(key, "") for key in mine},
        )

    def dumps(self) -> str:
        header = {_MARK: FORMAT, "warning": _PATIENT_DATA if self.texts else "", "key_note": self.key_note}
        lines: list[Mapping[str, object]] = [
            header,
            *({"rule": title, "matches": count} for title, count in sorted(self.rules.items())),
            *(case._asdict() | {"line": ""} for case in sorted(self.cases, key=lambda case: case.key)),
            *(
                {"rule": rule, "note": note, "spans": spans}
                for (rule, note), spans in sorted(self.spans.items())
                if spans
            ),
            *({"note": name, "text": text} for name, text in sorted(self.texts.items())),
            _END,
        ]
        said = ({name: value for name, value in line.items() if value != ""} for line in lines)
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in said)

    def save(self, path: Path) -> None:
        """Only its owner can open a suite with notes."""
        write_private(path, self.dumps())
        if not self.texts and path.is_file():
            path.chmod(0o644)


def read_suite(path: str | os.PathLike[str]) -> Suite:
    """Raises `InputError` for a file that is missing, damaged or no suite."""
    try:
        with open(path, encoding="utf-8-sig") as lines:
            return parse_suite(lines, path)
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not text in UTF-8"
        raise InputError(
            f"the suite cannot be read: {cause}. It is the file that `suite export` wrote.",
            code=Code.UNREADABLE_FILE,
            file=path,
        ) from None


def parse_suite(lines: Iterable[str], path: object = "") -> Suite:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    header = _header(next(numbered, (0, ""))[1], path)
    rules: dict[str, int] = {}
    cases: dict[tuple[str, ...], SealedCase] = {}
    spans: dict[tuple[str, str], str] = {}
    has_end = False
    texts: dict[str, str] = {}
    for number, line in numbered:
        match _parsed(line):
            case {"rule": str(rule), "matches": int(count)}:
                rules[rule] = count
            case {"rule": str(rule), "note": str(note), "spans": str(sealed)}:
                spans[rule, note] = sealed
            case {"end": True}:
                has_end = True
            case {"note": str(note), "text": str(text)}:
                texts[note] = text
            case {
                "rule": str(rule),
                "note": str(note),
                "sealed": str(sealed),
                "answer": answer,
                "found": found,
                **more,
            } if answer in get_args(Answer) and found in (*get_args(Found), "unknown"):
                name, context = str(more.get("field", "")), str(more.get("context", ""))
                case = SealedCase(rule, note, answer, found, sealed, name, context, number)
                if cases.setdefault(case.key, case).found != found:
                    fault = (
                        f"the case is also in line {cases[case.key].line}, which differs. Keep one of them."
                    )
                    raise damaged(path, number, fault)
            case _ if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
                raise damaged(
                    path, number, "git left a conflict here. Take either side, and run the test again."
                )
            case _:
                raise damaged(path, number)
    if not (cases and has_end):
        raise damaged(path, 0, f"the suite {'is cut short' if cases else 'has no case'}. {_RESTORE}")
    counts = {case.rule: rules.get(case.rule, 0) for case in cases.values()}
    return Suite(counts, list(cases.values()), spans, str(header.get("key_note", "")), texts)


def damaged(path: object, line: int, fault: str = f"the line is damaged. {_RESTORE}") -> InputError:
    return InputError(fault, code=Code.UNREADABLE_FILE, file=path, place=f"line {line}" if line else "")


def _header(line: str, path: object) -> Mapping[str, object]:
    header = _parsed(line)
    if not isinstance(header, dict) or _MARK not in header:
        raise damaged(path, 0, "this is not a suite, which is the file that `suite export` writes.")
    if header[_MARK] != FORMAT:
        raise damaged(path, 0, "a later release wrote this suite. Upgrade PatternExaminer.")
    return header


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
