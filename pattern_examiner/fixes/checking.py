"""Proving on the corpus that a changed regex drops what its fix says, and nothing else."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from pattern_examiner.errors import InputError
from pattern_examiner.fixes.conditions import Condition
from pattern_examiner.fixes.rewriting import FORMS, apply_fix
from pattern_examiner.formats import limits
from pattern_examiner.formats.patterns import Pattern, compile_pattern
from pattern_examiner.matches import Span

Hit: TypeAlias = tuple[tuple[int, int], ...]
"""The spans of a hit and of its groups."""


class Checker:
    """A regex and its hits in a corpus."""

    def __init__(self, pattern: str, texts: Iterable[str]) -> None:
        self._old = compile_pattern(pattern, "The pattern")
        self._span = self._old.groupindex.get("match", 0)
        try:
            self._hits = {text: self._scan(self._old, text) for text in dict.fromkeys(texts)}
        except (TimeoutError, MemoryError):
            raise InputError(
                "The pattern ran for too long on a note, and was stopped. Bound its repeats, as in .{0,40}."
            ) from None

    def working_form(self, condition: Condition, dropped: Sequence[Span]) -> Condition | None:
        """The condition in the first form that gives the old hits without `dropped`, if any does."""
        gone: dict[str, set[tuple[int, int]]] = {}
        for match in dropped:
            gone.setdefault(match.text, set()).add((match.start, match.end))
        changed = {}
        for text, spans in gone.items():
            hits = self._hits.get(text, ())
            if not spans <= {hit[self._span] for hit in hits}:
                return None
            changed[text] = tuple(hit for hit in hits if hit[self._span] not in spans)
        forms: dict[str, Condition] = {}
        for form in FORMS:
            written = condition.model_copy(update={"form": form})
            forms.setdefault(apply_fix(self._old.pattern, written), written)
        return next((written for pattern, written in forms.items() if self._gives(pattern, changed)), None)

    def _gives(self, pattern: str, changed: dict[str, tuple[Hit, ...]]) -> bool:
        try:
            new = compile_pattern(pattern)
            # The changed texts come first, since that is where a poor form soon shows.
            return (
                (new.groups, new.groupindex) == (self._old.groups, self._old.groupindex)
                and all(self._scan(new, text) == hits for text, hits in changed.items())
                and all(text in changed or self._scan(new, text) == hits for text, hits in self._hits.items())
            )
        except (InputError, TimeoutError, MemoryError):
            return False

    def _scan(self, pattern: Pattern, text: str) -> tuple[Hit, ...]:
        seconds = limits.REGEX_SECONDS + limits.REGEX_SECONDS_PER_CHARACTER * len(text)
        return tuple([hit.regs for hit in pattern.finditer(text, timeout=seconds) if hit[self._span]])
