"""A Celery worker that hands each delivery to a `JobRunner`."""

import logging
import os
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import uuid4

from celery.worker import WorkController

from examiner_common.cache import Cache
from examiner_common.jobs.queue import IMPORTS, RUN_JOB, celery_app
from examiner_common.jobs.runner import JobRunner
from examiner_common.settings import Settings

log = logging.getLogger(__name__)


@contextmanager
def run_worker(
    settings: Settings, tasks: Mapping[str, str], cache: Cache, slots: int = 1, ahead: Sequence[str] = ()
) -> Iterator[None]:
    """Work until the block ends. `tasks` names, for each queue, the module with its task functions.

    The pool is solo, since torch and gRPC do not survive a fork. Each slot is a thread with its own child.
    That starts with its first job or, if it is to load some modules `ahead`, at once.
    """
    runners = [JobRunner(settings, list(tasks.values()), cache) for _ in range(slots)]
    slot = threading.local()
    app = celery_app(settings)

    @app.task(name=RUN_JOB, shared=False)  # type: ignore[untyped-decorator]
    def run_job(name: str) -> None:
        slot.runner.run(name)

    def consume(runner: JobRunner, controller: WorkController) -> None:
        slot.runner = runner
        app.set_current()  # Celery looks a task up in the app of the thread that runs it
        try:
            controller.start()
        finally:
            log.error("The worker has stopped, and so this process does")
            os.kill(os.getpid(), signal.SIGTERM)

    for runner in runners:
        if ahead:
            runner.warm_up(ahead)
        controller = app.WorkController(
            hostname=f"worker@{uuid4().hex[:8]}",
            pool_cls="solo",
            concurrency=1,
            queues=list(tasks),
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
            # Celery has one event loop for a whole process.
            use_eventloop=False if IMPORTS in tasks else None,
        )
        threading.Thread(target=consume, args=[runner, controller], name="worker", daemon=True).start()
    try:
        yield
    finally:
        for runner in runners:
            runner.stop()
