"""StudyService's report."""

from examiner_gateway.context import Servicer
from examiner_gateway.resources import not_ready
from pattern_examiner.v1 import studies_pb2 as pb
from pattern_examiner.v1.common_pb2 import File


class StudyReportService(Servicer):
    part_of = "StudyService"

    def GetStudyReport(self, request: pb.GetStudyReportRequest) -> File:
        raise not_ready("A study has no report yet.")

    def SignStudy(self, request: pb.SignStudyRequest) -> pb.Signature:
        raise not_ready("A study has no report yet.")
