"""The one way in which a label is saved."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Select, bindparam, delete, func, insert, or_, select, update
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from examiner_gateway.datasets.matches import deleted_among
from examiner_gateway.datasets.tables import Dataset, Rule
from examiner_gateway.labels.answers import ENTRY_COLUMNS
from examiner_gateway.labels.disclosures import disclosed_to
from examiner_gateway.labels.tables import Answer, AttributeCheck, Label
from examiner_gateway.labels.twins import twins_of
from examiner_gateway.resources import check_text, new_id, not_found
from examiner_gateway.storage.prepared import DATASET, run
from examiner_gateway.storage.slices import slices
from pattern_examiner.reviews import HINT_KINDS, REASONS, Entry, Kind, Review, Said, resolve

MAX_REASON, MAX_COMMENT = 100, 2000
LISTED_REASONS = ("", *REASONS)
"""Any other was typed, and may quote the note."""
CARRIED = "carried over"
"""The reviewer of every carried label, so that a later one replaces an earlier one."""
AS_A_MISS = ", as a miss."
"""How the comment ends of a label that was carried from a miss."""

_LOCK_RULE = select(Rule.id).where(Rule.id == bindparam("rule")).with_for_update(key_share=True)
_LOCK_DATASET = (
    select(Dataset.deleted).where(Dataset.id == DATASET).with_for_update(read=True, key_share=True)
)

Key: TypeAlias = tuple[str, int]
"""A dataset's id, and a match's index in it."""


@dataclass(frozen=True)
class NewLabel:
    """A row of the log. See `Entry`."""

    dataset_id: str
    position: int
    reviewer: str
    said: Said
    kind: Kind = "review"
    reason: str = ""
    comment: str = ""
    file: str = ""
    guided: bool | None = False
    blind: bool = True
    id: str = field(default_factory=new_id)


def checked_remarks(reason: str, comment: str, place: str = "") -> dict[str, Any]:
    """As fields of a `NewLabel`. `place` starts the message if they are refused."""
    return {
        "reason": check_text(f"{place}A reason", " ".join(reason.split()), MAX_REASON),
        "comment": check_text(f"{place}A comment", comment, MAX_COMMENT),
    }


def imported_by(person: str) -> str:
    """Under a name of their own, a person's old answers cannot overwrite what they answered here."""
    return f"{person} (imported)"


def lock_labels(session: Session, dataset: Dataset) -> None:
    """Whoever writes labels, draws or reservations takes this first. It covers the rule, since labels carry over."""
    run(session, _LOCK_RULE, rule=dataset.version.rule_id)
    if (row := run(session, _LOCK_DATASET, dataset=dataset.id).first()) is None:
        raise not_found(dataset.name)
    set_committed_value(dataset, "deleted", row.deleted)
    if dataset.corpus.passage_count:
        session.refresh(dataset.corpus, ["deleted_passages"])


def save_labels(session: Session, dataset: Dataset, labels: Sequence[NewLabel]) -> dict[int, Review[Entry]]:
    """Add to the log, bring the matches' answers up to date, and carry them to the rule's other datasets.

    The caller holds `lock_labels`. Returns where each of the matches now stands, unless it has no answer.
    """
    positions = {one.position for one in labels}
    seen = disclosed_to(session, dataset.id, {one.reviewer for one in labels}, positions)
    labels = [replace(one, blind=(one.reviewer, one.position) not in seen) for one in labels]
    histories = _append(session, as_stored(dataset, labels))
    _forget_checks(
        session, dataset, [one for one in labels if (one.said, one.kind) == ("withdrawn", "review")]
    )
    changed = {one.position for one in labels if one.kind not in HINT_KINDS}
    carried = [
        carried_label(twin, _own_answer(histories[dataset.id, position]), dataset)
        for position, twin in twins_of(session, dataset, changed)
    ]
    _append(session, carried)
    return resolve(entry for history in histories.values() for entry in history)


def as_stored(dataset: Dataset, labels: Sequence[NewLabel]) -> list[NewLabel]:
    """A label from an open page or a sheet can arrive after its note is deleted, and its remarks may quote that."""
    deleted = deleted_among(dataset, {one.position for one in labels})
    return [_without_remarks(one) if one.position in deleted else one for one in labels]


