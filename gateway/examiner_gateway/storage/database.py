"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from grpc import StatusCode
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    create_engine,
    delete,
    event,
    exc,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.orm import InstrumentedAttribute, Session, sessionmaker

from examiner_common.disk_space import DiskFullError, Reserve, is_disk_full
from examiner_common.setting_checks import url_for_each_host
from examiner_common.settings import PREFIX, Settings
from examiner_gateway.storage import schema
from examiner_gateway.storage.base import Base
from examiner_gateway.storage.liveness import replace_dead_connections
from examiner_gateway.storage.scope import hide_other_projects
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.private_files import close_to_others, private_folder
from pattern_examiner.transport.channel import ServiceError

CONNECTIONS = 20
"""The most that one gateway opens to PostgreSQL."""

_MOST_ROWS = 20_000
"""Deleted in one transaction, so that no label waits long."""

_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "tcp_user_timeout": "30000",
    "client_encoding": "utf8",
}
"""A server that vanished, as in a failover, is noticed in seconds and not in minutes."""

_NOTICE_A_LOST_GATEWAY = (
    "SET tcp_keepalives_idle=10; SET tcp_keepalives_interval=5; SET tcp_keepalives_count=4; "
    "SET tcp_user_timeout=30000"
)
"""Or the server would keep the locks of a gateway that was cut off for two hours."""

_WAIT_FOR_THE_STANDBY = (
    "SELECT FROM alembic_version WHERE pg_current_xact_id_if_assigned() IS NULL FOR KEY SHARE SKIP LOCKED"
)
"""A commit whose session ends while it waits for the standby can be read, though a failover would lose it. Only a
transaction that has logged something waits for all before it, so one that has not takes a lock, which is logged."""

_READ_ONLY = "25006"
"""PostgreSQL's code for a write to a standby, which is what a primary is after a failover."""


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._files = sqlite_files(settings)
        self.reserve = Reserve(Path(f"{self._files[0]}-reserve")) if self._files else None
        self.engine = create_engine(
            url,
            hide_parameters=True,  # they hold note text, and errors are logged
            pool_size=CONNECTIONS,
            max_overflow=-1 if self._is_sqlite else 0,
            # Behind a pooler, the next transaction may reach a session that never prepared the statement.
            connect_args={} if self._is_sqlite else {"prepare_threshold": None},
        )
        if self._is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            event.listen(self.engine, "connect", _configure_postgresql)
            event.listen(self.engine, "handle_error", _leave_a_standby)
            replace_dead_connections(self.engine)
        self._writer = self.engine.execution_options(writes=True)
        reader = (
            self.engine
            if self._is_sqlite
            else self.engine.execution_options(isolation_level="REPEATABLE READ")
        )
        self._glancer = (
            self.engine if self._is_sqlite else self.engine.execution_options(isolation_level="AUTOCOMMIT")
        )
        self._sessions = sessionmaker(reader, expire_on_commit=False)
        event.listen(self._sessions, "do_orm_execute", hide_other_projects)
        for change in ("pending_to_persistent", "persistent_to_deleted"):
            event.listen(self._sessions, change, lambda session, _: session.info.update(wrote=True))

    def close_to_others(self) -> None:
        """SQLite gives its log the mode of the database, so that is made here if it is missing."""
        if self._files and not self._files[0].exists():
            private_folder(self._files[0].parent)
            self._files[0].touch(mode=0o600)
        for file in self._files:
            close_to_others(file)

    def migrate(self) -> None:
        """Bring the schema up to date, all or not at all. Several processes may try at once."""
        self.close_to_others()
        with _retryable(), self._writer.connect() as connection:
            schema.upgrade(connection)

    def is_current(self) -> bool:
        """Whether the schema is up to date. Raises `InputError` if a newer release wrote it."""
        with self.read() as session:
            return schema.is_current(session.connection())

    def exists(self) -> bool:
        """Opening an SQLite database would make it."""
        return not self._files or self._files[0].exists()

    def is_read_only(self) -> bool:
        if self._is_sqlite:
            return False
        with self.read() as session:
            return session.connection().scalar(text("SHOW transaction_read_only")) == "on"

    @contextmanager
    def read(self) -> Iterator[Session]:
        """All that is read in the block is from one moment."""
        with _retryable(), self._unless_outdated(), self._sessions() as session:
            yield session

    @contextmanager
    def glance(self) -> Iterator[Session]:
        """For a read or two that need not be from one moment. It spares the round trips of a transaction."""
        with _retryable(), self._unless_outdated(), self._sessions(bind=self._glancer) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that is on the disk when the block ends. Call no service inside it.

        On PostgreSQL other writers go on meanwhile, and each statement sees their commits. Lock what must not change.
        What it has read is then on a synchronous standby too, so a repeated call must find its first try's work here.
        """
        with (
            _retryable(),
            self._unless_outdated(),
            self._sessions(bind=self._writer) as session,
            session.begin(),
        ):
            yield session
            session.flush()
            if not (self._is_sqlite or session.info.get("wrote")):
                session.connection().exec_driver_sql(_WAIT_FOR_THE_STANDBY)

    @contextmanager
    def _unless_outdated(self) -> Iterator[None]:
        """In a rolling upgrade, a newer gateway changes the tables under this one. The caller should go to that."""
        try:
            yield
        except exc.ProgrammingError:
            try:
                with self.engine.connect() as connection:
                    schema.is_current(connection)
            except InputError:
                raise ServiceError(
                    StatusCode.UNAVAILABLE, "This gateway is being replaced by a newer one."
                ) from None
            raise

    def delete_in_steps(
        self,
        condition: ColumnElement[bool],
        key: InstrumentedAttribute[Any],
        working: Callable[[], None] = lambda: None,
    ) -> None:
        """Delete the rows of `key`'s table that meet a condition. `working` is called before each step.

        SQLite logs every page that it blanks, so on a full disk the steps get smaller until they fit.
        """
        size = _MOST_ROWS
        while True:
            working()
            some = delete(key.class_).where(condition, key.in_(select(key).where(condition).limit(size)))
            try:
                with self.write() as session:
                    count = session.connection().execute(some).rowcount
            except DiskFullError:
                if size == 1:
                    raise
                size = max(1, size // 4)
                with suppress(ServiceError):
                    self.forget_deleted_rows()
            else:
                if count < size:
                    return

    def forget_deleted_rows(self) -> None:
        """Empty SQLite's log of pages, which still holds them. PostgreSQL's autovacuum does its own part."""
        if self._is_sqlite:
            with _retryable(), self.engine.connect() as connection:
                # Writers wait while this waits for readers, so it soon gives up.
                pragmas = ("busy_timeout=1000", "wal_checkpoint(TRUNCATE)")
                busy, *_ = [
                    connection.connection.cursor().execute(f"PRAGMA {one}").fetchone() for one in pragmas
                ][1]
                connection.invalidate()
            if busy:
                raise ServiceError(StatusCode.UNAVAILABLE, "The database is being read.")


def insert_new(session: Session, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows whose keys are not there yet."""
    if rows:
        insert = sqlite.insert if session.get_bind().dialect.name == "sqlite" else postgresql.insert
        session.execute(insert(table).on_conflict_do_nothing(), rows)


