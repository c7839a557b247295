"""Where the gateway is: named in the environment, or running on this machine."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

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
    """The gateway of the process that last started on `home`, unless that has stopped in good order."""
    try:
        return Location(**json.loads((home / RUNNING_FILE).read_text(encoding="utf-8")))
    except FileNotFoundError:
        return None
