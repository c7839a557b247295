"""What the answers on matches and passages say of notes and patients, and which answers are still needed.

A draw of a match is also a draw of its record, which is *found* at its first OK match. If all its matches are wrong it
is *doubtful*, and some such are opened and read, to learn how many hold a miss and so were flagged *by chance*. A
record without a match is *missed* if it holds a miss. The draws of passages count those, each at its first miss.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from pattern_examiner.core.features import Dense, Indices
from pattern_examiner.estimation import Ledger, Round
from pattern_examiner.estimation.tally import Tally, tally
from pattern_examiner.study.layout import Layout, Rule


@dataclass(frozen=True, slots=True)
class RecordRound(Round):
    """The picks of a round of matches as draws of their records, less those of the records in K."""

    by_miss: tuple[int, ...] = ()
    """Those of `joined` that a marked miss settled, and no OK match."""


class Need(NamedTuple):
    """What one record still needs, likeliest first: matches, or else passages. The first hit ends it."""

    matches: tuple[int, ...] = ()
    passages: tuple[int, ...] = ()


@dataclass(frozen=True)
class FirstMisses:
    """Of the records without a match, those that hold a miss. The tuples follow the draws of passages that count."""

    least: int
    """How many the answers show."""
    most: int
    """How many they leave possible."""
    known: tuple[int, ...]
    """How many the K of the draw's round shows."""
    open: tuple[int, ...]
    """How many more lie in answers that were withdrawn, or notes that were deleted, at most."""
    first: tuple[bool | None, ...]
    """Whether the draw holds the first miss of one more. None until the answers tell."""
    rarity: tuple[float, ...]
    """See `StudyRound.rarity`."""


@dataclass(frozen=True)
class RecordEvidence:
    """All that the figures of one level rest on."""

    records: int
    positive: int
    """The flagged records that are known to be positive."""
    negative: int
    """The flagged records that are known not to be."""
    by_chance: int
    """The doubtful records with a marked miss, opened or not."""
    found: Ledger
    """Of the flagged records. A doubtful one has the label 0."""
    opened: Mapping[int, bool | None]
    """Whether each doubtful record that was opened holds a miss. None while it is being read."""
    missed: FirstMisses
    unopened: tuple[int, float] | None = None
    """The next doubtful record to open, and the cost of its unread passages."""


