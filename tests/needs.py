"""Programs that some tests need."""

import os
import shutil
from importlib.util import find_spec

import pytest

HOW_TO_GET = {
    "chromium": "Debian: apt-get install chromium. Elsewhere, put a `chromium` on the PATH",
    "redis-server": "Debian: apt-get install redis-server. macOS: brew install redis",
    "torch": "pip install -c constraints.txt -e '.[neural]'",
}


def need(name):
    """Skip the test if a program or the torch package is missing. In CI, fail it."""
    if not (find_spec(name) if name == "torch" else shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}. {HOW_TO_GET[name]}")