def save_carried(session: Session, labels: Sequence[NewLabel]) -> None:
    """Labels that came from another dataset go no further."""
    _append(session, labels)


def carried_label(twin: Key, answer: Entry | Answer | None, source: Dataset) -> NewLabel:
    """An answer of `source`, or the news that it has none any more, for the same match in another dataset."""
    version = f"version {source.version.number}"
    if answer is None:
        return NewLabel(*twin, CARRIED, "withdrawn", "carried", comment=f"In {version}.")
    kind: Kind = "import" if answer.kind == "import" else "carried"
    origin = f"By {answer.reviewer}, in {version}."
    return NewLabel(*twin, CARRIED, answer.said, kind, answer.reason, origin, guided=answer.guided)


def erase_remarks(session: Session, dataset: Dataset, positions: Select[int]) -> None:
    """The comments and typed reasons for matches whose notes are deleted, since they may quote them."""
    for table in (Label, Answer):
        own = update(table).filter_by(dataset_id=dataset.id).where(table.position.in_(positions))
        session.execute(own.where(func.lower(table.reason).not_in(LISTED_REASONS)).values(reason="other"))
    session.execute(
        update(Label).filter_by(dataset_id=dataset.id).where(Label.position.in_(positions)).values(comment="")
    )
    checks = update(AttributeCheck).filter_by(dataset_id=dataset.id)
    session.execute(checks.where(AttributeCheck.position.in_(positions)).values(corrections={}))


def _forget_checks(session: Session, dataset: Dataset, withdrawals: Sequence[NewLabel]) -> None:
    """What a reviewer said of a match's attributes goes with their answer."""
    for reviewer in {one.reviewer for one in withdrawals}:
        theirs = delete(AttributeCheck).filter_by(dataset_id=dataset.id, reviewer=reviewer)
        for some in slices([one.position for one in withdrawals if one.reviewer == reviewer]):
            session.execute(theirs.where(AttributeCheck.position.in_(some)))


def _own_answer(history: Iterable[Entry]) -> Entry | None:
    reviews = resolve(
        entry for entry in history if entry.reviewer != CARRIED and entry.kind not in HINT_KINDS
    )
    return next((review.counted for review in reviews.values()), None)


def _without_remarks(label: NewLabel) -> NewLabel:
    return replace(
        label, comment="", reason=label.reason if label.reason.lower() in LISTED_REASONS else "other"
    )


def _append(session: Session, labels: Sequence[NewLabel]) -> dict[Key, list[Entry]]:
    """Returns the whole history of each match."""
    histories: dict[Key, list[Entry]] = defaultdict(list)
    connection = session.connection()
    for some in slices(labels):
        connection.execute(insert(Label), list(map(vars, some)))
    for keys in slices(list({(one.dataset_id, one.position) for one in labels}), 500):
        entries = (
            select(Label.dataset_id, *ENTRY_COLUMNS).where(_is_one_of(Label, keys)).order_by(Label.sequence)
        )
        for row in connection.execute(entries):
            histories[row.dataset_id, row.position].append(Entry._make(row[1:]))
        connection.execute(delete(Answer).where(_is_one_of(Answer, keys)))
        rows = [answer_row(key[0], review) for key in keys for review in resolve(histories[key]).values()]
        if rows:
            connection.execute(insert(Answer), rows)
    return histories


def answer_row(dataset_id: str, review: Review[Entry]) -> dict[str, Any]:
    label, (first, second, *_) = review.counted, [*(one.said for one in review.blind), None, None]
    return {
        "dataset_id": dataset_id,
        "position": label.match,
        **{name: getattr(label, name) for name in ("reviewer", "said", "reason", "kind", "guided")},
        "disputed": review.disputed,
        "first_look": first,
        "second_look": second,
    }


def _is_one_of(table: type[Label | Answer], keys: Collection[Key]) -> ColumnElement[bool]:
    """Not as pairs after IN, for which SQLite would use no index."""
    positions = defaultdict(list)
    for dataset_id, position in keys:
        positions[dataset_id].append(position)
    return or_(*((table.dataset_id == key) & table.position.in_(own) for key, own in positions.items()))
