"""Statements on a reviewer's path are built once and bypass the ORM, which would take longer than they do."""

from typing import Any

from sqlalchemy import BindParameter, CursorResult, Executable, bindparam
from sqlalchemy.orm import Session

DATASET: BindParameter[str] = bindparam("dataset")
REVIEWER: BindParameter[str] = bindparam("reviewer")
DATASETS: BindParameter[str] = bindparam("datasets", expanding=True)
POSITIONS: BindParameter[int] = bindparam("positions", expanding=True)


def run(session: Session, statement: Executable, **values: object) -> CursorResult[*tuple[Any, ...]]:
    """It hides no other project's rows, so the values must come from rows that the session has found."""
    session.flush()
    return session.connection().execute(statement, values)
