"""Hands ready jobs to their services. Any number of gateways may run it at once."""

import logging
import time
from collections import defaultdict

from sqlalchemy import Select, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from examiner_common.jobs import MEMORY_HINT
from examiner_common.request_ids import under_request_id
from examiner_gateway.context import Context
from examiner_gateway.jobs.states import (
    ABANDONED,
    SERVICES,
    SIDE_KINDS,
    UNFINISHED,
    end,
    interrupt,
    is_blocked,
    state_of,
)
from examiner_gateway.jobs.tables import Dependency, Job
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.common_pb2 import STATE_QUEUED, STATE_RUNNING, STATE_WAITING
from pattern_examiner.v1.jobs_pb2 import EnqueueJobsRequest

log = logging.getLogger(__name__)

_BULK_QUEUED = 6
"""How many jobs of experiments and shards wait in the queues, and so how many a person's job can be behind."""
_HAS_WORK = select(exists().where(Job.state.in_(UNFINISHED)))


def schedule(context: Context) -> None:
    """One round."""
    with context.database.read() as session:
        if not session.connection().scalar(_HAS_WORK):
            return
    now, jobs = time.time(), defaultdict(list)
    with context.database.write() as session:
        for job in _take(session, select(Job).where(Job.state == STATE_RUNNING, Job.deadline < now)):
            interrupt(job, f"Its worker stopped answering. {MEMORY_HINT}")
            with under_request_id(job.request_id):
                log.warning("%s: the worker of attempt %d stopped answering", job.name, job.attempt)
        _pass_on_failures(session)
        # Redis may have lost these, and a second delivery does no harm.
        overdue = _take(session, select(Job).where(Job.state == STATE_QUEUED, Job.deadline < now))
        for job in overdue + _ready(session):
            job.state, job.deadline = STATE_QUEUED, now + context.settings.lease_seconds
            jobs[SERVICES[job.kind], job.kind in SIDE_KINDS].append(job)
    for (service, imports), own in jobs.items():
        _hand_over(context, service, imports, own)


def _hand_over(context: Context, service: str, imports: bool, jobs: list[Job]) -> None:
    """While that fails, the jobs' stage says why."""
    queued = update(Job).where(Job.id.in_([job.id for job in jobs]), Job.state == STATE_QUEUED)
    waiting = f"Waiting for the {service}."
    try:
        context.queues[service].EnqueueJobs(
            EnqueueJobsRequest(names=[job.name for job in jobs], imports=imports), timeout=10
        )
    except ServiceError as error:
        log.warning("Jobs cannot be handed to the %s: %s", service, error)
        with context.database.write() as session:
            session.execute(queued.values(deadline=time.time() + 1, stage=f"{waiting} {error}"))
    else:
        if any(job.stage.startswith(waiting) for job in jobs):
            with context.database.write() as session:
                session.execute(queued.where(Job.stage.startswith(waiting)).values(stage=""))


def expire_leases(context: Context) -> None:
    """For a process that runs everything: no worker and no queue has outlived the last such process."""
    with context.database.write() as session:
        session.execute(update(Job).where(Job.state.in_((STATE_QUEUED, STATE_RUNNING))).values(deadline=0))


def _take(session: Session, query: Select[Job]) -> list[Job]:
    """Rows that no other gateway is changing."""
    return list(session.scalars(query.with_for_update(skip_locked=True, key_share=True, of=Job)))


def _pass_on_failures(session: Session) -> None:
    if not session.scalar(select(exists().where(Job.state.in_(ABANDONED)))):
        return
    cause = aliased(Job)
    doomed = (
        select(Job, cause)
        .select_from(cause)
        .join(Dependency, Dependency.needs_id == cause.id)
        .join(Job, Job.id == Dependency.job_id)
        .where(cause.state.in_(ABANDONED), Job.state == STATE_WAITING)
        .with_for_update(skip_locked=True, key_share=True, of=Job)
    )
    while pairs := session.execute(doomed).all():
        for job, needed in pairs:
            end(job, state_of(needed), needed.error)


def _ready(session: Session) -> list[Job]:
    ready = select(Job).where(Job.state == STATE_WAITING, ~is_blocked()).order_by(Job.sequence)
    jobs = _take(session, ready.filter_by(bulk=False))
    # In the plan's order, matrices are used soon after they are made.
    queued = session.scalar(select(func.count()).where(Job.state == STATE_QUEUED, Job.bulk)) or 0
    if queued < _BULK_QUEUED:
        jobs += _take(session, ready.filter_by(bulk=True).limit(_BULK_QUEUED - queued))
    return jobs
