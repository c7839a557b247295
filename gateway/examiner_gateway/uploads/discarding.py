"""Discards an upload that will not be committed, on a full disk too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from grpc import StatusCode
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from examiner_common.disk_space import DiskFullError, is_disk_full
from examiner_gateway.context import Context
from examiner_gateway.corpora.tables import Document
from examiner_gateway.datasets.tables import Match
from examiner_gateway.jobs.states import ABANDONED
from examiner_gateway.jobs.tables import Job
from examiner_gateway.resources import find, not_ready
from examiner_gateway.uploads.commit import IDLE_SECONDS, clear_away, clear_idle_uploads
from examiner_gateway.uploads.parts import parts_of
from examiner_gateway.uploads.reserves import reserves_of, reserves_released
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.transport.channel import ServiceError

_DISCARDED = -1
"""The count of chunks of an upload that has begun to lose its records."""


def find_upload(session: Session, name: str, *, lock: bool = False) -> Upload:
    """A caller who repeats the call that discarded it may never have heard why."""
    try:
        return find(session, Upload, name, lock=lock)
    except ServiceError:
        raise _gone(name) from None


def lock_upload(session: Session, name: str) -> Upload:
    """The upload, unless it is being discarded."""
    upload = find_upload(session, name, lock=True)
    if is_doomed(upload):
        raise _gone(name)
    return upload


def _gone(name: str) -> ServiceError:
    return ServiceError(
        StatusCode.NOT_FOUND,
        f"There is no {name[:100]!r}. An unfinished upload is discarded by a fault in its input, a full disk, "
        "a deletion of its notes, or an hour without a call. Start it again.",
    )


def discard(context: Context, upload_id: str) -> None:
    """In short transactions, since one for all of it would need as much room as the upload takes."""
    with reserves_released(context):
        if upload := _mark(context, upload_id):
            ids = [part.id for part in parts_of(upload).values()]
            own = (upload.name, f"corpora/{upload_id}", f"files/{upload_id}")
            for path in (*own, *(f"datasets/{one}" for one in ids)):
                context.artifacts.delete(path)
            for one in ids:
                context.database.delete_in_steps(Match.dataset_id == one, Match.position)
            context.database.delete_in_steps(Document.corpus_id == upload_id, Document.id)
        clear_away(context, upload_id)
        with suppress(ServiceError):
            context.database.forget_deleted_rows()


def discard_idle_uploads(context: Context) -> None:
    idle = select(Upload.id).where(Upload.result.is_(None), Upload.touched < time.time() - IDLE_SECONDS)
    with context.database.read() as session:
        ids = session.scalars(idle).all()
    for upload_id in ids:
        discard(context, upload_id)
    clear_idle_uploads(context)
    _clear_late_output(context)


def _clear_late_output(context: Context) -> None:
    """A worker goes on writing until it hears that its upload is gone, which takes long if it is cut off."""
    try:
        names = context.artifacts.files_in(Upload.__tablename__)
    except FileNotFoundError:
        return
    # Of every project, though a deletion acts in one. The listing comes first, so no new upload is taken for gone.
    with context.database.read() as session:
        ids = session.connection().scalars(select(Upload.id).where(Upload.result.is_(None))).all()
    for name in set(names).difference(f"{Upload.__tablename__}/{one}" for one in ids):
        if not name.endswith("/"):  # a bucket's mark for the folder itself
            context.artifacts.delete(name)


@contextmanager
def discarded_if_full(context: Context, name: str) -> Iterator[None]:
    """Surrounds a step of an upload. `name` is empty for the step that creates it."""
    try:
        for reserve in reserves_of(context):
            reserve.check()
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        if name:
            with context.database.read() as session:
                upload = find_upload(session, name)
            if upload.result:
                raise DiskFullError from None
            discard(context, upload.id)
        # Not a status that callers repeat: the next try would only learn that the upload is gone.
        raise not_ready(
            "The server's disk is full, so nothing of this import was kept. "
            "Delete a dataset, make room or import fewer notes, and try again."
        ) from None


def is_doomed(upload: Upload) -> bool:
    return upload.chunk_count == _DISCARDED


def doom(upload: Upload) -> None:
    """Keep any call from committing it, and have it cleared away as an idle one."""
    upload.chunk_count, upload.touched = _DISCARDED, 0


def discard_unread_vectors(context: Context) -> None:
    """A file that could not be read as word vectors may be a note that was picked by mistake."""
    failed = select(Job).filter_by(kind="import_words", evicted=False).where(Job.state.in_(ABANDONED))
    with context.database.read() as session:
        jobs = session.scalars(failed).all()
    for job in jobs:
        context.artifacts.delete(job.owner)
        with context.database.write() as session:
            session.execute(update(Job).filter_by(id=job.id).values(evicted=True))


def _mark(context: Context, upload_id: str) -> Upload | None:
    try:
        with context.database.write() as session:
            upload = session.get(Upload, upload_id, with_for_update=True)
            if upload is None or upload.result:
                return None
            doom(upload)
            session.execute(delete(Job).filter_by(owner=upload.name))
    except DiskFullError:  # PostgreSQL needs room to change a row, and none to delete one
        return None
    return upload
