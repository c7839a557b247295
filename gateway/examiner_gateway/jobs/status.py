"""Starts and cancels operations. An operation's state follows from its jobs."""

import time
from collections import Counter
from collections.abc import Callable

from sqlalchemy import Select, case, exists, func, select
from sqlalchemy.orm import Session, aliased

from examiner_gateway.access.callers import request_key
from examiner_gateway.context import Context
from examiner_gateway.jobs.states import UNFINISHED, end
from examiner_gateway.jobs.tables import Job, Operation, OperationJob
from examiner_gateway.resources import as_time
from pattern_examiner.v1 import operations_pb2 as pb
from pattern_examiner.v1.common_pb2 import (
    STATE_CANCELLED,
    STATE_FAILED,
    STATE_QUEUED,
    STATE_RUNNING,
    STATE_SUCCEEDED,
)

# Roughly how long each kind of job takes, so that a progress bar moves evenly.
_WEIGHT = case({"train_words": 6, "embed": 3, "prepare_recall": 3, "cluster": 2}, value=Job.kind, else_=1)


def start_operation(
    context: Context, purpose: str, request_id: str, plan: Callable[[Session, str], Operation]
) -> pb.Operation:
    """Have `plan` store an operation under the id that it is given, unless this request did so before."""
    operation_id = request_key(purpose, request_id)
    with context.database.write() as session:
        operation = session.get(Operation, operation_id) or plan(session, operation_id)
        message = operation_to_proto(session, operation)
    context.jobs_changed.set()
    return message


def cancel_operation(session: Session, operation: Operation) -> None:
    """Unless it is done. Jobs that another operation needs go on. The caller has locked its row."""
    if operation_to_proto(session, operation).done:
        return
    # Asking twice for one thing makes two operations, and neither should keep the other going.
    for twin in session.scalars(select(Operation).filter_by(result=operation.result, cancelled=None)):
        twin.cancelled = time.time()
    link = aliased(OperationJob)
    wanted = exists().where(
        link.job_id == Job.id, link.operation_id == Operation.id, Operation.cancelled.is_(None)
    )
    unwanted = jobs_of(operation).where(Job.state.in_(UNFINISHED), ~wanted)
    for job in session.scalars(unwanted.with_for_update(key_share=True, of=Job)):
        end(job, STATE_CANCELLED)


def jobs_of(operation: Operation) -> Select[Job]:
    return select(Job).join(OperationJob).where(OperationJob.operation_id == operation.id)


def operation_to_proto(session: Session, operation: Operation) -> pb.Operation:
    jobs = jobs_of(operation)
    done_share = case(
        (Job.state.in_(UNFINISHED), Job.progress), (Job.state == STATE_CANCELLED, 0.0), else_=1.0
    )
    columns = (
        Job.state,
        func.count(),
        func.sum(_WEIGHT),
        func.sum(_WEIGHT * done_share),
        func.max(Job.ended),
    )
    groups = session.execute(jobs.with_only_columns(*columns).group_by(Job.state)).all()
    counts = Counter({state: count for state, count, *_ in groups})
    message = pb.Operation(
        name=operation.name,
        title=operation.title,
        result=operation.result,
        dataset=f"datasets/{operation.dataset_id}" if operation.dataset_id else "",
        progress=float(sum(group[3] for group in groups) / sum(group[2] for group in groups))
        if groups
        else 1,
        job_count=counts.total(),
        succeeded_count=counts[STATE_SUCCEEDED],
        failed_count=counts[STATE_FAILED],
        create_time=as_time(operation.created),
    )

    def first(*states: int) -> Job | None:
        return session.scalar(
            jobs.where(Job.state.in_(states)).order_by(Job.state.desc(), Job.sequence).limit(1)
        )

    if counts[STATE_FAILED] and (failed := first(STATE_FAILED)):
        message.error = f"{failed.title}: {failed.error}"
    if counts[STATE_SUCCEEDED] == counts.total():
        message.state = STATE_SUCCEEDED
    elif operation.cancelled:
        message.state = STATE_CANCELLED
    elif any(counts[state] for state in UNFINISHED):
        started = counts[STATE_RUNNING] or counts[STATE_SUCCEEDED]
        message.state = STATE_RUNNING if started else STATE_QUEUED
        if active := first(*UNFINISHED):  # inside a write, it may have ended since it was counted
            message.stage = active.stage or (active.title if started else "Waiting for a worker")
        return message
    elif operation.bulk and session.scalar(
        jobs.where(Job.kind == "score", Job.state == STATE_SUCCEEDED).limit(1)
    ):
        message.state = STATE_SUCCEEDED
    else:
        message.state = STATE_FAILED if counts[STATE_FAILED] else STATE_CANCELLED
    message.done = True
    ends = [operation.created, operation.cancelled, *(group[4] for group in groups)]
    message.end_time.FromNanoseconds(int(max(filter(None, ends)) * 1e9))
    return message
