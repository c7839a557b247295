"""Opens recall audits, and keeps their samples of the same notes as a precision audit's."""

import secrets
from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from examiner_gateway.audits.opening import SECOND_LOOK_SHARE, newest_audit, open_audit, open_successor
from examiner_gateway.audits.tables import Audit
from examiner_gateway.corpora.cuts import deleted_passages
from examiner_gateway.corpora.tables import Document
from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.records import check_notes_fit_in_memory, records_of
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.labels.readings import carry_readings
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.resources import new_id, newest_first
from examiner_gateway.sampling.ledgers import Standing, shown_draws
from examiner_gateway.sampling.members import adjust_to_deletion, is_gutted, set_members
from examiner_gateway.sampling.quoting import has_same_notes, progress
from examiner_gateway.sampling.tables import Sample
from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation import Goal
from pattern_examiner.estimation.ledger import MOST_UNREADABLE
from pattern_examiner.recall.corpus import only_matched_notes
from pattern_examiner.recall.verdict import MOST_HIDDEN


def newest_recall(session: Session, dataset: Dataset) -> Recall | None:
    """Reading goes to this one."""
    return session.scalar(newest_first(Recall).filter_by(dataset_id=dataset.id).limit(1))


def precision_audit(session: Session, recall: Recall) -> Audit | None:
    """The one to quote, among those of the same notes. Another's OK matches would make the recall wrong."""
    audits = session.scalars(newest_first(Audit).filter_by(dataset_id=recall.dataset_id))
    alike = [one for one in audits if recall.sample is None or has_same_notes(recall.sample, one.sample.size)]
    return max(alike, key=lambda one: progress(len(shown_draws(one.sample))), default=None)


def open_recall(
    session: Session,
    dataset: Dataset,
    recall_id: str,
    goal: Goal,
    seed: int | None,
    share: float | None,
    whole: bool,
) -> Recall:
    """On the sample of the recall audit before, unless that has lost notes. The caller holds `lock_labels`."""
    records_of(dataset)  # refuses one whose text is gone
    check_notes_fit_in_memory(dataset, "A recall audit")
    if not dataset.match_count:
        raise InputError(
            f"The rule found nothing in {dataset.title}, so it has no recall audit of its own. "
            "To learn how much it misses, put it in a study."
        )
    if deleted_mask(dataset).all():
        raise InputError(f"{dataset.title} has no matches that can be read, so it has no recall to measure.")
    before = newest_recall(session, dataset)
    if before is None and not whole and not has_unmatched_note(session, [dataset]):
        raise only_matched_notes()
    recall = _follow(session, dataset, before, recall_id, goal, seed, share)
    recall.whole |= whole
    if newest_audit(session, dataset) is None:
        open_audit(session, dataset, new_id(), Goal(), seed, share)
    begin(session, recall)
    return recall


def begin(session: Session, recall: Recall) -> None:
    """Give it a sample, if it has none and the corpus has been cut."""
    dataset = recall.dataset
    if recall.sample is None and dataset.corpus.passage_count:
        carry_readings(session, dataset)
        sample = Sample(id=new_id(), dataset=dataset, unit="passages", seed=recall.seed, bar=recall.bar)
        sample.second_look_share, recall.sample = recall.second_look_share, set_members(sample, dataset)
        session.add(sample)
    audit = newest_audit(session, dataset)
    if audit and recall.sample and not has_same_notes(recall.sample, audit.sample.size):
        open_successor(session, audit)


def adjust_recalls(session: Session, dataset: Dataset) -> None:
    """After a deletion of notes, and after `adjust_audits`. If that closes the recall audit, another follows it."""
    recall = newest_recall(session, dataset)
    if recall is None or (sample := recall.sample) is None or sample.closed:
        return
    # A passage that nobody can read may hold several misses. Those must stay a small share of the mentions.
    room = min(MOST_UNREADABLE, (1 - recall.bar if recall.bar else recall.width or 1) / 5)
    most = room * (sample.match_count or 0) / MOST_HIDDEN / sample.size
    adjust_to_deletion(session, [Standing.load(session, sample)], {"": 1}, most)
    audit = newest_audit(session, dataset)
    if deleted_mask(dataset).all() or deleted_passages(dataset.corpus).all():
        sample.closed = True
    elif sample.closed or (audit and not has_same_notes(sample, audit.sample.size)):
        _restart(session, recall, sample)


def restart_gutted_recall(session: Session, dataset: Dataset) -> None:
    """After imported readings were taken back. Those that stand are known values to the next recall audit."""
    recall = newest_recall(session, dataset)
    if (
        recall
        and recall.sample
        and not recall.sample.closed
        and is_gutted(Standing.load(session, recall.sample))
    ):
        _restart(session, recall, recall.sample)


def _restart(session: Session, recall: Recall, sample: Sample) -> None:
    sample.closed, goal = True, Goal(recall.bar, recall.width)
    begin(session, _follow(session, recall.dataset, recall, new_id(), goal, None, recall.second_look_share))


def _follow(
    session: Session,
    dataset: Dataset,
    before: Recall | None,
    recall_id: str,
    goal: Goal,
    seed: int | None,
    share: float | None,
) -> Recall:
    recall = Recall(
        id=recall_id,
        dataset=dataset,
        seed=secrets.randbits(32) if seed is None else seed,
        bar=goal.bar,
        width=goal.width,
        second_look_share=SECOND_LOOK_SHARE if share is None else share,
        whole=bool(before and before.whole),
    )
    session.add(recall)
    if before and (sample := before.sample) and not sample.closed:
        standing = Standing.load(session, sample)
        if len(standing.deleted):
            sample.closed = True
        else:
            recall.sample, recall.inherited_draws = sample, standing.seen
            recall.seed = sample.seed = sample.seed if seed is None else seed
            sample.bar, sample.second_look_share = recall.bar, recall.second_look_share
    return recall


def has_unmatched_note(session: Session, datasets: Sequence[Dataset]) -> bool:
    """Whether their corpus has a note that is not blank, and in which none of them has a match."""
    has_match = exists().where(
        Match.dataset_id.in_([one.id for one in datasets]), Match.document_id == Document.id
    )
    texts = select(Document.text).filter_by(corpus_id=datasets[0].corpus_id).where(~has_match)
    with session.scalars(texts, execution_options={"yield_per": 100}) as rows:
        return any(text.decode().strip() for text in rows)