class Records:
    """One rule's answers, by note or by patient."""

    def __init__(self, layout: Layout, rule: Rule, level: str) -> None:
        self.layout, self.rule, self.level = layout, rule, level
        self.matches, self.passages = layout.members(level, rule.notes), layout.members(level)
        self.flagged = int(np.count_nonzero(self.matches.sizes))

    @cached_property
    def has_ok(self) -> dict[int, bool]:
        """Whether a flagged record holds an OK match, where the labels tell."""
        labels = self.rule.matches.labels
        records = self.matches.record[list(labels)].tolist()
        whole = {one: False for one, count in Counter(records).items() if count == self.matches.sizes[one]}
        return whole | {one: True for one, ok in zip(records, labels.values(), strict=True) if ok}

    @cached_property
    def missed(self) -> set[int]:
        """The records with a marked miss."""
        return set(
            self.passages.record[[unit for unit, y in self.rule.passages.labels.items() if y]].tolist()
        )

    @cached_property
    def settled(self) -> set[int]:
        """The flagged records of which a draw of matches could tell no more."""
        return {record for record in self.missed if self.matches.sizes[record]}.union(self.has_ok)

    def rounds(self, rounds: Sequence[Round]) -> list[RecordRound]:
        """Those of the matches as rounds of records. The rounds of a plain audit give none."""
        return [own for one in rounds if (own := getattr(one, "records", {}).get(self.level))]

    def evidence(self) -> RecordEvidence:
        """Plain numbers, whose size follows the answers and not the corpus."""
        flagged, found = self.matches.sizes > 0, self._found
        read = np.bincount(self.passages.record[list(self.rule.passages.labels)], minlength=len(flagged))
        clean = read == self.passages.sizes
        clean[list(self.missed)] = False
        positive = sum(bool(self.has_ok.get(record) or record in self.missed) for record in self.settled)
        negative = sum(bool(clean[record]) for record, ok in self.has_ok.items() if not ok)
        by_chance = sum(found.labels.get(record) is False for record in self.missed)
        opened = {r: r in self.missed or (False if clean[r] else None) for r in self._opened}
        in_order = chain(*(one.joined + one.units for one in found.rounds), sorted(found.labels))
        doubtful = (r for r in in_order if found.labels.get(r) is False and r not in opened)
        unopened = next(
            ((r, float(self.layout.passages.cost[self._unread(r)].sum())) for r in doubtful), None
        )
        missed = self._first_misses(int((~flagged & ~clean).sum()))
        return RecordEvidence(len(flagged), positive, negative, by_chance, found, opened, missed, unopened)

    def needs(self) -> list[Need]:
        """What the answered draws and the opened records still wait for, one for each record."""
        rule, found = self.rule, self._found
        drawn, needs = found.drawn(), dict[int, Need]()
        for record in (*found.known(), *(drawn[place] for place in found.shown or ())):
            if record not in found.labels:
                matches = _ranked(self.matches[record], rule.ok)
                needs[record] = Need(self._open(matches, rule.matches, rule.notes))
        for record in self._opened:
            if record not in self.missed:
                needs[record] = Need((), tuple(self._unread(record)))
        for unit, first in zip(self._read.unit.tolist(), self._firsts, strict=True):
            if first is None and rule.passages.labels.get(unit):
                record = int(self.passages.record[unit])
                ahead = Need((), self._open(self._ahead(unit), rule.passages, self.layout.passages.note))
                needs[record] = max(needs.get(record, ahead), ahead, key=lambda need: len(need.passages))
        return [need for need in needs.values() if any(need)]

    def _open(self, units: list[int], ledger: Ledger, notes: Indices) -> tuple[int, ...]:
        return tuple(
            one for one in units if one not in ledger.labels and notes[one] not in self.layout.deleted
        )

    def _unread(self, record: int) -> list[int]:
        units = _ranked(self.passages[record], self.rule.expected)
        return list(self._open(units, self.rule.passages, self.layout.passages.note))

    def _ahead(self, unit: int) -> list[int]:
        """The passages of its record that come before this one."""
        units = _ranked(self.passages[self.passages.record[unit]], self.rule.order)
        return units[: units.index(unit)]

    @cached_property
    def _opened(self) -> list[int]:
        return [one for one in self.rule.opened.get(self.level, ()) if self._found.labels.get(one) is False]

    @cached_property
    def _found(self) -> Ledger:
        """A record is reached with the match that drew it."""
        matches, rounds, kept = self.rule.matches, self.rounds(self.rule.matches.rounds), list[bool]()
        for one in matches.rounds:
            picks = {record for own in self.rounds([one]) for record in own.units}
            kept += (record in picks for record in self.matches.record[list(one.units)].tolist())
        order, places = range(len(kept)) if matches.shown is None else matches.shown, list(accumulate(kept))
        shown = [places[draw] - 1 for draw in order[: len(tally(matches)) if kept else 0] if kept[draw]]
        by_miss = self.missed.intersection(chain.from_iterable(one.by_miss for one in rounds))
        return Ledger(self.flagged, rounds, self.has_ok | dict.fromkeys(by_miss, True), shown)

    @cached_property
    def _read(self) -> Tally:
        return tally(self.rule.passages)

    @cached_property
    def _held(self) -> list[dict[int, bool]]:
        """For each round, the unflagged records with a miss in K. False for those with only a withdrawn answer there."""
        labels, known, held = self.rule.passages.labels, dict[int, int](), []
        for one in self.rule.passages.rounds:
            for unit in one.left:
                known.pop(unit, None)
            records = ((unit, int(self.passages.record[unit])) for unit in one.joined if labels.get(unit, 1))
            known.update((unit, record) for unit, record in records if not self.matches.sizes[record])
            held.append({known[unit]: unit in labels for unit in sorted(known, key=labels.__contains__)})
        return held

    @cached_property
    def _firsts(self) -> list[bool | None]:
        labels = self.rule.passages.labels

        def first(unit: int, number: int) -> bool | None:
            if not labels.get(unit, 1):
                return False
            record, held = int(self.passages.record[unit]), self._held[number]
            if (
                self.matches.sizes[record]
                or held.get(record)
                or any(map(labels.get, ahead := self._ahead(unit)))
            ):
                return False
            return (record not in held and all(one in labels for one in [unit, *ahead])) or None

        return list(map(first, self._read.unit.tolist(), self._read.round.tolist()))

    def _first_misses(self, most: int) -> FirstMisses:
        read, rounds = self._read, self.rule.passages.rounds
        known, held = (np.array([f(one.values()) for one in self._held], int)[read.round] for f in (sum, len))
        rarity = np.array([getattr(one, "rarity", {}).get(self.level, np.nan) for one in rounds])
        return FirstMisses(
            sum(not self.matches.sizes[record] for record in self.missed),
            most,
            tuple(known.tolist()),
            tuple((held - known + read.unreadable.astype(int)).tolist()),
            tuple(self._firsts),
            tuple(np.fmin(rarity[read.round], read.rarest).tolist()),
        )


def _ranked(units: Indices, scores: Dense | None) -> list[int]:
    return list((units if scores is None else units[np.argsort(-scores[units], kind="stable")]).tolist())
