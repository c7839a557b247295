"""Keeps dead connections to PostgreSQL from callers. SQLAlchemy's own way costs each transaction a round trip."""

import time
from selectors import EVENT_READ, DefaultSelector
from typing import Any

from sqlalchemy import Engine, event, exc
from sqlalchemy.pool import ConnectionPoolEntry

_TRUSTED_SECONDS = 2


def replace_dead_connections(engine: Engine) -> None:
    """One that has just been used is asked only if it has something to read, as it has once its server closes it."""

    @event.listens_for(engine, "checkin")
    def note_use(_: Any, entry: ConnectionPoolEntry) -> None:
        entry.info["used"] = time.monotonic()

    @event.listens_for(engine, "checkout")
    def check(connection: Any, entry: ConnectionPoolEntry, _: object) -> None:
        idle = time.monotonic() - entry.info.get("used", time.monotonic())
        try:
            if idle > _TRUSTED_SECONDS or _is_readable(connection):
                engine.dialect.do_ping(connection)
        except engine.dialect.loaded_dbapi.Error:
            raise exc.InvalidatePoolError from None


def _is_readable(connection: Any) -> bool:
    with DefaultSelector() as selector:
        selector.register(connection.fileno(), EVENT_READ)
        return bool(selector.select(0))
