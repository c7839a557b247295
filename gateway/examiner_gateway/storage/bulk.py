"""Thousands of rows at a time. SQLAlchemy's work on each row would take longer than the database's."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from sqlalchemy import exc
from sqlalchemy.orm import InstrumentedAttribute, Session

T = TypeVar("T")

_ROWS_A_STATEMENT = 2048
"""Python lets other threads run after each statement, and then waits its turn. So one for each row is slow."""


def insert_rows(
    session: Session, columns: Sequence[InstrumentedAttribute[Any]], rows: Sequence[tuple[object, ...]]
) -> None:
    """The columns are of one table. A JSON column's values are given as text."""
    connection = session.connection()
    target = f"{columns[0].class_.__tablename__} ({', '.join(map(_quoted, columns))})"
    if connection.dialect.name == "sqlite":
        marks = f"({','.join('?' * len(columns))})"
        for some in _in_powers_of_two(rows):
            # OR FAIL spares SQLite a journal to undo the statement by. The transaction is rolled back anyway.
            statement = f"INSERT OR FAIL INTO {target} VALUES {','.join([marks] * len(some))}"
            connection.exec_driver_sql(statement, tuple(chain.from_iterable(some)))
        return
    driver: Any = connection.connection.driver_connection
    failure = connection.dialect.loaded_dbapi.Error
    try:
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    except failure as error:
        if driver.broken:
            connection.invalidate(error)
        raise exc.DBAPIError.instance(None, None, error, failure) from None


def _in_powers_of_two(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    """A statement for each number of rows would have to be compiled, and would then stay in memory."""
    start = 0
    while left := len(rows) - start:
        size = min(1 << left.bit_length() - 1, _ROWS_A_STATEMENT)
        yield rows[start : (start := start + size)]


def first_stored(
    session: Session,
    owner: InstrumentedAttribute[str],
    owner_id: str,
    key: InstrumentedAttribute[str],
    keys: Sequence[str],
) -> str | None:
    """One of the keys that the owner has a row for, if there is any."""
    connection = session.connection()
    query = f"SELECT {_quoted(key)} FROM {key.class_.__tablename__} WHERE {_quoted(owner)}"
    if connection.dialect.name == "sqlite":
        query += f" = ? AND {_quoted(key)} IN (SELECT value FROM json_each(?)) LIMIT 1"
    else:
        # A lookup for each key. The statistics do not know a new owner, and would have all its rows read.
        query = (
            f"SELECT one FROM (SELECT %s::text AS whose) own, json_array_elements_text(%s::json) one, "
            f"LATERAL ({query} = whose AND {_quoted(key)} = one LIMIT 1) found LIMIT 1"
        )
    return connection.exec_driver_sql(query, (owner_id, json.dumps(keys, ensure_ascii=False))).scalar()


def _quoted(column: InstrumentedAttribute[Any]) -> str:
    return f'"{column.name}"'
