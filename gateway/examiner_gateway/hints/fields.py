"""Hints from the matches' own fields."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.hints import read_scores, write_scores
from examiner_gateway.context import Context
from examiner_gateway.datasets.hints import hints_of, scores_of
from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.records import matches_of
from examiner_gateway.datasets.tables import Dataset, Hint, Match
from examiner_gateway.resources import find, hashed_id
from examiner_gateway.studies.tables import StudyRule
from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.formats.records.hints import find_field, hint_scores

MAX_HINTS = 10
MAX_DATASETS = 100


def add_hints(context: Context, names: Sequence[str], typed: Sequence[str]) -> None:
    """The fields are read before anything is locked, since that takes a while."""
    if not (0 < len(names) <= MAX_DATASETS and 0 < len(typed) <= MAX_HINTS):
        raise InputError(f"Name from 1 to {MAX_DATASETS} datasets, and from 1 to {MAX_HINTS} fields.")
    with context.database.read() as session:
        datasets = [find(session, Dataset, name) for name in sorted(set(names))]
        for dataset in datasets:
            matches_of(dataset)  # which refuses an expired one
        known = {field for dataset in datasets for field in dataset.metadata_fields}
        fields = list(dict.fromkeys(find_field(one, known) for one in typed))
        read = {dataset.name: _read(session, dataset, fields) for dataset in datasets}
    if empty := [field for field in fields if not any(field in own for own in read.values())]:
        raise InputError(f"The field {empty[0]!r} is blank in every match, so it is no hint.")
    with context.database.write() as session:
        locked = {name: find(session, Dataset, name, lock=True) for name in read}
        for name, dataset in locked.items():
            _check(session, dataset, list(read[name]))
        for name, dataset in locked.items():
            for field, scores in read[name].items():
                _store(session, context.artifacts, dataset, field, scores)


def check_room(session: Session, dataset: Dataset, sources: Sequence[tuple[str, str, bool]]) -> None:
    if len({one.source for one in hints_of(session, dataset)}.union(sources)) > MAX_HINTS:
        raise InputError(f"{dataset.title} can have at most {MAX_HINTS} hints. Remove one first.")


def erase_hints(session: Session, store: ArtifactStore, dataset: Dataset) -> None:
    """Blank the values of the matches whose notes were deleted, as their fields are. Safe to repeat."""
    for hint in hints_of(session, dataset):
        if not hint.job and (artifact := scores_of(hint)):
            write_scores(
                store, artifact, np.where(deleted_mask(dataset), np.nan, read_scores(store, artifact))
            )


def _read(session: Session, dataset: Dataset, fields: Sequence[str]) -> dict[str, Floats]:
    """Those in which it has a value."""
    rows = select(Match.id, Match.fields).filter_by(dataset_id=dataset.id).order_by(Match.position)
    read = {
        field: np.array(hint_scores(field, session.execute(rows.execution_options(yield_per=5000)).tuples()))
        for field in fields
        if field in dataset.metadata_fields
    }
    return {field: scores for field, scores in read.items() if not np.isnan(scores).all()}


def _check(session: Session, dataset: Dataset, fields: Sequence[str]) -> None:
    matches_of(dataset)  # it may have expired meanwhile
    check_room(session, dataset, [(field, "matches", False) for field in fields])
    for attributes in session.scalars(select(StudyRule.attributes).filter_by(dataset_id=dataset.id)):
        if checked := [field for field in fields if field in attributes]:
            raise InputError(
                f"A study shows reviewers the field {checked[0]!r} to check, so it cannot be a hint."
            )


def _store(session: Session, store: ArtifactStore, dataset: Dataset, field: str, scores: Floats) -> None:
    hint = Hint(id=hashed_id(dataset.id, field), dataset_id=dataset.id, title=field, unit="matches")
    if session.get(Hint, hint.id) is None and (artifact := scores_of(hint)):
        write_scores(store, artifact, np.where(deleted_mask(dataset), np.nan, scores))
        session.add(hint)
