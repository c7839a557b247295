"""The one table of who may call what, and of what is logged."""

from collections.abc import Set
from typing import NamedTuple

from examiner_common.server import REFLECTION
from pattern_examiner.v1.access_log_pb2 import (
    ACTION_CHANGE,
    ACTION_DELETE,
    ACTION_EXPORT,
    ACTION_GRANT,
    ACTION_LABEL,
    ACTION_READ,
    ACTION_UNSPECIFIED,
    Action,
)
from pattern_examiner.v1.tokens_pb2 import ROLE_ADMIN, ROLE_ENGINEER, ROLE_REVIEWER, ROLE_SERVICE, Role


class Rule(NamedTuple):
    roles: Set[Role.ValueType]
    action: Action.ValueType = ACTION_UNSPECIFIED
    """What the access log calls it, if it is logged."""
    installation: bool = False
    """Whether it takes the installation's own admin token, and not just a project's."""


CLOSED = Rule(frozenset())
FOR_WORKERS = "pattern_examiner.v1.LeaseService."
"""How the names of the methods begin that take the service secret, and no token."""

_ADMIN = {ROLE_ADMIN}
_BUILD = {ROLE_ADMIN, ROLE_ENGINEER, ROLE_SERVICE}
_LABEL = {ROLE_ADMIN, ROLE_ENGINEER, ROLE_REVIEWER}
_ALL = _BUILD | _LABEL

