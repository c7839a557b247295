from importlib.util import find_spec

import pytest


def pytest_runtest_setup(item):
    if ("autoencoder" in item.name or "nnlm" in item.name) and not find_spec("torch"):
        pytest.skip('needs pip install ".[neural]"')
