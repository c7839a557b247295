"""StudyService's report, and its signatures."""

from examiner_gateway.access.callers import caller, request_key
from examiner_gateway.context import Servicer
from examiner_gateway.reports.study_evidence import gather_study
from examiner_gateway.resources import check_text, find, not_ready
from examiner_gateway.studies.describing import signature_to_proto
from examiner_gateway.studies.tables import Signature, Study
from pattern_examiner.core.errors import InputError
from pattern_examiner.report.study import TABLE_FORMATS, Signed, StudyReport, make_study_report, write_table
from pattern_examiner.v1 import studies_pb2 as pb
from pattern_examiner.v1.common_pb2 import File

_FORMATS = ("html", "json", *TABLE_FORMATS)


class StudyReportService(Servicer):
    part_of = "StudyService"

    def GetStudyReport(self, request: pb.GetStudyReportRequest) -> File:
        if (file_format := request.format or "html") not in _FORMATS:
            raise InputError(
                f"A study's report has one of the formats {', '.join(_FORMATS)}, not {file_format[:20]!r}."
            )
        with self.read() as session:
            row = find(session, (Study, Signature), request.name)
            report = StudyReport.model_validate_json(row.report) if isinstance(row, Signature) else None
        report = report or make_study_report(gather_study(self.context, row.name, request.fields))
        if file_format in TABLE_FORMATS:
            data = write_table(report, file_format)
        else:
            data = (report.to_json() if file_format == "json" else report.to_html()).encode()
        return File(name=f"study-{row.id[:8]}{'-signed' * bool(report.signature)}.{file_format}", data=data)

    def SignStudy(self, request: pb.SignStudyRequest) -> pb.Signature:
        signature_id = request_key(f"signature of {request.name}", request.request_id)
        signed = Signed(signer=caller().holder, role=check_text("A role", request.role.strip(), 100))
        with self.read() as session:
            if row := session.get(Signature, signature_id):
                return signature_to_proto(row)
        evidence = gather_study(self.context, request.name, request.fields)
        if request.HasField("answers") and request.answers != evidence.answers:
            raise not_ready(
                "Answers have come in since you saw the table, so nothing was signed. Look at it again."
            )
        report = make_study_report(evidence, signed)
        with self.write() as session:
            row = session.get(Signature, signature_id) or Signature(
                id=signature_id,
                study_id=find(session, Study, request.name).id,
                **signed.model_dump(),
                digest=report.digests["evidence"],
                report=report.to_json().encode(),
                created=report.made.timestamp(),
            )
            session.add(row)
        return signature_to_proto(row)