def sqlite_files(settings: Settings) -> list[Path]:
    """The database, its log and the log's index. None for PostgreSQL."""
    url = _url(settings)
    if url.get_backend_name() != "sqlite":
        return []
    return [Path(f"{Path(str(url.database)).resolve()}{ending}") for ending in ("", "-wal", "-shm")]


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.home / "examiner.sqlite"))
    try:
        urls = [make_url(one) for one in url_for_each_host(settings.database_url.get_secret_value())]
    except (exc.ArgumentError, ValueError):
        urls = [URL.create("unknown")]
    url = urls[0]
    if url.get_backend_name() in ("postgres", "postgresql"):
        return _postgresql_url(urls)
    if url.get_backend_name() == "sqlite" and url.database:
        return url
    raise InputError(
        f"{PREFIX}DATABASE_URL must be like postgresql://user:password@host/name or sqlite:///file."
    )


def _postgresql_url(urls: Sequence[URL]) -> URL:
    """Of several hosts, the one that takes writes is used, unless the URL says otherwise."""
    url, query = urls[0], _POSTGRESQL_DEFAULTS | dict(urls[0].query)
    host, port = url.host, url.port
    if len(urls) > 1:
        query["host"] = ",".join(one.host or "" for one in urls)
        query["port"] = ",".join(str(one.port or url.query.get("port", 5432)) for one in urls)
        host = port = None
    if isinstance(hosts := query.get("host", ""), tuple) or "," in hosts:
        query.setdefault("target_session_attrs", "read-write")
    return URL.create("postgresql+psycopg", url.username, url.password, host, port, url.database, query)


@contextmanager
def _retryable() -> Iterator[None]:
    try:
        yield
    except exc.IntegrityError:
        raise ServiceError(StatusCode.UNAVAILABLE, "Another call changed the same data. Try again.") from None
    except exc.TimeoutError:
        raise ServiceError(StatusCode.UNAVAILABLE, "All connections to the database are busy.") from None
    except (exc.DBAPIError, sqlite3.OperationalError) as error:
        passing = isinstance(error, exc.OperationalError | exc.InterfaceError | sqlite3.OperationalError)
        if not (passing or getattr(error, "connection_invalidated", False)):
            raise
        cause = getattr(error, "orig", error)
        if is_disk_full(cause):
            raise DiskFullError from None
        first_line = str(cause).partition("\n")[0]
        raise ServiceError(StatusCode.UNAVAILABLE, f"The database failed: {first_line}") from None


def _configure_postgresql(connection: Any, _: object) -> None:
    connection.execute(_NOTICE_A_LOST_GATEWAY)  # a pooler would refuse these as options of the connection
    connection.commit()


def _leave_a_standby(context: ExceptionContext) -> None:
    """Drop all connections, so that new ones look for the primary."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `_begin_sqlite` opens the transactions
    connection.execute("PRAGMA busy_timeout=30000")
    if connection.execute("PRAGMA page_count").fetchone() == (0,):
        connection.execute("PRAGMA auto_vacuum=FULL")  # so that deleting gives room back to the disk
    for pragma in (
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
