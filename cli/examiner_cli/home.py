"""The one process that runs on a home: a command joins it, or becomes it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from examiner_cli.output import err, say
from examiner_common.logs import start_logging
from examiner_common.settings import Settings
from pattern_examiner.transport import discovery
from pattern_examiner.transport.discovery import RUNNING_FILE, Location

_QUIET_SECONDS = 20


@contextmanager
def join_or_run(
    port: int | None, home: Path | None, lasting: bool, warm: bool
) -> Iterator[tuple[Location, bool]]:
    """Where the gateway is, and whether this process runs it. `open_session` tells what the arguments mean."""
    apart = {"home": home, "database_url": None, "artifacts_url": None} if home else {}
    settings = Settings.read(**apart)
    lock = FileLock(settings.folder() / "lock", mode=0o600)
    if location := _join(settings.home, lock):
        yield location, False
        return
    try:
        from examiner_cli.embedded import run_embedded

        chatty = "log_level" in settings.model_fields_set
        start_logging(settings.log_level if chatty else "WARNING", settings.log_format)
        with run_embedded(settings, port, lasting, warm) as location:
            yield location, True
    finally:
        lock.release()


def _join(home: Path, lock: BaseFileLock) -> Location | None:
    """The process that runs on `home`. If there is none, take the lock instead."""
    for tick in count(1):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if location := discovery.running(home):
                return location
            if tick == 5 * _QUIET_SECONDS:
                say(f"Waiting for another command, which is using {home}.", err)
            time.sleep(0.2)
        else:
            (home / RUNNING_FILE).unlink(missing_ok=True)  # left by a killed process, or by a copy
            break
    return None
