"""Has an upload's files read: by the gateway if they are small, and otherwise by workers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import exists, select

from examiner_common.imports.files import Files, scratch_files, what_was_found
from examiner_common.imports.previews import list_bad_rows, preview_files
from examiner_common.records import write_files
from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import documents_of
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.jobs.plan import Input, JobOutput, Plan
from examiner_gateway.jobs.tables import Job
from examiner_gateway.resources import check_file_name, find, hashed_id
from examiner_gateway.uploads.batches import MAX_RECORD_BYTES, add_batch
from examiner_gateway.uploads.commit import files_path, settings_of
from examiner_gateway.uploads.discarding import discarded_if_full, find_upload, lock_upload
from examiner_gateway.uploads.jobs import Unfinished, start_jobs, state_of_jobs, wait_for
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.transport.chunks import CHUNK_BYTES
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.jobs_pb2 import Batch, FilesRead, ReadFilesTask, Task

MAX_FILE_BYTES = {
    pb.UPLOAD_KIND_DATASET: 200 * 10**6,
    pb.UPLOAD_KIND_CORPUS: 200 * 10**6,
    pb.UPLOAD_KIND_WORD_VECTORS: 10 * 10**9,
}
_DEEPEST, _LONGEST_PATH = 20, 1000
_READING_SHARE = 0.8
"""Of an import's time. Storing takes the rest."""


def check_file(chunk: pb.FileChunk, settings: pb.Upload, total: int) -> None:
    names = chunk.file_name.split("/")
    if len(names) > _DEEPEST or len(chunk.file_name.encode()) > _LONGEST_PATH:
        raise InputError(f"{chunk.file_name[:100]!r} lies too deep. Choose a folder that is nearer to it.")
    for name in names:
        check_file_name(name)
    if total > MAX_FILE_BYTES[settings.kind]:
        raise InputError(
            f"The files hold more than {MAX_FILE_BYTES[settings.kind] // 10**6:,} MB. "
            "Compress them, or import them with the command line or the Python client."
        )


def is_small(context: Context, file_bytes: int, corpus_files: int) -> bool:
    """Whether the gateway reads so much itself, which spares a job's delay."""
    return file_bytes + corpus_files * CHUNK_BYTES <= context.settings.gateway_read_mb * 2**20