_RULES = {
    "AccessLogService": {"ListAccessEvents": Rule(_ADMIN)},
    "AuditService": {
        "CreateAudit": Rule(_ALL),
        "GetAudit": Rule(_ALL),
        "ListAudits": Rule(_ALL),
        "AssignMatches": Rule(_LABEL, ACTION_READ),
        "CreateLabel": Rule(_LABEL, ACTION_LABEL),
        "ListLabels": Rule(_ALL, ACTION_READ),
        "ListAnswers": Rule(_ALL, ACTION_READ),
        "ListDisagreements": Rule(_ALL, ACTION_READ),
        "ListSubgroups": Rule(_ALL, ACTION_READ),
        "GetReport": Rule(_ALL, ACTION_EXPORT),
        "SignAudit": Rule(_LABEL, ACTION_CHANGE),
    },
    "CheckService": {"CreateCheck": Rule(_BUILD), "GetCheck": Rule(_ALL, ACTION_READ)},
    "ClusteringService": {
        "CreateClustering": Rule(_BUILD),
        "GetClustering": Rule(_ALL),
        "ListClusterings": Rule(_ALL),
        "SetThreshold": Rule(_BUILD),
        "ListClusters": Rule(_ALL, ACTION_READ),
        "RenameCluster": Rule(_LABEL, ACTION_CHANGE),
        "GetMap": Rule(_ALL),
        "SampleCluster": Rule(_LABEL, ACTION_READ),
    },
    "ComparisonService": {
        "CreateComparison": Rule(_BUILD),
        "GetComparison": Rule(_ALL),
        "ListComparisons": Rule(_ALL),
        "ListLostMatches": Rule(_BUILD, ACTION_READ),  # a reviewer would learn what the new version drops
    },
    "ComputeService": {
        "ListMethods": Rule(_ALL),
        "ComputeDistances": Rule(_BUILD),
        "ClusterVectors": Rule(_BUILD),
        "EstimateBernoulli": Rule(_ALL),
        "EstimateStratified": Rule(_ALL),
    },
    "DeletionService": {
        "CreateDeletion": Rule(_BUILD & _LABEL, ACTION_DELETE),
        "CountDeletions": Rule(_ALL),
        "GetDeletion": Rule(_BUILD),
        "ListDeletions": Rule(_BUILD),
    },
    "EmbeddingService": {
        "CreateEmbedding": Rule(_BUILD),
        "ListEmbeddings": Rule(_ALL),
        "AdoptEmbedding": Rule(_BUILD),
    },
    "ExperimentService": {
        "CreateExperiment": Rule(_BUILD),
        "GetExperiment": Rule(_ALL),
        "ListExperiments": Rule(_ALL),
        "ListCells": Rule(_ALL),
        "PlotExperiment": Rule(_ALL),
    },
    "FilterService": {
        "CreateFilter": Rule(_BUILD),
        "GetFilter": Rule(_ALL),
        "ListFilters": Rule(_ALL),
        "UpdateFilter": Rule(_BUILD, ACTION_CHANGE),
        "ScoreMatches": Rule(_BUILD),
        "ApplyFilter": Rule(_BUILD, ACTION_CHANGE),
    },
    "FixService": {
        "SuggestFixes": Rule(_BUILD),
        "GetSuggestions": Rule(_ALL, ACTION_READ),
        "SearchMisses": Rule(_BUILD),
        "GetSearch": Rule(_ALL, ACTION_READ),
        "LabelMiss": Rule(_LABEL, ACTION_LABEL),
        "PreviewEdit": Rule(_BUILD, ACTION_READ),
        "SaveVersion": Rule(_BUILD, ACTION_CHANGE),
    },
    "GoldService": {
        "ScoreDataset": Rule(_BUILD, ACTION_READ),
        "AddGold": Rule(_BUILD & _LABEL, ACTION_LABEL),
    },
    "HintService": {
        "AddHints": Rule(_BUILD),
        "JudgeDataset": Rule(_BUILD, ACTION_EXPORT),
        "GetJudge": Rule(_ALL),
        "ListHints": Rule(_ALL),
        "DeleteHint": Rule(_BUILD),
    },
    "ModelService": {
        "ListCorpora": Rule(_ALL),
        "TrainWordVectors": Rule(_BUILD),
        "GetModel": Rule(_ALL),
        "ListModels": Rule(_ALL),
        "EmbedTexts": Rule(_BUILD),
        "FindNearestWords": Rule(_ALL, ACTION_READ),
        "ClusterWords": Rule(_ALL, ACTION_READ),
        "DownloadModel": Rule(_BUILD, ACTION_EXPORT),
    },
    "OperationService": {
        "GetOperation": Rule(_ALL),
        "ListOperations": Rule(_ALL),
        "CancelOperation": Rule(_BUILD),
        "RetryOperation": Rule(_BUILD, ACTION_CHANGE),  # it may send notes to the judge again
        "ListJobs": Rule(_ALL),
    },
    "ProjectService": {
        "CreateProject": Rule(_ADMIN, ACTION_GRANT, installation=True),
        "ListProjects": Rule(_ALL),
        "UpdateProject": Rule(_ADMIN, ACTION_GRANT),
    },
    "RecallService": {
        "CreateRecall": Rule(_ALL),
        "GetRecall": Rule(_ALL),
        "ListRecalls": Rule(_ALL),
        "AssignPassages": Rule(_LABEL, ACTION_READ),
        "GetPassage": Rule(_ALL, ACTION_READ),
        "CreateReading": Rule(_LABEL, ACTION_LABEL),
        "ListReadPassages": Rule(_ALL, ACTION_READ),
        "ListRecallSubgroups": Rule(_ALL, ACTION_READ),
        "ListMissGroups": Rule(_ALL, ACTION_READ),
    },
    "RuleService": {
        "ListRules": Rule(_ALL),
        "GetVersion": Rule(_ALL),
        "SetGuideline": Rule(_BUILD, ACTION_CHANGE),
        "GetDataset": Rule(_ALL),
        "ListMatches": Rule(_ALL, ACTION_READ),
        "GetMatch": Rule(_ALL, ACTION_READ),
        "ExportMatches": Rule(_BUILD, ACTION_EXPORT),
        "ExportSuite": Rule(_BUILD, ACTION_EXPORT),
    },
    # An import signs labels with any name, so a reviewer cannot make one.
    "SheetService": {
        "ExportSheet": Rule(_BUILD, ACTION_EXPORT),
        "RecallSheet": Rule(_BUILD),
        "ImportLabels": Rule(_BUILD & _LABEL, ACTION_LABEL),
        "ListImports": Rule(_BUILD),
        "WithdrawImport": Rule(_BUILD & _LABEL, ACTION_LABEL),
    },
    "StudyService": {
        "CreateStudy": Rule(_BUILD, ACTION_CHANGE),
        "GetStudy": Rule(_ALL),
        "ListStudies": Rule(_ALL),
        "SetStudyBudget": Rule(_BUILD, ACTION_CHANGE),
        "AssignStudyItems": Rule(_LABEL, ACTION_READ),
        "AnswerStudyItem": Rule(_LABEL, ACTION_LABEL),
        "ListDisputedAttributes": Rule(_ALL, ACTION_READ),
        "ListStudySubgroups": Rule(_ALL, ACTION_READ),
        "GetStudyReport": Rule(_ALL, ACTION_EXPORT),
        "SignStudy": Rule(_LABEL, ACTION_CHANGE),
    },
    "TokenService": {
        "GetCaller": Rule(_ALL),
        "SignOut": Rule(_ALL),
        "CreateToken": Rule(_ADMIN, ACTION_GRANT),
        "ListTokens": Rule(_ADMIN),
        "DeleteToken": Rule(_ADMIN, ACTION_GRANT),
    },
    "UploadService": {
        "CreateUpload": Rule(_BUILD),
        "AppendChunk": Rule(_BUILD),
        "GetReadOptions": Rule(_BUILD),
        "PreviewUpload": Rule(_BUILD, ACTION_READ),
        "DownloadBadRows": Rule(_BUILD, ACTION_EXPORT),
        "ScanCorpus": Rule(_BUILD),
        "SampleNotes": Rule(_BUILD, ACTION_CHANGE),
        "PrepareUpload": Rule(_BUILD),
        "CommitUpload": Rule(_BUILD, ACTION_CHANGE),
        "DeleteUpload": Rule(_BUILD),
    },
}

RULES = {REFLECTION: Rule(_ALL)} | {
    f"pattern_examiner.v1.{service}.{method}": rule
    for service, methods in _RULES.items()
    for method, rule in methods.items()
}
"""By a method's full name. A method that is not here is closed to every token."""
