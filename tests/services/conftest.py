"""A module with the mark `on_every_store` runs twice: on SQLite and a folder, and on PostgreSQL and S3.

A long test in it whose queries others cover has the mark `on_one_store`, and runs only on the first.
"""

from contextlib import contextmanager

import fsspec
import pytest

from pattern_examiner.client import ServiceError
from tests.everything import database_of, files_with, tables_with
from tests.processes import Server


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("on_every_store") and "server" in metafunc.fixturenames:
        only_one = metafunc.definition.get_closest_marker("on_one_store")
        metafunc.parametrize(
            "stores", ["sqlite"] if only_one else ["sqlite", "postgresql"], indirect=True, scope="module"
        )


@pytest.fixture(scope="module")
def stores(request):
    return getattr(request, "param", "sqlite")


@pytest.fixture(scope="session")
def server_on_postgresql(tmp_path_factory, postgres, s3):
    bucket, keys = s3.new_bucket()
    folder = tmp_path_factory.mktemp("server")
    with Server(folder, keys, database_url=postgres.new_database(), artifacts_url=bucket) as running:
        yield running


@pytest.fixture(scope="module")
def server(request, stores):
    return request.getfixturevalue("server" if stores == "sqlite" else "server_on_postgresql")


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture
def refused():
    """`with refused("NOT_FOUND"):` expects a call to end with that status."""

    @contextmanager
    def refused(code, match=None):
        with pytest.raises(ServiceError, match=match) as caught:
            yield
        assert caught.value.code.name == code

    return refused


@pytest.fixture
def traces(request, server, stores):
    """Where a word is: in tables, in the artifact store, and in any file of the server's, its log too."""

    def traces(marker):
        found = tables_with(marker, database_of(server))
        if stores == "postgresql":
            found |= files_with(
                marker, request.getfixturevalue("s3").files, server.env["PATTERN_EXAMINER_ARTIFACTS_URL"]
            )
        return found | files_with(marker, fsspec.filesystem("file"), server.home.parent)

    return traces
