"""What the retention period leaves of an audited dataset: its draws and answers, from which reports can be made."""

import numpy as np
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from examiner_gateway.datasets.tables import Dataset, Hint
from examiner_gateway.labels.tables import Label, MissLabel, Reading
from examiner_gateway.labels.writing import erase_remarks, lock_labels
from examiner_gateway.reports.evidence import pattern_without_text
from examiner_gateway.sampling.tables import Sample
from examiner_gateway.storage.bitmaps import pack


def has_evidence(session: Session, dataset: Dataset) -> bool:
    labelled = select(Label.sequence).filter_by(dataset_id=dataset.id).where(Label.kind != "hint")
    read = select(Reading.sequence).filter_by(dataset_id=dataset.id)
    sampled = select(Sample.id).filter_by(dataset_id=dataset.id)
    # A study's table needs every one of its rules.
    in_study = sampled.where(Sample.study_id.is_not(None))
    return bool(
        session.scalar(select((labelled.exists() | read.exists()) & sampled.exists() | in_study.exists()))
    )


def expire(session: Session, dataset: Dataset) -> list[str]:
    """Remove all from its rows that may quote a note. Returns the paths of the artifacts to sweep."""
    lock_labels(session, dataset)
    erase_remarks(session, dataset, select(Label.position).filter_by(dataset_id=dataset.id))
    session.execute(delete(MissLabel).filter_by(dataset_id=dataset.id))
    session.execute(delete(Hint).filter_by(dataset_id=dataset.id))
    session.execute(update(Sample).filter_by(dataset_id=dataset.id).values(closed=True))
    dataset.expired, dataset.metadata_fields = True, []
    dataset.deleted = pack(np.ones(dataset.match_count, dtype=bool))
    version = dataset.version
    if all(one.expired for one in version.datasets):
        version.pattern, version.edited = pattern_without_text(version), False
    return [f"{dataset.name}/{folder}" for folder in ("matches", "jobs", "exports", "hints")]
