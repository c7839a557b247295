"""What an event is about, in words that outlast it: the datasets behind a name, and who was given which role."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Select, select, union_all
from sqlalchemy.orm import Session

from examiner_gateway.access.tables import Project, Token
from examiner_gateway.access.tokens import role_in
from examiner_gateway.audits.tables import Audit, Signature
from examiner_gateway.checks.tables import Check
from examiner_gateway.clusterings.tables import Clustering
from examiner_gateway.comparisons.tables import Comparison
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.tables import Dataset, Hint, Rule, Version
from examiner_gateway.filters.tables import Filter
from examiner_gateway.jobs.tables import Job
from examiner_gateway.models.tables import Model
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.storage.scope import current_project
from examiner_gateway.studies.tables import StudyRule
from examiner_gateway.uploads.tables import Upload

Grant: TypeAlias = dict[str, Any]
"""The fields of an `AccessEvent.Grant`."""

_DATASET_COLUMNS = {
    "audits": (Audit.dataset_id,),
    "checks": (Check.dataset_id, Check.audited_id),
    "clusterings": (Clustering.dataset_id,),
    "comparisons": (Comparison.old_id, Comparison.new_id),
    "filters": (Filter.dataset_id,),
    "hints": (Hint.dataset_id,),
    "recalls": (Recall.dataset_id,),
}
_OWN_DATASETS = {
    "corpora": Dataset.corpus_id,
    "datasets": Dataset.id,
    "rules": Version.rule_id,
    "versions": Dataset.version_id,
}


def subjects_of(session: Session, name: str) -> dict[str, str]:
    """By name, the title of each dataset that a resource shows or changes or, without any, its own."""
    collection, _, row_id = "/".join(name.split("/")[:2]).partition("/")
    if columns := _DATASET_COLUMNS.get(collection):
        return _datasets(
            session, Dataset.id.in_(union_all(*(select(one).filter_by(id=row_id) for one in columns)))
        )
    if collection == "operations":  # a judge's shares its id with its hint
        return subjects_of(session, f"hints/{row_id}")
    if collection == "signatures" and (signature := session.get(Signature, row_id)):
        return subjects_of(session, signature.subject)
    if collection == "studies":
        own = select(StudyRule.dataset_id).filter_by(study_id=row_id)
        return _datasets(session, Dataset.id.in_(session.scalars(own).all()))
    if collection in ("searches", "suggestions"):
        return subjects_of(session, session.scalar(select(Job.owner).filter_by(id=row_id)) or "")
    if collection in _OWN_DATASETS and (found := _datasets(session, _OWN_DATASETS[collection] == row_id)):
        return found
    if collection == "models" and (model := session.get(Model, row_id)):
        owner = model.job.owner
        return subjects_of(session, owner) if owner.startswith("datasets/") else {model.name: model.title}
    if collection == "corpora" and (corpus := session.get(Corpus, row_id)):
        return {corpus.name: f"The notes of {corpus.title}"}
    if collection == "uploads" and (upload := session.get(Upload, row_id)):
        # Files are read against the stored notes that their upload names, which a preview then shows.
        shown = f"corpora/{upload.corpus_id}" if upload.corpus_id and upload.file_bytes is not None else ""
        return subjects_of(session, upload.result or shown) or {upload.name: upload.settings.get("title", "")}
    return {}


def grants_of(session: Session, name: str) -> list[Grant]:
    """A token's holder or a project's groups, with their roles. Nothing of another project's is told."""
    collection, _, row_id = name.partition("/")
    if collection not in ("projects", "tokens") or not (project := session.get(Project, current_project())):
        return []
    if name == project.name:
        return [{"group": group, "role": role} for group, role in sorted(project.groups.items())]
    token = session.get(Token, row_id) if collection == "tokens" else None
    role = token and role_in(project, token)
    return [{"holder": token.holder, "role": role}] if token and role else []


def changed_groups(before: Iterable[Grant], after: Iterable[Grant]) -> list[Grant]:
    """A group that has lost its role gets none."""
    old, new = ({one["group"]: one["role"] for one in grants} for grants in (before, after))
    return [
        {"group": group, "role": new.get(group, 0)}
        for group in sorted(old | new)
        if old.get(group) != new.get(group)
    ]


@cache
def _titles() -> Select[str, str, int, str]:
    return (
        select(Dataset.id, Rule.title, Version.number, Dataset.title).join(Dataset.version).join(Version.rule)
    )


def _datasets(session: Session, condition: ColumnElement[bool]) -> dict[str, str]:
    return {
        f"datasets/{row_id}": f"{rule}, version {number}, {title}"
        for row_id, rule, number, title in session.execute(_titles().where(condition))
    }
