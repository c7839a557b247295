"""Checks that a report's figures follow from the evidence inside it, and that nothing in it was changed."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.quoting import quote
from pattern_examiner.formats.io.source import unreadable
from pattern_examiner.report.computation import METHODS
from pattern_examiner.report.digests import digests, page_digest
from pattern_examiner.report.document import FORMAT, FORMAT_VERSION, Report
from pattern_examiner.report.marks import Embedded, extract, find_marks, look_up
from pattern_examiner.report.study import document as study
from pattern_examiner.report.styles import STYLES

MAX_CHARACTERS = 200_000_000
TOLERANCE = 1e-9
"""Machines differ in the last digits of a sum or a logarithm."""

_DIGESTED = {
    "evidence": "A label, a ledger or another part of the evidence",
    "wording": "The time, the software's name, a signer, the limits or the methods paragraph",
}


class _Format(NamedTuple):
    version: int
    report: type[Report | study.StudyReport]
    methods: Mapping[str, Callable[[Any], BaseModel]]


_FORMATS = {
    FORMAT: _Format(FORMAT_VERSION, Report, METHODS),
    study.FORMAT: _Format(study.FORMAT_VERSION, study.StudyReport, study.METHODS),
}


def verify_report(path: str | os.PathLike[str]) -> list[str]:
    """A sentence for each thing in an HTML or JSON report that differs from what its evidence gives.

    Empty if the report verifies. Raises `InputError` if it is no report, is damaged, or is too new.
    """
    text = _read(Path(path))
    page = extract(text)
    stated = _parse(path, page.json if page else text)
    kind = _FORMATS[stated["format"]]
    try:
        report = kind.report.model_validate(stated)
        figures = kind.methods[report.method](report.evidence).model_dump(mode="json")
    except ValidationError as error:
        fault = error.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    except (ValueError, LookupError, OverflowError) as error:
        raise _damaged(path, str(error)) from None
    recomputed = {**stated, "figures": figures, "digests": digests(stated)}
    return [
        *_changed_parts(report.digests, recomputed["digests"]),
        *_differences("figures", stated["figures"], figures, report.format_version < kind.version),
        *(_page_differences(page, stated, recomputed) if page else ()),
    ]


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:  # text mode turns CRLF into LF
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    except UnicodeError:
        raise _no_report(path, "it is not UTF-8 text") from None
    if len(text) > MAX_CHARACTERS:
        raise _no_report(path, f"it is longer than {MAX_CHARACTERS:,} characters")
    return text


def _parse(path: object, text: str) -> dict[str, Any]:
    try:
        stated = json.loads(text)
    except (ValueError, RecursionError):
        raise _no_report(path, "it holds no report's JSON, or that is damaged or cut short") from None
    if not isinstance(stated, dict) or (kind := _FORMATS.get(str(stated.get("format")))) is None:
        raise _no_report(path, f"its JSON does not have the format {FORMAT!r}")
    number, method = stated.get("format_version"), stated.get("method")
    if type(number) is not int or number < 1 or not isinstance(method, str):
        raise _damaged(path, "it names no format version or no method")
    if number > kind.version or method not in kind.methods:
        raise InputError(
            f"{path}: the report has format version {number} and the method {quote(method)}, but this release reads "
            f"up to version {kind.version} and knows {', '.join(kind.methods)}. Verify it with a newer PatternExaminer."
        )
    return stated


def _changed_parts(stated: Mapping[str, str], recomputed: Mapping[str, str]) -> Iterator[str]:
    for name, part in _DIGESTED.items():
        if stated.get(name) != recomputed[name]:
            yield (
                f"{part} was changed: the {name} digest is stated as {_shown(stated.get(name))}, "
                f"but recomputed as {_shown(recomputed[name])}."
            )


def _differences(name: str, stated: Any, recomputed: Any, is_older: bool) -> Iterator[str]:
    """An older format lacks some figures. That it has all of its own was checked when it was read."""
    if isinstance(stated, dict) and isinstance(recomputed, dict):
        for key in recomputed:
            if key in stated or not is_older:
                yield from _differences(f"{name}.{key}", stated.get(key), recomputed[key], is_older)
    elif isinstance(stated, list) and isinstance(recomputed, list):
        yield from _differences(f"The length of {name}", len(stated), len(recomputed), is_older)
        for place, (one, other) in enumerate(zip(stated, recomputed, strict=False)):
            label = quote(other["name"]) if isinstance(other, dict) and "name" in other else place
            yield from _differences(f"{name}[{label}]", one, other, is_older)
    elif stated != recomputed and not (
        isinstance(stated, float)
        and isinstance(recomputed, float)
        and isclose(stated, recomputed, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    ):
        yield f"{name} is stated as {_shown(stated)}, but recomputed as {_shown(recomputed)}."


def _page_differences(page: Embedded, stated: dict[str, Any], recomputed: dict[str, Any]) -> Iterator[str]:
    for path, style, shown in dict.fromkeys(find_marks(page.visible)):
        # A figure that the page and the JSON both misstate has been named already.
        written = [_write(report, path, style) for report in (stated, recomputed)]
        if shown.split() not in [text.split() for text in written if text is not None]:
            yield f"{path} is shown on the page as {_shown(shown)}, but recomputed as {_shown(written[1])}."
    if (digest := page_digest(page.visible)) != page.digest:
        yield (
            f"The visible page was changed: its digest is stated as {_shown(page.digest)}, "
            f"but recomputed as {_shown(digest)}."
        )


def _write(report: dict[str, Any], path: str, style: str) -> str | None:
    with suppress(LookupError, TypeError, ValueError, ArithmeticError):  # an edited mark may name anything
        return STYLES[style](look_up(report, path))
    return None


def _shown(value: object) -> str:
    return quote(value, 64) if isinstance(value, str) else json.dumps(value)


def _no_report(path: object, cause: str) -> InputError:
    return InputError(
        f"{path}: this is not a report: {cause}. Pass the .html or .json file as it was written."
    )


def _damaged(path: object, cause: str) -> InputError:
    return InputError(f"{path}: the report is damaged ({cause.rstrip('.')}). Get another copy of it.")
