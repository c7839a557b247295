"""Who is calling, and the one table of who may call what."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import cast

from grpc import StatusCode
from sqlalchemy import select

from examiner_common.endpoints import Call, same_secret
from examiner_common.server import REFLECTION
from examiner_common.settings import Settings
from examiner_gateway.resources import as_time, hashed_id, new_id
from examiner_gateway.storage import tables
from examiner_gateway.storage.database import Database
from examiner_gateway.storage.scope import DEFAULT_PROJECT, within
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.v1.tokens_pb2 import ROLE_ADMIN, ROLE_ENGINEER, ROLE_REVIEWER, ROLE_SERVICE, Role, Token

_ADMIN = {ROLE_ADMIN}
_BUILD = {ROLE_ADMIN, ROLE_ENGINEER, ROLE_SERVICE}
_LABEL = {ROLE_ADMIN, ROLE_ENGINEER, ROLE_REVIEWER}
_READ = _BUILD | _LABEL

_ALLOWED = {
    "AuditService": {
        "CreateAudit": _READ,
        "GetAudit": _READ,
        "ListAudits": _READ,
        "AssignMatches": _LABEL,
        "CreateLabel": _LABEL,
        "ListLabels": _READ,
        "ListDisagreements": _READ,
        "ListSubgroups": _READ,
        "GetReport": _READ,
    },
    "CheckService": {"CreateCheck": _BUILD, "GetCheck": _READ},
    "ClusteringService": {
        "CreateClustering": _BUILD,
        "GetClustering": _READ,
        "ListClusterings": _READ,
        "SetThreshold": _BUILD,
        "ListClusters": _READ,
        "GetMap": _READ,
        "SampleCluster": _LABEL,
    },
    "ComparisonService": {"CreateComparison": _BUILD, "GetComparison": _READ, "ListComparisons": _READ},
    "ComputeService": {
        "ListMethods": _READ,
        "ComputeDistances": _BUILD,
        "ClusterVectors": _BUILD,
        "EstimateBernoulli": _READ,
        "EstimateStratified": _READ,
    },
    "EmbeddingService": {"CreateEmbedding": _BUILD, "ListEmbeddings": _READ, "AdoptEmbedding": _BUILD},
    "ExperimentService": {
        "CreateExperiment": _BUILD,
        "GetExperiment": _READ,
        "ListExperiments": _READ,
        "ListCells": _READ,
        "PlotExperiment": _READ,
    },
    "FilterService": {
        "CreateFilter": _BUILD,
        "GetFilter": _READ,
        "ListFilters": _READ,
        "ScoreMatches": _BUILD,
        "ApplyFilter": _BUILD,
    },
    "FixService": {
        "SuggestFixes": _BUILD,
        "GetSuggestions": _READ,
        "SearchMisses": _BUILD,
        "GetSearch": _READ,
        "LabelMiss": _LABEL,
        "PreviewEdit": _BUILD,
        "SaveVersion": _BUILD,
    },
    "ModelService": {
        "ListCorpora": _READ,
        "TrainWordVectors": _BUILD,
        "GetModel": _READ,
        "ListModels": _READ,
        "EmbedTexts": _BUILD,
        "FindNearestWords": _READ,
        "ClusterWords": _READ,
        "DownloadModel": _BUILD,
    },
    "OperationService": {
        "GetOperation": _READ,
        "ListOperations": _READ,
        "CancelOperation": _BUILD,
        "RetryOperation": _BUILD,
        "ListJobs": _READ,
    },
    "RuleService": {
        "ListRules": _READ,
        "SetGuideline": _BUILD,
        "GetDataset": _READ,
        "ListMatches": _READ,
        "GetMatch": _READ,
        "ExportMatches": _BUILD,
    },
    # An import signs labels with any name, so a reviewer cannot make one.
    "SheetService": {"ExportSheet": _BUILD, "RecallSheet": _BUILD, "ImportLabels": _BUILD & _LABEL},
    "TokenService": {"GetCaller": _READ, "CreateToken": _ADMIN, "ListTokens": _ADMIN, "DeleteToken": _ADMIN},
    "UploadService": {
        "CreateUpload": _BUILD,
        "AppendChunk": _BUILD,
        "CommitUpload": _BUILD,
        "DeleteUpload": _BUILD,
    },
}

ROLES = {REFLECTION: _READ} | {
    f"pattern_examiner.v1.{service}.{method}": roles
    for service, methods in _ALLOWED.items()
    for method, roles in methods.items()
}
"""By a method's full name. A method that is not here is closed to every token."""

_INTERNAL = "pattern_examiner.v1.LeaseService."

_caller: ContextVar[Token] = ContextVar("caller")


def caller() -> Token:
    """The token of the call that is being answered."""
    return _caller.get()


def request_key(purpose: str, request_id: str) -> str:
    """The id of what a call creates. A retry gets the same id, and so finds what the first try made."""
    return hashed_id(purpose, caller().holder, request_id) if request_id else new_id()


def hash_secret(secret: str) -> str:
    """Secrets are long and random, so a quick hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def token_to_proto(row: tables.Token) -> Token:
    role = cast(Role.ValueType, row.role)
    return Token(name=row.name, holder=row.holder, role=role, expire_time=as_time(row.expires))


class Gatekeeper:
    """The gateway's `Guard`."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._service_secret = settings.require("service_secret")

    @contextmanager
    def __call__(self, call: Call) -> Iterator[None]:
        method, secret = call.method, call.secret
        if method.startswith(_INTERNAL) and same_secret(secret, self._service_secret):
            yield
            return
        token = self._identify(secret)
        if token.role not in ROLES.get(method, ()):
            role = Role.Name(token.role).removeprefix("ROLE_").lower()
            raise ServiceError(
                StatusCode.PERMISSION_DENIED, f"The role {role} may not call {method.rpartition('.')[2]}."
            )
        before = _caller.set(token)
        try:
            with within(DEFAULT_PROJECT):
                yield
        finally:
            _caller.reset(before)

    def _identify(self, secret: str) -> Token:
        admin = self._settings.admin_token
        if admin and same_secret(secret, admin.get_secret_value()):
            return Token(holder=self._settings.admin_name, role=ROLE_ADMIN)
        with self._database.read() as session:
            row = session.scalar(select(tables.Token).filter_by(secret_hash=hash_secret(secret)))
        if row is None or row.expires < time.time():
            raise ServiceError(
                StatusCode.UNAUTHENTICATED,
                "The token is missing, wrong, revoked or expired. Ask an admin for one.",
            )
        return token_to_proto(row)
