"""The id that ties one call's log lines together, in every process that works for it."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

HEADER = "x-request-id"

_WELL_FORMED = re.compile(r"[A-Za-z0-9._-]{1,64}")
_current: ContextVar[str] = ContextVar("request_id", default="")


def current_request_id() -> str:
    """The id of the call or job that this thread works for. Empty outside any."""
    return _current.get()


@contextmanager
def under_request_id(given: str) -> Iterator[str]:
    """Work under the id that a caller gave or, unless that is well formed, under a new one."""
    before = _current.set(given if _WELL_FORMED.fullmatch(given) else secrets.token_hex(16))
    try:
        yield _current.get()
    finally:
        _current.reset(before)
