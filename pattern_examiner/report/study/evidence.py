"""Everything that a study's report rests on. It holds no note text and no id."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from pattern_examiner.core.features import Indices
from pattern_examiner.estimation import Ledger, check_ledger
from pattern_examiner.estimation.arrays import Ints
from pattern_examiner.report.evidence import RuleRecord
from pattern_examiner.report.hints import HintRecord
from pattern_examiner.report.recall_evidence import NoteField
from pattern_examiner.report.record import Record, Time
from pattern_examiner.report.stored_rounds import MOST_MATCHES, StoredCounts, StoredLedger
from pattern_examiner.study import Evidence, Layout, Plan, RuleGoal
from pattern_examiner.study.records import RecordEvidence


class Checks(Record):
    """What reviewers found of one field of the OK matches."""

    yes_or_no: bool
    cells: dict[NonNegativeInt, str]
    """By match. See `cell_of`."""


class Samples(Record):
    """One rule's draws and answers. Its matches and passages are numbered from 0, without those of deleted notes."""

    matches: StoredLedger
    passages: StoredCounts
    records: dict[str, RecordEvidence] = Field(default={})
    """What those say of the notes or the patients, by level."""
    attributes: dict[str, Checks] = Field(default={})
    fields: tuple[NoteField, ...] = ()

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        attributes: Mapping[str, Checks],
        layout: Layout,
        notes: Indices,
        fields: Mapping[str, tuple[Sequence[str], Ints]],
    ) -> Self:
        """`notes` has each match's note, and `fields` each field's values and every note's place among them."""
        seen, of_passages = (_seen(evidence.passages), _seen(evidence.matches)), layout.passages.note
        grouped = (
            NoteField.of(name, values, places[of_passages], places[notes], *seen)
            for name, (values, places) in fields.items()
        )
        return cls(
            matches=evidence.matches,
            passages=evidence.passages,
            records=dict(evidence.records),
            attributes=dict(attributes),
            fields=tuple(grouped),
        )

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.matches, self.passages, self.records)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        check_ledger(self.matches)
        check_ledger(self.passages, inf)
        if any(not 0 <= one.found.size <= one.records <= MOST_MATCHES for one in self.records.values()):
            raise ValueError("more records are flagged than there are")
        for field in self.fields:
            for groups, ledger in ((field.matches, self.matches), (field.passages, self.passages)):
                if not groups.fits(ledger.size, set(_seen(ledger))):
                    raise ValueError("the groups do not list just the units that were answered or drawn")
        return self


class Reviewing(Record):
    """Of one rule's matches and passages together."""

    second_looks: NonNegativeInt = 0
    agreed: NonNegativeInt = 0
    """Those of them in which both reviewers gave the same answer."""
    disputed: NonNegativeInt = 0
    imported: NonNegativeInt = 0
    """The answers that come from files, and not from a reviewer here."""


class StudyRule(Record):
    rule: RuleRecord
    fingerprint: str
    skipped_rows: NonNegativeInt = 0
    goal: RuleGoal | None = None
    minutes: NonNegativeFloat = 0
    """Spent on its matches."""
    reviewing: Reviewing = Reviewing()
    samples: Samples
    hints: tuple[HintRecord, ...] = ()
    """With the numbers that `samples` has for the units."""


class StudyEvidence(Record):
    name: str
    title: str
    opened: Time
    seed: int
    figures: tuple[str, ...]
    joint: bool = False
    budget_minutes: float | None = None
    budget_answers: int | None = None
    notes: NonNegativeInt
    patients: NonNegativeInt = 0
    """0 unless every note has one."""
    deleted_since: NonNegativeInt = 0
    """Passages whose notes were deleted after it began. Its figures still describe them."""
    vouched_whole: bool = False
    answers: NonNegativeInt = 0
    reading_minutes: NonNegativeFloat = 0
    reviewers: NonNegativeInt = 0
    others: NonNegativeInt = 0
    """How many other studies share a dataset with it."""
    rules: tuple[StudyRule, ...] = Field(min_length=1)
    previous: "StudyEvidence | None" = None
    """The study that it repeats."""

    @property
    def plan(self) -> Plan:
        goals = {one.rule.title: one.goal for one in self.rules if one.goal}
        return Plan(self.figures, goals, self.budget_minutes, self.budget_answers, self.joint)

    @model_validator(mode="after")
    def _has_its_levels(self) -> Self:
        plan = self.plan
        if any(set(plan.levels_of(one.rule.title)) != one.samples.records.keys() for one in self.rules):
            raise ValueError("a rule lacks the evidence for its figures by note or by patient")
        return self


def _seen(ledger: Ledger) -> list[int]:
    return sorted(set(ledger.labels).union(*(one.units + one.joined for one in ledger.rounds)))
