"""Everything in one process: the same services on loopback gRPC, SQLite, and Celery on memory."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pydantic import SecretStr

from examiner_cli.processes import IMPORTING, SERVICES, WORKERS, run_service
from examiner_common.cache import MemoryCache
from examiner_common.forgetting import forgetting_deleted
from examiner_common.home import close_home
from examiner_common.http_server import listen
from examiner_common.jobs.worker import run_worker
from examiner_common.lifecycle import Lifecycle
from examiner_common.settings import Settings
from examiner_gateway.server.app import run_gateway
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.private_files import write_private
from pattern_examiner.transport.discovery import Location, announced

LOOPBACK = "127.0.0.1"
PAGE_PORT = 8610
_LIBRARIES = ("gensim.models", "sklearn.cluster", "sklearn.manifold")


@contextmanager
def run_embedded(
    settings: Settings, port: int | None, announce: bool, warm: bool = False
) -> Iterator[Location]:
    """Run until the block ends. The caller holds the home's lock. `announce` lets other processes find it.

    A `warm` one gets ready to embed and cluster while its caller imports.
    """
    close_home(settings)
    token = settings.admin_token.get_secret_value() if settings.admin_token else _own_token(settings.folder())
    settings = settings.model_copy(
        update={
            "host": LOOPBACK,
            **dict.fromkeys(("redis_url", "tls_certificate", "tls_key", "tls_ca", "second_service_secret")),
            "calls_per_second": 0,
            "service_secret": SecretStr(secrets.token_urlsafe(32)),
            "admin_token": SecretStr(token),
        }
    )
    with ExitStack() as running:
        running.enter_context(forgetting_deleted(settings))
        addresses = {
            name: f"{LOOPBACK}:{running.enter_context(run_service(name, settings, 0, Lifecycle()))}"
            for name in SERVICES
        }
        settings = settings.model_copy(update=addresses)
        lifecycle = Lifecycle()
        api, web = running.enter_context(
            run_gateway(settings, 0, lambda: _page_socket(port), lifecycle, alone=True)
        )
        running.enter_context(lifecycle.serving())
        gateway = f"{LOOPBACK}:{api}"
        settings = settings.model_copy(update={"gateway": gateway})
        running.enter_context(
            run_worker(settings, WORKERS, MemoryCache(), settings.workers, _LIBRARIES * warm)
        )
        running.enter_context(run_worker(settings, IMPORTING, MemoryCache(), settings.workers))
        location = Location(gateway, token, f"http://{LOOPBACK}:{web}")
        if announce:
            running.enter_context(announced(settings.home, location))
        yield location


def _page_socket(port: int | None) -> socket.socket:
    # The same port after a restart lets an open page go on, and send the labels that it still holds.
    if port is None:
        with suppress(InputError):
            return listen(LOOPBACK, PAGE_PORT)
    return listen(LOOPBACK, port or 0)


def _own_token(home: Path) -> str:
    path = home / "token"
    if not path.exists():
        write_private(path, secrets.token_urlsafe(32))
    return path.read_text(encoding="utf-8").strip()
