"""The words and short phrases in and around a match, from which clusters are named."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex

from pattern_examiner.matches import Span

Side = Literal["left", "match", "right"]

NUMBER_SIGN = "#"
_WINDOW_WORDS, _WINDOW_CHARACTERS, _PHRASE_WORDS, _PHRASE_CHARACTERS = 5, 100, 3, 40

# Unlike the tokens of the features, these are for reading: mg/dL, x-ray and 120/80 stay whole.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LETTERS = rf"[\w--{_UNSPACED}]+"
_WORD = regex.compile(rf"[-/]?{_LETTERS}(?:(?:[-/'’]|(?<=\d)[.,:](?=\d)){_LETTERS})*|\S", regex.V1)
_NUMBER = regex.compile(r"(?<!\w|\p{L}-)\d+(?:[.,]\d+)*")  # the digits of B12 and IL-2 are part of a name
_READABLE = regex.compile(r"[\w%‰\p{S}]")


class Term(NamedTuple):
    """A word or a short phrase, and where it stands. `#` stands for any number."""

    word: str
    side: Side


def phrases(match: Span) -> Iterator[Term]:
    """The match itself, and each run of up to three words in it or near it, as written."""
    text, start, end = match.text, match.start, match.end
    left = text[max(0, start - _WINDOW_CHARACTERS) : start]
    inside = text[start : min(end, start + _WINDOW_CHARACTERS)]
    right = text[end : end + _WINDOW_CHARACTERS]
    yield from _runs(left, slice(-_WINDOW_WORDS, None), "left")
    yield from _runs(right, slice(_WINDOW_WORDS), "right")
    yield from _runs(inside, slice(_WINDOW_WORDS), "match")
    if 0 < len(whole := " ".join(inside.split())) <= _PHRASE_CHARACTERS:
        yield Term(whole, "match")


def generalise(phrase: str) -> str:
    """The phrase with `#` for each number."""
    return _NUMBER.sub(NUMBER_SIGN, phrase)


def _runs(text: str, window: slice, side: Side) -> Iterator[Term]:
    text = " ".join(text.split())
    words = [(*word.span(), bool(_READABLE.search(word[0]))) for word in list(_WORD.finditer(text))[window]]
    for first, (start, _, _) in enumerate(words):
        for _, end, readable in words[first : first + _PHRASE_WORDS]:
            if not readable or end - start > _PHRASE_CHARACTERS:
                break
            yield Term(text[start:end], side)
