"""Takes an upload's chunks in order, and then its commit. Each call is safe to repeat."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.json_format import MessageToDict
from grpc import StatusCode
from sqlalchemy import select

from examiner_common.imports.sources import NO_SOURCES, check_source
from examiner_gateway.access.callers import request_key
from examiner_gateway.context import Context
from examiner_gateway.datasets.summary import keep_summary
from examiner_gateway.resources import new_id, not_ready
from examiner_gateway.uploads.answers import import_answers
from examiner_gateway.uploads.batches import add_batch, add_empty_folders
from examiner_gateway.uploads.commit import clear_away, commit, files_path, settings_of
from examiner_gateway.uploads.corpora import name_corpus
from examiner_gateway.uploads.discarding import discard, find_upload, lock_upload
from examiner_gateway.uploads.files import FileReading, check_file
from examiner_gateway.uploads.jobs import JobFailedError, Unfinished, until_done
from examiner_gateway.uploads.parts import add_expected_rules
from examiner_gateway.uploads.settings import checked_settings, options_of, require_rule
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1 import uploads_pb2 as pb


@contextmanager
def _discarded_if_bad(context: Context, name: str) -> Iterator[None]:
    with context.database.read() as session:
        upload_id = find_upload(session, name).id
    try:
        yield
    except (InputError, JobFailedError):
        discard(context, upload_id)
        raise


def create_upload(context: Context, request: pb.CreateUploadRequest) -> pb.Upload:
    settings = checked_settings(request.upload, request.upload.kind)
    if settings.source:
        if not context.settings.import_url:
            raise not_ready(NO_SOURCES)
        check_source(settings.source)
    # Its id is a new one, since the dataset that it becomes outlives this row and its key.
    key = request_key("upload", request.request_id)
    with context.database.write() as session:
        if (upload := session.scalar(select(Upload).filter_by(request_key=key))) is None:
            upload = Upload(id=new_id(), request_key=key, settings=MessageToDict(settings))
            upload.file_bytes = 0 if settings.source else None
            if settings.corpus:
                name_corpus(session, upload, settings.corpus)
            session.add(upload)
    return settings_of(upload)


def append_chunk(context: Context, request: pb.AppendChunkRequest) -> None:
    digest = hashlib.sha256(request.SerializeToString(deterministic=True)).hexdigest()
    with _discarded_if_bad(context, request.name), context.database.write() as session:
        upload = lock_upload(session, request.name)
        if digest == upload.last_chunk_hash:
            return
        if upload.result or upload.reading:
            raise not_ready("The upload is committed already.")
        if upload.scanned_files is not None:
            raise not_ready("A scan finds this upload's matches, so it takes no chunks.")
        if request.number != upload.chunk_count:
            raise InputError(f"Chunk {upload.chunk_count} was due, but chunk {request.number} came.")
        if (settings := settings_of(upload)).source:
            raise not_ready("The upload names a source, so it takes no chunks.")
        if request.HasField("file") and not upload.batch_count:
            upload.file_bytes = (upload.file_bytes or 0) + len(request.file.data)
            check_file(request.file, settings, upload.file_bytes)
            path = f"{files_path(upload.id)}/{request.number:08}.pb"
            context.artifacts.write(path, request.file.SerializeToString())
        elif request.HasField("records") and upload.file_bytes is None:
            require_rule(settings)
            if request.records.matches and settings.kind != pb.UPLOAD_KIND_DATASET:
                raise InputError("Only the upload of a dataset takes matches.")
            add_batch(session, context.artifacts, upload, request.records)
        else:
            raise InputError("An upload's chunks must all hold records, or all hold parts of files.")
        upload.chunk_count, upload.last_chunk_hash, upload.touched = (
            request.number + 1,
            digest,
            time.time(),
        )


def prepare_commit(context: Context, request: pb.CommitUploadRequest, give_up: float) -> Unfinished | None:
    """A step of the reading that workers do for it."""
    upload = _close(context, request)
    if upload.result or not upload.reading:
        return None
    reading = FileReading.of(context, upload, settings_of(upload))
    state = None if reading.is_small else reading.store(give_up)
    return state if isinstance(state, Unfinished) else None


def _close(context: Context, request: pb.CommitUploadRequest) -> Upload:
    """Settle its settings. Once its files are being read, those stay, and it takes no more chunks."""
    with context.database.write() as session:
        upload = lock_upload(session, request.name)
        if upload.result:
            return upload
        if request.chunk_count != upload.chunk_count:
            raise InputError(f"{request.chunk_count} chunks were sent, but {upload.chunk_count} arrived.")
        if upload.scanned_files is not None and not upload.scanned:
            raise not_ready("The scan of the corpus has not ended. Call ScanCorpus until it is done.")
        if request.HasField("upload"):
            final = _final_settings(upload, request.upload)
            if not upload.reading:
                upload.settings = MessageToDict(final)
            elif not _is_same(final, settings_of(upload)):
                raise ServiceError(
                    StatusCode.ABORTED,
                    "An earlier commit began to read these files with other settings. Repeat it, or upload them again.",
                )
        settings = settings_of(upload)
        require_rule(settings)
        upload.touched = time.time()
        upload.reading = upload.file_bytes is not None and settings.kind != pb.UPLOAD_KIND_WORD_VECTORS
    return upload


def _is_same(given: pb.Upload, stored: pb.Upload) -> bool:
    """A title that was left out is the day's date, and a long import may pass midnight."""
    given.name, given.title = stored.name, stored.title
    return given == stored


def commit_upload(context: Context, request: pb.CommitUploadRequest) -> pb.Upload:
    with _discarded_if_bad(context, request.name):
        if (upload := _close(context, request)).result:
            return settings_of(upload)
        settings = settings_of(upload)
        if upload.reading:
            found = until_done(context, FileReading.of(context, upload, settings).store)
            settings.summary.CopyFrom(found.summary)
            settings.warnings.extend(found.warnings)
        keep_summary(context.artifacts, upload.id, settings.summary)
        with context.database.write() as session:
            upload = lock_upload(session, request.name)
            if not upload.result:
                upload.settings = MessageToDict(settings)
                add_expected_rules(upload, settings)
                if settings.for_check or settings.allow_empty:
                    add_empty_folders(context.artifacts, upload)
                upload.result = commit(session, upload, context.settings.pool_size)
                if upload.match_count:
                    import_answers(session, context.artifacts, upload, options_of(settings))
            upload.touched = time.time()
    clear_away(context, upload.id)
    context.jobs_changed.set()
    return settings_of(upload)


def _final_settings(upload: Upload, given: pb.Upload) -> pb.Upload:
    first = settings_of(upload)
    settings = checked_settings(given, first.kind)
    if settings.corpus not in ("", first.corpus):
        raise InputError("An upload names its corpus when it is created, and cannot change it.")
    if settings.source not in ("", first.source):
        raise InputError("An upload names its source when it is created, and cannot change it.")
    settings.corpus, settings.source = first.corpus, first.source
    if (upload.batch_count or upload.scanned) and settings.rule_field != first.rule_field:
        raise InputError(
            "An upload of records names its rule_field when it is created, and cannot change it."
        )
    if upload.scanned:
        settings.pattern = first.pattern
        settings.summary.CopyFrom(first.summary)
    return settings
