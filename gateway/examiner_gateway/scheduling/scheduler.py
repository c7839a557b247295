"""Hands ready jobs to their services. Any number of gateways may run it at once."""

import time
from collections import defaultdict

from sqlalchemy import Select, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from examiner_gateway.parts import Parts
from examiner_gateway.scheduling.jobs import ABANDONED, SERVICES, end, interrupt, state_of
from examiner_gateway.storage.tables import Dependency, Job
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.v1.common_pb2 import STATE_QUEUED, STATE_RUNNING, STATE_SUCCEEDED, STATE_WAITING
from pattern_examiner.v1.jobs_pb2 import EnqueueJobsRequest

_BULK_QUEUED = 6
"""How many jobs of experiments wait in the queues, and so how many a person's job can be behind."""


def schedule(parts: Parts) -> None:
    """One round."""
    now, names = time.time(), defaultdict(list)
    with parts.database.write() as session:
        for job in _take(session, select(Job).where(Job.state == STATE_RUNNING, Job.deadline < now)):
            interrupt(job, "Its worker stopped answering.")
        _pass_on_failures(session)
        # Redis may have lost these, and a second delivery does no harm.
        overdue = _take(session, select(Job).where(Job.state == STATE_QUEUED, Job.deadline < now))
        for job in overdue + _ready(session):
            job.state, job.deadline = STATE_QUEUED, now + parts.settings.lease_seconds
            names[SERVICES[job.kind]].append(job.name)
    for service, own in names.items():
        try:
            parts.queues[service].EnqueueJobs(EnqueueJobsRequest(names=own), timeout=10)
        except ServiceError as error:
            ids = [name.partition("/")[2] for name in own]
            stuck = update(Job).where(Job.id.in_(ids), Job.state == STATE_QUEUED)
            with parts.database.write() as session:
                session.execute(stuck.values(deadline=now + 2, stage=f"Waiting for the {service}. {error}"))


def expire_leases(parts: Parts) -> None:
    """For a process that runs everything: no worker and no queue has outlived the last such process."""
    with parts.database.write() as session:
        session.execute(update(Job).where(Job.state.in_((STATE_QUEUED, STATE_RUNNING))).values(deadline=0))


def _take(session: Session, query: Select[Job]) -> list[Job]:
    """Rows that no other gateway is changing."""
    return list(session.scalars(query.with_for_update(skip_locked=True, key_share=True, of=Job)))


def _pass_on_failures(session: Session) -> None:
    cause = aliased(Job)
    doomed = (
        select(Job, cause)
        .select_from(cause)
        .join(Dependency, Dependency.needs_id == cause.id)
        .join(Job, Job.id == Dependency.job_id)
        .where(cause.state.in_(ABANDONED), Job.state == STATE_WAITING)
        .with_for_update(skip_locked=True, key_share=True, of=Job)
    )
    if not session.scalar(select(exists().where(Job.state.in_(ABANDONED)))):
        return
    while pairs := session.execute(doomed).all():
        for job, needed in pairs:
            end(job, state_of(needed), needed.error)


def _ready(session: Session) -> list[Job]:
    needed = aliased(Job)
    blocked = exists().where(
        Dependency.job_id == Job.id, Dependency.needs_id == needed.id, needed.state != STATE_SUCCEEDED
    )
    ready = select(Job).where(Job.state == STATE_WAITING, ~blocked).order_by(Job.sequence)
    jobs = _take(session, ready.filter_by(bulk=False))
    # In the plan's order, matrices are used soon after they are made.
    queued = session.scalar(select(func.count()).where(Job.state == STATE_QUEUED, Job.bulk)) or 0
    if queued < _BULK_QUEUED:
        jobs += _take(session, ready.filter_by(bulk=True).limit(_BULK_QUEUED - queued))
    return jobs
