"""The jobs of imports. A fault in the input goes in the result, since it may quote a note, which a job's row may not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from google.protobuf.message import Message

from examiner_common.disk_space import is_disk_full
from examiner_common.imports.batches import checked_ahead
from examiner_common.imports.files import RESULT_FILE, Files, scratch_files, too_much, what_was_found
from examiner_common.imports.parts import describe_part, independent_files, join_parts, keyed
from examiner_common.imports.previews import list_bad_rows, preview_files, refused
from examiner_common.imports.scanning import Search, notes_in
from examiner_common.imports.sources import Chunks, Origin, open_source
from examiner_common.jobs.work import Work
from examiner_common.lexical_task import fit_lexical
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.wording import options_worded
from pattern_examiner.transport.problems import as_field_of, problem_to_proto, shortened
from pattern_examiner.v1.jobs_pb2 import FilesRead, ReadFilesTask, ScanShardTask, ShardScanned
from pattern_examiner.v1.uploads_pb2 import PreviewUploadRequest, Records, UploadPreview


def read_files(task: ReadFilesTask, work: Work) -> None:
    documents = work.lease.inputs["documents"] if work.has("documents") else None
    with _needing_room(), options_worded(as_field_of(PreviewUploadRequest.DESCRIPTOR)):
        try:
            with scratch_files(work.settings, work.store, task.upload, documents) as files:
                files.progress, files.is_part = work.progress, work.has("parts")
                result = _read(task, work, files)
        except InputError as error:
            if task.purpose == ReadFilesTask.PURPOSE_PREVIEW:
                result = FilesRead(preview=refused(UploadPreview(), error))
            else:
                result = FilesRead(problem=problem_to_proto(shortened(error)))
        _save(work, result)


def _read(task: ReadFilesTask, work: Work, files: Files) -> FilesRead:
    save, origin = _batch_saver(work), _origin(task, work)
    if parts := [
        _result(work, f"part.{n}") for n in range(sum(r.startswith("part.") for r in work.lease.inputs))
    ]:
        work.progress(0, "Joining the files")
        if joined := join_parts(work.store, parts, task.upload, save):
            return joined
    sizes = {_result(work, "parts").parts[task.part]: 0} if files.is_part else origin.sizes()
    may_split = task.purpose == ReadFilesTask.PURPOSE_IMPORT and not parts
    if may_split and (names := independent_files(origin, sizes, files, task.part_bytes)):
        return FilesRead(parts=names)
    work.progress(0, "Fetching the files")
    origin.fetch(sizes, files.folder)
    if task.purpose == ReadFilesTask.PURPOSE_PREVIEW:
        return FilesRead(preview=preview_files(files))
    if task.purpose == ReadFilesTask.PURPOSE_BAD_ROWS:
        work.store.write(path := f"{work.lease.output_path}/bad-rows.csv", list_bad_rows(files))
        return FilesRead(bad_rows=path)
    (batches, findings), result = files.batches(), FilesRead()
    batches = _within(task.most_bytes, batches)
    if files.is_part:
        batches = keyed(batches, task.upload, result)
    result.batches.extend([save(batch) for batch in checked_ahead(batches, task.upload.rule_field)])
    result.MergeFrom(what_was_found(findings))
    describe_part(result, findings, task.upload)
    return result


def _within(most_bytes: int, batches: Iterator[Records]) -> Iterator[Records]:
    size = 0
    for batch in batches:
        if (size := size + batch.ByteSize()) > most_bytes:
            raise InputError(too_much(f"{most_bytes // 10**9} GB of notes and matches"))
        yield batch


def scan_shard(task: ScanShardTask, work: Work) -> None:
    paths = work.store.files_in(work.lease.inputs["documents"].path)[task.first : task.first + task.count]
    result, save = ShardScanned(), _batch_saver(work)
    with _needing_room():
        try:
            search = Search(task)
            for done, path in enumerate(paths):
                work.progress(done / len(paths), "Searching the notes")
                batches, ascii_count = search.run(notes_in(work.store, path))
                result.files.add(batches=map(save, batches), ascii_match_count=ascii_count)
        except InputError as error:
            result = ShardScanned(problem=problem_to_proto(shortened(error)))
        _save(work, result)


def _origin(task: ReadFilesTask, work: Work) -> Origin:
    if task.upload.source:
        return open_source(work.settings, task.project, task.upload.source)
    return Chunks(work.store, work.lease.inputs["chunks"].path)


def _batch_saver(work: Work) -> Callable[[Message], str]:
    """Each goes to the store at once, so that a worker needs no room for them all."""
    numbers = count()

    def save(batch: Message) -> str:
        path = f"{work.lease.output_path}/batches/{next(numbers):08}.pb"
        work.store.write(path, batch.SerializeToString())
        return path

    return save


def _result(work: Work, role: str) -> FilesRead:
    return FilesRead.FromString(work.store.read(f"{work.lease.inputs[role].path}/{RESULT_FILE}"))


def _save(work: Work, result: Message) -> None:
    work.save("result", lambda folder: (folder / RESULT_FILE).write_bytes(result.SerializeToString()))


@contextmanager
def _needing_room() -> Iterator[None]:
    """Another attempt would only fill the disk again."""
    try:
        yield
    except Exception as error:
        if is_disk_full(error):
            raise InputError(
                "A worker's disk is full, so nothing of this import was kept. "
                "Delete a dataset, make room or import fewer notes, and try again."
            ) from None
        raise


TASKS = {"read_files": read_files, "scan_shard": scan_shard, "lexical": fit_lexical}
