from importlib.util import find_spec

import pytest

from pattern_examiner.embedding.recipes.contextual import SUGGESTED_MODEL
from tests.library.embedding.tiny_model import save_tiny_model


def pytest_runtest_setup(item):
    if ("autoencoder" in item.name or "nnlm" in item.name) and not find_spec("torch"):
        pytest.skip('needs pip install ".[neural]"')


@pytest.fixture(scope="session")
def hub_cache(tmp_path_factory):
    """A cache of the hub, in which a tiny model goes by the suggested model's name."""
    cache, commit = tmp_path_factory.mktemp("hub"), "a" * 40
    home = cache / f"models--{SUGGESTED_MODEL.replace('/', '--')}"
    save_tiny_model(home / "snapshots" / commit)
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text(commit)
    return cache


@pytest.fixture(autouse=True)
def no_download(request, monkeypatch):
    if "contextual" in request.node.nodeid:
        cache = request.getfixturevalue("hub_cache")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
