"""One row of any table, and the checks that every row passes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pattern_examiner.errors import InputError
from pattern_examiner.formats import limits

_SURROGATE = re.compile("[\ud800-\udfff]")


@lru_cache(maxsize=1024)
def field_name(typed: str) -> str:
    """The name under which a column is known: " Document ID" -> "document_id"."""
    name = "_".join(typed.replace("\ufeff", "").lower().split())
    return "document_id" if name in ("documentid", "document-id") else name


def quote(text: str, limit: int = 60) -> str:
    """Text for a message: short, and with its invisible characters spelled out."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def listing(names: Iterable[str], limit: int = 12) -> str:
    """The first few names, for a message."""
    quoted = [quote(name, 30) for name in names]
    return ", ".join(quoted[:limit] + ["…"] * (len(quoted) > limit)) or "none"


@dataclass(slots=True)
class Row:
    """A row's cells under their `field_name`. Taking a cell removes it, and what is left is metadata."""

    path: Path
    place: str
    """Such as "row 12", or empty for a whole file."""
    cells: dict[str, str] = field(repr=False)

    def __post_init__(self) -> None:
        for name, cell in self.cells.items():
            if not (cell.isascii() and name.isascii()) and (half := _SURROGATE.search(name + cell)):
                raise self.error(
                    f"{quote(name)} holds {quote(half[0])}, a lone surrogate: half of an emoji, or a byte "
                    "that was not decoded. Replace it with U+FFFD, which keeps the offsets."
                )

    def error(self, message: str) -> InputError:
        """The error for a fault in this row."""
        return InputError(
            f"{self.path}, {self.place}: {message}" if self.place else f"{self.path}: {message}"
        )

    def take_text(self, column: str) -> str:
        """The note, exactly as it is written."""
        if column not in self.cells:
            raise self.error(
                f"there is no field {column!r}, only {listing(self.cells)}. "
                "Name the one that holds the notes with --text-column."
            )
        text = self.cells.pop(column)
        if len(text) > limits.MAX_NOTE:
            raise self.error(
                f"the note is longer than the limit of {limits.MAX_NOTE:,} characters. "
                "Split it into several notes."
            )
        return text

    def take_id(self, column: str) -> str:
        """An id, or "" when the row gives none."""
        given = self.cells.pop(column, "").strip()
        if len(given) > limits.MAX_ID:
            raise self.error(
                f"the {column} {quote(given)} is longer than the limit of {limits.MAX_ID:,} characters. "
                f"Shorten it, or rename the {column} column to keep it as metadata."
            )
        return given

    def take_rest(self) -> dict[str, str]:
        """The cells that are left and not blank."""
        rest = {name: value for name, cell in self.cells.items() if (value := cell.strip())}
        if sum(map(len, rest)) + sum(map(len, rest.values())) > limits.MAX_FIELDS:
            longest = max(rest, key=lambda name: len(rest[name]))
            raise self.error(
                f"the fields beside the note pass the limit of {limits.MAX_FIELDS:,} characters. "
                f"Leave out the longest, {quote(longest)}."
            )
        return rest
