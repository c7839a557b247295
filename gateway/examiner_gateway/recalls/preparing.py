"""The jobs behind a recall audit's draws: one preparation for a dataset, and new guesses as passages are read.

A deletion of notes removes them all. They are then planned again, for the notes that remain.
"""

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from examiner_common.passages import load_cuts
from examiner_common.translate import training_answers
from examiner_gateway.context import Context
from examiner_gateway.corpora.cuts import deleted_passages, store_cuts
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.records import records_of
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.adopting import adopted_features
from examiner_gateway.jobs.eviction import drop_superseded
from examiner_gateway.jobs.plan import JobOutput, Plan
from examiner_gateway.jobs.states import UNFINISHED, artifact_of, revive
from examiner_gateway.jobs.tables import Job, Operation
from examiner_gateway.labels.tables import PassageAnswer
from examiner_gateway.labels.writing import lock_labels
from examiner_gateway.models.stored import plan_words
from examiner_gateway.recalls.opening import begin, newest_recall
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.resources import find
from examiner_gateway.sampling.steering import guessing_jobs, training_of
from pattern_examiner.core.features import Indices
from pattern_examiner.embedding import WordTraining
from pattern_examiner.recall.audit import GROWTH_TO_REFIT
from pattern_examiner.recall.model import MOST_READ
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED, Offsets
from pattern_examiner.v1.jobs_pb2 import GuessMissesTask, PrepareRecallTask, Task

_FEWEST_TO_FIT = 10


def preparation_of(session: Session, dataset: Dataset) -> Job | None:
    """Its operation has the same id."""
    return session.scalar(guessing_jobs(dataset).where(Job.kind == "prepare_recall").limit(1))


def waiting_for(session: Session, dataset: Dataset) -> str:
    """The name of the operation without which no passage is drawn, unless that has succeeded."""
    job = preparation_of(session, dataset)
    return f"operations/{job.id}" if job and job.state != STATE_SUCCEEDED else ""


def plan_preparation(session: Session, recall: Recall) -> None:
    """Unless there is one, which gets new attempts if it failed. The caller holds `lock_labels`."""
    dataset = recall.dataset
    if job := preparation_of(session, dataset):
        session.get_one(Operation, job.id).cancelled = None
        revive(session, job.id)
        return
    plan, task, inputs = Plan(session), PrepareRecallTask(), records_of(dataset)
    inputs["words"] = JobOutput(plan_words(plan, dataset.corpus, WordTraining(), 0), "words")
    training = training_of(session, dataset)
    if training_answers(training) and (features := adopted_features(session, dataset)):
        task, inputs["features"] = PrepareRecallTask(training=training), features
    job_id = plan.job(dataset.name, "Cut the notes into passages", Task(prepare_recall=task), inputs)
    plan.store(job_id, f"Prepare {dataset.title} for a recall audit", recall.name, dataset.id)
    recall.fitted_count = 0


def catch_up(context: Context, name: str, *, to_draw: bool = False) -> None:
    """Do what a dataset's newest recall audit waits for. Most calls find nothing to do, and write nothing."""
    with context.database.read() as session:
        dataset = find(session, Recall, name).dataset
        recall, job = newest_recall(session, dataset), preparation_of(session, dataset)
        if recall is None or dataset.expired or (recall.sample and (recall.sample.closed or not to_draw)):
            return
        if job and (job.state != STATE_SUCCEEDED or (recall.sample and not _is_fit_due(session, recall))):
            return
        made = artifact_of(job, "cuts") if job and not dataset.corpus.passage_count else None
    cuts = list(load_cuts(context.artifacts.open(made))) if made else []
    with context.database.write() as session:
        # In a deletion's order. After these locks, the job is either gone or of the notes as they are.
        corpus = session.get_one(Corpus, dataset.corpus_id, with_for_update={"key_share": True})
        lock_labels(session, dataset := find(session, Dataset, dataset.name))
        recall, now = newest_recall(session, dataset), preparation_of(session, dataset)
        if recall is None or dataset.expired:
            return
        if now is None:
            plan_preparation(session, recall)
        elif job and (now.id, now.state) == (job.id, STATE_SUCCEEDED) and not corpus.erasing:
            if not corpus.passage_count:
                store_cuts(session, corpus, cuts)
            if recall.sample is None:
                begin(session, recall)
            if _is_fit_due(session, recall):
                _plan_guesses(context, session, recall, now)
    context.jobs_changed.set()


def marks_task(session: Session, dataset: Dataset, deleted: Indices) -> GuessMissesTask:
    """The latest readings. A model numbers the passages without the `deleted` ones."""
    task = GuessMissesTask()
    latest = select(PassageAnswer.position, PassageAnswer.marks).filter_by(dataset_id=dataset.id)
    for position, marks in reversed(
        session.execute(latest.order_by(PassageAnswer.sequence.desc()).limit(MOST_READ)).all()
    ):
        if position not in deleted:
            spans = [Offsets(start=start, end=end) for start, end in marks]
            task.marks.add(passage=position - int(deleted.searchsorted(position)), spans=spans)
    return task


def _read_count(session: Session, dataset: Dataset) -> int:
    return session.scalars(
        select(func.count()).select_from(PassageAnswer).filter_by(dataset_id=dataset.id)
    ).one()


def _is_fit_due(session: Session, recall: Recall) -> bool:
    busy = guessing_jobs(recall.dataset).where(Job.state.in_(UNFINISHED))
    enough = max(GROWTH_TO_REFIT * recall.fitted_count, recall.fitted_count + _FEWEST_TO_FIT)
    return _read_count(session, recall.dataset) >= enough and not session.scalar(select(busy.exists()))


def _plan_guesses(context: Context, session: Session, recall: Recall, preparation: Job) -> None:
    """Nobody waits for them: until they are done, draws use those before."""
    dataset, plan = recall.dataset, Plan(session)
    recall.fitted_count, deleted = (
        _read_count(session, dataset),
        np.flatnonzero(deleted_passages(dataset.corpus)),
    )
    task = marks_task(session, dataset, deleted)
    drop_superseded(context, session, guessing_jobs(dataset).where(Job.id != preparation.id))
    inputs = {"preparation": JobOutput(preparation.id, "preparation")}
    job_id = plan.job(dataset.name, "Learn from the marks", Task(guess_misses=task), inputs)
    if session.get(Operation, job_id) is None:
        plan.store(
            job_id, f"Learn from {len(task.marks):,} passages of {dataset.title}", dataset.name, dataset.id
        )
