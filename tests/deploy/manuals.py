"""The docs' own code blocks."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.deploy.manifests import ROOT
from tests.needs import search_path
from tests.processes import environment


def blocks(page, heading, language="sh"):
    """Those between a heading and the next."""
    text = (ROOT / "docs" / page).read_text()
    section = re.search(rf"^##+ {heading}\n(.*?)(?=^##|\Z)", text, re.MULTILINE | re.DOTALL)[1]
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def run_shell(script, folder, env, programs=None):
    """What it prints. `programs` is a folder to look in first."""
    path = os.pathsep.join(map(str, [programs or Path(sys.executable).parent, search_path()]))
    env = environment() | {"PATH": path, "HOME": str(folder), "no_proxy": "*", "NO_PROXY": "*"} | env
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
