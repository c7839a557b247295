"""Servers that tests share. A test that uses one makes rules of its own."""

import pytest

from tests.processes import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
