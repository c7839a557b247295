"""The tables. Times are seconds since 1970. A change here needs a migration."""

from examiner_gateway.storage.tables.access import AccessEvent, DocumentAccess, Project, Token
from examiner_gateway.storage.tables.base import Base, Resource
from examiner_gateway.storage.tables.deletions import Deletion
from examiner_gateway.storage.tables.jobs import Dependency, Job, Operation, OperationJob
from examiner_gateway.storage.tables.labels import (
    Audit,
    Comparison,
    ComparisonRound,
    Hold,
    Label,
    MissLabel,
    Round,
    Sample,
)
from examiner_gateway.storage.tables.matches import Corpus, Dataset, Document, Match, Rule, Upload, Version
from examiner_gateway.storage.tables.results import (
    Cell,
    Check,
    Clustering,
    Embedding,
    Experiment,
    Filter,
    Model,
)

__all__ = [
    "AccessEvent",
    "Audit",
    "Base",
    "Cell",
    "Check",
    "Clustering",
    "Comparison",
    "ComparisonRound",
    "Corpus",
    "Dataset",
    "Deletion",
    "Dependency",
    "Document",
    "DocumentAccess",
    "Embedding",
    "Experiment",
    "Filter",
    "Hold",
    "Job",
    "Label",
    "Match",
    "MissLabel",
    "Model",
    "Operation",
    "OperationJob",
    "Project",
    "Resource",
    "Round",
    "Rule",
    "Sample",
    "Token",
    "Upload",
    "Version",
]
