"""A sample's ledger, read from the database."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import ColumnElement, bindparam, inspect, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from examiner_gateway.corpora.cuts import deleted_passages
from examiner_gateway.datasets.loading import load_dataset
from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.answers import IS_LABEL, Positions, labels_message, positions_in
from examiner_gateway.labels.tables import Answer
from examiner_gateway.sampling.tables import Round, Sample
from examiner_gateway.storage.bitmaps import Mask, unpack
from examiner_gateway.storage.prepared import run
from pattern_examiner.core.features import Indices
from pattern_examiner.estimation import Pool
from pattern_examiner.reviews import Unit
from pattern_examiner.v1 import estimator_pb2 as pb

_UNLESS_A_HINT = Answer.kind != "hint"
"""One object, since `positions_in` keeps a statement for each condition that it is given."""
_ROUNDS = (
    select(Round.sample_id, Round.message)
    .where(Round.sample_id.in_(bindparam("samples", expanding=True)))
    .order_by(Round.sample_id, Round.number)
)


@dataclass(frozen=True, eq=False)
class Standing:
    """A sample with its rounds, and the answers for its matches or passages."""

    sample: Sample
    rounds: Sequence[pb.Round]
    positions: Positions
    """The units that have an answer."""
    deleted: Indices
    """Those whose notes were deleted after it began."""

    @classmethod
    def load(cls, session: Session, sample: Sample) -> "Standing":
        return cls.load_all(session, [sample])[0]

    @classmethod
    def load_all(cls, session: Session, samples: Sequence[Sample]) -> list["Standing"]:
        """In a number of queries that does not depend on theirs."""
        rounds, datasets = defaultdict(list), defaultdict(set)
        for sample_id, message in run(session, _ROUNDS, samples=[one.id for one in samples]):
            rounds[sample_id].append(pb.Round.FromString(message))
        for one in samples:
            if "dataset" in inspect(one).unloaded:
                set_committed_value(one, "dataset", load_dataset(session, one.dataset_id))
            datasets[one.unit, bool(one.counts_unvouched)].add(one.dataset_id)
        answered = {
            (unit, unvouched): positions_in(session, ids, unit, *_counted(unit, unvouched))
            for (unit, unvouched), ids in datasets.items()
        }
        return [
            cls._of(one, rounds[one.id], answered[one.unit, bool(one.counts_unvouched)][one.dataset_id])
            for one in samples
        ]

    @classmethod
    def _of(cls, sample: Sample, rounds: Sequence[pb.Round], positions: Positions) -> "Standing":
        dataset = sample.dataset
        has_lost = dataset.deleted if sample.unit == "matches" else dataset.corpus.deleted_passages
        if sample.members is not None:
            members = members_of(sample)
            positions = {key: own[members[own]] for key, own in positions.items()}
        deleted = np.flatnonzero(deleted_units(dataset, sample.unit) & members_of(sample) if has_lost else [])
        return cls(sample, rounds, positions, deleted)

    @cached_property
    def labelled(self) -> Indices:
        return np.concatenate([np.zeros(0, np.int64), *self.positions.values()])

    @cached_property
    def drawn(self) -> Indices:
        """The unit of every draw, in the order drawn."""
        return np.array([unit for one in self.rounds for unit in one.units], dtype=np.int64)

    @cached_property
    def unreadable(self) -> Indices:
        return np.setdiff1d(self.deleted, self.labelled) if len(self.deleted) else self.deleted

    @property
    def seen(self) -> int:
        """How many draws were shown, up to the last one with an answer."""
        answered = np.isin(self.drawn[shown_draws(self.sample)[:, 0]], self.labelled)
        return int(np.flatnonzero(answered).max(initial=-1)) + 1

    def count(self, *wanted: str) -> int:
        """How many labels are of these kinds, or have these answers."""
        return sum(len(own) for key, own in self.positions.items() if set(key) & set(wanted))

    def ledger(self) -> pb.Ledger:
        return pb.Ledger(
            size=self.sample.size,
            rounds=self.rounds,
            labels=labels_message(self.positions),
            shown=shown_draws(self.sample)[:, 0].tolist(),
            unreadable=len(self.unreadable),
        )


def _counted(unit: Unit, unvouched: bool) -> list[ColumnElement[bool]]:
    return [] if unit == "passages" else [_UNLESS_A_HINT if unvouched else IS_LABEL]


def deleted_units(dataset: Dataset, unit: Unit) -> Mask:
    return deleted_mask(dataset) if unit == "matches" else deleted_passages(dataset.corpus)


def members_of(sample: Sample) -> Mask:
    dataset = sample.dataset
    size = dataset.match_count if sample.unit == "matches" else dataset.corpus.passage_count or 0
    return np.ones(size, dtype=bool) if sample.members is None else unpack(sample.members, size)


def pool_of(sample: Sample) -> Pool | None:
    """An audit keeps to its dataset's pool. A comparison's parts and a study's notes would have too little of it."""
    is_audit = sample.unit == "matches" and not (sample.comparison_id or sample.study_id)
    return sample.dataset.pool if is_audit else None


def groups_request(ledger: pb.Ledger, groups: Indices, sizes: Indices) -> pb.EstimateGroupsRequest:
    """`groups` has each match's, and is read only where the ledger names one."""
    labels, rounds = ledger.labels, ledger.rounds
    seen = [
        *labels.ok,
        *labels.nok,
        *labels.unsure,
        *(unit for one in rounds for unit in (*one.joined, *one.units)),
    ]
    members = dict(zip(seen, groups[seen].tolist(), strict=True))
    return pb.EstimateGroupsRequest(ledger=ledger, sizes=sizes.tolist(), members=members)


def shown_draws(sample: Sample) -> Indices:
    """The number and the turn of each draw that a reviewer has reached, in that order. Shape (n, 2)."""
    return np.frombuffer(sample.shown, "<i4").reshape(-1, 2)


def change_request(parts: Sequence[Standing]) -> pb.EstimateChangeRequest:
    turns = sorted(
        (turn, one.sample.part) for one in parts for turn in shown_draws(one.sample)[:, 1].tolist()
    )
    return pb.EstimateChangeRequest(
        parts={one.sample.part: one.ledger() for one in parts}, order=[part for _, part in turns]
    )
