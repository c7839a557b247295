"""Connections and transactions, on SQLite or PostgreSQL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from grpc import StatusCode
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlalchemy.orm import Session

from examiner_common.settings import Settings
from examiner_gateway.storage.tables import Base
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.errors import InputError


class Database:
    def __init__(self, settings: Settings) -> None:
        url = (
            settings.database_url.get_secret_value()
            if settings.database_url
            else URL.create("sqlite", database=str(settings.folder() / "examiner.sqlite"))
        )
        # Parameters hold note text, and errors are logged.
        self.engine = create_engine(
            url, hide_parameters=True, pool_pre_ping=True, pool_size=8, max_overflow=72
        )
        if self.engine.dialect.name == "sqlite":
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)

    def migrate(self) -> None:
        """Bring the schema up to date. Alembic's revision is the database's format version."""
        with self.write() as session:
            try:
                command.upgrade(alembic_config(session.connection()), "head")
            except CommandError:
                raise InputError("A newer PatternExaminer wrote this database. Upgrade to open it.") from None

    @contextmanager
    def read(self) -> Iterator[Session]:
        with _retryable(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that is on the disk when the block ends. Call no service inside it."""
        engine = self.engine.execution_options(writes=True)
        with _retryable(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def insert_new(session: Session, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows whose keys are not there yet."""
    if rows:
        insert = sqlite.insert if session.get_bind().dialect.name == "sqlite" else postgresql.insert
        session.execute(insert(table).on_conflict_do_nothing(), rows)


@contextmanager
def _retryable() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise ServiceError(StatusCode.UNAVAILABLE, "Another call changed the same data. Try again.") from None
    except OperationalError as error:
        cause = str(error.orig).partition("\n")[0]
        raise ServiceError(StatusCode.UNAVAILABLE, f"The database failed: {cause}") from None


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `_begin_sqlite` opens the transactions
    for pragma in (
        "busy_timeout=30000",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
        "secure_delete=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A writer that began as a reader would fail at once, where this one waits its turn.
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN"
    )
