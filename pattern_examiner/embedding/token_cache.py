"""Tokenising quickly, by doing each run of visible characters only once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

T = TypeVar("T")

_LONGEST = 40
_MOST = 500_000


class TokenCache(dict[str, list[T]]):
    """What `cut` makes of each piece of `text.split()`. No token holds a space, so the pieces add up."""

    def __init__(self, cut: Callable[[str], list[T]]) -> None:
        self._cut = cut

    def __missing__(self, piece: str) -> list[T]:
        tokens = self._cut(piece)
        if len(piece) <= _LONGEST and len(self) < _MOST:
            self[piece] = tokens
        return tokens

    def tokens(self, pieces: Iterable[str]) -> Iterator[T]:
        return chain.from_iterable(map(self.__getitem__, pieces))
