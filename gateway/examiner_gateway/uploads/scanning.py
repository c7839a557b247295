"""Runs the patterns of several uploads over the stored corpus that they name: a large one as a job for each shard."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from google.protobuf.json_format import MessageToDict
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.imports.scanning import Search, notes_in
from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import documents_of, scanning_turn
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.tables import Rule, Version
from examiner_gateway.jobs.plan import Plan
from examiner_gateway.resources import not_ready
from examiner_gateway.uploads.batches import add_batch
from examiner_gateway.uploads.commit import settings_of
from examiner_gateway.uploads.discarding import discarded_if_full, lock_upload
from examiner_gateway.uploads.files import is_small
from examiner_gateway.uploads.jobs import STEP_SECONDS, free_to_try_again, start_jobs, wait_for
from examiner_gateway.uploads.settings import options_of
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.jobs_pb2 import ScanShardTask, ShardScanned, Task

MAX_UPLOADS = 100
_SHARD_FILES = 16
"""Each holds about a megabyte of notes."""
_JOBS_AHEAD = 64
"""A scan has so many in the queue, or two for each upload if that is more."""


def scan_corpus(context: Context, names: Sequence[str]) -> pb.ScanCorpusResponse:
    """Go on from where each upload stands, for a few seconds."""
    with context.database.write() as session:
        uploads = _begin(session, names)
        documents = documents_of(session.get_one(Corpus, uploads[0].corpus_id))
        tasks = {one.name: _task_of(session, one) for one in uploads}
        searches = {name: Search(task) for name, task in tasks.items()}
    files, give_up = context.artifacts.files_in(documents.path), time.monotonic() + STEP_SECONDS
    places = {one.name: one.scanned_files or 0 for one in uploads}
    if is_small(context, 0, len(files)):
        _scan_here(context, searches, places, files, give_up)
    else:
        _scan_by_workers(context, tasks, places, documents, len(files), give_up)
    with context.database.write() as session:
        now = {name: lock_upload(session, name) for name in sorted(names)}
    return pb.ScanCorpusResponse(
        done=all(one.scanned for one in now.values()),
        progress=sum(one.scanned_files or 0 for one in now.values()) / (len(files) * len(now)),
        match_counts=[now[name].match_count for name in names],
    )


def _scan_here(
    context: Context,
    searches: Mapping[str, Search],
    places: Mapping[str, int],
    files: Sequence[str],
    give_up: float,
) -> None:
    with scanning_turn():
        for place in range(min(places.values()), len(files)):
            notes = notes_in(context.artifacts, files[place])
            for name, search in searches.items():
                if places[name] <= place:
                    _store(context, name, place, len(files), *search.run(notes))
            if time.monotonic() > give_up:
                return


def _scan_by_workers(
    context: Context,
    tasks: Mapping[str, ScanShardTask],
    places: dict[str, int],
    documents: Artifact,
    count: int,
    give_up: float,
) -> None:
    """Workers may finish the shards in any order. They are stored in the corpus's, the upload that is behind first."""
    ahead = max(2, _JOBS_AHEAD // len(tasks)) * _SHARD_FILES

    def plan_shards(name: str, plan: Plan) -> list[str]:
        start, ids = places[name] - places[name] % _SHARD_FILES, []
        for first in range(start, min(start + ahead, count), _SHARD_FILES):
            task = Task(scan_shard=tasks[name])
            task.scan_shard.first, task.scan_shard.count = first, _SHARD_FILES
            ids.append(plan.job(name, "Searching the notes", task, {"documents": documents}))
        return ids

    def next_job(name: str) -> str:
        return start_jobs(context, name, partial(plan_shards, name))[0]

    jobs = {name: next_job(name) for name, place in places.items() if place < count}
    while jobs:
        name = min(jobs, key=places.__getitem__)
        with free_to_try_again(context, name):
            if (found := wait_for(context, name, jobs.pop(name), ShardScanned, give_up)) is None:
                return
        for file in found.files[places[name] % _SHARD_FILES :]:
            batches = (pb.Records.FromString(context.artifacts.read(path)) for path in file.batches)
            ascii_count = file.ascii_match_count if file.HasField("ascii_match_count") else None
            _store(context, name, places[name], count, batches, ascii_count)
            places[name] += 1
            if time.monotonic() > give_up:
                return
        if places[name] < count:
            jobs[name] = next_job(name)


def _begin(session: Session, names: Sequence[str]) -> list[Upload]:
    if not 1 <= len(names) == len(set(names)) <= MAX_UPLOADS:
        raise InputError(f"Name 1 to {MAX_UPLOADS} uploads, each once.")
    uploads = [lock_upload(session, name) for name in sorted(names)]
    if len({one.corpus_id for one in uploads}) > 1 or uploads[0].corpus_id is None:
        raise InputError("The uploads of one scan must all name the same stored corpus.")
    for upload in uploads:
        if upload.chunk_count or upload.file_bytes is not None or (upload.result and not upload.scanned):
            raise not_ready(f"{upload.name} was sent its matches, so it cannot be scanned for.")
        if settings_of(upload).rule_field:
            raise InputError("A scan finds one rule's matches for each upload, so it takes no rule_field.")
        upload.scanned_files, upload.touched = upload.scanned_files or 0, time.time()
    return uploads


def _task_of(session: Session, upload: Upload) -> ScanShardTask:
    settings = settings_of(upload)
    same = (
        select(Version.id).join(Rule).where(Rule.title == settings.rule, Version.pattern == settings.pattern)
    )
    engine = options_of(settings).engine
    # A regex that its rule has already is read as it was then.
    read_as = engine or ("python" if session.scalar(same.limit(1)) else None)
    return ScanShardTask(
        rule=settings.rule, pattern=settings.pattern, engine=engine or "", read_as=read_as or ""
    )


def _store(
    context: Context,
    name: str,
    place: int,
    count: int,
    batches: Iterable[pb.Records],
    ascii_count: int | None,
) -> None:
    with discarded_if_full(context, name), context.database.write() as session:
        upload = lock_upload(session, name)
        if upload.scanned_files != place:  # a repeat of this call was quicker
            return
        for batch in batches:
            add_batch(session, context.artifacts, upload, batch)
        if ascii_count is not None:
            settings = settings_of(upload)
            settings.summary.ascii_match_count += ascii_count
            upload.settings = MessageToDict(settings)
        upload.scanned_files, upload.scanned, upload.touched = place + 1, place + 1 == count, time.time()
