from contextlib import contextmanager

import pytest

from pattern_examiner.client import ServiceError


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
