"""Where in a passage the words are that a reviewer typed or pasted as missed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

import regex

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.quoting import quote
from pattern_examiner.formats.io.escaping import printable
from pattern_examiner.formats.records.no_value import NO_VALUE

NOTHING_MISSED = "nothing missed"
MOST_MENTIONS = 200

_NOTHING = frozenset(("nothingmissed", "nonemissed", "none", "nothing", "nil", "no", "n", "0"))
"""Folded. All but the first two could be a mention as well."""
_NO_WORDS = frozenset(("yes", "y", "x", "ok", "nok", "unsure", "n/a", "true", "false"))
"""Answers to some other question, which a passage may hold by chance."""

_PIECE = regex.compile(
    r"""\s*+(?:["“„«](?P<words>.+?)["”“»]\s*+(?P<number>\#\s*+[0-9]{1,4})?\s*+(?=[;；\n]|$)|(?P<bare>[^;；]+))""",
    regex.DOTALL,
)
_NUMBERED = regex.compile(r"(.*\S)\s*\#\s*([0-9]{1,4})", regex.DOTALL)
_MAY_SEPARATE = regex.compile(r"[\n，、]|(?<!\d),|,(?!\d)")
_UNSEEN = regex.compile(r"[\s\p{Cf}\p{Cc}\u2400-\u241f]+")
_ALIKE = str.maketrans(
    dict.fromkeys("‘’‚′`", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("‐‒–—−", "-") | {"⁄": "/"}
)
_INSIDE_WORD = regex.compile(r"(?<=\p{LC}\p{M}*)\p{LC}|(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_CONVERTED = regex.compile(r"[\d\s.,:/+eET%-]+|\d+[-. ]\p{L}{3,4}([-. ]\d+)?|\p{L}{3,4}[-. ]\d+|\#.*")

Offsets: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class PassageRow:
    """One passage to read."""

    key: str
    """What `read_answers` gives back for this row."""
    text: str = field(repr=False)
    """The note, or enough of it around the passage. All offsets are in this."""
    start: int
    end: int
    matches: Sequence[Offsets] = ()


class _Typed(NamedTuple):
    words: str
    quoted: bool
    number: int | None = None
    """Which of the same words in the passage, from 1."""


def find_mentions(row: PassageRow, cells: Sequence[str]) -> list[Offsets]:
    """The spans that a row's answer means, in order. Raises `InputError` unless it can mean only those.

    Letter case, spaces, Unicode forms and the shapes of quotes and dashes do not count.
    """
    text, pieces = _Text(row), _pieces(cells)
    for cell in cells:
        if cell in NO_VALUE and cell.isalpha() and text.free(text.places(_Typed(cell, False))):
            raise InputError(
                f"{quote(cell)} may be an empty cell or a word of the passage: clear it, or put it in quotes"
            )
    if len(pieces) == 1 and _says_nothing(pieces[0]):
        if "missed" not in _folded(words := pieces[0].words) and text.free(text.places(pieces[0])):
            raise InputError(
                f'{quote(words)} is also a word of the passage: write {NOTHING_MISSED}, or "{words}" in '
                "quotes if that is the mention"
            )
        return []
    typed = [one for piece in pieces for one in _mentions(text, piece)]
    times = Counter((_folded(one.words), one.number) for one in typed)
    spelled = {(_folded(one.words), one.number): one for one in typed}
    marks: list[Offsets] = []
    # In this order "aspirin 5 mg; aspirin" leaves only one place for the second.
    for key in sorted(times, key=lambda key: (key[1] is None, -len(key[0]))):
        marks += _spans(text, spelled[key], times[key], marks)
    return sorted(marks)


def count_mentions(cells: Sequence[str]) -> int:
    """How many an answer names, for a passage whose text is gone."""
    pieces = [one for one in _pieces(cells) if not _says_nothing(one)]
    return sum(1 if one.quoted else len(_parts(one)) for one in pieces)


class _Text:
    """A passage and its sides, folded for searching."""

    def __init__(self, row: PassageRow) -> None:
        self.row, self.folded = row, ""
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        for letter in regex.finditer(r"\X", row.text):
            if folded := _folded(letter[0]):
                self._starts[len(self.folded)] = letter.start()
                self.folded += folded
                self._ends[len(self.folded)] = letter.end()

    def anywhere(self, words: str) -> list[Offsets]:
        found = regex.finditer(regex.escape(_folded(words)), self.folded, overlapped=True)
        spans = (one.span() for one in found if one[0])
        return [(self._starts[a], self._ends[b]) for a, b in spans if a in self._starts and b in self._ends]

    def places(self, typed: _Typed) -> list[Offsets]:
        """Those that start in the passage. A part of a word counts only in quotes, and if there is no whole one."""
        inside = [span for span in self.anywhere(typed.words) if self.row.start <= span[0] < self.row.end]
        whole = [span for span in inside if not any(_INSIDE_WORD.match(self.row.text, at) for at in span)]
        return whole or inside * typed.quoted

    def free(self, spans: Sequence[Offsets]) -> list[Offsets]:
        return _apart(spans, self.row.matches)


def _folded(text: str) -> str:
    plain = normalize("NFKD", normalize("NFKD", text.replace("´", "'")).casefold())
    return printable(_UNSEEN.sub("", plain)).translate(_ALIKE)


def _pieces(cells: Sequence[str]) -> list[_Typed]:
    pieces = [
        _Typed(found["words"], True, int(found["number"][1:]) if found["number"] else None)
        if found["words"]
        else _Typed(found["bare"].strip(), False)
        for cell in cells
        if cell not in NO_VALUE - {"#N/A"}
        for found in _PIECE.finditer(cell)
    ]
    if not 0 < len(pieces) <= MOST_MENTIONS:
        raise InputError(f"write {NOTHING_MISSED}, or from 1 to {MOST_MENTIONS} mentions")
    return pieces


def _says_nothing(typed: _Typed) -> bool:
    said = _folded(typed.words).rstrip(".")
    return said == _folded(NOTHING_MISSED) or (said in _NOTHING and not typed.quoted)


def _parts(piece: _Typed) -> list[str]:
    return [part.strip() for part in _MAY_SEPARATE.split(piece.words) if part.strip()] or [piece.words]


def _mentions(text: _Text, piece: _Typed) -> Iterator[_Typed]:
    """Commas and line breaks separate mentions too, unless the passage has them in the same place."""
    if piece.quoted:
        yield piece
        return
    if len(parts := _parts(piece)) > 1 and text.places(piece):
        raise InputError(
            f"{quote(piece.words)} may be one mention or several: put ; between several, or quotes around one"
        )
    for one in _pieces(parts):
        if not one.quoted and not text.places(one) and (numbered := _NUMBERED.fullmatch(one.words)):
            one = _Typed(numbered[1], False, int(numbered[2]))
        elif _says_nothing(one) and not one.quoted:
            raise InputError(
                f"{quote(one.words)} stands beside a mention: remove it, or put it in quotes if it is one"
            )
        elif not one.quoted and (_folded(one.words) in _NO_WORDS or not any(map(str.isalnum, one.words))):
            raise InputError(f"{quote(one.words)} is not an answer: if it is a mention, put it in quotes")
        yield one


def _spans(text: _Text, typed: _Typed, times: int, marks: Sequence[Offsets]) -> list[Offsets]:
    named, places = quote(typed.words), text.places(typed)
    if not places:
        raise InputError(f"{named} {_why_absent(text, typed)}")
    if typed.number is not None:
        if not 1 <= typed.number <= len(places):
            raise InputError(
                f"{named} stands {_times(len(places))} in the passage, so there is no #{typed.number}"
            )
        places = [places[typed.number - 1]]
    if not (free := text.free(places)):
        raise InputError(f"{named} overlaps what the rule found, so it is no miss: leave it out")
    left = _apart(free, marks)
    if len(left) < times or (len(left) == times and any(a[1] > b[0] for a, b in pairwise(left))):
        raise InputError(f"{named} is given more often than it stands there, or as part of another mention")
    if len(left) > times:
        numbers = " or ".join(f"#{places.index(span) + 1}" for span in left[:5])
        raise InputError(
            f"{named} stands {_times(len(places))} in the passage: give it once for each that was missed, "
            f"with {numbers} after it"
        )
    return left


def _why_absent(text: _Text, typed: _Typed) -> str:
    if "[[" in typed.words or "]]" in typed.words:
        return "holds what the rule found, so it is no miss: leave it out"
    if text.places(typed._replace(quoted=True)):
        return "is only part of a word or number there: give the whole, or put the part in quotes"
    if text.anywhere(typed.words):
        return "starts outside the passage, and so belongs to another: leave it out"
    if _CONVERTED.fullmatch(typed.words):
        return "is not in the passage: if the spreadsheet made a date, number or formula of it, type it in quotes"
    return "is not in the passage"


def _apart(spans: Sequence[Offsets], others: Sequence[Offsets]) -> list[Offsets]:
    return [(start, end) for start, end in spans if not any(a < end and start < b for a, b in others)]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
