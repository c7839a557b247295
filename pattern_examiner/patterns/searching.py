"""Running the user's regex over notes."""

import re
from collections.abc import Iterable, Iterator, Mapping

import regex

from pattern_examiner.core import limits
from pattern_examiner.core.diskmap import DiskMap
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.ids import numbered, span_id
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.quoting import quote
from pattern_examiner.patterns.compiling import (
    MATCHES_NOTHING,
    Pattern,
    compile_pattern,
)

RUNAWAY_ADVICE = (
    "Repeats that can match the same text in many ways, such as (a|aa)+ or .*.*, are the usual "
    "cause. Make them exclude each other, or bound them: .{0,40}."
)


def find_matches(documents: Iterable[Document], pattern: str) -> Iterator[Match]:
    """The regex's matches in each document, in order.

    Matching is in Unicode. A group named `match` narrows the span, and the other named groups become
    `Match.extracted`. An empty span is no match. Raises `InputError` for a bad or a runaway regex.
    """
    compiled = compile_pattern(pattern)
    return (match for document in documents for match in search(document, compiled, {}))


def search(document: Document, pattern: Pattern, metadata: Mapping[str, str]) -> list[Match]:
    """One document's matches, which all carry `metadata`."""
    if pattern.pattern == MATCHES_NOTHING:
        return []
    matches = []
    seen: DiskMap[int] = DiskMap()
    for hit in _hits(document, pattern):
        start, end = hit.span("match" if "match" in pattern.groupindex else 0)
        if start < end:
            match_id = numbered(span_id(document.id, start, end), seen)
            matches.append(
                Match(match_id, document.id, document.text, start, end, extracted_by(hit), metadata)
            )
    return matches


def count_matches(document: Document, pattern: Pattern) -> int:
    """How many `search` would give, in much less time."""
    group = "match" if "match" in pattern.groupindex else 0
    return sum(hit.start(group) < hit.end(group) for hit in _hits(document, pattern))


def _hits(document: Document, pattern: Pattern) -> list[regex.Match[str]]:
    seconds = limits.REGEX_SECONDS + limits.REGEX_SECONDS_PER_CHARACTER * len(document.text)
    try:
        return list(pattern.finditer(document.text, timeout=seconds))
    except (TimeoutError, MemoryError):
        raise InputError(
            f"The pattern was stopped on the note {quote(document.id)}, where it may run for {seconds:.0f} s. "
            + RUNAWAY_ADVICE,
            code=Code.BAD_PATTERN,
            option="pattern",
        ) from None


def extracted_by(hit: regex.Match[str] | re.Match[str]) -> dict[str, str]:
    """The named groups that took part, but for the one that narrows the span."""
    return {name: value for name, value in hit.groupdict().items() if value and name != "match"}
