import pytest

from tests.library.suites.examples import write_suite


@pytest.fixture
def suite(tmp_path):
    return write_suite(tmp_path / "dose.suite.jsonl")
