"""UploadService."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import MessageToDict
from grpc import StatusCode
from sqlalchemy import select

from examiner_gateway.access import request_key
from examiner_gateway.importing.batches import add_batch
from examiner_gateway.importing.commit import clear_away, commit, files_path, settings_of
from examiner_gateway.importing.files import check_file, read_files
from examiner_gateway.parts import Servicer
from examiner_gateway.resources import check_text, find, new_id, not_ready
from examiner_gateway.storage.tables import Upload
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.errors import InputError
from pattern_examiner.v1 import uploads_pb2 as pb

MAX_GUIDELINE = 20_000
_LONGEST = {
    "title": 300,
    "rule": 300,
    "pattern": 100_000,
    "tag": 300,
    "guideline": MAX_GUIDELINE,
    "encoding": 50,
}
_KINDS = (pb.UPLOAD_KIND_DATASET, pb.UPLOAD_KIND_CORPUS, pb.UPLOAD_KIND_WORD_VECTORS)


class UploadService(Servicer):
    def CreateUpload(self, request: pb.CreateUploadRequest) -> pb.Upload:
        given = request.upload
        if given.kind not in _KINDS:
            raise InputError("upload.kind must be a dataset, a corpus or word vectors.")
        texts = {field: check_text(field, getattr(given, field), most) for field, most in _LONGEST.items()}
        settings = pb.Upload(kind=given.kind, **texts)
        settings.rule, settings.guideline = given.rule.strip(), given.guideline.strip()
        settings.title = given.title.strip() or date.today().isoformat()
        if given.kind == pb.UPLOAD_KIND_DATASET and not settings.rule:
            raise InputError("Give the rule a title.")
        # Its id is a new one, since the dataset that it becomes outlives this row and its key.
        key = request_key("upload", request.request_id)
        with self.write() as session:
            if (upload := session.scalar(select(Upload).filter_by(request_key=key))) is None:
                session.add(upload := Upload(id=new_id(), request_key=key, settings=MessageToDict(settings)))
        return settings_of(upload)

    def AppendChunk(self, request: pb.AppendChunkRequest) -> Empty:
        digest = hashlib.sha256(request.SerializeToString(deterministic=True)).hexdigest()
        with self._discarded_if_bad(request.name), self.write() as session:
            upload = find(session, Upload, request.name, lock=True)
            if digest == upload.last_chunk_hash:
                return Empty()
            if upload.result or upload.reading:
                raise not_ready("The upload is committed already.")
            if request.number != upload.chunk_count:
                raise InputError(f"Chunk {upload.chunk_count} was due, but chunk {request.number} came.")
            settings = settings_of(upload)
            if request.HasField("file") and not upload.batch_count:
                upload.file_bytes = (upload.file_bytes or 0) + len(request.file.data)
                check_file(request.file, settings, upload.file_bytes)
                path = f"{files_path(upload.id)}/{request.number:08}.pb"
                self.parts.artifacts.write(path, request.file.SerializeToString())
            elif request.HasField("records") and upload.file_bytes is None:
                if request.records.matches and settings.kind != pb.UPLOAD_KIND_DATASET:
                    raise InputError("Only the upload of a dataset takes matches.")
                add_batch(session, self.parts.artifacts, upload, request.records)
            else:
                raise InputError("An upload's chunks must all hold records, or all hold parts of files.")
            upload.chunk_count, upload.last_chunk_hash, upload.touched = (
                request.number + 1,
                digest,
                time.time(),
            )
        return Empty()

    def CommitUpload(self, request: pb.CommitUploadRequest) -> pb.Upload:
        with self._discarded_if_bad(request.name):
            with self.write() as session:
                upload = find(session, Upload, request.name, lock=True)
                settings = settings_of(upload)
                if upload.result:
                    return settings
                if upload.reading:
                    raise ServiceError(
                        StatusCode.ABORTED, "An earlier commit began to read these files. Upload them again."
                    )
                if request.chunk_count != upload.chunk_count:
                    raise InputError(
                        f"{request.chunk_count} chunks were sent, but {upload.chunk_count} arrived."
                    )
                upload.reading = (
                    upload.file_bytes is not None and settings.kind != pb.UPLOAD_KIND_WORD_VECTORS
                )
            if upload.reading:
                read_files(self.parts, upload.id, settings)
            with self.write() as session:
                upload = find(session, Upload, request.name, lock=True)
                upload.result = upload.result or commit(session, upload)
                upload.touched = time.time()
        clear_away(self.parts, upload.id)
        self.parts.jobs_changed.set()
        return settings_of(upload)

    def DeleteUpload(self, request: pb.DeleteUploadRequest) -> Empty:
        with self.read() as session:
            upload = find(session, Upload, request.name)
        if upload.result:
            raise not_ready("The upload is committed already.")
        clear_away(self.parts, upload.id)
        return Empty()

    @contextmanager
    def _discarded_if_bad(self, name: str) -> Iterator[None]:
        with self.read() as session:
            upload_id = find(session, Upload, name).id
        try:
            yield
        except InputError:
            clear_away(self.parts, upload_id)
            raise
