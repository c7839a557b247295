"""UploadService."""

from google.protobuf.empty_pb2 import Empty

from examiner_gateway.context import Servicer
from examiner_gateway.resources import find, not_ready
from examiner_gateway.uploads.discarding import discard
from examiner_gateway.uploads.preparing import prepare_upload
from examiner_gateway.uploads.previews import download_bad_rows, preview_upload
from examiner_gateway.uploads.receiving import append_chunk, commit_upload, create_upload
from examiner_gateway.uploads.sampling import sample_notes
from examiner_gateway.uploads.scanning import scan_corpus
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.formats import FORMATS, MatchOptions
from pattern_examiner.transport.messages import to_struct
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.common_pb2 import FilePart


class UploadService(Servicer):
    def CreateUpload(self, request: pb.CreateUploadRequest) -> pb.Upload:
        return create_upload(self.context, request)

    def ScanCorpus(self, request: pb.ScanCorpusRequest) -> pb.ScanCorpusResponse:
        return scan_corpus(self.context, request.uploads)

    def SampleNotes(self, request: pb.SampleNotesRequest) -> pb.SampleNotesResponse:
        return pb.SampleNotesResponse(dataset=sample_notes(self.context, request))

    def AppendChunk(self, request: pb.AppendChunkRequest) -> Empty:
        append_chunk(self.context, request)
        return Empty()

    def GetReadOptions(self, request: pb.GetReadOptionsRequest) -> pb.ReadOptions:
        schema = MatchOptions.model_json_schema()
        schema["properties"]["format"]["anyOf"][0]["enum"] = [entry.name for entry in FORMATS]
        return pb.ReadOptions(
            schema=to_struct(schema),
            order=MatchOptions.model_fields,
            takes_source=bool(self.context.settings.import_url),
        )

    def PreviewUpload(self, request: pb.PreviewUploadRequest) -> pb.UploadPreview:
        return preview_upload(self.context, request.upload)

    def DownloadBadRows(self, request: pb.DownloadBadRowsRequest) -> FilePart:
        return download_bad_rows(self.context, request.upload, request.offset)

    def PrepareUpload(self, request: pb.PrepareUploadRequest) -> pb.PrepareUploadResponse:
        return prepare_upload(self.context, request)

    def CommitUpload(self, request: pb.CommitUploadRequest) -> pb.Upload:
        return commit_upload(self.context, request)

    def DeleteUpload(self, request: pb.DeleteUploadRequest) -> Empty:
        with self.read() as session:
            upload = find(session, Upload, request.name)
        if upload.result:
            raise not_ready("The upload is committed already.")
        discard(self.context, upload.id)
        return Empty()
