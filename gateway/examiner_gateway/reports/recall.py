"""Gathers what the recall in a report rests on."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import numpy as np
from sqlalchemy.orm import Session

from examiner_common.records import is_blank
from examiner_common.translate import ledger_from_proto
from examiner_gateway.audits.tables import Audit
from examiner_gateway.corpora.documents import note_fields
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.readings import entry_of, reading_history
from examiner_gateway.recalls.groups import marked_misses, note_groups
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.resources import newest_first
from examiner_gateway.sampling.ledgers import Standing, members_of, shown_draws
from examiner_gateway.sampling.quoting import has_same_notes, progress
from examiner_gateway.sampling.tables import Sample
from pattern_examiner import report
from pattern_examiner.estimation import Goal
from pattern_examiner.estimation.arrays import Ints

_EXAMPLES = 20

NoteFields = dict[str, tuple[Sequence[str], Ints, Ints]]


def gather_recall(
    session: Session, audit: Audit, fields: Iterable[str]
) -> tuple[report.RecallRecord | None, NoteFields, Sample | None]:
    """The recall audit to quote among those of the audit's notes, its groups by the notes' fields, and its sample."""
    recalls = session.scalars(newest_first(Recall).filter_by(dataset_id=audit.dataset_id)).all()
    alike = [
        (one, one.sample) for one in recalls if one.sample and has_same_notes(one.sample, audit.sample.size)
    ]
    if not alike:
        return None, {}, None
    recall, sample = max(alike, key=lambda pair: progress(len(shown_draws(pair[1]))))
    by_field: NoteFields = {}
    for field in filter(note_fields(session, audit.dataset.corpus).__contains__, fields):
        groups = note_groups(session, sample, audit, field)
        names = [name or "(no value)" for name in groups.names]
        by_field[field] = (
            names,
            np.repeat(groups.run_groups, groups.run_lengths),
            groups.match_groups.astype(np.int64),
        )
    return _record(session, recall, sample, len(recalls) - 1), by_field, sample


def missed_examples(session: Session, dataset: Dataset) -> tuple[report.Example, ...]:
    """One mark for each of some wordings."""
    marks = [] if dataset.expired else marked_misses(session, dataset)
    by_wording = {
        mark.context.match.lower(): mark.context for _, mark in marks if not is_blank(mark.document_id)
    }
    some = list(by_wording.values())[:_EXAMPLES]
    examples = (
        report.Example(cluster=None, left=one.left, match=one.match[:800], right=one.right) for one in some
    )
    return tuple(examples)


def _record(session: Session, recall: Recall, sample: Sample, others: int) -> report.RecallRecord:
    standing, members = Standing.load(session, sample), members_of(sample)
    ledger = ledger_from_proto(standing.ledger())
    return report.RecallRecord(
        name=recall.name,
        opened=datetime.fromtimestamp(int(recall.created), UTC),
        goal=Goal(recall.bar, recall.width, recall.inherited_draws),
        seed=recall.seed,
        second_look_share=recall.second_look_share,
        passages=len(members),
        rounds=ledger.rounds,
        history=tuple(
            entry_of(row)._replace(id="")
            for row in reading_history(session, recall.dataset_id)
            if members[row.position]
        ),
        shown=ledger.shown,
        deleted_before=len(members) - ledger.size,
        deleted_since=len(standing.deleted),
        unreadable=ledger.unreadable,
        vouched_whole=recall.whole,
        others=others,
    )
