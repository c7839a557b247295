"""Writing a sentence from a template."""

import re
from random import Random

from pattern_examiner.demo.pairs import PAIRS

_CHOICE = re.compile(r"\{([^{}]*)\}")
_RANGE = re.compile(r"\[(\d+)-(\d+)\]")
_SLOT = re.compile(r"<(\w+)>")


def slots(template: str) -> list[str]:
    return _SLOT.findall(template)


def fill(template: str, random: Random) -> list[tuple[str, str | None]]:
    """A sentence in pieces, each with its kind if it is a pair of numbers.

    `{a|b}` is one of its choices, which may nest; `[3-9]` is a whole number; `<slot>` is one of `PAIRS`.
    """
    chosen = 1
    while chosen:
        template, chosen = _CHOICE.subn(lambda choice: random.choice(choice[1].split("|")), template)
    template = _RANGE.sub(lambda ends: str(random.randint(int(ends[1]), int(ends[2]))), template)
    pieces: list[tuple[str, str | None]] = []
    for position, piece in enumerate(_SLOT.split(template)):
        if position % 2:
            kind, write = PAIRS[piece]
            pieces.append((write(random), kind))
        else:
            pieces.append((piece, None))
    return pieces
