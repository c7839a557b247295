"""Everything that a report rests on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeInt, model_validator

from pattern_examiner.comparison.parts import sizes_of, version_weights
from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation import Goal
from pattern_examiner.estimation.arrays import Ints, check_index
from pattern_examiner.report.grouping import FieldGrouping, Grouping
from pattern_examiner.report.hints import HintRecord
from pattern_examiner.report.recall_evidence import ComparedRecall, RecallRecord
from pattern_examiner.report.record import Record, Time
from pattern_examiner.report.stored_rounds import MOST_MATCHES, Rounds, StoredLedger
from pattern_examiner.reviews import Entry


class RuleRecord(Record):
    """The version of the rule that was judged."""

    title: str
    version: int
    pattern: str = ""
    tag: str = ""
    guideline: str = ""


class DatasetRecord(Record):
    """The matches that were judged."""

    title: str
    fingerprint: str
    matches: int = Field(ge=1, le=MOST_MATCHES)
    documents: NonNegativeInt
    skipped_rows: NonNegativeInt = 0
    """Bad rows that the import left out."""
    ascii_matches: NonNegativeInt | None = None
    """Set if the import ran the pattern, in Unicode: what an engine that knows only ASCII would have found."""
    hints: NonNegativeInt = 0
    """Matches with an imported answer that nobody vouches for, and no other."""
    expired: bool = False
    """The retention period has deleted all its notes."""


class AuditRecord(Record):
    """One audit of the dataset, with its ledger."""

    name: str
    opened: Time
    goal: Goal
    seed: int
    second_look_share: float = Field(ge=0, le=1)
    rounds: Rounds
    shown: tuple[NonNegativeInt, ...] | None = None
    """As in `Ledger`."""
    deleted_before: NonNegativeInt = 0
    """Matches whose notes were deleted before its first draw. It is an audit of the others."""
    outside: tuple[int, ...] = ()
    """Those of them that have a label."""
    deleted_since: NonNegativeInt = 0
    """Matches whose notes were deleted later. Its figures still describe them."""
    unreadable: NonNegativeInt = 0
    """How many of those have no label."""
    counts_unvouched: bool = False
    """It was drawn by a release that took every imported answer as true."""

    def drawn(self) -> list[int]:
        """The match of every draw, in order, answered or not."""
        return [unit for one in self.rounds for unit in one.units]


class ComparisonRecord(Record):
    """A comparison of the reported dataset with one of another version, and its three samples."""

    rule: RuleRecord
    """The other version."""
    dataset_title: str
    fingerprint: str
    other_is: Literal["old", "new"]
    """The other version's side in the comparison. The change is always new minus old."""
    parts: Mapping[str, StoredLedger]
    """By the names kept, added and removed."""
    order: tuple[Literal["kept", "added", "removed"], ...] = ()
    """The part of each draw that was shown."""
    left_out: NonNegativeInt = 0
    """The reported dataset's matches that are in no part: their notes were deleted, or only it ran over them."""
    deleted_since: NonNegativeInt = 0
    """Matches of its parts whose notes were deleted later. Its figures still describe them."""
    imported: NonNegativeInt = 0
    """How many of its labels come from files."""
    recall: ComparedRecall | None = None

    @model_validator(mode="after")
    def _has_two_versions(self) -> Self:
        version_weights(sizes_of(self.parts))
        return self

    def own_matches(self) -> int:
        """How many matches the reported dataset must have."""
        own = self.parts["added" if self.other_is == "old" else "removed"]
        return self.parts["kept"].size + own.size + self.left_out


class Example(Record):
    """A wrong match, or a miss, in its context."""

    cluster: int | None
    """None when the dataset has no clustering."""
    left: str = Field(repr=False)
    match: str = Field(repr=False)
    right: str = Field(repr=False)
    reason: str = ""


class NoteText(Record):
    """The only part of a report that comes from the notes."""

    cluster_names: dict[int, str] = Field(default={}, repr=False)
    examples: tuple[Example, ...] = ()
    misses: tuple[Example, ...] = ()
    """Some of the marks."""


