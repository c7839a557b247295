"""Fills a reviewer's queue: with what others left, then with new draws and second looks."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.labels.disclosures import awaits_second_look, disclosed_to
from examiner_gateway.labels.tables import ANSWERS
from examiner_gateway.sampling.ledgers import Standing, shown_draws
from examiner_gateway.sampling.queues import advance
from examiner_gateway.sampling.tables import Reservation, Sample
from examiner_gateway.storage.prepared import DATASET, REVIEWER, run
from pattern_examiner.core.errors import InputError
from pattern_examiner.reviews import Unit, gets_second_look

MAX_COUNT = 500
SHEET_SECONDS = 7 * 24 * 3600

_SEEN_ONCE = {
    unit: select(table.position).where(
        table.dataset_id == DATASET, table.reviewer != REVIEWER, awaits_second_look(table)
    )
    for unit, table in ANSWERS.items()
}
"""By someone else."""


@dataclass(frozen=True)
class Assignment:
    """What a reviewer asks for."""

    reviewer: str
    count: int
    seconds: float
    """How long they are reserved."""
    sheet: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_COUNT:
            raise InputError(f"count must be between 1 and {MAX_COUNT}, got {self.count}.")


class Slot(NamedTuple):
    """A match, or a passage for one dataset."""

    dataset_id: str
    unit: Unit
    position: int

    @property
    def screen(self) -> tuple[str, int]:
        """A passage is shown once, for however many datasets of its corpus."""
        return self.dataset_id if self.unit == "matches" else "", self.position


class Filled(NamedTuple):
    slots: list[Slot]
    """What to answer, in order."""
    can_draw: bool
    """Whether any unit is neither labelled nor reserved."""


class Wanted(NamedTuple):
    standing: Standing
    position: int
    draw: int | None = None
    second_look: bool = False


def fill_queue(
    session: Session,
    assignment: Assignment,
    standings: Sequence[Standing],
    offered: Iterable[Wanted] | None = None,
) -> Filled:
    """The reviewer's own entries come first, and are reserved anew. The caller holds `lock_labels`.

    `offered` takes the place of the draws that nobody has reached. Own entries that are no draws then need it too.
    """
    now, by_id = time.time(), {one.sample.id: one for one in standings}
    nearby = select(Reservation).where(
        Reservation.dataset_id.in_({one.sample.dataset_id for one in standings})
    )
    own, others = [], []
    for entry in session.scalars(nearby.order_by(Reservation.place)):
        is_theirs = (entry.reviewer, entry.sheet) == (assignment.reviewer, assignment.sheet)
        if is_theirs and entry.sample_id in by_id:
            own.append(entry)
        elif entry.until > now and not is_theirs:
            others.append(entry)
    taken_draws = {(entry.sample_id, entry.draw) for entry in others if entry.draw is not None}
    reserved = {Slot(entry.dataset_id, entry.unit, entry.position) for entry in others if entry.asked}
    # The count must not wait for a sheet, nor a sheet's count for anyone. So only pages keep out of each other's way.
    busy = {
        Slot(entry.dataset_id, entry.unit, entry.position)
        for entry in others
        if entry.asked and not entry.sheet
    }
    left = [one for standing in standings for one in _left_unanswered(standing)]
    kept = [
        Wanted(by_id[one.sample_id], one.position, one.draw, one.second_look)
        for one in own
        if not one.answered
    ]
    if offered is None:
        # In turns, so that a reviewer does not meet ten removed matches in a row, and start to expect NOK.
        offered = in_turns(standings)
    else:
        offered = list(offered)
        still = {(one.standing, one.position) for one in (*left, *offered)}
        kept = [
            one
            for one in kept
            if one.draw is not None or one.second_look or (one.standing, one.position) in still
        ]
    wanted = chain(
        kept, left, offered, *(_second_looks(session, one, assignment.reviewer) for one in standings)
    )
    slots: dict[Slot, None] = {}
    screens: set[tuple[str, int]] = set()
    queue: list[Reservation] = []
    for standing, position, draw, second_look in wanted:
        sample = standing.sample
        slot = Slot(sample.dataset_id, sample.unit, position)
        if len(screens) == assignment.count and (slot in slots or slot.screen not in screens):
            break
        is_open = position not in standing.deleted and (second_look or position not in standing.labelled)
        is_elsewhere = slot in reserved if second_look else slot in busy and not assignment.sheet
        asked = is_open and slot not in slots and not is_elsewhere
        if (sample.id, draw) in taken_draws or not (asked or draw is not None):
            continue
        if draw is not None:
            taken_draws.add((sample.id, draw))
        if asked:
            slots[slot] = None
            screens.add(slot.screen)
        queue.append(
            Reservation(
                sample_id=sample.id,
                dataset_id=sample.dataset_id,
                unit=sample.unit,
                reviewer=assignment.reviewer,
                sheet=assignment.sheet,
                place=len(queue),
                position=position,
                draw=draw,
                asked=asked,
                second_look=second_look,
                answered=False,
                until=now + assignment.seconds,
            )
        )
    # Their last sheet may still come back, so what a shorter one leaves out keeps its place in the count.
    for entry in own:
        is_left_out = entry.draw is not None and (entry.sample_id, entry.draw) not in taken_draws
        if assignment.sheet and is_left_out:
            entry.place += len(queue)
        else:
            session.delete(entry)
    session.add_all(queue)
    session.flush()
    if not assignment.sheet:
        advance(session, [one.sample for one in standings], queue)
    return Filled(list(slots), any(_has_free_unit(one, reserved.union(slots)) for one in standings))


def in_turns(standings: Iterable[Standing]) -> Iterator[Wanted]:
    """The draws that nobody has reached: the first of each sample, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*map(_not_reached, standings))))


