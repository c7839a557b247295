"""A command loads only what it uses, since a test in CI should start at once."""

import subprocess
import sys

from tests.processes import environment

SLOW = ("google", "grpc", "numpy", "openpyxl", "pyarrow", "scipy", "sqlalchemy")
SERVED = ("examiner_common", "pattern_examiner.client", "pattern_examiner.v1")
RUN = """
import atexit, sys
from examiner_cli.main import main
atexit.register(lambda: print(*sys.modules))
main()
"""


def test_the_test_command_imports_no_client_and_no_other_command(tmp_path):
    arguments = ["test", "missing.suite.jsonl", "notes.csv", "--pattern", "x"]
    done = subprocess.run(
        [sys.executable, "-c", RUN, *arguments],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
    )
    modules = done.stdout.split()

    assert done.returncode == 2, done.stderr
    assert [name for name in modules if name.startswith((*SERVED, *SLOW)) and name != "google"] == []
    assert [name for name in modules if name.startswith("examiner_cli.commands.")] == [
        "examiner_cli.commands.regressions"
    ]
