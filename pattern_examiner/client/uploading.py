"""The calls that make up an upload. One that fails leaves nothing behind."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from pattern_examiner.core.errors import InputError, InputWarning
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.private_files import private_file
from pattern_examiner.core.progress import Progress
from pattern_examiner.formats.io.bad_rows import BadRows
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.transport.chunks import record_chunks, summary_to_proto
from pattern_examiner.transport.problems import error_from_proto
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.uploads_pb2_grpc import UploadServiceStub

_CHUNKS_AHEAD = 4


def send_dataset(
    stub: UploadServiceStub,
    upload: pb.Upload,
    records: Iterable[Document | Match],
    answers: str | None = None,
    answered_by: str | None = None,
) -> pb.Upload:
    findings = getattr(records, "findings", None)
    upload.kind = pb.UPLOAD_KIND_DATASET
    given = {"answers": answers, "answered_by": answered_by}
    for name, one in given.items():
        # An earlier gateway refuses an option that it does not know, even an empty one.
        if value := one or getattr(findings and findings.options, name, None):
            upload.options[name] = value

    def chunks() -> Iterator[pb.Records]:
        if findings:
            findings.may_be_matchless = upload.for_check or upload.allow_empty
        yield from record_chunks(records, with_documents=not upload.corpus)
        if findings:
            upload.summary.CopyFrom(summary_to_proto(findings))

    return send(stub, upload, chunks())


def send(
    stub: UploadServiceStub, upload: pb.Upload, chunks: Iterable[pb.Records] | Iterable[pb.FileChunk]
) -> pb.Upload:
    """Returns it as committed, with the names of what it became."""
    with _created(stub, upload) as name, _sender() as sender:
        count, sent = 0, deque[Future[object]]()
        for chunk in chunks:
            content: dict[str, Any] = {"records" if isinstance(chunk, pb.Records) else "file": chunk}
            while sent and (len(sent) == _CHUNKS_AHEAD or sent[0].done()):
                sent.popleft().result()
            request = pb.AppendChunkRequest(name=name, number=count, **content)
            sent.append(sender.submit(stub.AppendChunk, request))
            count += 1
        for one in sent:
            one.result()
        return stub.CommitUpload(pb.CommitUploadRequest(name=name, chunk_count=count, upload=upload))


@contextmanager
def _sender() -> Iterator[ThreadPoolExecutor]:
    """Sends chunks in order while the next are read. After a fault, those that wait are dropped."""
    sender = ThreadPoolExecutor(1, "upload")
    try:
        yield sender
    finally:
        sender.shutdown(cancel_futures=True)


def read_source(
    stub: UploadServiceStub, upload: pb.Upload, bad_rows: Path | None, progress: Progress
) -> pb.Upload:
    """Have workers read its `source`. Returns it as committed."""

    def prepare(request: pb.PrepareUploadRequest) -> None:
        while not (state := stub.PrepareUpload(request)).done:
            progress(state.progress, state.stage)

    if not upload.source:
        raise InputError("Name a file or a folder to import.", option="source")
    upload.skip_bad_rows = bad_rows is not None
    with _created(stub, upload) as upload.name:
        if bad_rows:
            with BadRows(forgiving=True).listed_in(bad_rows):  # which refuses to overwrite anything else
                listing = pb.DownloadBadRowsRequest(upload=upload)
            prepare(pb.PrepareUploadRequest(bad_rows=listing))
            with private_file(bad_rows) as file:
                while data := stub.DownloadBadRows(listing).data:
                    listing.offset += file.write(data)
        prepare(pb.PrepareUploadRequest(commit=(commit := pb.CommitUploadRequest(name=upload.name))))
        committed = stub.CommitUpload(commit)
    for warning in committed.warnings:
        warnings.warn(str(error_from_proto(warning)), InputWarning, stacklevel=3)
    return committed


def scan(stub: UploadServiceStub, corpus: str, uploads: Sequence[pb.Upload], progress: Progress) -> list[str]:
    """Returns the names of the datasets."""
    with ExitStack() as created:
        for upload in uploads:
            upload.kind, upload.corpus = pb.UPLOAD_KIND_DATASET, corpus
        names = [created.enter_context(_created(stub, upload)) for upload in uploads]
        while not (state := stub.ScanCorpus(pb.ScanCorpusRequest(uploads=names))).done:
            progress(state.progress, "Searching the notes")
        counts = zip(uploads, state.match_counts, strict=True)
        if empty := [one.rule for one, count in counts if not (count or one.allow_empty)]:
            raise InputError(
                f"Nothing was stored, because these rules find no match: {', '.join(map(repr, empty))}. "
                "To ignore letter case, start a regex with (?i)."
            )
        return [stub.CommitUpload(pb.CommitUploadRequest(name=name)).result for name in names]


@contextmanager
def _created(stub: UploadServiceStub, upload: pb.Upload) -> Iterator[str]:
    name = stub.CreateUpload(pb.CreateUploadRequest(upload=upload, request_id=uuid4().hex)).name
    try:
        yield name
    except BaseException:
        with suppress(ServiceError):  # the gateway sweeps up what this cannot
            stub.DeleteUpload(pb.DeleteUploadRequest(name=name))
        raise
