"""Where the gateway is: named in the environment, or running on this machine."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path

from pattern_examiner.core.private_files import write_private

PREFIX = "PATTERN_EXAMINER_"
RUNNING_FILE = "running.json"
"""In the home, while one process runs everything: a `Location` as JSON."""


@dataclass(frozen=True)
class Location:
    address: str
    """The gateway's gRPC address, as host:port."""
    token: str = field(repr=False)
    page: str = ""
    """The page's URL, if it is known."""
    ca: str = ""
    """Who signed its certificate, if it speaks TLS: a PEM file, or "system"."""


def variable(name: str) -> str:
    return os.environ.get(PREFIX + name, "")


def default_home() -> Path:
    """The folder that holds everything when one process runs it all."""
    return Path(variable("HOME") or "~/.pattern-examiner").expanduser()


def configured() -> Location | None:
    """The gateway that the environment names."""
    if not (address := variable("GATEWAY")):
        return None
    return Location(address, variable("TOKEN"), variable("PAGE_URL"), variable("TLS_CA"))


def running(home: Path) -> Location | None:
    """The gateway of the process that runs on this very folder now. A copy's address and a dead one do not count."""
    with suppress(FileNotFoundError):
        if _is_held(_running_lock(home)):
            return Location(**json.loads((home / RUNNING_FILE).read_text(encoding="utf-8")))
    return None


@contextmanager
def announced(home: Path, location: Location) -> Iterator[None]:
    """Let `running` find this process until the block ends. No other may be running on `home`."""
    from filelock import FileLock

    lock = _running_lock(home)
    for stale in home.glob("running-*.lock"):
        stale.unlink()
    write_private(home / RUNNING_FILE, json.dumps(asdict(location)))
    try:
        with FileLock(lock, mode=0o600):
            yield
    finally:
        lock.unlink(missing_ok=True)
        (home / RUNNING_FILE).unlink(missing_ok=True)


def _running_lock(home: Path) -> Path:
    """Named for the folder itself and not for its path, so that no copy or restore has it."""
    folder = home.stat()
    return home / f"running-{folder.st_dev}-{folder.st_ino}.lock"


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    if sys.platform != "win32" and not find_spec("filelock"):
        return _is_flocked(lock)
    from filelock import FileLock, Timeout

    try:
        with FileLock(lock, mode=0o600, blocking=False):
            return False
    except Timeout:
        return True


def _is_flocked(lock: Path) -> bool:
    """Tries the lock that filelock takes on Unix, where the light distribution does without that package."""
    import fcntl

    with lock.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
