"""Which note and which patient each match and each passage belongs to, as arrays without text."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pattern_examiner.core.errors import InputError, InputWarning
from pattern_examiner.core.features import Dense, Indices
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.estimation import Ledger
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.recall import Passages, check_corpus, cut_passages
from pattern_examiner.study.plan import Plan


class Members:
    """The units of each of `count` records. `record` holds each unit's."""

    def __init__(self, record: Indices, count: int) -> None:
        self.record, self.sizes = record, np.bincount(record, minlength=count)

    def __getitem__(self, record: int) -> Indices:
        order, ends = self._index
        return order[ends[record] - self.sizes[record] : ends[record]]

    def sums(self, values: Dense) -> Floats:
        """Shapes: (units,) -> (records,)."""
        return np.bincount(self.record, values, len(self.sizes)).astype(float, copy=False)

    @cached_property
    def _index(self) -> tuple[Indices, Indices]:
        return np.argsort(self.record, kind="stable"), self.sizes.cumsum()


@dataclass(frozen=True, eq=False)
class Layout:
    """What all the rules share. A note is known by its place in the corpus, and a patient by a number from 0."""

    passages: Passages
    patients: Indices
    """Of each note."""
    deleted: Collection[int] = ()
    """Notes that can no longer be shown."""
    _members: dict[str, Members] = field(default_factory=dict, init=False, repr=False)

    def members(self, level: str, notes: Indices | None = None) -> Members:
        """The passages of each record, or else the units that lie in these `notes`."""
        if notes is None:
            if level not in self._members:
                self._members[level] = self.members(level, self.passages.note)
            return self._members[level]
        if level == "note":
            return Members(notes, len(self.patients))
        return Members(self.patients[notes], int(self.patients.max()) + 1)

    def unreadable(self, notes: Indices) -> list[int]:
        """The places among `notes` of those that were deleted."""
        return np.flatnonzero(np.isin(notes, list(self.deleted))).tolist() if self.deleted else []


@dataclass(frozen=True, eq=False)
class Rule:
    """All that a study knows of one rule."""

    notes: Indices
    """The note of each match."""
    matches: Ledger
    passages: Ledger
    """A label is the number of this rule's misses."""
    ok: Dense | None = None
    """The latest P(OK) of each match. It only steers."""
    expected: Dense | None = None
    """The latest guess at each passage's misses, above 0. It only steers."""
    order: Dense | None = None
    """A record's passages are read from the highest of these down, or else as written.

    Figures rest on it: it must be set before the rule's first passage is drawn, and never change.
    """
    opened: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By level, the records that `choose` has opened."""


def lay_out(documents: Sequence[Document]) -> Layout:
    """Cut the passages and number the patients. A note without a patient counts as one of its own."""
    numbers: dict[str | int, int] = {}
    patients = [numbers.setdefault(one.patient_id or n, len(numbers)) for n, one in enumerate(documents)]
    return Layout(cut_passages(documents), np.array(patients, np.int32))


def notes_of(documents: Sequence[Document], matches: Sequence[Match]) -> Indices:
    """The place of each match's note."""
    places = {document.id: place for place, document in enumerate(documents)}
    return np.array([places[match.document_id] for match in matches], np.int32)


def check_study(
    documents: Sequence[Document], rules: Mapping[str, Sequence[Match]], plan: Plan, *, whole: bool = False
) -> None:
    """Raise `InputError` unless these notes and rules can give the plan's figures. For `whole`, see `check_corpus`."""
    if not isinstance(rules, Mapping) or not rules or not all(isinstance(one, str) and one for one in rules):
        raise InputError('A study needs the matches of at least one rule by its name, as {"dose": matches}.')
    if strange := [name for name in plan.goals if name not in rules]:
        raise InputError(f"There is a goal for {strange[0]!r}, but the rules are: {', '.join(rules)}.")
    if not any(document.text.strip() for document in documents):
        raise InputError("The notes are blank, so there is nothing to read. Check the corpus.")
    if len({document.id for document in documents}) < len(documents):
        check_corpus(documents, [], whole=True)  # which names the id
    nameless = [document.id for document in documents if not document.patient_id.strip()]
    if nameless and any("patient" in plan.levels_of(name) for name in rules):
        raise InputError(
            f"Figures by patient need every note's patient, but {len(nameless):,} of the {len(documents):,} notes "
            f"have none, such as {nameless[0]!r}. Give each its patient, or ask for figures by note."
        )
    whole = whole or all(plan.figures_of(name) == ("precision",) for name in rules)
    for name, matches in rules.items():
        if not len(matches):
            warnings.warn(
                f"The rule {name!r} has no matches, so it has no precision or PPV.", InputWarning, 3
            )
            continue
        try:
            check_corpus(documents, matches, whole=whole or len(rules) > 1)
        except InputError as error:
            raise error.at("", f"Rule {name!r}") from None
    matched = {match.document_id for matches in rules.values() for match in matches}
    if not whole and all(document.id in matched or not document.text.strip() for document in documents):
        warnings.warn(
            "Every note holds a match of some rule. If the other notes were left out, recall and sensitivity will "
            "look too high.",
            InputWarning,
            3,
        )
