"""Lets a call in, or refuses it."""

from collections.abc import Iterator
from contextlib import contextmanager

from grpc import StatusCode
from sqlalchemy import select

from examiner_common.endpoints import Call, is_one_of, same_secret
from examiner_common.settings import PREFIX, Settings
from examiner_gateway.access.callers import acting_as
from examiner_gateway.access.rules import CLOSED, FOR_WORKERS, RULES
from examiner_gateway.access.tables import Project
from examiner_gateway.access.tokens import find_token, role_in, token_to_proto
from examiner_gateway.access_log.recording import record_denial
from examiner_gateway.storage.database import Database
from examiner_gateway.storage.scope import DEFAULT_PROJECT
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.tokens_pb2 import ROLE_ADMIN, Role, Token

_AFTER_DELETION = ("CreateDeletion", "GetDeletion", "ListDeletions", "ListAccessEvents")
"""What the installation's own token may still call in a deleted project."""


class Gatekeeper:
    """The gateway's `Guard`."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._service_secrets = settings.service_secrets()

    @contextmanager
    def __call__(self, call: Call) -> Iterator[None]:
        if call.method.startswith(FOR_WORKERS) and is_one_of(call.secret, self._service_secrets):
            yield
            return
        token = self._identify(call)
        with acting_as(token):
            if refusal := _refusal(token, call.method):
                record_denial(self._database, call)
                raise ServiceError(StatusCode.PERMISSION_DENIED, refusal)
            yield

    def _identify(self, call: Call) -> Token:
        """The caller, with their role in the project that the call is for."""
        admin, wanted = self._settings.admin_token, call.project.removeprefix("projects/")
        with self._database.glance() as session:
            if admin and same_secret(call.secret, admin.get_secret_value()):
                project = session.get(Project, wanted or DEFAULT_PROJECT)
                if project and (not project.deleted or call.method.rpartition(".")[2] in _AFTER_DELETION):
                    return Token(holder=self._settings.admin_name, role=ROLE_ADMIN, project=project.name)
            elif (row := find_token(session, call.secret)) is None:
                raise ServiceError(
                    StatusCode.UNAUTHENTICATED,
                    "The token is missing, wrong, revoked or expired. Ask an admin for one.",
                )
            elif wanted or row.project_id:
                if project := session.get(Project, wanted or row.project_id):
                    return token_to_proto(row, project)
            else:
                for project in session.scalars(select(Project).order_by(Project.id)):
                    if role_in(project, row):
                        return token_to_proto(row, project)
        raise ServiceError(StatusCode.PERMISSION_DENIED, _no_entry(wanted))


def _refusal(token: Token, method: str) -> str | None:
    rule, short = RULES.get(method, CLOSED), method.rpartition(".")[2]
    if not token.role:
        return _no_entry(token.project.removeprefix("projects/"))
    if token.role not in rule.roles:
        return f"The role {Role.Name(token.role).removeprefix('ROLE_').lower()} may not call {short}."
    if rule.installation and token.name:
        return f"Only the token in {PREFIX}ADMIN_TOKEN may call {short}."
    return None


def _no_entry(project_id: str) -> str:
    """The same whether or not the project exists."""
    return f"There is no project{f' {project_id[:50]!r}' if project_id else ''} that you may enter. Ask an admin."
