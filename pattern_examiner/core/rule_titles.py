"""The rules of a pipeline's output, which a field of each match names."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.quoting import quote

MAX_RULES, MAX_TITLE = 100, 300


def rule_title(value: str) -> str:
    """The title of the rule that a value names: " blood  pressure" -> "blood pressure"."""
    return " ".join(normalize("NFC", value).split())


def title_fault(title: str, field: str) -> str:
    """Why a match cannot have this in its rule's field. Empty if it can."""
    if not title:
        return f"{quote(field)} has no value, so the match is of no rule. Fill it in."
    if len(title) > MAX_TITLE or "\0" in title:
        return f"{quote(field)} names the match's rule, so it has at most {MAX_TITLE} characters, and no NUL."
    return ""


def check_new_title(title: str, known: Collection[str], field: str) -> None:
    """Raises `InputError` if it cannot join the `known` ones."""
    if twin := next((one for one in known if one.casefold() == title.casefold()), None):
        raise InputError(
            f"The rules {quote(twin)} and {quote(title)} differ only in letter case. "
            "Spell them alike if they are one rule, and otherwise rename one."
        )
    if len(known) >= MAX_RULES:
        raise InputError(
            f"The field {quote(field)} names more than {MAX_RULES} rules. "
            "Check that it is the right field, or import the rules in several files.",
            code=Code.OVER_LIMIT,
        )


def in_order(titles: Iterable[str]) -> list[str]:
    """As they are listed, whatever the order of the rows."""
    return sorted(titles, key=str.casefold)