@dataclass(frozen=True)
class FileReading:
    """An upload's files, to be read with some settings. Each step gets the time at which to return, and may be repeated."""

    context: Context
    upload: Upload
    settings: pb.Upload
    documents: Artifact | None
    """Those of the corpus that the upload names."""
    is_small: bool

    @classmethod
    def of(cls, context: Context, upload: Upload, given: pb.Upload) -> "FileReading":
        own = settings_of(upload)
        settings = pb.Upload(
            kind=own.kind,
            source=own.source,
            pattern=given.pattern,
            rule_field=given.rule_field,
            options=given.options,
            skip_bad_rows=given.skip_bad_rows,
            allow_empty=given.allow_empty or given.for_check,
            whole_folder=given.whole_folder,
        )
        with context.database.read() as session:
            corpus = find(session, Corpus, f"corpora/{upload.corpus_id}") if upload.corpus_id else None
            # Workers may cut the batches otherwise, so an import stays with whoever began it.
            has_jobs = session.scalar(select(exists().where(Job.owner == upload.name)))
        documents = documents_of(corpus) if corpus else None
        corpus_files = len(context.artifacts.files_in(documents.path)) if documents else 0
        small = upload.batch_count > 0 or is_small(context, upload.file_bytes or 0, corpus_files)
        return cls(context, upload, settings, documents, small and not (own.source or has_jobs))

    def preview(self, give_up: float) -> pb.UploadPreview | Unfinished:
        if self.is_small:
            with self._here() as files:
                return preview_files(files)
        found = self._by_workers(ReadFilesTask.PURPOSE_PREVIEW, give_up)
        return found if isinstance(found, Unfinished) else found.preview

    def bad_rows(self, give_up: float) -> str | Unfinished:
        """The list's path in the artifact store, since its next part may be asked of another gateway."""
        if not self.is_small:
            found = self._by_workers(ReadFilesTask.PURPOSE_BAD_ROWS, give_up)
            return found if isinstance(found, Unfinished) else found.bad_rows
        asked = hashed_id(self.settings.SerializeToString(deterministic=True).hex(), self.upload.chunk_count)
        if not self.context.artifacts.exists(path := f"{self.upload.name}/bad-rows/{asked}.csv"):
            with self._here() as files:
                self.context.artifacts.write(path, list_bad_rows(files))
        return path

    def store(self, give_up: float) -> FilesRead | Unfinished:
        """Add the files' documents and matches to their upload, from the first batch that it lacks."""
        if self.is_small:
            with self._here() as files:
                batches, findings = files.batches()
                for number, batch in enumerate(batches):
                    self._add(number, Batch(records=batch))
            return what_was_found(findings)
        found = self._by_workers(ReadFilesTask.PURPOSE_IMPORT, give_up)
        if isinstance(found, Unfinished):
            return replace(found, progress=_READING_SHARE * found.progress)
        with self.context.database.read() as session:
            number = find_upload(session, self.upload.name).batch_count
        while number < len(found.batches):
            number = self._add(number, Batch.FromString(self.context.artifacts.read(found.batches[number])))
            if number < len(found.batches) and (time.monotonic() > give_up or self.context.stopping.is_set()):
                return Unfinished(
                    _READING_SHARE + (1 - _READING_SHARE) * number / len(found.batches), "Storing"
                )
        return found

    def _add(self, number: int, batch: Batch) -> int:
        """Unless an earlier call, or one at the same time, has added it. Returns the number of the next."""
        name = self.upload.name
        with discarded_if_full(self.context, name), self.context.database.write() as session:
            if (upload := lock_upload(session, name)).batch_count == number:
                add_batch(
                    session,
                    self.context.artifacts,
                    upload,
                    batch.records,
                    batch.checked if batch.is_checked else None,
                )
                upload.touched = time.time()
        return upload.batch_count

    @contextmanager
    def _here(self) -> Iterator[Files]:
        store = self.context.artifacts
        with scratch_files(self.context.settings, store, self.settings, self.documents) as files:
            write_files(store, files_path(self.upload.id), files.folder)
            yield files

    def _by_workers(self, purpose: ReadFilesTask.Purpose.ValueType, give_up: float) -> FilesRead | Unfinished:
        """The first job reads the files, or lists them. Then each is a job, and a last one joins them."""
        context, upload, inputs = self.context, self.upload, dict[str, Input]()
        if self.documents:
            inputs["documents"] = self.documents
        if not self.settings.source:
            inputs["chunks"] = Artifact(path=files_path(upload.id), digest=hashed_id(upload.chunk_count))

        def job(plan: Plan, more: dict[str, JobOutput], part: int = 0) -> str:
            task = ReadFilesTask(
                purpose=purpose,
                upload=self.settings,
                project=upload.project_id,
                part=part,
                part_bytes=int(context.settings.gateway_read_mb * 2**20),
                most_bytes=MAX_RECORD_BYTES,
            )
            return plan.job(upload.name, "Reading the files", Task(read_files=task), inputs | more)

        def by_parts(plan: Plan, listing: str, count: int) -> list[str]:
            parts = [job(plan, {"parts": JobOutput(listing, "result")}, part) for part in range(count)]
            return [*parts, job(plan, {f"part.{n}": JobOutput(one, "result") for n, one in enumerate(parts)})]

        ids = start_jobs(context, upload.name, lambda plan: [job(plan, {})])
        found = wait_for(context, upload.name, ids[0], FilesRead, give_up)
        if found is not None and (count := len(found.parts)):
            ids = start_jobs(context, upload.name, partial(by_parts, listing=ids[0], count=count))
            found = wait_for(context, upload.name, ids[-1], FilesRead, give_up)
        return state_of_jobs(context, ids) if found is None else found
