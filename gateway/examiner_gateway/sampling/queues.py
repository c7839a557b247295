"""A reviewer's queue of draws. A draw counts from when a reviewer reaches it, whatever other queues have left open.

Which draw comes next in a queue was fixed before anyone saw it, so leaving out those not yet reached biases nothing.
One that was reached and left stays in the count, where the interval allows it either answer.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.answers import answered_among
from examiner_gateway.sampling.ledgers import shown_draws
from examiner_gateway.sampling.tables import Reservation, Sample
from pattern_examiner.reviews import Unit


def note_answers(
    session: Session,
    dataset: Dataset,
    reviewer: str,
    positions: Collection[int],
    sheet: bool,
    unit: Unit = "matches",
) -> None:
    """A reviewer has answered these units, on the page or in a sheet. The caller holds `lock_labels`."""
    note_answers_in(session, [dataset.id], reviewer, positions, sheet, unit)


def note_answers_in(
    session: Session,
    dataset_ids: Collection[str],
    reviewer: str,
    positions: Collection[int],
    sheet: bool,
    unit: Unit,
) -> None:
    """The same for several datasets, such as those for which a passage was read."""
    own = select(Reservation).filter_by(reviewer=reviewer, sheet=sheet)
    asked = own.filter_by(unit=unit, asked=True).where(Reservation.dataset_id.in_(dataset_ids))
    answered = [entry for entry in session.scalars(asked) if entry.position in positions]
    sample_ids = {entry.sample_id for entry in answered}
    while sample_ids:
        samples = _with_siblings(session, session.get_one(Sample, min(sample_ids)))
        sample_ids -= {one.id for one in samples}
        queue = own.where(Reservation.sample_id.in_([one.id for one in samples])).order_by(Reservation.place)
        entries = session.scalars(queue).all()
        labelled = _labelled(session, entries)
        # After the reads, each of which would first write what has changed.
        for entry in set(answered).intersection(entries):
            entry.answered = True
        _advance(session, samples, entries, labelled)


def reserve_again(
    session: Session, dataset: Dataset, reviewer: str, position: int, until: float, unit: Unit = "matches"
) -> None:
    """After an undo, so that nobody else is given the unit that its reviewer is looking at again."""
    own = select(Reservation).filter_by(dataset_id=dataset.id, reviewer=reviewer, sheet=False, unit=unit)
    if first := session.scalar(own.order_by(Reservation.place).limit(1)):
        place = session.scalar(select(func.min(Reservation.place)).filter_by(reviewer=reviewer)) or 0
        session.add(
            Reservation(
                sample_id=first.sample_id,
                dataset_id=dataset.id,
                unit=unit,
                reviewer=reviewer,
                sheet=False,
                place=place - 1,
                position=position,
                asked=True,
                second_look=False,
                until=until,
            )
        )


def out_in_sheets(session: Session, dataset: Dataset, unit: Unit) -> Counter[str]:
    """By reviewer, how many units a sheet still holds for them."""
    own = (
        _out()
        .where(Sample.dataset_id == dataset.id, Sample.unit == unit)
        .filter_by(study_id=None, comparison_id=None)
    )
    return Counter(session.scalars(own))


def out_in_compared_sheets(session: Session, comparison_id: str) -> Counter[str]:
    """The same for a comparison's matches."""
    return Counter(session.scalars(_out().filter_by(comparison_id=comparison_id)))


def _out() -> Select[str]:
    out = select(Reservation.reviewer).filter_by(sheet=True, asked=True, answered=False)
    return out.where(Reservation.until > time.time()).join(Sample)


def advance(session: Session, samples: Sequence[Sample], queue: Sequence[Reservation]) -> None:
    """Count the draws up to the first entry that still needs its answer, and that one too, since it is in sight.

    Someone who has answered beyond that entry has seen all before their last answer, and one more.
    """
    _advance(session, samples, queue, _labelled(session, queue))


def _advance(
    session: Session,
    samples: Sequence[Sample],
    queue: Sequence[Reservation],
    labelled: set[tuple[str, Unit, int]],
) -> None:
    needed = [
        entry.asked
        and not entry.answered
        and (entry.second_look or (entry.dataset_id, entry.unit, entry.position) not in labelled)
        for entry in queue
    ]
    last = max((at for at, entry in enumerate(queue) if entry.answered and entry.draw is not None), default=0)
    reached = needed.index(True, last) + 1 if True in needed[last:] else len(queue)
    by_id = {one.id: one for one in samples}
    turn = sum(len(shown_draws(one)) for one in samples)
    for entry, is_needed in zip(queue[:reached], needed, strict=False):
        sample = by_id[entry.sample_id]
        if entry.draw is not None and entry.draw not in shown_draws(sample)[:, 0]:
            sample.shown += np.array([entry.draw, turn], "<i4").tobytes()
            turn += 1
        entry.draw = None
        if not is_needed:
            session.delete(entry)


def lock_study(session: Session, study_id: str) -> Sequence[Sample]:
    """Whoever writes a study's draws or reservations takes this first, since those span many rules."""
    session.flush()
    own = select(Sample).filter_by(study_id=study_id).order_by(Sample.id).with_for_update(key_share=True)
    return session.scalars(own, execution_options={"populate_existing": True}).all()


def _with_siblings(session: Session, sample: Sample) -> tuple[Sample, ...]:
    """A queue spans the parts of a comparison, or the samples of a study."""
    if sample.study_id:
        return tuple(lock_study(session, sample.study_id))
    if sample.comparison_id is None:
        return (sample,)
    return tuple(
        session.scalars(select(Sample).filter_by(comparison_id=sample.comparison_id).order_by(Sample.part))
    )


def _labelled(session: Session, queue: Sequence[Reservation]) -> set[tuple[str, Unit, int]]:
    datasets, positions = defaultdict(set), defaultdict(set)
    for entry in queue:
        datasets[entry.unit].add(entry.dataset_id)
        positions[entry.unit].add(entry.position)
    return {
        (key, unit, at)
        for unit, ids in datasets.items()
        for key, at in answered_among(session, ids, unit, positions[unit])
    }
