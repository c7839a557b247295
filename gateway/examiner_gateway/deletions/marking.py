"""The transaction after which no call finds what is deleted, and no worker keeps its job."""

import time
from collections.abc import Mapping
from dataclasses import asdict

from google.protobuf.json_format import MessageToDict
from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from examiner_gateway.audits.opening import adjust_audits
from examiner_gateway.comparisons.opening import adjust_comparisons
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.tables import Dataset, Rule, Version
from examiner_gateway.deletions.erasure import Erasure
from examiner_gateway.deletions.experiments import detach_cells, doomed_experiments
from examiner_gateway.deletions.expiry import expire
from examiner_gateway.deletions.journal import Taken
from examiner_gateway.deletions.projects import close_project
from examiner_gateway.deletions.reach import Reach, jobs_resting_on
from examiner_gateway.deletions.tables import Deletion
from examiner_gateway.exports.parts import exports_of
from examiner_gateway.hints.judging import judge_cache_of
from examiner_gateway.jobs.states import IMPORT_KINDS, UNFINISHED, end
from examiner_gateway.jobs.tables import Job, Operation, OperationJob
from examiner_gateway.labels.writing import lock_labels
from examiner_gateway.recalls.opening import adjust_recalls
from examiner_gateway.resources import new_id
from examiner_gateway.storage.slices import slices
from examiner_gateway.studies.opening import adjust_studies, studies_of
from examiner_gateway.studies.tables import Study
from examiner_gateway.uploads.discarding import doom
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.v1 import deletions_pb2 as pb
from pattern_examiner.v1.common_pb2 import STATE_CANCELLED


def mark(
    session: Session, deletion_id: str, message: pb.Deletion, reach: Reach, jobs: Mapping[str, str]
) -> Deletion:
    """Rows that are a part of a job or a dataset go with it. The row that this returns says what is left to sweep."""
    gone = set() if reach.texts else reach.owners
    kept = {one.name for one in reach.datasets if reach.expiring}
    corpora = {*reach.corpora, *(one.corpus for one in reach.datasets)}
    row = Deletion(
        id=deletion_id,
        message=MessageToDict(message),
        corpus_ids=[one.id for one in reach.corpora if one.name in gone],
        dataset_ids=[one.id for one in reach.datasets if one.name in gone],
        paths=sorted(gone - kept) + [exports_of(one) for one in reach.datasets if one.name not in gone],
        erasure={},
        taken=Taken.of(reach).model_dump(),
        due=time.time(),
    )
    # A digest could confirm a guess at what a note said.
    row.paths += sorted({judge_cache_of(one) for one in corpora if one.name not in gone})
    for experiment in doomed_experiments(session, reach.removed):
        session.delete(experiment)
        session.execute(delete(Operation).filter_by(id=experiment.id))
    if studies := {study.name: study.id for study in studies_of(session, reach.removed)}:
        # No job rests on the dataset of a rule without matches.
        jobs, gone = {**jobs, **jobs_resting_on(session, studies)}, gone | studies.keys()
        row.paths += list(studies)
        session.execute(delete(Operation).where(Operation.result.in_(studies)))
        session.execute(delete(Study).where(Study.id.in_(studies.values())))
    row.paths += remove_jobs(session, jobs, swept=gone)
    if reach.texts:
        erasure = Erasure.of(reach.texts, reach.datasets)
        erasure.erase_rows(session, reach.texts)
        row.erasure = asdict(erasure)
        thinned = [one for one in reach.datasets if one.deleted]
        for dataset in (one for one in reach.datasets if one.deleted or one.corpus.deleted_passages):
            session.flush()
            lock_labels(session, dataset)
            if dataset.deleted:
                adjust_audits(session, dataset)
            adjust_recalls(session, dataset)
        adjust_comparisons(session, thinned)
        adjust_studies(session, reach.datasets)
    else:
        row.paths += [path for one in reach.datasets if reach.expiring for path in expire(session, one)]
        adjust_studies(session, reach.datasets if reach.expiring else [])
        _remove_whole(session, reach)
    naming = (
        select(Upload).filter_by(result=None).where(Upload.corpus_id.in_([one.id for one in reach.corpora]))
    )
    for upload in (*reach.uploads, *session.scalars(naming.with_for_update())):
        doom(upload)
    if reach.project:
        close_project(session, reach.project)
    session.add(row)
    session.flush()
    return row


def remove_jobs(session: Session, jobs: Mapping[str, str], swept: set[str]) -> list[str]:
    """Returns the paths of their artifacts, apart from those under an owner that is `swept` whole."""
    detach_cells(session, jobs)
    for some in slices(list(jobs)):
        theirs = select(OperationJob.operation_id).where(OperationJob.job_id.in_(some))
        session.execute(delete(Operation).where(Operation.id.in_(theirs), ~Operation.bulk))
        session.execute(delete(Job).where(Job.id.in_(some)))
    unwanted = select(Job).where(
        Job.state.in_(UNFINISHED),
        Job.kind.not_in(IMPORT_KINDS),
        ~exists().where(OperationJob.job_id == Job.id),
    )
    for job in session.scalars(unwanted.with_for_update(key_share=True, of=Job)).all():
        end(job, STATE_CANCELLED)
    return [f"{owner}/jobs/{job_id}" for job_id, owner in jobs.items() if owner not in swept]


def _remove_whole(session: Session, reach: Reach) -> None:
    """A version goes with its last dataset, since a fix may have put words of the notes in its pattern."""
    rules = select(Rule.id).where(Rule.id.in_({one.version.rule_id for one in reach.datasets}))
    rule_ids = session.scalars(rules.order_by(Rule.id).with_for_update()).all()
    session.execute(update(Upload).where(Upload.result.in_(reach.owners)).values(touched=0))
    session.execute(delete(Dataset).where(Dataset.id.in_(reach.removed)))
    for corpus in reach.corpora:
        if session.scalar(select(exists().where(Dataset.corpus_id == corpus.id))):
            corpus.expired, corpus.fingerprint, corpus.fields_hash = True, new_id(), ""
        else:
            session.execute(delete(Corpus).filter_by(id=corpus.id))
    session.execute(delete(Version).where(Version.rule_id.in_(rule_ids), ~Version.datasets.any()))
    session.execute(delete(Rule).where(Rule.id.in_(rule_ids), ~Rule.versions.any()))
