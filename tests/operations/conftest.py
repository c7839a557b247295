import json
import os

import pytest
from typer.testing import CliRunner

from examiner_cli.main import build_app
from tests.operations.authority import Authority


@pytest.fixture
def configure(monkeypatch, tmp_path):
    """Makes the given settings this process's only ones."""

    def configure(**settings):
        for name in [name for name in os.environ if name.startswith("PATTERN_EXAMINER_")]:
            monkeypatch.delenv(name)
        for name, value in ({"home": tmp_path / "home"} | settings).items():
            monkeypatch.setenv(f"PATTERN_EXAMINER_{name.upper()}", str(value))

    configure()
    return configure


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "authority")


@pytest.fixture
def doctor(configure):
    """Runs the command with these settings. Gives each subject's findings as text, such as "fault: cause mend"."""

    def doctor(**settings):
        configure(**settings)
        done = CliRunner().invoke(build_app(), ["doctor", "--json"], catch_exceptions=False)
        report, found = json.loads(done.stdout), {}
        for one in report["findings"]:
            found.setdefault(one["subject"], []).append("{state}: {message} {mend}".format(**one))
        faulty = any(one["state"] == "fault" for one in report["findings"])
        assert (done.exit_code, report["healthy"]) == (faulty, not faulty)
        return {subject: "\n".join(lines) for subject, lines in found.items()}

    return doctor
