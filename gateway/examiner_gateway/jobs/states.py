"""What can be read off a job's row, and the changes of state that several parts make."""

import time
from functools import cache
from typing import Any, cast

from sqlalchemy import Exists, Update, exists, select, update
from sqlalchemy.orm import Session, aliased

from examiner_common.request_ids import current_request_id
from examiner_gateway.jobs.tables import Dependency, Job, OperationJob
from examiner_gateway.resources import not_ready
from pattern_examiner.v1.common_pb2 import (
    STATE_CANCELLED,
    STATE_FAILED,
    STATE_QUEUED,
    STATE_RUNNING,
    STATE_SUCCEEDED,
    STATE_WAITING,
    Artifact,
    State,
)

ATTEMPTS = 3
UNFINISHED = (STATE_WAITING, STATE_QUEUED, STATE_RUNNING)
ABANDONED = (STATE_FAILED, STATE_CANCELLED)
IMPORT_KINDS = ("read_files", "scan_shard")
"""These belong to an upload, and not to an operation."""
SIDE_KINDS = (*IMPORT_KINDS, "lexical")
"""These go on the queue of imports, and so run beside whatever else a worker does."""
EVICTABLE = {"distances": "block", "lexical": "lexical"}
"""The kinds whose artifact only serves the next job, each with its role."""

SERVICES = {
    "train_words": "embedder",
    "import_words": "embedder",
    "embed": "embedder",
    "misses": "embedder",
    "prepare_recall": "embedder",
    "guess_misses": "embedder",
    "lay_out": "embedder",
    "learn_study": "embedder",
    "guess_study": "embedder",
    "freeze": "embedder",
    "judge": "embedder",
    "divide": "embedder",
    "shard": "embedder",
    "join": "embedder",
    "distances": "clusterer",
    "cluster": "clusterer",
    "score": "clusterer",
    "check": "clusterer",
    "fixes": "clusterer",
    **dict.fromkeys(SIDE_KINDS, "clusterer"),
}
"""Who does each kind of task."""


def state_of(job: Job) -> State.ValueType:
    return cast(State.ValueType, job.state)


def artifact_of(job: Job, role: str) -> Artifact | None:
    """One of a job's artifacts, once it has succeeded."""
    return Artifact(**job.output["artifacts"][role]) if job.state == STATE_SUCCEEDED else None


def required_artifact(job: Job, role: str, name: str) -> Artifact:
    """Refuses the call until the job that makes the resource `name` has succeeded."""
    if (artifact := artifact_of(job, role)) is None:
        raise not_ready(f"{name} is not finished. {job.error or 'Wait for its operation.'}")
    return artifact


def summary_of(job: Job) -> dict[str, Any]:
    return job.output.get("summary", {})


@cache  # an alias takes long to build
def is_blocked() -> Exists:
    """In a query of jobs: whether one that it needs has yet to succeed."""
    needed = aliased(Job)
    return exists().where(
        Dependency.job_id == Job.id, Dependency.needs_id == needed.id, needed.state != STATE_SUCCEEDED
    )


def end(job: Job, state: State.ValueType, error: str = "") -> None:
    job.state, job.error, job.stage, job.ended = state, error, "", time.time()
    if state == STATE_SUCCEEDED:
        job.progress = 1


def interrupt(job: Job, reason: str) -> None:
    """An attempt was lost. Try again, unless it was the last."""
    if job.attempt >= job.last_attempt:
        end(job, STATE_FAILED, f"{reason} Gave up after {ATTEMPTS} attempts.")
    else:
        job.state, job.progress, job.stage = STATE_WAITING, 0, f"Trying again. {reason}"
        job.ready = time.time()


def revive(session: Session, operation_id: str) -> None:
    """Give new attempts to an operation's abandoned jobs, and to evicted ones that are needed again."""
    own = Job.id.in_(select(OperationJob.job_id).filter_by(operation_id=operation_id))
    needy = aliased(Job)
    needed = exists().where(
        Dependency.needs_id == Job.id, Dependency.job_id == needy.id, needy.state.in_(UNFINISHED)
    )
    session.execute(afresh().where(own, Job.state.in_(ABANDONED)))
    session.execute(afresh().where(own, Job.evicted, needed))


def afresh() -> Update:
    """Has jobs run again, with a full set of attempts."""
    return update(Job).values(
        state=STATE_WAITING,
        last_attempt=Job.attempt + ATTEMPTS,
        progress=0,
        stage="",
        error="",
        evicted=False,
        ended=None,
        ready=time.time(),
        request_id=current_request_id(),
    )
