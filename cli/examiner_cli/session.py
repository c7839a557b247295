"""A command's way to a gateway: the one in the environment, the one that is running, or its own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from pattern_examiner.client import Client
from pattern_examiner.core.installs import LIGHT, NotInstalledError, is_light
from pattern_examiner.transport import discovery
from pattern_examiner.transport.discovery import PREFIX, Location


@dataclass(frozen=True)
class Session:
    client: Client
    location: Location
    own: bool
    """This process runs the services, so they end with it."""

    def link(self, route: str, token: str | None = None) -> str:
        """The page's URL at a route, signed in. What follows # never leaves the browser."""
        return f"{self.location.page.rstrip('/')}/#{urlencode({'token': token or self.location.token, 'next': '#' + route})}"


@contextmanager
def open_session(
    port: int | None = None, home: Path | None = None, *, lasting: bool = False, warm: bool = False
) -> Iterator[Session]:
    """`port` is the page's, if this process turns out to serve it. `home` is one for this process alone.

    Other commands join a `lasting` one. They wait their turn behind any other, which could end under them.
    `warm` says that a job is sure to come.
    """
    with ExitStack() as held:
        location, own = discovery.configured(), False
        if location is None and is_light():
            location = _running()
        elif location is None:
            from examiner_cli.home import join_or_run

            location, own = held.enter_context(join_or_run(port, home, lasting, warm))
        yield Session(held.enter_context(client_at(location)), location, own)


def client_at(location: Location) -> Client:
    return Client(location.address, location.token, ca=location.ca, patience=10)


@contextmanager
def open_client(*, lasting: bool = False) -> Iterator[Client]:
    with open_session(lasting=lasting) as session:
        yield session.client


def _running() -> Location:
    if location := discovery.running(discovery.default_home()):
        return location
    raise NotInstalledError(
        f"{LIGHT} has no gateway of its own, so name one with {PREFIX}GATEWAY and {PREFIX}TOKEN, "
        "or run `pattern-examiner start` from the full distribution."
    )
