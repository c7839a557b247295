"""Cutting text into tokens, in any language."""

import regex

# A number keeps its decimal mark, a word its digits, and every other visible character stands alone.
# Scripts that are written without spaces give a token per character.
_TOKEN = regex.compile(
    r"\d+(?:[.,]\d+)*|[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\S", regex.V1
)


def tokenize(text: str) -> list[str]:
    """Words, numbers and punctuation marks, with their letter case."""
    return _TOKEN.findall(text)
