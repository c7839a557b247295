"""The parts that can run as processes of their own, and how a process waits for its end."""

import signal
import time
from contextlib import AbstractContextManager, suppress
from importlib import import_module

from examiner_common.endpoints import only_holders_of
from examiner_common.server import serve_grpc
from examiner_common.settings import Settings

SERVICES = {name: f"examiner_{name}.servicer" for name in ("embedder", "clusterer", "estimator")}
"""The module with each service's `servicers`."""

WORKERS = {name: f"examiner_{name}.tasks" for name in ("embedder", "clusterer")}
"""The module with each queue's `TASKS`."""


def run_service(name: str, settings: Settings, port: int) -> AbstractContextManager[int]:
    guard = only_holders_of(settings.require("service_secret"))
    return serve_grpc(import_module(SERVICES[name]).servicers(settings), guard, settings.host, port)


def stop_on_sigterm() -> None:
    """Have SIGTERM unwind the program as Ctrl-C does, so that servers drain and jobs are handed back."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def wait_until_stopped() -> None:
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)
