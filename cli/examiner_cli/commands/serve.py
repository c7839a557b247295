"""Each part as a process of its own."""

import logging
from contextlib import ExitStack
from typing import Annotated, Literal

import typer

from examiner_cli.processes import WORKERS, run_service, wait_until_stopped
from examiner_common.logs import start_logging
from examiner_common.settings import Settings

log = logging.getLogger(__name__)


def serve(
    name: Literal["gateway", "embedder", "clusterer", "estimator"],
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="The gRPC port; by default that of its address setting."),
    ] = None,
    http_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The gateway's port for the page and JSON.")
    ] = 8610,
) -> None:
    """Run one service. Settings come from the environment."""
    settings = Settings.read()
    start_logging(settings.log_level)
    if port is None:
        port = int(getattr(settings, name).rpartition(":")[2])
    if name in WORKERS:
        settings.require("redis_url")
    with ExitStack() as running:
        if name == "gateway":
            from examiner_gateway.app import run_gateway
            from examiner_gateway.web import listen

            port = running.enter_context(run_gateway(settings, port, listen(settings.host, http_port)))
        else:
            port = running.enter_context(run_service(name, settings, port))
        log.info("The %s listens on port %d", name, port)
        wait_until_stopped()


def worker(name: Literal["embedder", "clusterer"]) -> None:
    """Run one of a service's workers. It does one job at a time, so start more to do more."""
    from examiner_common.cache import open_cache
    from examiner_common.jobs.worker import run_worker

    settings = Settings.read()
    start_logging(settings.log_level)
    settings.require("redis_url")
    with run_worker(settings, {name: WORKERS[name]}, open_cache(settings)):
        log.info("A worker of the %s is ready", name)
        wait_until_stopped()
