"""Keeps a report under the caller's name."""

from collections.abc import Callable

from examiner_gateway.access.callers import caller, request_key
from examiner_gateway.audits.describing import signature_to_proto
from examiner_gateway.audits.tables import Audit, Signature
from examiner_gateway.context import Context
from examiner_gateway.resources import check_text, find, not_ready
from examiner_gateway.studies.tables import Study
from pattern_examiner.core.errors import InputError
from pattern_examiner.report import Report, Signed
from pattern_examiner.report.study import StudyReport
from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1.studies_pb2 import SignStudyRequest


def sign(
    context: Context,
    table: type[Audit] | type[Study],
    request: pb.SignAuditRequest | SignStudyRequest,
    make: Callable[[Signed], Report | StudyReport],
) -> pb.Signature:
    signature_id = request_key(f"signature of {request.name}", request.request_id)
    signed = Signed(
        signer=_signer(request.signer.strip()), role=check_text("A role", request.role.strip(), 100)
    )
    with context.database.write() as session:
        if row := session.get(Signature, signature_id):
            return signature_to_proto(row)
    report = make(signed)
    with context.database.write() as session:
        subject = find(session, table, request.name)
        row = session.get(Signature, signature_id) or Signature(
            id=signature_id,
            audit_id=subject.id if table is Audit else None,
            study_id=subject.id if table is Study else None,
            **signed.model_dump(),
            digest=report.digests["evidence"],
            report=report.to_json().encode(),
            created=report.made.timestamp(),
        )
        session.add(row)
    return signature_to_proto(row)


def _signer(given: str) -> str:
    """The installation's own token is nobody's, and could make a token under any name anyway."""
    if given and given != caller().holder and caller().name:
        raise InputError(f"You are signed in as {caller().holder}, and can sign under that name only.")
    return check_text("A name", given, 100) if given else caller().holder


def refuse_if_changed(changed: bool) -> None:
    if changed:
        raise not_ready("Answers have come in since you saw the figures, so nothing was signed. Look again.")


def signed_json(row: Signature, table: type[Audit] | type[Study]) -> bytes:
    if not row.subject.startswith(table.__tablename__):
        raise InputError(f"{row.name} is a signature of {row.subject}. Ask for it as that one's report.")
    return row.report
