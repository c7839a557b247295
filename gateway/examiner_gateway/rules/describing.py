"""Rules, versions and datasets as the API shows them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Select, exists, func, or_, select
from sqlalchemy.orm import Session

from examiner_common.settings import Settings
from examiner_gateway.audits.opening import audits_to_quote
from examiner_gateway.audits.tables import Audit
from examiner_gateway.checks.tables import Check
from examiner_gateway.clusterings.clusters import whole_clusterings
from examiner_gateway.clusterings.tables import Clustering
from examiner_gateway.comparisons.quoting import comparisons_to_quote
from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.records import needs_sample
from examiner_gateway.datasets.tables import Dataset, Rule, Version
from examiner_gateway.embeddings.adopting import embeddings_by_adoption
from examiner_gateway.embeddings.tables import Embedding
from examiner_gateway.jobs.tables import Job, Operation, OperationJob
from examiner_gateway.labels.tables import Answer
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.resources import (
    as_time,
    newest_first,
)
from examiner_gateway.sampling.quoting import progress, to_quote
from pattern_examiner.reviews import HINT_KINDS
from pattern_examiner.v1 import rules_pb2 as pb
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED

_OfDataset: TypeAlias = Audit | Check | Clustering | Embedding | Recall


def version_to_proto(version: Version) -> pb.RuleVersion:
    return pb.RuleVersion(
        name=version.name,
        number=version.number,
        pattern=version.pattern,
        tag=version.tag,
        guideline=version.guideline,
    )


def rules_to_proto(session: Session, settings: Settings, rules: Sequence[Rule]) -> list[pb.Rule]:
    """With all their versions and datasets, in a number of queries that does not depend on those."""
    messages = {rule.id: pb.Rule(name=rule.name, title=rule.title) for rule in rules}
    theirs = Version.rule_id.in_(messages)
    rows = session.scalars(select(Version).where(theirs).order_by(Version.number.desc())).all()
    versions = {}
    for row in rows:
        messages[row.rule_id].versions.append(version_to_proto(row))
        versions[row.name] = messages[row.rule_id].versions[-1]
    for dataset in _datasets(session, settings, theirs):
        versions[dataset.version.name].datasets.append(dataset)
    return list(messages.values())


def dataset_to_proto(session: Session, settings: Settings, dataset: Dataset) -> pb.Dataset:
    return next(_datasets(session, settings, Dataset.id == dataset.id))


def _datasets(session: Session, settings: Settings, which: ColumnElement[bool]) -> Iterator[pb.Dataset]:
    """Newest first."""
    wanted = newest_first(Dataset).join(Dataset.version).where(which)
    ids = wanted.with_only_columns(Dataset.id).order_by(None)

    def first_of_each(table: type[_OfDataset], ranked: Select[Any]) -> dict[str, str]:
        rows = session.execute(
            ranked.where(table.dataset_id.in_(ids)).with_only_columns(table.dataset_id, table.id)
        )
        return {dataset_id: f"{table.__tablename__}/{row_id}" for dataset_id, row_id in reversed(rows.all())}

    embeddings, clusterings = (
        first_of_each(Embedding, embeddings_by_adoption()),
        first_of_each(Clustering, whole_clusterings()),
    )
    checks, audits = first_of_each(Check, newest_first(Check)), first_of_each(Audit, newest_first(Audit))
    reported, operations = audits_to_quote(session, ids), _preparing(session, ids)
    recalls = first_of_each(Recall, newest_first(Recall))
    reported_recalls = to_quote(session, newest_first(Recall).where(Recall.dataset_id.in_(ids)), Recall)
    compared = comparisons_to_quote(session, ids)
    answers = select(Answer.dataset_id, Answer.kind, func.count()).where(Answer.dataset_id.in_(ids))
    counts: Counter[tuple[str, bool]] = Counter()
    for dataset_id, kind, count in session.execute(answers.group_by(Answer.dataset_id, Answer.kind)):
        counts[dataset_id, kind in HINT_KINDS] += count
    for dataset in session.scalars(wanted).all():
        key, retention = dataset.id, settings.retention_seconds
        draw_count = reported[key][1] if key in reported else 0
        comparison, reached = compared.get(key, ("", 0))
        yield pb.Dataset(
            name=dataset.name,
            title=dataset.title,
            rule=dataset.version.rule.title,
            version=version_to_proto(dataset.version),
            corpus=dataset.corpus.name,
            document_count=dataset.corpus.document_count,
            match_count=dataset.match_count,
            pool_size=dataset.pool_size or 0,
            needs_sample=needs_sample(dataset),
            skipped_rows=dataset.skipped_rows,
            label_count=counts[key, False],
            hint_count=counts[key, True],
            deleted_count=int(deleted_mask(dataset).sum()) if dataset.deleted else 0,
            fingerprint=dataset.fingerprint,
            metadata_fields=dataset.metadata_fields,
            embedding=embeddings.get(key, ""),
            clustering=clusterings.get(key, ""),
            operation=operations.get(key, ""),
            audit=audits.get(key, ""),
            reported_audit=f"audits/{reported[key][0]}" if key in reported else "",
            draw_count=draw_count,
            reported_comparison=f"comparisons/{comparison}" if reached > progress(draw_count) else "",
            recall=recalls.get(key, ""),
            reported_recall=f"recalls/{reported_recalls[key][0]}" if key in reported_recalls else "",
            recall_draw_count=reported_recalls[key][1] if key in reported_recalls else 0,
            check=checks.get(key, ""),
            create_time=as_time(dataset.created),
            expire_time=as_time(retention and dataset.created + retention),
            expired=dataset.expired,
        )


def _preparing(session: Session, dataset_ids: Select[str]) -> dict[str | None, str]:
    """By dataset, its newest operation that embeds, clusters or checks it, unless that has succeeded."""
    prepares = or_(
        *(Operation.result.startswith(kind) for kind in ("clusterings/", "embeddings/", "checks/"))
    )
    is_open = exists().where(
        OperationJob.operation_id == Operation.id, OperationJob.job_id == Job.id, Job.state != STATE_SUCCEEDED
    )
    own = newest_first(Operation).where(Operation.dataset_id.in_(dataset_ids), prepares)
    rows = session.execute(own.with_only_columns(Operation.dataset_id, Operation.id, is_open)).all()
    return {key: f"operations/{row_id}" if is_shown else "" for key, row_id, is_shown in reversed(rows)}
