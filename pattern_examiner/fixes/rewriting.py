"""Writing a condition into the user's regex."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from pattern_examiner.errors import InputError
from pattern_examiner.fixes.conditions import NUMBER, Condition, Form, either, word_edge
from pattern_examiner.fixes.syntax import Parts

FORMS: tuple[Form, ...] = ("fixed", "plain", "atomic", "skip", "skip_in_words")
"""From the most portable to the most general.

fixed          look-behinds of a fixed width, as Python's `re` needs: one space at most
plain          a negative look-around
atomic         the same, and the engine may not backtrack to a shorter match that passes
skip           a copy of the regex takes each refused match, so that no shifted one is found inside it
skip_in_words  the same, for a test of the whole match where matches cut words
"""


def apply_fix(pattern: str, condition: Condition | Mapping[str, Any]) -> str:
    """The regex with one more exclusion. `condition` is a `Fix.condition`.

    It runs nothing. The form was checked for the regex that the fix was found on, so after an edit, look at
    what the result matches.
    """
    try:
        test = Condition.model_validate(condition)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "as a whole"
        raise InputError(f"The fix's condition, {place}: {fault['msg']}. Pass it as it was given.") from None
    parts = Parts.of(pattern)

    def cased(source: str) -> str:
        return f"(?-i:{source})" if test.is_inside and parts.ignores_case else source

    if test.form in ("skip", "skip_in_words"):
        start, end = _requirements(test)
        refusal = parts.around_span(lambda span: f"{start and cased(start)}(?>{span}){end and cased(end)}")
        return parts.join(parts.core, refusal)
    guard = cased(_guard(test))

    def guarded(span: str) -> str:
        span = f"(?>{span})" if test.form == "atomic" else parts.enclosed(span)
        return span + guard if test.at_end else guard + span

    return parts.join(parts.around_span(guarded))


def _guard(test: Condition) -> str:
    """Look-arounds that fail where the condition holds."""
    if test.is_whole:
        return f"(?!{_whole(test)[0]})"
    if test.kind == "ends":
        return "".join(f"(?<!{option})" for option in test.options())
    if test.kind == "preceded" and test.form == "fixed" and NUMBER not in "".join(test.values):
        return "".join(
            "(?<!(?i:" + option.replace(r"\s+", r"\s") + f"){gap})"
            for value, option in zip(test.values, test.options(), strict=True)
            for gap in ([r"\s"] if word_edge(value[-1]) else [r"\s", ""])
        )
    return f"(?{'<' * test.looks_behind}!{test.source()})"


def _requirements(test: Condition) -> tuple[str, str]:
    """Look-arounds for the start and the end of a match, which pass where the condition holds."""
    if test.is_whole:
        ahead, behind = _whole(test) if test.form == "skip" else (test.source(), test.source())
        return f"(?={ahead})", f"(?<={behind})"
    look = f"(?{'<' * test.looks_behind}={test.source()})"
    return ("", look) if test.at_end else (look, "")


def _whole(test: Condition) -> tuple[str, str]:
    """The values as seen from a match's start and from its end, where no longer word or number will do."""
    starts = [r"(?<!\d[.,]?)" if value[0].isdecimal() else word_edge(value[0]) for value in test.values]
    ends = [r"(?![.,]?\d)" if value[-1].isdecimal() else word_edge(value[-1]) for value in test.values]
    options = test.options()
    return (
        either(options) + ends[0] if len(set(ends)) == 1 else either([*map(str.__add__, options, ends)]),
        starts[0] + either(options)
        if len(set(starts)) == 1
        else either([*map(str.__add__, starts, options)]),
    )
