"""A worker's side of a job: claim it, keep it alive while the child works, and finish it."""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from google.protobuf import empty_pb2
from google.protobuf.json_format import MessageToJson, ParseDict
from grpc import StatusCode

from examiner_common.cache import Cache
from examiner_common.connections import connect_inside
from examiner_common.jobs import MEMORY_HINT
from examiner_common.metrics import JOBS
from examiner_common.request_ids import under_request_id
from examiner_common.settings import PREFIX, Settings
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.jobs_pb2 import ClaimJobRequest, FinishJobRequest, Lease, Output, RenewJobRequest
from pattern_examiner.v1.jobs_pb2_grpc import LeaseServiceStub

log = logging.getLogger(__name__)

_RENEW_SECONDS = 0.5
_NICEST = 19
_ENDINGS = {
    "output": "succeeded",
    "error": "failed",
    "interruption": "interrupted",
    "handed_back": "handed_back",
}


class Child:
    """The handle of a `child` process."""

    def __init__(self, settings: Settings, modules: Sequence[str]) -> None:
        handed = {
            "HOME": settings.home,
            "ARTIFACTS_URL": settings.artifacts_url or "",
            "IMPORT_URL": settings.import_url or "",
            "LOG_LEVEL": settings.log_level,
            "LOG_FORMAT": settings.log_format or "",
            # It serves nothing, and must not fail for starting between the renewals of these two.
            "TLS_CERTIFICATE": "",
            "TLS_KEY": "",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "examiner_common.jobs.child", *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {PREFIX + name: str(value) for name, value in handed.items()},
            encoding="utf-8",
            # Ctrl-C is for the worker, which hands the job back first. A session of its own would also get a share of
            # the cores of its own, whatever its priority.
            process_group=0,
        )
        _lower_priority(self._process.pid, settings.job_niceness)
        self._said: SimpleQueue[dict[str, Any]] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith("\n"):
                    self._said.put(json.loads(line))
        self._said.put({"exit": self._process.wait()})

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def give(self, lease: Lease) -> None:
        with suppress(BrokenPipeError):  # `hear` then reports the exit
            print(MessageToJson(lease, indent=None), file=self._process.stdin, flush=True)

    def hear(self, seconds: float) -> dict[str, Any]:
        try:
            return self._said.get(timeout=seconds)
        except Empty:
            return {}

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


def _lower_priority(pid: int, niceness: int) -> None:
    """So that a job does not slow the reviewers' calls. The threads that it goes on to start inherit this."""
    if niceness and hasattr(os, "setpriority"):
        with suppress(OSError):  # it is lower already
            os.setpriority(os.PRIO_PROCESS, pid, niceness)
    # A call wakes dozens of times, and each time would wait for the rest of even the nicest job's turn.
    if niceness == _NICEST and hasattr(os, "SCHED_IDLE"):
        with suppress(OSError):
            os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))


@contextmanager
def _logged(name: str) -> Iterator[None]:
    try:
        yield
    except ServiceError as error:
        # ABORTED is routine: a second delivery, or a job that was cancelled.
        log.log(logging.DEBUG if error.code == StatusCode.ABORTED else logging.WARNING, "%s: %s", name, error)


class JobRunner:
    """Runs one job at a time, with the task functions in `modules`."""

    def __init__(self, settings: Settings, modules: Sequence[str], cache: Cache) -> None:
        self._settings, self._modules, self._cache = settings, modules, cache
        self._gateway = LeaseServiceStub(connect_inside(settings, settings.gateway, timeout=30, patience=10))
        self._child: Child | None = None
        self._busy = threading.Lock()
        self._stopping = threading.Event()

    def warm_up(self, libraries: Sequence[str]) -> None:
        """Start the child now, and have it load these modules too, so that the first job waits for neither."""
        self._child = Child(self._settings, [*self._modules, *libraries])

    def run(self, name: str) -> None:
        """Never raises: whatever goes wrong here, the gateway hands the job out again."""
        with self._busy:
            if self._stopping.is_set():
                return
            with _logged(name):
                lease = self._gateway.ClaimJob(ClaimJobRequest(name=name))
                with under_request_id(lease.request_id), _logged(name):
                    self._attempt(lease)

    def _attempt(self, lease: Lease) -> None:
        kind, started, ending = str(lease.task.WhichOneof("kind")), time.monotonic(), "lost"
        log.info("%s: attempt %d at %s", lease.name, lease.attempt, kind)
        try:
            outcome = self._recall(lease) or self._supervise(lease)
            outcome.name, outcome.attempt = lease.name, lease.attempt
            self._gateway.FinishJob(outcome)
            ending = _ENDINGS[str(outcome.WhichOneof("outcome"))]
        finally:
            seconds = time.monotonic() - started
            JOBS.labels(kind, ending).observe(seconds)
            fields = {"job": lease.name, "kind": kind, "outcome": ending, "seconds": round(seconds, 3)}
            log.info("%s: %s after %.1f s", lease.name, ending, seconds, extra={"fields": fields})

    def stop(self) -> None:
        """Hand back the job in hand, and take no other."""
        self._stopping.set()
        with self._busy:
            if self._child:
                self._child.kill()

    def _recall(self, lease: Lease) -> FinishJobRequest | None:
        """The result of an earlier attempt that finished while the gateway was away."""
        value = self._cache.get(f"job:{lease.cache_key}")
        return None if value is None else FinishJobRequest(output=Output.FromString(value))

    def _supervise(self, lease: Lease) -> FinishJobRequest:
        if not (self._child and self._child.alive):
            self._child = Child(self._settings, self._modules)
        child = self._child
        child.give(lease)
        state = RenewJobRequest(name=lease.name, attempt=lease.attempt)
        started = renewed = time.monotonic()
        while True:
            said = child.hear(_RENEW_SECONDS / 2)
            if "finish" in said:
                outcome = ParseDict(said["finish"], FinishJobRequest(curves=state.curves))
                if outcome.HasField("output"):
                    self._cache.put(f"job:{lease.cache_key}", outcome.output.SerializeToString())
                return outcome
            if "exit" in said:
                hint = f" {MEMORY_HINT}" if said["exit"] == -9 else ""
                return FinishJobRequest(interruption=f"Its process died with status {said['exit']}.{hint}")
            if said:
                state.progress, state.stage = said["done"], said["stage"]
                for measure, value in said["measures"].items():
                    state.curves[measure].values.append(value)
            if self._stopping.is_set():
                return FinishJobRequest(handed_back=empty_pb2.Empty())
            if time.monotonic() - started > self._settings.job_seconds:
                child.kill()
                limit = f"{self._settings.job_seconds:g} seconds"
                return FinishJobRequest(error=f"It ran for more than {limit}. Raise {PREFIX}JOB_SECONDS.")
            if time.monotonic() - renewed > min(_RENEW_SECONDS, lease.seconds / 4):
                self._renew(state, child)
                renewed = time.monotonic()

    def _renew(self, state: RenewJobRequest, child: Child) -> None:
        try:
            self._gateway.RenewJob(state)
        except ServiceError as error:
            if error.code == StatusCode.ABORTED:
                child.kill()
                raise
            log.warning("%s goes on, though its lease could not be renewed: %s", state.name, error)
