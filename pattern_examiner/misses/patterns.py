"""Adding terms to a regex."""

from collections.abc import Iterable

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
    choices: dict[tuple[str, str], list[str]] = {}
    for term in sorted(wanted, key=lambda term: (-len(term), term)):
        edges = _edge(term[0], r"(?<!\w)"), _edge(term[-1], r"(?!\w)")
        choices.setdefault(edges, []).append(r"\s+".join(map(regex.escape, term.split())))
    added = "|".join(f"{before}(?i:{'|'.join(some)}){after}" for (before, after), some in choices.items())
    if "match" in compiled.groupindex:
        added = f"(?P<match>{added})"
    # In a verbose pattern, the last line may end in a comment.
    return pattern + "\n" * bool(compiled.flags & regex.VERBOSE) + "|" + added


def _edge(character: str, guard: str) -> str:
    """A mark needs no space beside it, nor does a script that is written without spaces."""
    return guard if _WORD_CHARACTER.match(character) else ""
