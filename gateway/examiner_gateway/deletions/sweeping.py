"""Removes the text, artifacts and cache entries of what is marked as deleted. Any gateway may take a sweep over."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import wraps

from google.protobuf.json_format import ParseDict
from sqlalchemy import exists, select, update

from examiner_common.cache import RedisCache
from examiner_common.disk_space import DiskFullError
from examiner_common.forgetting import announce_deletion
from examiner_common.logs import describe
from examiner_gateway.context import Context
from examiner_gateway.corpora.borrowing import Source
from examiner_gateway.corpora.tables import Corpus, Cut, Document
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.deletions.borrowers import BorrowerBusyError, borrowing_files, hand_over
from examiner_gateway.deletions.erasure import Erasure
from examiner_gateway.deletions.journal import Entry, write_entry
from examiner_gateway.deletions.marking import mark, remove_jobs
from examiner_gateway.deletions.projects import reach_of_project
from examiner_gateway.deletions.reach import Reach, jobs_resting_on
from examiner_gateway.deletions.tables import Deletion
from examiner_gateway.hints.fields import erase_hints
from examiner_gateway.resources import new_id
from examiner_gateway.storage.holds import is_held
from examiner_gateway.storage.scope import within
from examiner_gateway.uploads.commit import clear_away
from examiner_gateway.uploads.discarding import discard_idle_uploads
from examiner_gateway.uploads.reserves import reserves_released
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1 import deletions_pb2 as pb

log = logging.getLogger(__name__)

_SETTLE_SECONDS = 2
"""By then a worker has heard that its job is gone, and has stopped writing."""
_RETRY_SECONDS = 5


def sweep_deletions(context: Context) -> None:
    with context.database.read() as session:
        due = session.scalars(
            select(Deletion).where(Deletion.due <= time.time()).order_by(Deletion.due)
        ).all()
    for deletion in due:
        with within(deletion.project_id):
            _Sweep(context, deletion).attempt()


class _TakenOverError(Exception):
    """Another gateway is sweeping."""


class _Sweep:
    def __init__(self, context: Context, deletion: Deletion) -> None:
        self._context, self._deletion, self._due = context, deletion, deletion.due or 0

    def attempt(self) -> None:
        """A worker that is cut off may write until its job times out. So sweeps go on, ever more seldom, until then."""
        age = time.time() - self._deletion.created
        try:
            self._hold()
            borrowing = (
                [] if self._deletion.ended else borrowing_files(self._context, self._deletion.corpus_ids)
            )
            rewrites_files = self._deletion.erasure or borrowing
            if rewrites_files and is_held(self._context.artifacts):
                write_entry(self._context.artifacts, Entry.of(self._deletion))
                self._store(time.time() + _SETTLE_SECONDS, error="It waits for a backup to end.")
                return
            self._sweep(borrowing, settled=age >= _SETTLE_SECONDS)
            ended = self._deletion.ended or (time.time() if age >= _SETTLE_SECONDS else None)
            last = ended and age > self._context.settings.job_seconds
            self._store(None if last else time.time() + max(_SETTLE_SECONDS, 3 * age), ended=ended, error="")
        except _TakenOverError:
            pass
        except BorrowerBusyError:
            self._store(time.time() + _SETTLE_SECONDS, error="")
        except Exception as error:
            log.exception("%s could not be swept", self._deletion.name)
            cause = str(error) if isinstance(error, ServiceError) else describe(error)
            self._store(time.time() + _RETRY_SECONDS, error=cause)

    def _sweep(self, borrowing: Sequence[Source], settled: bool) -> None:
        context, deletion = self._context, self._deletion
        if deletion.erasure:
            self._erase(Erasure(**deletion.erasure))
        if deletion.taken.get("project"):
            self._take_latecomers()
        notes = {f"corpora/{one}" for one in deletion.corpus_ids}.intersection(deletion.paths)
        # The rest goes first, which makes room for handing over.
        found = self._delete(one for one in deletion.paths if one not in notes)
        if borrowing:  # this may take long, and a restore must know of the deletion meanwhile
            announce_deletion(context.artifacts)
            write_entry(context.artifacts, Entry.of(deletion))
            hand_over(context, borrowing, self._hold)
        found |= self._delete(notes)
        if found or not deletion.ended:
            announce_deletion(context.artifacts)
        if not deletion.ended:
            write_entry(context.artifacts, Entry.of(deletion))  # only now, since the store may have been full
            self._sweep_rows()
        if settled and not deletion.ended:
            if context.settings.redis_url:
                RedisCache(context.settings).clear()
            context.database.forget_deleted_rows()

    def _delete(self, paths: Iterable[str]) -> bool:
        found = False
        for path in paths:
            self._hold()
            found |= self._context.artifacts.delete(path)
        return found

    def _take_latecomers(self) -> None:
        """A call that began before its project was deleted may have stored notes since."""
        with self._context.database.write() as session:
            reach = reach_of_project(session)
            if reach.owners or any(one.touched for one in reach.uploads):
                message = ParseDict(self._deletion.message, pb.Deletion())
                mark(session, new_id(), message, reach, jobs_resting_on(session, reach.owners))

    def _sweep_rows(self) -> None:
        for one in self._deletion.dataset_ids:
            self._context.database.delete_in_steps(Match.dataset_id == one, Match.position, self._hold)
        for one in self._deletion.corpus_ids:
            self._context.database.delete_in_steps(Document.corpus_id == one, Document.id, self._hold)
            self._context.database.delete_in_steps(Cut.corpus_id == one, Cut.first, self._hold)
        discard_idle_uploads(self._context)
        # A gateway that died just after a commit has left the upload's own copy of the notes.
        with self._context.database.read() as session:
            committed = session.scalars(select(Upload.id).where(Upload.result.is_not(None))).all()
        for upload_id in committed:
            self._hold()
            clear_away(self._context, upload_id)

    def _erase(self, erasure: Erasure) -> None:
        store = self._context.artifacts
        fingerprints = {
            corpus_id: erasure.erase_artifacts(store, corpus_id, self._hold)
            for corpus_id in erasure.blanks
            if store.exists(f"corpora/{corpus_id}")
        }
        with self._context.database.write() as session:
            corpora = session.scalars(select(Corpus).where(Corpus.id.in_(erasure.blanks))).all()
            datasets = session.scalars(select(Dataset).where(Dataset.id.in_(erasure.datasets))).all()
            owners = Reach(datasets, corpora).owners
            # A call that began before the deletion may have added jobs since, and they read the old text.
            self._deletion.paths += remove_jobs(session, jobs_resting_on(session, owners), set())
            for dataset in datasets:
                erase_hints(session, store, dataset)
            for owner in owners:
                store.forget_old_versions(owner)
            for corpus in corpora:
                # One that has expired meanwhile has no files.
                corpus.erasing, corpus.fingerprint = False, fingerprints.get(corpus.id, new_id())
            ours = update(Deletion).filter_by(id=self._deletion.id, due=self._due)
            if not session.connection().execute(ours.values(erasure={}, paths=self._deletion.paths)).rowcount:
                raise _TakenOverError

    def _hold(self) -> None:
        """Keep other gateways off this deletion for a while longer."""
        seconds = self._context.settings.lease_seconds
        if self._due < time.time() + seconds / 2:
            self._store(time.time() + seconds)

    def _store(self, due: float | None, **values: object) -> None:
        ours = update(Deletion).filter_by(id=self._deletion.id, due=self._due)
        with self._context.database.write() as session:
            if not session.connection().execute(ours.values(due=due, **values)).rowcount:
                raise _TakenOverError
        self._due = due or 0


def deleting_chore(chore: Callable[[Context], None]) -> Callable[[Context], None]:
    """The chore, with the reserves while a sweep is due or if it finds the disk full."""

    @wraps(chore)
    def run(context: Context) -> None:
        with suppress(DiskFullError):
            if not _is_sweep_due(context):
                chore(context)
                return
        with reserves_released(context):
            chore(context)

    return run


def _is_sweep_due(context: Context) -> bool:
    with context.database.read() as session:
        return bool(
            session.scalar(select(exists().where(Deletion.due <= time.time(), Deletion.ended.is_(None))))
        )
