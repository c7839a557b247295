"""A field of scores or guesses, as numbers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite, nan

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Match
from pattern_examiner.core.quoting import listing
from pattern_examiner.formats.io.rows import field_name
from pattern_examiner.formats.records.answers import is_an_answer, is_answered, parse_answer
from pattern_examiner.formats.records.no_value import NO_VALUE

_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?(%?)", re.ASCII | re.IGNORECASE)
_BLANKS = {"none", "n/a", *map(str.lower, NO_VALUE)}


def read_hints(matches: Sequence[Match], *fields: str) -> dict[str, list[float]]:
    """Some fields of the matches' metadata, by name, as the `hints` of an audit.

    A field holds numbers on any scale, or answers such as yes and no, which become 1 and 0. A blank becomes NaN.
    """
    known = {name for match in matches for name in match.metadata}
    return {
        field: hint_scores(field, ((match.id, match.metadata) for match in matches))
        for field in (find_field(typed, known) for typed in fields)
    }


def find_field(typed: str, known: Iterable[str]) -> str:
    """A client's metadata keeps its names as they are written, and a table's columns do not."""
    known = sorted(known)
    if (field := typed if typed in known else field_name(typed)) not in known:
        raise InputError(
            f"The matches have no field {typed[:100]!r} for a hint. They have: {listing(known)}.",
            code=Code.MISSING_COLUMN,
        )
    return field


def hint_scores(field: str, matches: Iterable[tuple[str, Mapping[str, object]]]) -> list[float]:
    """From each match's id and metadata. No error quotes a value, since a wrongly chosen field may hold a note."""

    def score(match_id: str, metadata: Mapping[str, object]) -> float:
        if (value := _score(str(metadata.get(field, "")).strip())) is None:
            raise InputError(
                f"Match {match_id[:100]!r}, field {field!r}: a hint must be a number, OK (or yes, true), "
                "NOK (or no, false) or blank."
            )
        return value

    return [score(*match) for match in matches]


def _score(text: str) -> float | None:
    if number := _NUMBER.fullmatch(text.replace("−", "-")):
        value = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        return value if isfinite(value) else None
    if text.lower() in _BLANKS or not is_answered(text):
        return nan
    if not is_an_answer(text):
        return None
    return nan if (ok := parse_answer(text)) is None else float(ok)
