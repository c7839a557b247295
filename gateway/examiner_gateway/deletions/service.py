"""DeletionService."""

from google.protobuf.json_format import ParseDict
from sqlalchemy import func, select

from examiner_gateway.access.callers import caller, request_key
from examiner_gateway.context import Servicer
from examiner_gateway.deletions.copies import Copies
from examiner_gateway.deletions.marking import mark
from examiner_gateway.deletions.preview import describe
from examiner_gateway.deletions.projects import check_may_delete, reach_of_project
from examiner_gateway.deletions.reach import find_copies, find_reach, jobs_resting_on
from examiner_gateway.deletions.tables import Deletion
from examiner_gateway.resources import as_time, find, hashed_id, newest_first, not_ready, page_of_rows
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1 import deletions_pb2 as pb


class DeletionService(Servicer):
    def CreateDeletion(self, request: pb.CreateDeletionRequest) -> pb.Deletion:
        # Or a reused request id would say "done" of something that is still there.
        wanted = hashed_id("deletion", request.target, sorted(request.document_ids))
        deletion_id = request_key(wanted, request.request_id)
        if whole := request.target.startswith("projects/"):
            check_may_delete(request.target)
            if request.document_ids:
                raise InputError("To delete documents from anywhere in the project, name no target.")
        with self.read() as session:
            is_repeat = session.get(Deletion, deletion_id) is not None
            copies = (
                Copies() if whole or is_repeat else find_copies(session, request.target, request.document_ids)
            )
        with self.write() as session:
            if row := session.get(Deletion, deletion_id):
                return _to_proto(row)
            reach = reach_of_project(session) if whole else find_reach(session, request.target, copies)
            jobs = jobs_resting_on(session, reach.owners)
            message = describe(session, reach, jobs, copies)
            message.target, message.requester = request.target, caller().holder
            if request.validate_only:
                return message
            if message.dependents and not request.force:
                first = "; ".join(f"{one.name} ({one.title[:60]})" for one in message.dependents[:4])
                raise not_ready(
                    f"Nothing was deleted, because {len(message.dependents):,} other things rest on it and would go too: "
                    f"{first}. A dry run lists them all. Use force to delete them."
                )
            row = mark(session, deletion_id, message, reach, jobs)
        self.context.deletions_changed.set()
        return _to_proto(row)

    def GetDeletion(self, request: pb.GetDeletionRequest) -> pb.Deletion:
        with self.read() as session:
            return _to_proto(find(session, Deletion, request.name))

    def ListDeletions(self, request: pb.ListDeletionsRequest) -> pb.ListDeletionsResponse:
        with self.read() as session:
            rows, token = page_of_rows(session, newest_first(Deletion), request)
        return pb.ListDeletionsResponse(deletions=map(_to_proto, rows), next_page_token=token)

    def CountDeletions(self, request: pb.CountDeletionsRequest) -> pb.CountDeletionsResponse:
        with self.read() as session:
            return pb.CountDeletionsResponse(count=session.scalar(select(func.count(Deletion.id))) or 0)


def _to_proto(row: Deletion) -> pb.Deletion:
    state = pb.Deletion(
        name=row.name, create_time=as_time(row.created), done=bool(row.ended), error=row.error
    )
    return ParseDict(row.message, state)
