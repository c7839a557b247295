"""OperationService."""

from google.protobuf.json_format import ParseDict
from sqlalchemy import case

from examiner_gateway.context import Servicer
from examiner_gateway.jobs.states import revive, state_of
from examiner_gateway.jobs.status import cancel_operation, jobs_of, operation_to_proto
from examiner_gateway.jobs.tables import Job, Operation
from examiner_gateway.resources import as_time, find, newest_first, page_of_rows
from pattern_examiner.v1 import operations_pb2 as pb
from pattern_examiner.v1.common_pb2 import STATE_FAILED, STATE_RUNNING


class OperationService(Servicer):
    def GetOperation(self, request: pb.GetOperationRequest) -> pb.Operation:
        with self.read() as session:
            return operation_to_proto(session, find(session, Operation, request.name))

    def ListOperations(self, request: pb.ListOperationsRequest) -> pb.ListOperationsResponse:
        with self.read() as session:
            rows, token = page_of_rows(session, newest_first(Operation), request)
            operations = [operation_to_proto(session, row) for row in rows]
        return pb.ListOperationsResponse(operations=operations, next_page_token=token)

    def CancelOperation(self, request: pb.CancelOperationRequest) -> pb.Operation:
        with self.write() as session:
            operation = find(session, Operation, request.name, lock=True)
            cancel_operation(session, operation)
            return operation_to_proto(session, operation)

    def RetryOperation(self, request: pb.RetryOperationRequest) -> pb.Operation:
        with self.write() as session:
            operation = find(session, Operation, request.name, lock=True)
            operation.cancelled = None
            revive(session, operation.id)
            message = operation_to_proto(session, operation)
        self.context.jobs_changed.set()
        return message

    def ListJobs(self, request: pb.ListJobsRequest) -> pb.ListJobsResponse:
        urgency = case({STATE_RUNNING: 0, STATE_FAILED: 1}, value=Job.state, else_=2)
        with self.read() as session:
            own = jobs_of(find(session, Operation, request.parent)).order_by(urgency, Job.sequence)
            jobs, token = page_of_rows(session, own, request)
        return pb.ListJobsResponse(jobs=map(_job_to_proto, jobs), next_page_token=token)


def _job_to_proto(job: Job) -> pb.Job:
    return pb.Job(
        name=job.name,
        title=job.title,
        state=state_of(job),
        progress=job.progress,
        stage=job.stage,
        error=job.error,
        attempts=job.attempt,
        curves={measure: ParseDict(curve, pb.Curve()) for measure, curve in job.curves.items()},
        start_time=as_time(job.started),
        end_time=as_time(job.ended),
    )
