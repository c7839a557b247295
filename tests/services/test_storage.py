import logging

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from examiner_common.artifacts import ArtifactStore
from examiner_common.logs import Formatter
from examiner_common.settings import Settings
from examiner_gateway.storage.database import Database
from examiner_gateway.storage.tables import Base
from pattern_examiner import InputError


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path, database_url=None, artifacts_url=None)


def test_the_migrations_make_the_tables(settings):
    database = Database(settings)
    database.migrate()
    database.migrate()
    with database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []


def test_what_a_newer_release_stored_is_refused(settings):
    database, store = Database(settings), ArtifactStore(settings)
    database.migrate()
    with database.write() as session:
        session.execute(text("update alembic_version set version_num = '999'"))
    store.write("format.json", b'{"format_version": 999}')

    for open_it in (database.migrate, store.check_format):
        with pytest.raises(InputError, match="A newer PatternExaminer"):
            open_it()


@pytest.mark.parametrize("url", [None, "memory://artifacts"])
def test_an_artifact_is_named_by_its_content_and_goes_with_its_owner(settings, url):
    store = ArtifactStore(settings.model_copy(update={"artifacts_url": url}))
    made = [
        store.create(f"datasets/a/{number}", lambda folder, data=data: (folder / "file").write_bytes(data))
        for number, data in enumerate([b"one", b"one", b"two"])
    ]
    copy = store.open(made[2])

    assert made[0].digest == made[1].digest != made[2].digest
    assert (copy / "file").read_bytes() == b"two"
    store.delete("datasets/a")
    assert not store.exists(made[0].path)
    assert not copy.exists()
    with pytest.raises(InputError, match="not a path"):
        store.read("datasets/../../token")


def test_a_logged_error_leaves_out_its_message():
    words = ["Quixotitis"]
    try:
        {}[words[0]]
    except KeyError as error:
        record = logging.LogRecord(
            "any", logging.ERROR, "", 0, "failed", (), (KeyError, error, error.__traceback__)
        )
    line = Formatter().format(record)
    assert "KeyError in test_storage.py" in line
    assert words[0] not in line
