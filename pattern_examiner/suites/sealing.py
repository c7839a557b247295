"""How a suite speaks of a note so that only someone who holds the note can tell what it says.

A note's text is its key. Its name is a hash of that, and its cases are encrypted under it with AES-SIV, which gives
the same bytes for the same case. The note's id takes no part, so it cannot be found even with the note.
"""

import hashlib
import json
import struct
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from pattern_examiner.core.matches import Match
from pattern_examiner.suites.cases import Offsets

SHORT = 100
"""A note with fewer characters might be guessed, so its key also holds the text of the suite's key note."""
LEAST_KEY_NOTE = 20
"""A note with fewer is hardly more than its match."""

_SPAN = struct.Struct(">II")
_BLOCK = 64
"""Values are padded to this, or their length would tell "yes" from "no"."""


def unix_text(text: str) -> str:
    """Git and editors change line ends, and the note stays the same."""
    return text.replace("\r\n", "\n")


def unix_span(text: str, start: int, end: int) -> Offsets:
    """Where a span lies in `unix_text`."""
    return start - text.count("\r\n", 0, start + 1), end - text.count("\r\n", 0, end + 1)


def unix_match(match: Match) -> Match:
    if "\r\n" not in match.text:
        return match
    start, end = unix_span(match.text, match.start, match.end)
    return replace(match, text=unix_text(match.text), start=start, end=end)


class Seal:
    """Of one note, whose `text` has been through `unix_text`."""

    def __init__(self, text: str, key_note: "Seal | None" = None) -> None:
        self.text = text
        self._key_note = key_note if len(text) < SHORT else None
        lock = self._key_note._secret if self._key_note else bytes(32)
        hashed = hashlib.sha256(b"pattern-examiner suite" + lock)
        hashed.update(text.encode(errors="surrogatepass"))
        self._secret: bytes = hashed.digest()
        self.name = hashlib.sha256(b"name" + self._secret).hexdigest()[:16]

    @cached_property
    def _cipher(self) -> AESSIV:
        return AESSIV(hashlib.sha512(b"key" + self._secret).digest())

    def seal_case(self, span: Offsets, values: Mapping[str, str | bool]) -> str:
        said = json.dumps(values, sort_keys=True).encode() if values else b""
        return self._seal(_SPAN.pack(*span) + said + b" " * (-len(said) % _BLOCK))

    def open_case(self, sealed: str) -> tuple[Offsets, dict[str, str | bool]]:
        data = self._open(sealed)
        return _SPAN.unpack_from(data), json.loads(data[_SPAN.size :] or "{}")

    def seal_spans(self, spans: Iterable[Offsets]) -> str:
        return self._seal(b"".join(_SPAN.pack(*span) for span in sorted(spans)))

    def open_spans(self, sealed: str) -> set[Offsets]:
        return set(_SPAN.iter_unpack(self._open(sealed))) if sealed else set()

    def _seal(self, data: bytes) -> str:
        return self._cipher.encrypt(data, None).hex() if data else ""

    def _open(self, sealed: str) -> bytes:
        """Raises `ValueError` if it was changed, or is another note's."""
        try:
            return self._cipher.decrypt(bytes.fromhex(sealed), None)
        except InvalidTag:
            raise ValueError("The seal is broken.") from None
