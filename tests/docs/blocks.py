"""Finds the fenced blocks of the README and the docs."""

import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
CODE = ("python", "sh")
DATA = ("csv", "diff", "json", "jsonl", "markdown", "text", "toml", "xml", "yaml")

_HEADING_OR_BLOCK = re.compile(
    r"^#+ (?P<heading>[^\n]*)|^[ \t]*(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<text>.*?)^[ \t]*(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Block:
    heading: str
    """The last one above it."""
    language: str
    text: str


def blocks_in(markdown):
    heading, found = "", []
    for part in _HEADING_OR_BLOCK.finditer(markdown):
        if part["fence"]:
            found.append(Block(heading, part["language"].strip(), dedent(part["text"])))
        else:
            heading = part["heading"]
    return found


TEXTS = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
BLOCKS = {page: blocks_in(text) for page, text in TEXTS.items()}
"""By the page's path from the repository's root."""
