"""Notes and spans straight from a hospital's database. No server ever sees its address."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.installs import require
from pattern_examiner.core.quoting import quote
from pattern_examiner.core.wording import advice

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

PASSWORD = "SOURCE_DATABASE_PASSWORD"
_BATCH = 200
_SECRET = re.compile(r"(?i)\b(password|passwd|pwd)\s*=")


class Query(Iterable[dict[str, object]]):
    """The rows that `sql` gives at a SQLAlchemy URL, for `read_matches`, `read_records` or their `notes`.

    Rows are streamed, and nothing is committed. The password is that in $SOURCE_DATABASE_PASSWORD. A URL that holds
    one is refused, since URLs end up in scripts, logs and lists of processes.
    """

    def __init__(self, database: str, sql: str) -> None:
        require("sqlalchemy", "A query")
        self._url, self._sql = _checked(database), sql

    def __iter__(self) -> Iterator[dict[str, object]]:
        from sqlalchemy.exc import DBAPIError, SQLAlchemyError

        try:
            with self._engine().connect() as connection:
                # Without parameters, the query's own % and : stay what they are.
                result = connection.execution_options(
                    stream_results=True, max_row_buffer=_BATCH, no_parameters=True, postgresql_readonly=True
                ).exec_driver_sql(self._sql)
                if not result.returns_rows:
                    raise InputError("The query gives no table. Write one SELECT.")
                names = list(result.keys())
                while rows := result.fetchmany(_BATCH):
                    yield from (_named(names, values) for values in rows)
        except SQLAlchemyError as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
            raise InputError(
                f"The database answered: {cause.rstrip('.')}. "
                + advice(f"Check the query, <database> and the password in {PASSWORD}."),
                code=Code.UNREADABLE_FILE,
            ) from None

    def _engine(self) -> "Engine":
        from sqlalchemy import NullPool, create_engine

        url = self._url
        if url.get_backend_name() == "sqlite" and not url.query.get("uri"):
            # SQLite would make a file that is missing, and commit a DROP by itself.
            location = Path(url.database or "").absolute().as_uri()
            url = url.set(database=location).update_query_dict({"mode": "ro", "uri": "true"})
        elif url.username and (password := os.environ.get(PASSWORD)):
            url = url.set(password=password)
        try:
            return create_engine(url, poolclass=NullPool)
        except ImportError as error:
            raise InputError(
                advice("<database> needs a driver that is not installed: ")
                + f"{error.name}. Install it, or name another in the URL, as in postgresql+psycopg://.",
                code=Code.BAD_OPTION,
            ) from None


def _checked(database: str) -> "URL":
    """No message quotes the URL, which may hold a password after all."""
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(database)
    except (ArgumentError, ValueError):
        raise InputError(
            advice("<database> takes a SQLAlchemy URL, such as postgresql://reader@host/warehouse."),
            code=Code.BAD_OPTION,
        ) from None
    if url.password is not None or any(
        _SECRET.search(f"{name}={value}") for name, value in url.query.items()
    ):
        raise InputError(
            advice(f"<database> holds a password. Take it out, and put it in the environment as {PASSWORD}."),
            code=Code.BAD_OPTION,
        )
    return url


def _named(names: Sequence[str], values: Sequence[object]) -> dict[str, object]:
    """A join with SELECT * gives its key twice, which is harmless while both are the same."""
    row: dict[str, object] = {}
    for name, value in zip(names, values, strict=True):
        if name in row and row[name] != value:
            raise InputError(f"The query has two different columns called {quote(name)}. Rename one with AS.")
        row[name] = value
    return row
