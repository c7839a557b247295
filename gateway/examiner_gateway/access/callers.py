"""Who makes the call that is being answered."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from examiner_gateway.resources import hashed_id, new_id
from examiner_gateway.storage.scope import within
from pattern_examiner.v1.tokens_pb2 import Token

_caller: ContextVar[Token] = ContextVar("caller")


@contextmanager
def acting_as(token: Token) -> Iterator[None]:
    before = _caller.set(token)
    try:
        with within(token.project.removeprefix("projects/")):
            yield
    finally:
        _caller.reset(before)


def caller() -> Token:
    """The caller's token, with the project that the call acts in. The installation's own admin token has no name."""
    return _caller.get()


def request_key(purpose: str, request_id: str) -> str:
    """The id of what a call creates. A retry gets the same id, and so finds what the first try made."""
    return hashed_id(purpose, caller().project, caller().holder, request_id) if request_id else new_id()
