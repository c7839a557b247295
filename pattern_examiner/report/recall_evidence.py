"""What the recall in a report rests on."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from pattern_examiner.estimation import Goal
from pattern_examiner.estimation.arrays import Ints
from pattern_examiner.report.grouping import Grouping, commonest
from pattern_examiner.report.record import Record, Time
from pattern_examiner.report.stored_rounds import MOST_PASSAGES, Rounds, StoredCounts, StoredLedger
from pattern_examiner.reviews import Reading


class NoteField(Record):
    """The passages and the matches, by the value of one field of their notes."""

    name: str
    values: tuple[str, ...]
    passages: Grouping
    matches: Grouping

    @classmethod
    def of(
        cls,
        name: str,
        values: Sequence[str],
        passages: Ints,
        matches: Ints,
        seen_passages: Sequence[int],
        seen_matches: Sequence[int],
    ) -> Self:
        """From each unit's place among the `values`, or −1 outside its sample."""
        names, group = commonest(values, np.bincount(passages[passages >= 0], minlength=len(values)))
        group = np.where(group < len(names), group, -1)
        group[-1] = -1
        return cls(
            name=name,
            values=tuple(names),
            passages=Grouping.of(group[passages], seen_passages),
            matches=Grouping.of(group[matches], seen_matches),
        )

    @model_validator(mode="after")
    def _one_value_a_group(self) -> Self:
        if not len(self.matches.sizes) <= len(self.values) == len(self.passages.sizes):
            raise ValueError("a field needs one value for each of its groups")
        return self


class RecallRecord(Record):
    """A recall audit of the same notes as the reported audit, with its ledger."""

    name: str
    opened: Time
    goal: Goal
    seed: int
    second_look_share: float = Field(ge=0, le=1)
    passages: int = Field(ge=1, le=MOST_PASSAGES)
    """How many the corpus has."""
    rounds: Rounds
    history: tuple[Reading, ...]
    """Of the passages that it describes, oldest first."""
    shown: tuple[NonNegativeInt, ...] | None = None
    deleted_before: NonNegativeInt = 0
    """Passages, as are the next two. See `AuditRecord`."""
    deleted_since: NonNegativeInt = 0
    unreadable: NonNegativeInt = 0
    vouched_whole: bool = False
    """Someone has said that no note was left out of the corpus."""
    others: NonNegativeInt = 0
    """How many other recall audits were opened on the dataset."""
    fields: tuple[NoteField, ...] = ()

    def seen(self) -> set[int]:
        """The passages that were read, drawn or known."""
        return {one.passage for one in self.history}.union(*(one.units + one.joined for one in self.rounds))

    def with_fields(
        self, fields: Mapping[str, tuple[Sequence[str], Ints, Ints]], seen_matches: Sequence[int]
    ) -> Self:
        kept = (NoteField.of(name, *own, sorted(self.seen()), seen_matches) for name, own in fields.items())
        return self.model_copy(update={"fields": tuple(kept)})

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        seen = self.seen()
        if not all(0 <= passage < self.passages for passage in seen):
            raise ValueError("a reading or a draw is of no passage of the corpus")
        if not all(field.passages.fits(self.passages, seen) for field in self.fields):
            raise ValueError("the groups do not list just the passages that were read or drawn")
        return self


class ComparedRecall(Record):
    """The two samples of one version in a comparison, which give the number of true mentions."""

    of_new: bool
    passages: StoredCounts
    matches: StoredLedger
