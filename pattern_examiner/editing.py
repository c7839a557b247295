"""Which matches come and go when a regex changes."""

import time
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from pattern_examiner.errors import InputError
from pattern_examiner.formats.patterns import RUNAWAY_ADVICE, compile_pattern, extracted_by

Values: TypeAlias = frozenset[tuple[str, str]]
Place: TypeAlias = tuple[int, int, Values]
"""A match within its document: its start, its end, and what was extracted."""

NO_VALUES: Values = frozenset()
NOTE_SECONDS = 1.0
SECONDS_PER_CHARACTER = 2e-6
EXAMPLES = 30


@dataclass
class Difference:
    """A new regex's matches against the old ones, in the documents that were searched."""

    searched: int = 0
    kept: int = 0
    removed: list[int] = field(default_factory=list)
    """The indices of the old matches that go."""
    added: int = 0
    examples: list[tuple[str, Place]] = field(default_factory=list, repr=False)
    """The first that come, and all watched ones that do, with their documents' ids."""


def compare_pattern(
    pattern: str,
    documents: Iterable[tuple[str, str]],
    old: Mapping[str, Mapping[Place, int]],
    seconds: float,
    watched: Container[tuple[str, Place]] = (),
) -> Difference:
    """Search (id, text) pairs until `seconds` have passed. `old` has each document's matches and their indices.

    Raises `InputError` for a bad regex, and for one that runs away on a note. Other threads go on meanwhile.
    """
    compiled, found = compile_pattern(pattern, "The pattern"), Difference()
    group, has_values = (
        "match" if "match" in compiled.groupindex else 0,
        bool(compiled.groupindex.keys() - {"match"}),
    )
    give_up = time.monotonic() + seconds
    for document_id, text in documents:
        if time.monotonic() > give_up:
            break
        left = dict(old.get(document_id, ()))
        try:
            for hit in compiled.finditer(text, timeout=NOTE_SECONDS + SECONDS_PER_CHARACTER * len(text)):
                start, end = hit.span(group)
                if start >= end:
                    continue
                place = (start, end, frozenset(extracted_by(hit).items()) if has_values else NO_VALUES)
                if left.pop(place, None) is not None:
                    found.kept += 1
                    continue
                found.added += 1
                if found.added <= EXAMPLES or (document_id, place) in watched:
                    found.examples.append((document_id, place))
        except (TimeoutError, MemoryError):
            raise InputError(
                f"The pattern ran away on the note {document_id[:50]!r}, and was stopped. {RUNAWAY_ADVICE}"
            ) from None
        found.removed += left.values()
        found.searched += 1
    return found
