"""Keeps results that can be computed again within their room, and has lost distance matrices computed again."""

from sqlalchemy import Select, delete, exists, select, update
from sqlalchemy.orm import Session, aliased

from examiner_gateway.context import Context
from examiner_gateway.jobs.states import EVICTABLE, UNFINISHED, afresh, artifact_of, summary_of
from examiner_gateway.jobs.tables import Dependency, Job, Operation
from examiner_gateway.storage.holds import is_held
from pattern_examiner.v1.common_pb2 import STATE_QUEUED, STATE_SUCCEEDED, STATE_WAITING


def evict_matrices(context: Context) -> None:
    """Remove the oldest blocks that no job waits for."""
    needy = aliased(Job)
    needed = exists().where(
        Dependency.needs_id == Job.id, Dependency.job_id == needy.id, needy.state.in_(UNFINISHED)
    )
    idle = select(Job).where(Job.kind.in_(EVICTABLE), Job.state == STATE_SUCCEEDED, ~Job.evicted, ~needed)
    room, paths = context.settings.matrix_cache_gb * 1e9, []
    with context.database.write() as session:
        for job in session.scalars(idle.order_by(Job.ended.desc()).with_for_update(skip_locked=True, of=Job)):
            room -= summary_of(job)["bytes"]
            if room < 0:
                job.evicted = True
                paths.append(job.output["artifacts"][EVICTABLE[job.kind]]["path"])
    for path in paths:
        context.artifacts.delete(path)


def drop_superseded(context: Context, session: Session, newest_first: Select[Job]) -> None:
    """Of jobs that each have an operation of their own id, keep the latest result, and the one that may be in use."""
    jobs = session.scalars(newest_first).all()
    superseded = set(jobs).difference([one for one in jobs if one.state == STATE_SUCCEEDED][:2])
    if superseded and is_held(context.artifacts):  # a backup's rows may name one as the latest
        return
    for job in superseded:
        session.execute(delete(Operation).filter_by(id=job.id))
        session.execute(delete(Job).filter_by(id=job.id))
        context.artifacts.delete(f"{job.owner}/jobs/{job.id}")


def wait_for_lost_matrices(context: Context, name: str) -> None:
    """If a block that a queued job needs is gone, have the job wait until that is computed again.

    A backup lacks the blocks that were evicted between the dump of the database and the copy of the store.
    """
    job_id = name.partition("/")[2]
    needed = select(Job).join(Dependency, Dependency.needs_id == Job.id).where(Dependency.job_id == job_id)
    with context.database.read() as session:
        blocks = {
            job.id: artifact_of(job, EVICTABLE[job.kind])
            for job in session.scalars(needed.where(Job.kind.in_(EVICTABLE)))
        }
    lost = [own for own, block in blocks.items() if not (block and context.artifacts.exists(block.path))]
    if lost:
        with context.database.write() as session:
            queued = update(Job).where(Job.id == job_id, Job.state == STATE_QUEUED)
            if session.scalar(queued.values(state=STATE_WAITING).returning(Job.id)):
                session.execute(afresh().where(Job.id.in_(lost), Job.state == STATE_SUCCEEDED))
        context.jobs_changed.set()
