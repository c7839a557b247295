"""Adding terms to a regex."""

from collections.abc import Iterable
from itertools import groupby

import regex

from pattern_examiner.errors import InputError
from pattern_examiner.formats.patterns import compile_pattern

_WORD_CHARACTER = regex.compile(r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]", regex.V1)


def add_terms(pattern: str, terms: Iterable[str]) -> str:
    """The regex, extended to match the terms too: as whole words, in any letter case and with any spacing.

    The old pattern is tried first and keeps its flags and group numbers. The terms extract no values.
    """
    if isinstance(terms, str):
        raise InputError("terms must be a list of terms, not one string.")
    compiled = compile_pattern(pattern, "The pattern")
    wanted = {" ".join(term.split()) for term in terms} - {""}
    if not wanted:
        return pattern
    # The longest comes first, or "vitamin" would cut "vitamin D" short.
    ordered = sorted(wanted, key=lambda term: (-len(term), term))
    added = "|".join(
        f"{before}(?i:{'|'.join(map(_literal, some))}){after}"
        for (before, after), some in groupby(ordered, _guards)
    )
    if "match" in compiled.groupindex:
        added = f"(?P<match>{added})"
    # In a verbose pattern, the last line may end in a comment.
    return pattern + "\n" * bool(compiled.flags & regex.VERBOSE) + "|" + added


def _literal(term: str) -> str:
    return r"\s+".join(map(regex.escape, term.split()))


def _guards(term: str) -> tuple[str, str]:
    """What keeps a term from matching inside a word. A mark needs none, nor does a script without spaces."""
    starts, ends = (bool(_WORD_CHARACTER.match(character)) for character in (term[0], term[-1]))
    return r"(?<!\w)" * starts, r"(?!\w)" * ends
