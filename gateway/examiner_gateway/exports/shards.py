"""A large dataset's export: a job writes each shard's rows, and the gateway only joins their files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from grpc import StatusCode
from sqlalchemy import delete, select

from examiner_common.exports import PART_FILE, Annotations
from examiner_gateway.access.callers import request_key
from examiner_gateway.context import Context
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.shards import plan_shards
from examiner_gateway.exports.parts import callers_exports
from examiner_gateway.jobs.plan import Plan
from examiner_gateway.jobs.states import required_artifact
from examiner_gateway.jobs.status import jobs_of, operation_to_proto
from examiner_gateway.jobs.tables import Job, Operation
from examiner_gateway.resources import find, new_id, not_ready
from pattern_examiner.export.writing import join_exports
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED

_PAUSE_SECONDS = 0.5


def export_by_shards(
    context: Context,
    dataset: Dataset,
    annotations: Annotations,
    file_format: str,
    request_id: str,
    path: Path,
) -> None:
    """The jobs and their files lie with the caller's exports, and so go with the next one, or with a note."""
    folder, operation_id = callers_exports(dataset), request_key(f"export {file_format}", request_id)
    with context.database.read() as session:
        is_repeat = session.get(Operation, operation_id) is not None
    if not is_repeat:
        _start(context, dataset.name, annotations, file_format, folder, operation_id)
    try:
        parts = _wait(context, operation_id)
        join_exports(_opened(context, parts), path, file_format)
    except FileNotFoundError:
        raise _overtaken() from None
    finally:
        if not context.stopping.is_set():  # or another gateway goes on
            _remove(context, folder, operation_id)


def _start(
    context: Context, name: str, annotations: Annotations, file_format: str, folder: str, operation_id: str
) -> None:
    with context.database.read() as session:
        earlier = session.scalars(select(Operation.id).filter_by(result=folder)).all()
    for one in earlier:
        _remove(context, folder, one)
    context.artifacts.delete(folder)
    saved = context.artifacts.create(f"{folder}/{new_id()}", annotations.save)
    with context.database.write() as session:
        plan, dataset = Plan(session), find(session, Dataset, name, lock=True)
        if callers_exports(dataset) != folder:
            raise _overtaken()
        plan_shards(plan, dataset, "Export the matches", {"annotations": saved}, folder, file_format)
        plan.store(operation_id, f"Export {dataset.full_title}", folder, dataset.id)
    context.jobs_changed.set()


def _wait(context: Context, operation_id: str) -> list[str]:
    """The paths of the parts, in order."""
    while not context.stopping.wait(_PAUSE_SECONDS):
        with context.database.read() as session:
            if (operation := session.get(Operation, operation_id)) is None:
                raise _overtaken()
            if (found := operation_to_proto(session, operation)).state == STATE_SUCCEEDED:
                jobs = session.scalars(jobs_of(operation).where(Job.kind == "shard").order_by(Job.sequence))
                return [f"{required_artifact(job, 'rows', job.name).path}/{PART_FILE}" for job in jobs]
        if found.done:
            raise not_ready(found.error or "The export was cancelled.")
    raise ServiceError(StatusCode.UNAVAILABLE, "The export is still being made. Repeat the call to go on.")


def _opened(context: Context, paths: Sequence[str]) -> Iterator[IO[bytes]]:
    for path in paths:
        with context.artifacts.reader(path) as file:
            yield file


def _remove(context: Context, folder: str, operation_id: str) -> None:
    with context.database.write() as session:
        if (operation := session.get(Operation, operation_id, with_for_update=True)) is None:
            return
        ids = session.scalars(jobs_of(operation).where(Job.owner == folder).with_only_columns(Job.id)).all()
        session.execute(delete(Operation).filter_by(id=operation_id))
        session.execute(delete(Job).where(Job.id.in_(ids)))
    for one in ids:
        context.artifacts.delete(f"{folder}/jobs/{one}")


def _overtaken() -> ServiceError:
    return not_ready("A later export took this one's place, or notes were deleted meanwhile. Start it again.")
