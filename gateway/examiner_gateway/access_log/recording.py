"""The access log. No note is shown, and nothing is changed, without its row."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from examiner_common.endpoints import Call
from examiner_common.imports.ids import is_storable_id
from examiner_common.request_ids import current_request_id
from examiner_gateway.access.callers import caller
from examiner_gateway.access.rules import CLOSED, RULES
from examiner_gateway.access_log.subjects import Grant, changed_groups, grants_of, subjects_of
from examiner_gateway.access_log.tables import AccessEvent, DocumentAccess, EventSubject
from examiner_gateway.storage.database import Database, insert_new
from examiner_gateway.storage.scope import current_project
from pattern_examiner.core.errors import InputError
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.access_log_pb2 import ACTION_EXPORT, ACTION_LABEL, ACTION_READ, Action
from pattern_examiner.v1.deletions_pb2 import Deletion
from pattern_examiner.v1.projects_pb2 import Project
from pattern_examiner.v1.tokens_pb2 import Token

_NAME = re.compile(r"[a-z]{1,20}/[a-z0-9-]{1,40}(/[a-z]{1,20}/[0-9]{1,10})?")
"""Whatever else a caller typed stays out of the log."""
_SUBJECTS = ("name", "parent", "target", "match", "passage", "model")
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
) -> AccessEvent:
    """Add an event to the current project's log."""
    event = AccessEvent(
        project_id=current_project(),
        holder=who.holder,
        token=who.name,
        action=action,
        method=method,
        resource=resource,
        refusal=refusal,
        request_id=current_request_id(),
        grants=grants_of(session, resource) if resource.startswith("tokens/") else [],
    )
    session.add(event)
    session.flush()
    connection, own = session.connection(), {"sequence": event.sequence}
    if ids := list(filter(is_storable_id, dict.fromkeys(documents)))[:_MOST_DOCUMENTS]:
        connection.execute(insert(DocumentAccess), [own | {"document_id": one} for one in ids])
    if subjects := subjects_of(session, resource).items():
        connection.execute(
            insert(EventSubject), [own | {"name": name, "title": title} for name, title in subjects]
        )
    return event


def record_denial(database: Database, call: Call) -> None:
    action, resource = RULES.get(call.method, CLOSED).action, _subject(call.request) if call.request else ""
    with database.write() as session:
        record(
            session, caller(), action, call.method.rpartition(".")[2], resource, refusal="PERMISSION_DENIED"
        )


def logged(database: Database, method: MethodDescriptor, handler: Handler) -> Handler:
    """A read is logged before its answer leaves, with the documents in it. A change is logged before it is made."""
    action = RULES.get(method.full_name, CLOSED).action

    def add(request: Message, documents: Iterable[str], refusal: str = "") -> AccessEvent:
        with database.write() as session:
            return record(session, caller(), action, method.name, _subject(request), documents, refusal)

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
        event, groups = add(request, getattr(request, "document_ids", ())), []
        if event.resource.startswith("projects/"):
            with database.read() as session:
                groups = grants_of(session, event.resource)
        try:
            response = handler(request)
        except Exception as error:
            with suppress(ServiceError), database.write() as session:
                session.execute(
                    update(AccessEvent).filter_by(sequence=event.sequence).values(refusal=_status(error))
                )
            raise
        if action != ACTION_LABEL:  # which makes nothing, and must be quick
            with suppress(ServiceError), database.write() as session:
                session.add(event)
                _add_outcome(session, event, response, groups)
        return response

    # An operation may send notes on before its call has answered.
    is_read = action in (ACTION_READ, ACTION_EXPORT) and method.output_type.name != "Operation"
    return handler if not action else read if is_read else change


def _add_outcome(session: Session, event: AccessEvent, response: Message, groups: list[Grant]) -> None:
    """What is only known once a change is made. `groups` are the project's before it."""
    made = getattr(response, "result", "") or _subject(response)
    sequences, subjects = [event.sequence], subjects_of(session, made)
    if isinstance(response, Deletion):
        affected = {one.name: one.title for one in response.affected}
        subjects = {name: title for name, title in affected.items() if name.startswith("datasets/")}
    if event.resource.startswith("uploads/"):
        if subjects:  # whoever previewed the files was shown this dataset's notes
            sequences += session.scalars(select(EventSubject.sequence).filter_by(name=event.resource))
            session.execute(delete(EventSubject).filter_by(name=event.resource))
        event.resource = made
    event.resource = event.resource or made
    _add_subjects(session, set(sequences), subjects)
    if isinstance(response, Project):
        event.grants = changed_groups(groups, ({"group": k, "role": v} for k, v in response.groups.items()))
    elif isinstance(response, Token):
        event.grants = grants_of(session, made)


def _add_subjects(session: Session, sequences: Iterable[int], subjects: Mapping[str, str]) -> None:
    rows = [
        {"sequence": sequence, "name": name, "title": title}
        for sequence in sequences
        for name, title in subjects.items()
    ]
    insert_new(session, EventSubject, rows)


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
