"""Users' text inside a message."""

import re
from collections.abc import Iterable

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$]")


def quote(text: str, limit: int = 60) -> str:
    """Text for a message: short, and with its invisible characters spelled out."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def listing(names: Iterable[str], limit: int = 12) -> str:
    """The first few names, for a message."""
    quoted = [quote(name, 30) for name in names]
    return ", ".join(quoted[:limit] + ["…"] * (len(quoted) > limit)) or "none"


def in_markdown(text: str) -> str:
    """On one line, with nothing that Markdown would read as markup."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
