"""Running the user's regex over notes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

import regex

from pattern_examiner.errors import InputError
from pattern_examiner.formats import limits
from pattern_examiner.formats.ids import numbered, span_id
from pattern_examiner.formats.rows import quote
from pattern_examiner.matches import Document, Match

Pattern: TypeAlias = regex.Pattern[str]


def find_matches(documents: Iterable[Document], pattern: str) -> Iterator[Match]:
    """The regex's matches in each document, in order.

    Matching is in Unicode. A group named `match` narrows the span, and the other named groups become
    `Match.extracted`. An empty span is no match. Raises `InputError` for a bad or a runaway regex.
    """
    compiled = compile_pattern(pattern)
    return (match for document in documents for match in search(document, compiled, {}))


def compile_pattern(pattern: str, called: str = "--pattern") -> Pattern:
    """The user's regex, or an `InputError` that says where it is wrong."""
    if not pattern:
        raise InputError(rf"{called} is empty. Give a regex, such as '\d+/\d+'.")
    try:
        return regex.compile(pattern)
    # Beside its own error, the package lets these out for clashing flags, huge counts and deep nesting.
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{called} '{pattern}' is not a valid regex: {error}. "
            r"To match one of ( ) [ ] { } + * ? \ itself, put a backslash before it."
        ) from None


def search(document: Document, pattern: Pattern, metadata: Mapping[str, str]) -> list[Match]:
    """One document's matches, which all carry `metadata`."""
    seconds = limits.REGEX_SECONDS + limits.REGEX_SECONDS_PER_CHARACTER * len(document.text)
    try:
        hits = list(pattern.finditer(document.text, timeout=seconds))
    except (TimeoutError, MemoryError):
        raise InputError(
            f"--pattern was stopped on the note {quote(document.id)}, where it may run for {seconds:.0f} s. "
            "Repeats that can match the same text in many ways, such as (a|aa)+ or .*.*, are the usual "
            "cause. Make them exclude each other, or bound them: .{0,40}."
        ) from None
    matches = []
    seen: Counter[str] = Counter()
    for hit in hits:
        start, end = hit.span("match" if "match" in pattern.groupindex else 0)
        if start < end:
            extracted = {name: value for name, value in hit.groupdict().items() if value and name != "match"}
            match_id = numbered(span_id(document.id, start, end), seen)
            matches.append(Match(match_id, document.id, document.text, start, end, extracted, metadata))
    return matches
