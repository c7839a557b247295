"""The fields that a rule gives a match, and when two spellings say the same."""

from pattern_examiner.core.matches import Match

_YES, _NO = {"yes", "y", "true", "t", "1", "1.0"}, {"no", "n", "false", "f", "0", "0.0", ""}


def attribute_of(match: Match, field: str) -> str:
    """The field among what was extracted, or else in the metadata. Empty if the match lacks it."""
    value = match.extracted.get(field, match.metadata.get(field))
    return "" if value is None else str(value)


def plain_value(value: str) -> str:
    return " ".join(value.casefold().split())


def yes_or_no(value: str) -> bool | None:
    """None if it is neither."""
    plain = plain_value(value)
    return True if plain in _YES else False if plain in _NO else None
