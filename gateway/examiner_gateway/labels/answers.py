"""Reads the answers that count."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from sqlalchemy import ColumnElement, Executable, Row, Select, String, cast, func, select
from sqlalchemy.orm import Session

from examiner_gateway.labels.tables import ANSWERS, Answer, Label, PassageAnswer
from examiner_gateway.storage.prepared import DATASET, DATASETS, POSITIONS, run
from examiner_gateway.storage.slices import slices
from pattern_examiner.core.features import Indices
from pattern_examiner.reviews import HINT_KINDS, Entry, Said, Unit, resolve
from pattern_examiner.v1.estimator_pb2 import Labels

Counted: TypeAlias = Mapping[int, Entry]
"""The label that counts for each labelled match, by index."""
Positions: TypeAlias = dict[tuple[str, Said | int], Indices]
"""Matches or passages, by the kind of their answer and by what it says. That of a passage is its number of marks."""

IS_HINT = Answer.kind.in_(HINT_KINDS)
IS_LABEL = Answer.kind.in_(("review", "settlement", "import", "carried"))
"""Spelt out, so that the index passes over the hints."""
_ENTRY = (Label.position, Label.reviewer, Label.said, Label.reason, Label.kind, Label.blind, Label.guided)
ENTRY_COLUMNS = (*_ENTRY, (Label.said == "withdrawn") & (Label.file != ""))

_HISTORY = select(*ENTRY_COLUMNS).where(Label.dataset_id == DATASET).order_by(Label.sequence)
_ANSWERS = select(Answer.position, Answer.reviewer, Answer.said, Answer.reason, Answer.kind).where(
    Answer.dataset_id == DATASET
)
_LABELS = _ANSWERS.where(IS_LABEL)
_ANSWERED = {
    unit: select(table.dataset_id, table.position).where(
        table.dataset_id.in_(DATASETS), table.kind.not_in(HINT_KINDS)
    )
    for unit, table in ANSWERS.items()
}


def label_history(session: Session, dataset_id: str, positions: Collection[int] | None = None) -> list[Entry]:
    """Of all matches, or of some. Each match's entries come oldest first."""
    return [Entry(*row) for row in _among(session, _HISTORY, positions, dataset=dataset_id)]


def counted_labels(
    session: Session, dataset_id: str, positions: Collection[int] | None = None, *, hints: bool = False
) -> Counted:
    """Of all matches, or of some. Only `hints` includes those."""
    rows = _among(session, _ANSWERS if hints else _LABELS, positions, dataset=dataset_id)
    return {row.position: Entry(*row) for row in rows}


def disputed_positions(dataset_id: str) -> Select[int]:
    return select(Answer.position).filter_by(dataset_id=dataset_id, disputed=True).order_by(Answer.position)


def answered_among(
    session: Session, dataset_ids: Collection[str], unit: Unit, positions: Collection[int]
) -> set[tuple[str, int]]:
    """Each of the datasets, with each of the positions for which it has an answer."""
    rows = _among(session, _ANSWERED[unit], positions, datasets=list(dataset_ids))
    return {(key, at) for key, at in rows}


def positions_by_answer(session: Session, dataset_id: str, *which: ColumnElement[bool]) -> Positions:
    """Of one dataset's matches."""
    return positions_in(session, [dataset_id], "matches", *which)[dataset_id]


def positions_in(
    session: Session, dataset_ids: Collection[str], unit: Unit, *which: ColumnElement[bool]
) -> dict[str, Positions]:
    """By dataset. The database joins the numbers into one text, since a row for each takes ten times as long."""
    found = {key: Positions() for key in dataset_ids}
    for key, kind, said, positions in run(session, _grouped(unit, *which), datasets=list(found)):
        found[key][kind, said] = np.fromstring(positions, np.int64, sep=" ")
    return found


@lru_cache(32)
def _grouped(unit: Unit, *which: ColumnElement[bool]) -> Executable:
    table, answer = ANSWERS[unit], Answer.said if unit == "matches" else PassageAnswer.count
    keys = table.dataset_id, table.kind, answer
    rows = select(*keys, func.aggregate_strings(cast(table.position, String), " "))
    return rows.where(table.dataset_id.in_(DATASETS), *which).group_by(*keys)


def labels_message(positions: Positions) -> Labels:
    labels = Labels()
    for (_, said), own in positions.items():
        if isinstance(said, int):
            labels.counts.update(dict.fromkeys(own.tolist(), said))
        else:
            getattr(labels, said).extend(own.tolist())
    return labels


def load_labels(session: Session, dataset_id: str, *which: ColumnElement[bool]) -> Labels:
    """In the order of the matches, so that the same labels make the same job."""
    return _in_order(labels_message(positions_by_answer(session, dataset_id, *which)))


def load_hints(session: Session, dataset_id: str) -> Labels:
    """In the order of the matches. Those that a label has since replaced are among them: only they show their worth."""
    replaced = (
        select(*ENTRY_COLUMNS)
        .join(Answer, (Answer.dataset_id == Label.dataset_id) & (Answer.position == Label.position))
        .where(Answer.dataset_id == dataset_id, IS_LABEL, Label.kind.in_(HINT_KINDS))
        .order_by(Label.sequence)
    )
    hints = labels_message(positions_by_answer(session, dataset_id, IS_HINT))
    for position, review in resolve(Entry(*row) for row in session.execute(replaced)).items():
        getattr(hints, review.counted.said).append(position)
    return _in_order(hints)


def _in_order(labels: Labels) -> Labels:
    return Labels(ok=sorted(labels.ok), nok=sorted(labels.nok), unsure=sorted(labels.unsure))


def _among(
    session: Session, rows: Any, positions: Collection[int] | None, **values: object
) -> Iterator[Row[*tuple[Any, ...]]]:
    """All the `rows`, or those at some positions."""
    if positions is None:
        yield from run(session, rows, **values)
    else:
        for some in slices(list(positions)):
            yield from run(session, _at_positions(rows), positions=some, **values)


@cache
def _at_positions(rows: Any) -> Any:
    return rows.where(rows.selected_columns.position.in_(POSITIONS))
