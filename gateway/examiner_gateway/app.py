"""Starts and stops a gateway."""

import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from google.protobuf import descriptor_pool

from examiner_common.endpoints import Servicers, endpoints
from examiner_common.lifecycle import Lifecycle
from examiner_common.server import serve_grpc
from examiner_common.settings import Settings
from examiner_gateway.access import Gatekeeper
from examiner_gateway.api.audits import AuditService
from examiner_gateway.api.checks import CheckService
from examiner_gateway.api.clusterings import ClusteringService
from examiner_gateway.api.comparisons import ComparisonService
from examiner_gateway.api.compute import ComputeService
from examiner_gateway.api.embeddings import EmbeddingService
from examiner_gateway.api.experiments import ExperimentService
from examiner_gateway.api.filters import FilterService
from examiner_gateway.api.fixes import FixService
from examiner_gateway.api.models import ModelService
from examiner_gateway.api.operations import OperationService
from examiner_gateway.api.rules import RuleService
from examiner_gateway.api.sheets import SheetService
from examiner_gateway.api.tokens import TokenService
from examiner_gateway.api.uploads import UploadService
from examiner_gateway.importing.commit import clear_idle_uploads
from examiner_gateway.parts import Parts, Servicer
from examiner_gateway.rate_limit import rate_limited
from examiner_gateway.scheduling.backlog import backlog_in_metrics
from examiner_gateway.scheduling.eviction import evict_matrices
from examiner_gateway.scheduling.leases import LeaseService
from examiner_gateway.scheduling.scheduler import expire_leases, schedule
from examiner_gateway.web import serve_web
from pattern_examiner.client.channel import ServiceError

log = logging.getLogger(__name__)

PUBLIC = (
    AuditService,
    CheckService,
    ClusteringService,
    ComparisonService,
    ComputeService,
    EmbeddingService,
    ExperimentService,
    FilterService,
    FixService,
    ModelService,
    OperationService,
    RuleService,
    SheetService,
    TokenService,
    UploadService,
)
"""Each class is named for its service in the proto."""


@contextmanager
def run_gateway(
    settings: Settings,
    port: int,
    listen: Callable[[], socket.socket],
    lifecycle: Lifecycle,
    *,
    alone: bool = False,
) -> Iterator[tuple[int, int]]:
    """Serve gRPC on `port`, and HTTP on the socket from `listen`, until the block ends. Gives the two ports.

    Neither is open before the database is ready, so that a caller goes to another gateway and does not wait.
    `alone` says that this process runs everything, so that unfinished jobs can go on at once.
    """
    parts = Parts(settings)
    parts.database.migrate()
    parts.artifacts.check_format()
    if alone:
        expire_leases(parts)
    guard = rate_limited(Gatekeeper(settings, parts.database), settings.calls_per_second)
    public = _servicers(parts, *PUBLIC)
    with ExitStack() as running:
        running.callback(parts.database.engine.dispose)
        every = {**public, **_servicers(parts, LeaseService)}
        web = running.enter_context(listen())
        port = running.enter_context(serve_grpc(every, guard, settings, port, lifecycle, internal=False))
        running.enter_context(serve_web(endpoints(public, guard), web, settings, lifecycle))
        running.enter_context(backlog_in_metrics(parts.database))
        running.enter_context(_repeating(schedule, parts, 1, parts.jobs_changed))
        running.enter_context(_repeating(evict_matrices, parts, 5, threading.Event()))
        running.enter_context(_repeating(clear_idle_uploads, parts, 60, threading.Event()))
        yield port, web.getsockname()[1]


def _servicers(parts: Parts, *classes: type[Servicer]) -> Servicers:
    pool = descriptor_pool.Default()
    return {pool.FindServiceByName(f"pattern_examiner.v1.{one.__name__}"): one(parts) for one in classes}


@contextmanager
def _repeating(
    chore: Callable[[Parts], None], parts: Parts, seconds: float, wake: threading.Event
) -> Iterator[None]:
    """Do a chore every few seconds, and whenever `wake` is set, whatever went wrong the time before."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            try:
                chore(parts)
            except ServiceError as error:
                log.warning("%s: %s", chore.__name__, error)
            except Exception:
                log.exception("%s failed", chore.__name__)
            wake.wait(seconds)
            wake.clear()

    thread = threading.Thread(target=repeat, name=chore.__name__, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        wake.set()
        thread.join()
