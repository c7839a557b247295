"""Opens audits, and says which of a dataset's audits is meant."""

import secrets
from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from examiner_common.translate import goal_from_proto
from examiner_gateway.audits.tables import Audit
from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.tables import Dataset, Version
from examiner_gateway.resources import new_id, newest_first, not_ready
from examiner_gateway.sampling.ledgers import Standing
from examiner_gateway.sampling.members import adjust_to_deletion, is_gutted, set_members
from examiner_gateway.sampling.quoting import AUDITED_LABELS, to_quote
from examiner_gateway.sampling.tables import Sample
from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation import Goal
from pattern_examiner.estimation.ledger import MOST_UNREADABLE
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1 import audits_pb2, recalls_pb2

SECOND_LOOK_SHARE = 0.1


def settings_in(given: audits_pb2.Audit | recalls_pb2.Recall) -> tuple[Goal, int | None, float | None]:
    """Its goal, seed and share of second looks."""
    share = given.second_look_share if given.HasField("second_look_share") else None
    if not 0 <= given.second_look_share <= 1:
        raise InputError(f"The share of second looks must be between 0 and 1, such as 0.1; got {share}.")
    return goal_from_proto(given.goal), given.seed if given.HasField("seed") else None, share


def newest_audit(session: Session, dataset: Dataset) -> Audit | None:
    """Labelling goes to this one."""
    return session.scalar(newest_first(Audit).filter_by(dataset_id=dataset.id).limit(1))


def open_audit(
    session: Session, dataset: Dataset, audit_id: str, goal: Goal, seed: int | None, share: float | None
) -> Audit:
    """On the sample of the audit before, unless that has lost notes. The caller holds `lock_labels`."""
    before = newest_audit(session, dataset)
    standing = Standing.load(session, before.sample) if before and not before.sample.closed else None
    if standing and not len(standing.deleted):
        sample, inherited = standing.sample, standing.seen
    else:
        if standing:
            standing.sample.closed = True
        sample, inherited = (
            set_members(Sample(id=new_id(), dataset=dataset, seed=secrets.randbits(32)), dataset),
            0,
        )
        if not sample.size:
            raise InputError(
                f"{dataset.title} has no matches that can be read, so there is nothing to audit."
            )
    sample.bar, sample.seed = goal.bar, sample.seed if seed is None else seed
    sample.second_look_share = SECOND_LOOK_SHARE if share is None else share
    audit = Audit(
        id=audit_id,
        dataset=dataset,
        sample=sample,
        seed=sample.seed,
        bar=goal.bar,
        width=goal.width,
        second_look_share=sample.second_look_share,
        inherited_draws=inherited,
    )
    session.add(audit)
    return audit


def adjust_audits(session: Session, dataset: Dataset) -> None:
    """After a deletion of notes. If that closes the audit, labelling goes on in one of the remaining matches."""
    audit = newest_audit(session, dataset)
    if audit is None or audit.sample.closed:
        return
    standing = Standing.load(session, audit.sample)
    remains = len(standing.deleted) < audit.sample.size
    room = 1 - audit.bar if audit.bar else audit.width or 1
    adjust_to_deletion(session, [standing], {"": 1}, min(MOST_UNREADABLE, room / 5))
    if not remains:
        audit.sample.closed = True
    elif audit.sample.closed:
        open_successor(session, audit)


def restart_gutted_audit(session: Session, dataset: Dataset) -> None:
    """After imported answers were taken back. The labels of the closed audit are known values to the next."""
    audit = newest_audit(session, dataset)
    if audit and not audit.sample.closed and is_gutted(Standing.load(session, audit.sample)):
        audit.sample.closed = True
        open_successor(session, audit)


def open_successor(session: Session, audit: Audit) -> None:
    open_audit(session, audit.dataset, new_id(), Goal(audit.bar, audit.width), None, audit.second_look_share)


def audited_datasets(session: Session, rule_id: str) -> Iterator[Dataset]:
    """Those of a rule that still have notes and whose audit or study is well under way, the latest first."""
    opened = select(func.max(Audit.created)).where(Audit.sample_id == Sample.id).scalar_subquery()
    samples = (
        select(Sample)
        .filter_by(unit="matches", comparison_id=None)
        .join(Sample.dataset)
        .join(Dataset.version)
        .where(Version.rule_id == rule_id, Sample.size > 0)
        .order_by(func.coalesce(opened, Sample.created).desc(), Sample.id)
    )
    for sample in session.scalars(samples).all():
        if sample.dataset.deleted and deleted_mask(sample.dataset).all():
            continue
        standing = Standing.load(session, sample)
        answered = np.intersect1d(standing.drawn, standing.labelled)
        if len(answered) >= AUDITED_LABELS or len(standing.labelled) == sample.size:
            yield sample.dataset


def audit_to_quote(session: Session, dataset: Dataset) -> Audit | None:
    """The one whose figure stands for the dataset."""
    found = audits_to_quote(session, [dataset.id]).get(dataset.id)
    return session.get_one(Audit, found[0]) if found else None


def audits_to_quote(session: Session, dataset_ids: Sequence[str] | Select[str]) -> dict[str, tuple[str, int]]:
    return to_quote(session, newest_first(Audit).where(Audit.dataset_id.in_(dataset_ids)), Audit)


def no_audit(rule_title: str) -> ServiceError:
    return not_ready(
        f"The rule {rule_title!r} has no audit to compare with, or none whose notes are still stored. "
        f"Label at least {AUDITED_LABELS} drawn matches of one of its datasets."
    )
