"""Gathers what an audit's report rests on."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.translate import ledger_from_proto, round_from_proto
from examiner_gateway.clusters import Finished
from examiner_gateway.datasets import load_ledger, newest_clustering
from examiner_gateway.importing.summary import ascii_matches_of
from examiner_gateway.labels import counted_labels, label_history
from examiner_gateway.matches import load_matches
from examiner_gateway.mending.comparing import comparisons_of, load_parts
from examiner_gateway.storage.tables import Audit, Comparison, Dataset, Version
from examiner_gateway.subgroups import field_groups
from pattern_examiner import report
from pattern_examiner.comparison import Part
from pattern_examiner.estimation import Goal
from pattern_examiner.reviews import Entry
from pattern_examiner.sheets.writing import REASONS

_EXAMPLES_PER_CLUSTER = 3
_EXAMPLE_REACH = 80


def gather(
    session: Session, artifacts: ArtifactStore, audit: Audit, fields: Iterable[str], with_text: bool
) -> report.Evidence:
    dataset, version = audit.dataset, audit.dataset.version
    audits = list(session.scalars(select(Audit).filter_by(dataset_id=dataset.id).order_by(Audit.created)))
    newest = newest_clustering(session, dataset)
    clustering = Finished.open(artifacts, newest) if newest else None
    groups = {field: field_groups(session, dataset, field) for field in fields}
    history = label_history(session, dataset.id)
    return report.gather_evidence(
        rule=_rule_record(version, with_text),
        dataset=report.DatasetRecord(
            title=dataset.title,
            fingerprint=dataset.fingerprint,
            matches=dataset.match_count,
            documents=dataset.corpus.document_count,
            skipped_rows=dataset.skipped_rows,
            ascii_matches=ascii_matches_of(artifacts, dataset),
        ),
        audits=[_audit_record(session, one) for one in audits],
        reported=audits.index(audit),
        history=history if with_text else map(_without_own_words, history),
        clusters=clustering.assignment if clustering else None,
        fields={
            field: ([value or "(no value)" for value in values], places)
            for field, (values, places) in groups.items()
        },
        comparisons=[
            _comparison_record(session, artifacts, row, dataset, with_text)
            for row in comparisons_of(session, dataset)
        ],
        text=_note_text(session, dataset, clustering) if with_text else None,
    )


def _without_own_words(entry: Entry) -> Entry:
    """A reason that a reviewer typed may quote the note."""
    return entry._replace(
        reason=next((known for known in ("", *REASONS) if known == entry.reason.lower()), "other")
    )


def _rule_record(version: Version, with_text: bool) -> report.RuleRecord:
    pattern = version.pattern
    if version.edited and not with_text:
        digest = hashlib.sha256(pattern.encode()).hexdigest()
        pattern = f"Left out, since an accepted fix may quote the notes. Its SHA-256 is {digest}."
    return report.RuleRecord(
        title=version.rule.title,
        version=version.number,
        pattern=pattern,
        tag=version.tag,
        guideline=version.guideline,
    )


def _comparison_record(
    session: Session, artifacts: ArtifactStore, row: Comparison, own: Dataset, with_text: bool
) -> report.ComparisonRecord:
    other = row.old if row.new is own else row.new
    return report.ComparisonRecord(
        rule=_rule_record(other.version, with_text),
        dataset_title=other.title,
        fingerprint=other.fingerprint,
        other_is="old" if other is row.old else "new",
        parts={
            name: Part(*ledger_from_proto(part.ledger)[:3])
            for name, part in load_parts(session, artifacts, row).items()
        },
    )


def _audit_record(session: Session, audit: Audit) -> report.AuditRecord:
    return report.AuditRecord(
        name=audit.name,
        opened=datetime.fromtimestamp(int(audit.created), UTC),
        goal=Goal(audit.bar, audit.width),
        seed=audit.seed,
        second_look_share=audit.second_look_share,
        rounds=tuple(round_from_proto(one) for one in load_ledger(session, audit.dataset, audit, {}).rounds),
    )


def _note_text(session: Session, dataset: Dataset, clustering: Finished | None) -> report.NoteText:
    labels, shown = counted_labels(session, dataset.id), Counter[int | None]()
    chosen: dict[int, int | None] = {}
    for index in (index for index, label in labels.items() if label.ok is False):
        cluster = int(clustering.assignment[index]) if clustering else None
        shown[cluster] += 1
        if shown[cluster] <= _EXAMPLES_PER_CLUSTER:
            chosen[index] = cluster
    examples = [
        report.Example(
            cluster=chosen[match.index],
            left=match.context.left,
            match=match.context.match[: 10 * _EXAMPLE_REACH],
            right=match.context.right,
            reason=match.reason,
        )
        for match in load_matches(session, dataset, list(chosen), labels, _EXAMPLE_REACH)
    ]
    names = dict(enumerate(one.title for one in clustering.description.clusters)) if clustering else {}
    return report.NoteText(cluster_names=names, examples=tuple(examples))
