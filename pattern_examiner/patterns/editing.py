"""Which matches come and go when a regex changes."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import regex

from pattern_examiner.comparison import same_values
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.patterns.compiling import compile_pattern
from pattern_examiner.patterns.searching import RUNAWAY_ADVICE, extracted_by

Values: TypeAlias = frozenset[tuple[str, str]]
Place: TypeAlias = tuple[int, int, Values]
"""A match within its document: its start, its end, and what was extracted."""

NO_VALUES: Values = frozenset()
NOTE_SECONDS = 1.0
SECONDS_PER_CHARACTER = 2e-6
EXAMPLES = 30

_PIECE = regex.compile(r"\d+(?:[.,]\d+)*|[\p{L}\p{M}]+|\S")

T = TypeVar("T", bound=str)


@dataclass
class Difference:
    """A new regex's matches against the old ones, in the documents that were searched."""

    searched: int = 0
    kept: int = 0
    renamed: int = 0
    """Those of the kept whose values have other names."""
    removed: list[int] = field(default_factory=list)
    """The indices of the old matches that go."""
    added: int = 0
    examples: list[tuple[str, Place]] = field(default_factory=list, repr=False)
    """The first that come, and all watched ones that do, with their documents' ids."""


def holds_with_values(said: str, span: str, values: Iterable[str]) -> bool:
    """Whether an answer for a span alone, as for a miss, holds for a match that takes these values from it.

    No value mends a wrong span. An OK covers the whole words and numbers that its reviewer saw highlighted, but not
    the 1 of 10, the 2 of 2.5, or a value from beside the span.
    """
    cuts = {0, len(span)} | {end for piece in _PIECE.finditer(span) for end in piece.span()}
    return said != "ok" or all(
        any(span.startswith(value, at) and at + len(value) in cuts for at in cuts) for value in values
    )


def answer_for(known: Mapping[tuple[str, Place], T], document_id: str, text: str, place: Place) -> T | None:
    """That for the match itself, or else one for its span alone that holds for it."""
    start, end, values = place
    alone = known.get((document_id, (start, end, NO_VALUES)))
    holds = alone and holds_with_values(alone, text[start:end], dict(values).values())
    return known.get((document_id, place)) or (alone if holds else None)


def compare_pattern(
    pattern: str,
    documents: Iterable[tuple[str, str, Mapping[Place, int]]],
    seconds: float,
    watched: Mapping[tuple[str, Place], str] | None = None,
) -> Difference:
    """Search documents until `seconds` have passed. Each is an id, a text, and the indices of its old matches.

    Raises `InputError` for a bad regex, and for one that runs away on a note. Other threads go on meanwhile.
    """
    compiled, found = compile_pattern(pattern), Difference()
    group, has_values = (
        "match" if "match" in compiled.groupindex else 0,
        bool(compiled.groupindex.keys() - {"match"}),
    )
    give_up = time.monotonic() + seconds
    for document_id, text, old in documents:
        if time.monotonic() > give_up:
            break
        left = dict(old)
        spans = {place[:2]: place for place in left} if has_values else {}
        try:
            for hit in compiled.finditer(text, timeout=NOTE_SECONDS + SECONDS_PER_CHARACTER * len(text)):
                start, end = hit.span(group)
                if start >= end:
                    continue
                place = (start, end, frozenset(extracted_by(hit).items()) if has_values else NO_VALUES)
                if left.pop(place, None) is not None:
                    found.kept += 1
                    continue
                same = spans.get((start, end))
                if same in left and same and same_values(dict(same[2]), dict(place[2])):
                    del left[same]
                    found.kept, found.renamed = found.kept + 1, found.renamed + 1
                    continue
                found.added += 1
                if found.added <= EXAMPLES or (
                    watched and answer_for(watched, document_id, text, place) is not None
                ):
                    found.examples.append((document_id, place))
        except (TimeoutError, MemoryError):
            raise InputError(
                f"The pattern ran away on the note {document_id[:50]!r}, and was stopped. {RUNAWAY_ADVICE}",
                code=Code.BAD_PATTERN,
                option="pattern",
            ) from None
        found.removed += left.values()
        found.searched += 1
    return found
