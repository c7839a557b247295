"""PostgreSQL as hospitals run it: with a standby, and behind a pooler."""

import os
from concurrent.futures import ThreadPoolExecutor
from secrets import token_hex

import psycopg
import pytest
from sqlalchemy import select, text

from examiner_common.settings import Settings
from examiner_gateway.access.tables import Project
from examiner_gateway.storage.database import Database
from pattern_examiner.client import ServiceError
from tests.needs import need
from tests.processes import eventually, free_port
from tests.stores import Postgres, Store


class Pooler(Store):
    """PgBouncer in transaction mode. All its callers share one session of the server."""

    NOT_YET = (psycopg.OperationalError,)

    def __init__(self, folder, postgres):
        self.port = free_port()
        (folder / "users").write_text('"examiner" ""\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder}/users\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        as_user = ["--user", "nobody"] if os.geteuid() == 0 else []
        super().__init__([need("pgbouncer"), *as_user, folder / "pgbouncer.ini"], None, folder / "pooler.log")

    def probe(self):
        psycopg.connect(host="127.0.0.1", port=self.port, user="examiner", dbname="postgres").close()


def database_at(url, home):
    return Database(Settings(home=home, database_url=url))


def add_project(database, name):
    with database.write() as session:
        session.add(Project(id=name, title=name))


def projects(database):
    with database.read() as session:
        return set(session.scalars(select(Project.id)))


def make_read_only(postgres, name):
    with postgres.connect() as connection:
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")


def test_writes_leave_a_primary_that_has_become_read_only(postgres, tmp_path, doctor):
    old_url = postgres.new_database()
    name = old_url.rpartition("/")[2]
    with Postgres(tmp_path) as other:
        new = database_at(other.new_database(name), tmp_path)
        new.migrate()
        hosts = ",".join(f"127.0.0.1:{port}" for port in (free_port(), postgres.port, other.port))
        url = f"postgresql://examiner:p%40ss,word@{hosts}/{name}"
        both = database_at(url, tmp_path)
        both.migrate()
        add_project(both, "before")

        make_read_only(postgres, name)
        with both.write() as one, both.write() as two:  # the connections that are open stay so
            for session in (one, two):
                session.execute(text("SET default_transaction_read_only = on"))
        with pytest.raises(ServiceError, match="read-only") as refusal:
            add_project(both, "after")
        assert refusal.value.code.name == "UNAVAILABLE"
        add_project(both, "after")

        assert projects(new) == projects(both) == {"default", "after"}
        assert doctor(database_url=old_url)["database"].startswith("fault: It is read-only")
        assert doctor(database_url=url)["database"].startswith("ok")
        assert database_at(f"{url}?target_session_attrs=read-only", tmp_path).is_read_only()


def test_a_repeat_that_writes_nothing_waits_for_the_standby_too(tmp_path):
    def find_it():
        with database.write() as session:
            return session.get(Project, "first-try").title

    def want_a_standby(names):
        admin.execute(f"ALTER SYSTEM SET synchronous_standby_names = '{names}'")
        admin.execute("SELECT pg_reload_conf()")

    def waiting():
        return admin.execute("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'").fetchone()

    def starts_waiting():
        """The setting takes a moment to reach the commits."""
        tried = threads.submit(add_project, database, token_hex(4))
        return eventually(lambda: waiting() or tried.done()) is not True

    with ThreadPoolExecutor() as threads, Postgres(tmp_path) as primary, primary.connect() as admin:
        database = database_at(primary.new_database(), tmp_path)
        database.migrate()
        want_a_standby("*")
        eventually(starts_waiting)
        admin.execute("SELECT pg_terminate_backend(%s, 60000)", waiting())
        first = threads.submit(add_project, database, "first-try")
        admin.execute("SELECT pg_terminate_backend(%s, 60000)", eventually(waiting))
        assert isinstance(first.exception(), ServiceError)
        assert "first-try" in projects(database)

        repeat = threads.submit(find_it)
        eventually(lambda: waiting() or repeat.done())
        assert not repeat.done()
        want_a_standby("")
        assert repeat.result() == "first-try"


def test_gateways_share_a_session_behind_a_pooler(postgres, tmp_path):
    with Pooler(tmp_path, postgres) as pooler:
        url = postgres.new_database().replace(f":{postgres.port}/", f":{pooler.port}/")
        gateways = [database_at(url, tmp_path) for _ in range(2)]
        for number, database in enumerate(gateways):
            database.migrate()
            for step in range(8):  # the driver would prepare a statement at its sixth use
                add_project(database, f"p{number}-{step}")
        assert len(projects(gateways[0])) == 17