class Evidence(Record):
    """The ledgers, the labels and the groups, from which every figure follows. See `gather_evidence`."""

    rule: RuleRecord
    dataset: DatasetRecord
    audits: tuple[AuditRecord, ...]
    """Every audit that was opened on the dataset."""
    reported: int
    """The place in `audits` of the one that the report is about."""
    history: tuple[Entry, ...]
    """Oldest first."""
    clusters: Grouping | None = None
    fields: tuple[FieldGrouping, ...] = ()
    comparisons: tuple[ComparisonRecord, ...] = ()
    text: NoteText | None = None
    recall: RecallRecord | None = None
    hints: tuple[HintRecord, ...] = ()

    @property
    def audit(self) -> AuditRecord:
        return self.audits[self.reported]

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        size = self.dataset.matches
        seen = set(_seen(size, self.audits, self.reported, self.history))
        groupings = [field.groups for field in self.fields] + ([self.clusters] if self.clusters else [])
        groupings += [field.matches for field in self.recall.fields] if self.recall else []
        if not all(grouping.fits(size, seen) for grouping in groupings):
            raise ValueError("the groups do not list just the matches that were labelled or drawn")
        if any(one.own_matches() != size for one in self.comparisons):
            raise ValueError("a comparison's parts do not add up to the dataset's matches")
        return self


def gather_evidence(
    *,
    rule: RuleRecord,
    dataset: DatasetRecord,
    audits: Sequence[AuditRecord],
    reported: int,
    history: Iterable[Entry],
    clusters: ArrayLike | None = None,
    fields: Mapping[str, tuple[Sequence[str], ArrayLike]] | None = None,
    comparisons: Sequence[ComparisonRecord] = (),
    text: NoteText | None = None,
    outside: Sequence[int] = (),
    recall: RecallRecord | None = None,
    note_fields: Mapping[str, tuple[Sequence[str], Ints, Ints]] | None = None,
    hints: Sequence[HintRecord] = (),
) -> Evidence:
    """Evidence from whole arrays, of which it keeps only what the estimates need.

    `clusters` holds one number per match. `fields` maps a field's name to its values and, for each match,
    the place of its value among them. A negative number means none. `reported` is a place in `audits`.
    The matches `outside` that audit are in no group. `note_fields` is for the `recall`: as `fields`, with the
    places of the passages' values, and then those of the matches'.
    """
    history, size = tuple(history), dataset.matches
    seen = _seen(size, audits, reported, history)
    inside = np.isin(np.arange(size), outside, invert=True)
    if recall and note_fields:
        recall = recall.with_fields(note_fields, seen)
    return Evidence(
        rule=rule,
        dataset=dataset,
        audits=tuple(audits),
        reported=reported,
        history=history,
        clusters=None
        if clusters is None
        else Grouping.of(np.where(inside, _numbers("clusters", clusters, size), -1), seen),
        fields=tuple(
            FieldGrouping.of(
                name, values, _numbers(f"The field {name!r}", numbers, size, len(values)), seen, inside
            )
            for name, (values, numbers) in (fields or {}).items()
        ),
        comparisons=tuple(comparisons),
        text=text,
        recall=recall,
        hints=tuple(hints),
    )


def _seen(size: int, audits: Sequence[AuditRecord], reported: int, history: Iterable[Entry]) -> list[int]:
    """The matches that were labelled, or drawn or known by the reported audit."""
    if not 0 <= reported < len(audits):
        raise InputError(f"reported must be the place of one of the {len(audits)} audits; got {reported}.")
    known = (one.joined for one in audits[reported].rounds)
    seen = sorted({entry.match for entry in history}.union(audits[reported].drawn(), *known))
    for index in seen[:1] + seen[-1:]:
        check_index(size, index, "A label or a draw")
    return seen


def _numbers(name: str, given: ArrayLike, size: int, groups: int = MOST_MATCHES) -> Ints:
    numbers = np.asarray(given)
    if numbers.shape != (size,) or numbers.dtype.kind not in "iu" or numbers.max() >= groups:
        raise InputError(f"{name} must hold a whole number below {groups:,} for each of {size:,} matches.")
    return numbers.astype(np.int64)