def _left_unanswered(standing: Standing) -> Iterator[Wanted]:
    """The matches that the count rests on and that have no answer: they were seen and left, or it was taken back."""
    if not standing.rounds:
        return iter(())
    shown = shown_draws(standing.sample)[:, 0]
    known = np.array([unit for one in standing.rounds for unit in one.joined], dtype=np.int64)
    needed = np.r_[standing.drawn[shown], known]
    return (Wanted(standing, position) for position in needed[~np.isin(needed, standing.labelled)].tolist())


def _not_reached(standing: Standing) -> list[Wanted]:
    numbers = np.delete(np.arange(len(standing.drawn)), shown_draws(standing.sample)[:, 0])
    return [Wanted(standing, int(standing.drawn[number]), number) for number in numbers.tolist()]


def open_second_looks(session: Session, standing: Standing, reviewer: str) -> int:
    """How many units wait for a second look that this reviewer may give."""
    positions = {one.position for one in _second_looks(session, standing, reviewer)}
    return 0 if standing.sample.closed else sum(one not in standing.deleted for one in positions)


def _second_looks(session: Session, standing: Standing, reviewer: str) -> Iterator[Wanted]:
    sample: Sample = standing.sample
    if sample.second_look_share and standing.rounds:
        theirs = run(session, _SEEN_ONCE[sample.unit], dataset=sample.dataset_id, reviewer=reviewer)
        waiting = standing.drawn[np.isin(standing.drawn, theirs.scalars().all())]
        picked = [
            one for one in waiting.tolist() if gets_second_look(one, sample.seed, sample.second_look_share)
        ]
        seen = disclosed_to(session, sample.dataset_id, [reviewer], picked, sample.unit)
        yield from (Wanted(standing, one, second_look=True) for one in picked if (reviewer, one) not in seen)


def _has_free_unit(standing: Standing, reserved: set[Slot]) -> bool:
    out = [one.position for one in reserved if one[:2] == (standing.sample.dataset_id, standing.sample.unit)]
    out_of_its_draws = np.setdiff1d(np.intersect1d(out, standing.drawn), standing.labelled)
    return (
        len(standing.labelled) + len(np.union1d(standing.unreadable, out_of_its_draws)) < standing.sample.size
    )
