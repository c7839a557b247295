"""Keeps the cached distance matrices within their room."""

from sqlalchemy import exists, select
from sqlalchemy.orm import aliased

from examiner_gateway.parts import Parts
from examiner_gateway.scheduling.jobs import UNFINISHED, summary_of
from examiner_gateway.storage.tables import Dependency, Job
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED


def evict_matrices(parts: Parts) -> None:
    """Remove the oldest blocks that no job waits for."""
    needy = aliased(Job)
    needed = exists().where(
        Dependency.needs_id == Job.id, Dependency.job_id == needy.id, needy.state.in_(UNFINISHED)
    )
    idle = select(Job).where(Job.kind == "distances", Job.state == STATE_SUCCEEDED, ~Job.evicted, ~needed)
    room, paths = parts.settings.matrix_cache_gb * 1e9, []
    with parts.database.write() as session:
        for job in session.scalars(idle.order_by(Job.ended.desc()).with_for_update(skip_locked=True, of=Job)):
            room -= summary_of(job)["bytes"]
            if room < 0:
                job.evicted = True
                paths.append(job.output["artifacts"]["block"]["path"])
    for path in paths:
        parts.artifacts.delete(path)
