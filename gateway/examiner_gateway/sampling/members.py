"""Which units a sample describes. Once it has an answer, a deletion of notes changes neither that nor its figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.sampling.ledgers import Standing, deleted_units, members_of, shown_draws
from examiner_gateway.sampling.tables import Reservation, Round, Sample
from examiner_gateway.storage.bitmaps import Mask, pack
from pattern_examiner.estimation.ledger import MOST_UNREADABLE
from pattern_examiner.estimation.verdict import MOST_UNANSWERED


def set_members(sample: Sample, dataset: Dataset, among: Mask | None = None) -> Sample:
    """Have it draw from those of the units that can be read."""
    members = ~deleted_units(dataset, sample.unit or "matches")
    if among is not None:
        members &= among
    if sample.unit == "passages":
        sample.match_count = int((~deleted_mask(dataset)).sum())
    sample.size, sample.members = int(members.sum()), None if members.all() else pack(members)
    return sample


def is_gutted(standing: Standing) -> bool:
    """Whether its rounds took for known so many labels, since withdrawn, that asking for them is no way to go on."""
    known = [unit for one in standing.rounds for unit in one.joined]
    return len(np.setdiff1d(known, np.r_[standing.labelled, standing.drawn])) > MOST_UNANSWERED


def adjust_to_deletion(
    session: Session,
    standings: Sequence[Standing],
    weights: Mapping[str, float],
    most: float = MOST_UNREADABLE,
) -> None:
    """Samples that nobody has answered start afresh, on what remains. Others go on, unless too much has been lost.

    `weights` is each one's weight in the figure that they make together, by its part. `most` is the share that
    may be unreadable.
    """
    samples = [one.sample for one in standings]
    has_sheet = exists().where(Reservation.sample_id.in_([one.id for one in samples]), Reservation.sheet)
    is_begun = session.scalar(select(has_sheet)) or any(map(_has_figure, standings))
    if not is_begun and all(len(one.deleted) < one.sample.size for one in standings if one.sample.size):
        for sample in samples:
            session.execute(delete(Round).filter_by(sample_id=sample.id))
            session.execute(delete(Reservation).filter_by(sample_id=sample.id))
            set_members(sample, sample.dataset, members_of(sample)).shown = b""
        return
    lost = sum(
        abs(weights[one.sample.part]) * len(one.unreadable) / max(one.sample.size, 1) for one in standings
    )
    if lost > most * sum(map(abs, weights.values())):
        for sample in samples:
            sample.closed = True


def _has_figure(standing: Standing) -> bool:
    answered = set(standing.drawn[shown_draws(standing.sample)[:, 0]].tolist()).intersection(
        standing.labelled.tolist()
    )
    return bool(answered) or 0 < len(standing.labelled) == standing.sample.size
