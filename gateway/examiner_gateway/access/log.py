"""The access log. No note is shown, and nothing is changed, without its row."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from sqlalchemy import update
from sqlalchemy.orm import Session

from examiner_common.endpoints import Call
from examiner_common.request_ids import current_request_id
from examiner_gateway.access.callers import caller
from examiner_gateway.access.rules import CLOSED, RULES
from examiner_gateway.storage.database import Database, insert_new
from examiner_gateway.storage.keys import is_storable_id
from examiner_gateway.storage.scope import current_project
from examiner_gateway.storage.tables import AccessEvent, DocumentAccess
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.errors import InputError
from pattern_examiner.v1.access_log_pb2 import ACTION_EXPORT, ACTION_READ, Action
from pattern_examiner.v1.tokens_pb2 import Token

_NAME = re.compile(r"[a-z]{1,20}/[a-z0-9-]{1,40}(/[a-z]{1,20}/[0-9]{1,10})?")
"""Whatever else a caller typed stays out of the log."""
_SUBJECTS = ("name", "parent", "target", "match", "model")
_MOST_DOCUMENTS = 5000

Handler = Callable[[Message], Message]


def record(
    session: Session,
    who: Token,
    action: Action.ValueType,
    method: str,
    resource: str,
    documents: Iterable[str] = (),
    refusal: str = "",
) -> int:
    """Add an event to the current project's log. Returns its number."""
    event = AccessEvent(
        project_id=current_project(),
        holder=who.holder,
        token=who.name,
        action=action,
        method=method,
        resource=resource,
        refusal=refusal,
        request_id=current_request_id(),
    )
    session.add(event)
    session.flush()
    ids = list(filter(is_storable_id, dict.fromkeys(documents)))[:_MOST_DOCUMENTS]
    insert_new(session, DocumentAccess, [{"sequence": event.sequence, "document_id": one} for one in ids])
    return event.sequence


def record_denial(database: Database, call: Call) -> None:
    action, resource = RULES.get(call.method, CLOSED).action, _subject(call.request) if call.request else ""
    with database.write() as session:
        record(
            session, caller(), action, call.method.rpartition(".")[2], resource, refusal="PERMISSION_DENIED"
        )


def logged(database: Database, method: MethodDescriptor, handler: Handler) -> Handler:
    """A read is logged before its answer leaves, with the documents in it. A change is logged before it is made."""
    action = RULES.get(method.full_name, CLOSED).action

    def add(request: Message, documents: Iterable[str], refusal: str = "") -> int:
        with database.write() as session:
            return record(session, caller(), action, method.name, _subject(request), documents, refusal)

    def amend(sequence: int, **values: str) -> None:
        with suppress(ServiceError), database.write() as session:
            session.execute(update(AccessEvent).filter_by(sequence=sequence).values(**values))

    def read(request: Message) -> Message:
        try:
            response = handler(request)
        except Exception as error:
            with suppress(ServiceError):
                add(request, (), _status(error))
            raise
        add(request, _documents(response))
        return response

    def change(request: Message) -> Message:
        if getattr(request, "validate_only", False):
            return handler(request)
        sequence = add(request, getattr(request, "document_ids", ()))
        try:
            response = handler(request)
        except Exception as error:
            amend(sequence, refusal=_status(error))
            raise
        if made := getattr(response, "result", "") or ("" if _subject(request) else _subject(response)):
            amend(sequence, resource=made)
        return response

    return handler if not action else read if action in (ACTION_READ, ACTION_EXPORT) else change


def _status(error: Exception) -> str:
    if isinstance(error, ServiceError):
        return error.code.name
    return "INVALID_ARGUMENT" if isinstance(error, InputError) else "INTERNAL"


def _parts(message: Message) -> Iterator[tuple[str, object]]:
    """The fields that are set, at any depth, with the outer ones first."""
    inner: list[Message] = []
    for field, value in message.ListFields():
        if field.message_type is None:
            yield field.name, value
        elif not field.message_type.GetOptions().map_entry:
            inner += value if field.is_repeated else [value]
    for one in inner:
        yield from _parts(one)


def _subject(message: Message) -> str:
    named = (value for name, value in _parts(message) if name in _SUBJECTS and isinstance(value, str))
    return next(filter(_NAME.fullmatch, named), "")


def _documents(message: Message) -> Iterator[str]:
    return (str(value) for name, value in _parts(message) if name == "document_id")
