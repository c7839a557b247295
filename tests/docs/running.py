"""Runs a snippet as a reader would: in a new interpreter or shell, at a terminal, in a folder of their own."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from tests.needs import search_path
from tests.processes import environment

PROGRAMS = {"python": [sys.executable, "-I", "-c"], "sh": ["bash", "--norc", "-euo", "pipefail", "-c"]}


def end_group(leader):
    """With their children, since a Bento's worker has a group of its own."""
    left = []
    for one in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            left += [one, *one.children(recursive=True)] if os.getpgid(one.pid) == leader else []
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for one in left:
            with suppress(psutil.Error):
                end(one)
        _, left = psutil.wait_procs(left, timeout=3)


def run_snippet(language, script, folder, env=None, status=0):
    """What it prints. Every question is answered with "y", and what it leaves running is ended."""
    path = os.pathsep.join([str(Path(sys.executable).parent), search_path()])
    own = {"PATH": path, "HOME": str(folder), "no_proxy": "*", "NO_PROXY": "*", "COLUMNS": "200"}
    own["BENTOML_HOME"] = str(folder / "bentoml")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n" * 300)
    with TemporaryFile("w+", encoding="utf-8") as output:
        process = subprocess.Popen(
            [*PROGRAMS[language], script],
            cwd=folder,
            env=environment() | own | (env or {}),
            stdin=terminal,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            process.wait(600)
        finally:
            end_group(process.pid)
            os.close(keyboard)
            os.close(terminal)
        output.seek(0)
        printed = output.read()
    assert process.returncode == status, printed
    return printed
