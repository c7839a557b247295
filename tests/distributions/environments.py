"""Virtual environments outside the checkout, into which the docs' own commands install."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from pattern_examiner.v1.tokens_pb2 import GetCallerRequest
from tests.docs.blocks import BLOCKS, ROOT
from tests.needs import need
from tests.processes import environment

SOURCE = ("pattern_examiner", "cli", "gateway", "services", "light", "examples")
WAYS = ("clone", "wheel", "git")


def install_commands(heading):
    """By the way that each installs."""
    blocks = [one.text for one in BLOCKS["docs/get-started/install.md"] if one.heading == heading]
    return dict(zip(WAYS, blocks, strict=True))


def make_clone(folder):
    """A repository of the source as it is now, committed or not."""
    unwanted = shutil.ignore_patterns("__pycache__", "node_modules", ".venv", "*.suite.jsonl")
    for name in SOURCE:
        shutil.copytree(ROOT / name, folder / name, ignore=unwanted)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = [need("git"), "-C", folder, "-c", "user.name=A test", "-c", "user.email=test@example.org"]
    own = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "The source"]):
        subprocess.run([*git, *command], env=own, check=True)
    return folder


def gateway_of(server, client):
    """The settings that name the server, and the client's project."""
    project = client.tokens.GetCaller(GetCallerRequest()).project
    return {"gateway": server.address, "token": server.token, "project": project}


def shell(script, folder, env, status=0):
    done = subprocess.run(
        ["bash", "--norc", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env={name: value for name, value in env.items() if name != "PYTHONPATH"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


class Environment:
    """A new virtual environment. Its programs run in an empty folder, `work`."""

    def __init__(self, folder):
        self.prefix, self.work = folder / "venv", folder / "work"
        self.python = self.prefix / "bin/python"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": self.prefix}))
        venv.create(self.prefix, symlinks=True)
        self.work.mkdir()

    def borrow(self, packages):
        """Find another environment's packages after its own. That one's editable installs stay out of sight."""
        with (self.packages / "borrowed.pth").open("a") as paths:
            print(packages, file=paths)

    def install(self, commands, clone, **options):
        """With the tests' own pip, which spares each environment the seconds to get one. `options` are pip's."""
        pip = f'pip() {{ "{sys.executable}" -m pip --python "{self.python}" "$@"; }}'
        shell(
            f"{pip}\n{commands}",
            clone,
            environment() | {f"PIP_{name.upper()}": one for name, one in options.items()},
        )

    def env(self, **settings):
        path = os.pathsep.join([str(self.python.parent), os.defpath])
        return environment(**{"home": self.work / "home"} | settings) | {"PATH": path, "COLUMNS": "200"}

    def run(self, script, status=0, **settings):
        return shell(script, self.work, self.env(**settings), status)

    def run_python(self, source, status=0, **settings):
        return self.run(f"python - <<'END'\n{source}\nEND", status, **settings)
