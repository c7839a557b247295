"""The stretch of a note that a question shows, in pieces."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias
from unicodedata import category

from pattern_examiner.core.tokens import written_tokens

Offsets: TypeAlias = tuple[int, int]

REACH = 300
"""In characters: the context on either side."""
OVERRUN = 60
"""Words this far past a passage have numbers too, since a mention that starts in it may end there."""


@dataclass(frozen=True)
class Piece:
    text: str = field(repr=False)
    is_context: bool = False
    """It lies outside the passage to read."""
    matched_by: tuple[str, ...] = ()
    """The keys of the rules whose matches cover it. The only rule has the key ""."""
    number: int | None = None
    """What to type to mark this word."""


def words_of(text: str, passage: Offsets, matches: Sequence[Offsets]) -> list[Offsets]:
    """The words that can be marked. One that a match or the passage covers in part is cut there."""
    start, end = passage
    stop = _word_end(text, end + OVERRUN)
    edges = {start, end, stop, *(edge for span in matches for edge in span if start < edge < stop)}
    return [word for stretch in pairwise(sorted(edges)) for word in _words(text, *stretch)]


def excerpt(
    text: str,
    focus: Offsets,
    matches: Mapping[str, Sequence[Offsets]],
    words: Sequence[Offsets] | None = None,
    *,
    whole: bool = False,
) -> list[Piece]:
    """The note around a match, or around a passage with its `words`, which are numbered from 1."""
    start, end = (0, len(text)) if whole else (max(focus[0] - REACH, 0), _word_end(text, focus[1] + REACH))
    near = [(key, a, b) for key, spans in matches.items() for a, b in spans if a < end and start < b]
    numbers = {word: number for number, word in enumerate(words or (), 1)}
    spans = (focus, *numbers, *((a, b) for _, a, b in near))
    edges = {start, end, *(edge for span in spans for edge in span if start < edge < end)}
    pieces = [
        Piece(
            text[a:b],
            words is not None and not focus[0] <= a < focus[1],
            tuple(dict.fromkeys(key for key, first, last in near if first <= a < last)),
            numbers.get((a, b)),
        )
        for a, b in pairwise(sorted(edges))
    ]
    if focus[0] == focus[1]:  # an empty match has nothing to highlight but its place
        pieces.insert(sum(edge < focus[0] for edge in edges), Piece("‸", matched_by=("",)))
    more = [Piece("…", is_context=True)]
    return more * (start > 0) + pieces + more * (end < len(text))


def _words(text: str, start: int, end: int) -> Iterator[Offsets]:
    for run in re.compile(r"\S+").finditer(text, start, end):
        place = run.start()
        for token in written_tokens(run[0]):
            place = text.index(token, place) + len(token)
            if not category(token[0]).startswith("P"):
                yield place - len(token), place


def _word_end(text: str, place: int) -> int:
    """The next space, unless that is far off."""
    space = re.compile(r"\s").search(text, place, place + 30)
    return space.start() if space else min(place + 30, len(text))
