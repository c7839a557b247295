"""AuditService's report."""

from sqlalchemy import select

from examiner_gateway.access.callers import caller
from examiner_gateway.audits.tables import Audit
from examiner_gateway.context import Servicer
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.disclosures import disclose, disclose_passages
from examiner_gateway.labels.tables import PassageAnswer
from examiner_gateway.reports.evidence import gather
from examiner_gateway.resources import find
from pattern_examiner.core.errors import InputError
from pattern_examiner.report import make_report
from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1.common_pb2 import File


class ReportService(Servicer):
    part_of = "AuditService"

    def GetReport(self, request: pb.GetReportRequest) -> File:
        if request.format not in ("", "html", "json"):
            raise InputError(f"A report's format is html or json, not {request.format[:20]!r}.")
        with self.read() as session:
            audit = find(session, Audit, request.name)
            report = make_report(
                gather(session, self.context.artifacts, audit, request.fields, request.with_text)
            )
        if request.with_text:
            with self.write() as session:
                disclose(session, dataset := find(session, Dataset, audit.dataset.name), caller().holder)
                marked = (
                    select(PassageAnswer.position)
                    .filter_by(dataset_id=dataset.id)
                    .where(PassageAnswer.count > 0)
                )
                disclose_passages(session, dataset, caller().holder, session.scalars(marked).all())
        text = report.to_json() if request.format == "json" else report.to_html()
        return File(name=f"report-{audit.id[:8]}.{request.format or 'html'}", data=text.encode())
