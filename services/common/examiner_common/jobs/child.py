"""The process that does a worker's jobs. It can be killed, and can crash, without harm to its worker.

It reads a `Lease` as a line of JSON, and answers with lines of progress and then a `FinishJobRequest`.
"""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from google.protobuf.json_format import MessageToDict, Parse

from examiner_common.artifacts import ArtifactStore
from examiner_common.jobs.work import Work
from examiner_common.logs import describe, start_logging
from examiner_common.request_ids import under_request_id
from examiner_common.settings import Settings
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.garbage import collect_less_often
from pattern_examiner.transport.messages import to_struct
from pattern_examiner.v1.jobs_pb2 import FinishJobRequest, Lease, Output

log = logging.getLogger("examiner_common.jobs.child")

_PROGRESS_SECONDS = 0.1


def main(modules: list[str]) -> None:
    collect_less_often()
    # Whatever a library prints must not get between the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)
    lines: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=[lines], daemon=True).start()
    settings = Settings.read()
    start_logging(settings.log_level, settings.log_format)
    store = ArtifactStore(settings)
    loaded = list(map(import_module, modules))
    tasks = {name: task for module in loaded for name, task in getattr(module, "TASKS", {}).items()}

    def say(**fields: Any) -> None:
        print(json.dumps(fields), file=answers)

    while True:
        work = Work(Parse(lines.get(), Lease()), settings, store, _throttled(say))
        with under_request_id(work.lease.request_id):
            log.debug("%s begins in process %d", work.lease.name, os.getpid())
            say(finish=MessageToDict(_attempt(tasks, work)))


def _listen(lines: SimpleQueue[str]) -> None:
    for line in sys.stdin:
        lines.put(line)
    os._exit(0)  # the worker is gone


def _throttled(say: Callable[..., None]) -> Callable[..., None]:
    last = 0.0

    def progress(done: float, stage: str, /, **measures: float) -> None:
        nonlocal last
        if measures or time.monotonic() - last > _PROGRESS_SECONDS:
            last = time.monotonic()
            say(
                done=float(done),
                stage=stage,
                measures={name: float(value) for name, value in measures.items()},
            )

    return progress


def _attempt(tasks: dict[str, Callable[[Any, Work], None]], work: Work) -> FinishJobRequest:
    kind = str(work.lease.task.WhichOneof("kind"))
    try:
        work.store.delete(work.lease.output_path)  # a restored store may be ahead of its database
        tasks[kind](getattr(work.lease.task, kind), work)
        return FinishJobRequest(output=Output(artifacts=work.artifacts, summary=to_struct(work.summary)))
    except InputError as error:
        outcome = FinishJobRequest(error=str(error))
    except MemoryError:
        outcome = FinishJobRequest(
            error="It ran out of memory. Give the worker more, or use a lighter method."
        )
    except OSError as error:
        log.exception("%s could not read or write", work.lease.name)
        outcome = FinishJobRequest(interruption=f"The artifact store failed ({describe(error)}).")
        if not isinstance(error, FileNotFoundError):
            # Or an outage of a second would use up every attempt of every job in the queue.
            time.sleep(_PROGRESS_SECONDS)
            work.progress(0, "Waiting for the artifact store")
            time.sleep(work.lease.seconds)
    except Exception as error:
        log.exception("%s failed", work.lease.name)
        outcome = FinishJobRequest(error=f"Internal error ({describe(error)}).")
    with suppress(OSError):
        work.store.delete(work.lease.output_path)
    return outcome


if __name__ == "__main__":
    main(sys.argv[1:])
