"""A connection to the gateway: a typed stub for every service, and what every job needs of them."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import grpc

from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.transport import discovery
from pattern_examiner.transport.certificates import Certificates
from pattern_examiner.transport.channel import ServiceError, connect
from pattern_examiner.v1 import (
    access_log_pb2_grpc,
    audits_pb2_grpc,
    checks_pb2_grpc,
    clusterings_pb2_grpc,
    comparisons_pb2_grpc,
    compute_pb2_grpc,
    deletions_pb2_grpc,
    embeddings_pb2_grpc,
    experiments_pb2_grpc,
    filters_pb2_grpc,
    fixes_pb2_grpc,
    gold_pb2_grpc,
    hints_pb2_grpc,
    models_pb2_grpc,
    operations_pb2,
    operations_pb2_grpc,
    projects_pb2_grpc,
    recalls_pb2_grpc,
    rules_pb2,
    rules_pb2_grpc,
    sheets_pb2_grpc,
    studies_pb2_grpc,
    tokens_pb2_grpc,
    uploads_pb2_grpc,
)
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED
from pattern_examiner.v1.operations_pb2 import Operation


class OperationError(Exception):
    """Long work that failed or was cancelled. The message gives the reason."""

    def __init__(self, operation: Operation) -> None:
        super().__init__(f"{operation.title}: {operation.error or 'it was cancelled.'}")
        self.operation = operation


class Connection:
    """`Client` tells what its arguments mean."""

    def __init__(
        self,
        address: str | None = None,
        token: str = "",
        *,
        project: str | None = None,
        ca: str | Path | None = None,
        timeout: float = 120,
        patience: float = 30,
    ) -> None:
        if address is None:
            location = discovery.configured() or discovery.running(discovery.default_home())
            if location is None:
                raise ServiceError(
                    grpc.StatusCode.UNAVAILABLE,
                    "PatternExaminer is not running. Run `pattern-examiner start`, "
                    "or set PATTERN_EXAMINER_GATEWAY and PATTERN_EXAMINER_TOKEN.",
                )
            address, token = location.address, token or location.token
            ca = location.ca if ca is None else ca
        self._patience = patience
        self._channel = connect(
            address,
            token,
            timeout=timeout,
            patience=patience,
            project=discovery.variable("PROJECT") if project is None else project,
            certificates=Certificates(discovery.variable("TLS_CA") if ca is None else ca),
        )
        self.access_log = access_log_pb2_grpc.AccessLogServiceStub(self._channel)
        self.audits = audits_pb2_grpc.AuditServiceStub(self._channel)
        self.checks = checks_pb2_grpc.CheckServiceStub(self._channel)
        self.clusterings = clusterings_pb2_grpc.ClusteringServiceStub(self._channel)
        self.comparisons = comparisons_pb2_grpc.ComparisonServiceStub(self._channel)
        self.compute = compute_pb2_grpc.ComputeServiceStub(self._channel)
        self.deletions = deletions_pb2_grpc.DeletionServiceStub(self._channel)
        self.embeddings = embeddings_pb2_grpc.EmbeddingServiceStub(self._channel)
        self.experiments = experiments_pb2_grpc.ExperimentServiceStub(self._channel)
        self.filters = filters_pb2_grpc.FilterServiceStub(self._channel)
        self.fixes = fixes_pb2_grpc.FixServiceStub(self._channel)
        self.gold = gold_pb2_grpc.GoldServiceStub(self._channel)
        self.hints = hints_pb2_grpc.HintServiceStub(self._channel)
        self.models = models_pb2_grpc.ModelServiceStub(self._channel)
        self.operations = operations_pb2_grpc.OperationServiceStub(self._channel)
        self.projects = projects_pb2_grpc.ProjectServiceStub(self._channel)
        self.recalls = recalls_pb2_grpc.RecallServiceStub(self._channel)
        self.rules = rules_pb2_grpc.RuleServiceStub(self._channel)
        self.sheets = sheets_pb2_grpc.SheetServiceStub(self._channel)
        self.studies = studies_pb2_grpc.StudyServiceStub(self._channel)
        self.tokens = tokens_pb2_grpc.TokenServiceStub(self._channel)
        self.uploads = uploads_pb2_grpc.UploadServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def dataset(self, name: str) -> rules_pb2.Dataset:
        return self.rules.GetDataset(rules_pb2.GetDatasetRequest(name=name))

    def wait(self, operation: str, progress: Progress = silent) -> Operation:
        """Wait until an operation has succeeded. Raises `OperationError` if it does not."""
        pause = 0.05
        while True:
            state = self.operations.GetOperation(operations_pb2.GetOperationRequest(name=operation))
            progress(state.progress, state.stage)
            if state.state == STATE_SUCCEEDED:
                return state
            if state.done:
                raise OperationError(state)
            time.sleep(pause)
            pause = min(1.2 * pause, 0.5 + state.job_count / 1000)

    @staticmethod
    def every(list_call: Callable[[Any], Any], request: Any) -> Iterator[Any]:
        """The items of all pages of a list, such as `every(client.rules.ListRules, ListRulesRequest())`."""
        request.page_size = request.page_size or 1000
        while True:
            page = list_call(request)
            yield from getattr(page, page.DESCRIPTOR.fields_by_number[1].name)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token
