"""A span as people read it."""

_REACH = 40


def in_context(text: str, start: int, end: int) -> str:
    """On one line, with the span in brackets."""
    span = (
        text[start:end]
        if end - start <= 2 * _REACH
        else f"{text[start : start + _REACH]}…{text[end - _REACH : end]}"
    )
    return " ".join(f"{text[max(0, start - _REACH) : start]}[{span}]{text[end : end + _REACH]}".split())
