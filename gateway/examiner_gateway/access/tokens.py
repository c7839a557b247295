"""Stored tokens, and the role that each has in a project."""

import hashlib
import secrets
import time
from typing import Any, cast

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, joinedload

from examiner_gateway.access.tables import Project, Token
from examiner_gateway.context import Context
from examiner_gateway.resources import as_time, check_text, new_id
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1 import tokens_pb2 as pb


def issue(session: Session, holder: str, expires: float, **grant: Any) -> tuple[Token, str]:
    """A new token and its secret. `grant` is a `project_id` and a `role`, or a signed-in person's `groups`."""
    if not check_text("The holder's name", holder.strip(), 100):
        raise InputError("A token needs a holder: the person or program whose name signs its labels.")
    secret = secrets.token_urlsafe(32)
    row = Token(id=new_id(), holder=holder.strip(), secret_hash=_hashed(secret), expires=expires, **grant)
    session.add(row)
    session.flush()
    return row, secret


def find_token(session: Session, secret: str) -> Token | None:
    """Unless it has expired."""
    return session.scalar(
        select(Token)
        .filter_by(secret_hash=_hashed(secret))
        .where(Token.expires > time.time())
        .options(joinedload(Token.project))
    )


def role_in(project: Project, token: Token) -> pb.Role.ValueType:
    """Unspecified if it may not enter. Of a person's groups, the one with the most rights counts."""
    if project.deleted:
        return pb.ROLE_UNSPECIFIED
    if token.project_id:
        roles = [token.role] if token.role and token.project_id == project.id else []
    else:
        roles = [project.groups[group] for group in token.groups if group in project.groups]
    return cast(pb.Role.ValueType, min(roles, default=pb.ROLE_UNSPECIFIED))


def token_to_proto(token: Token, project: Project) -> pb.Token:
    return pb.Token(
        name=token.name,
        holder=token.holder,
        project=project.name,
        role=role_in(project, token),
        expire_time=as_time(token.expires),
        sign_in=token.project_id is None,
        create_time=as_time(token.created),
    )


def clear_ended_sign_ins(context: Context) -> None:
    with context.database.write() as session:
        session.execute(delete(Token).where(Token.project_id.is_(None), Token.expires < time.time()))


def _hashed(secret: str) -> str:
    """Secrets are long and random, so a quick hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
