"""A study's message as the library's values. Those number the units that could be read at its start, without gaps."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, TypeVar

import cachetools
import numpy as np

from examiner_common.artifacts import ArtifactStore
from examiner_common.forgetting import kept_in_memory
from examiner_common.hints import read_scores
from examiner_common.studies import StoredLayout, load_ranks
from examiner_common.translate import ledger_from_proto
from examiner_estimator.frames import frame_of
from pattern_examiner import study
from pattern_examiner.core.features import Dense, Indices
from pattern_examiner.estimation import Guesses, Ledger, Round
from pattern_examiner.recall.hints import weigh_hints
from pattern_examiner.study.records import Need, RecordRound
from pattern_examiner.v1 import estimator_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact

T = TypeVar("T")

_known = cachetools.LRUCache[tuple[str, bytes], Any](800)
"""An answer changes one rule of many."""
_known_lock = threading.Lock()


class State:
    def __init__(self, artifacts: ArtifactStore, message: pb.StudyState) -> None:
        self._artifacts, self.message = artifacts, message
        self.stored, self.layout = _layout(artifacts, message.layout, tuple(message.deleted))
        self.places = {rule.title: place for place, rule in enumerate(message.rules)}
        goals = {
            rule.title: study.RuleGoal(**{key.name: value for key, value in given}, figure=rule.goal_figure)
            for rule in message.rules
            if (given := rule.goal.ListFields())
        }
        budget = {name: getattr(message, name) for name in ("minutes", "answers") if message.HasField(name)}
        self.plan = study.Plan(tuple(message.figures), goals, joint=message.joint, **budget)
        self.prices = study.Prices(message.seconds_per_match, message.seconds_per_word)

    def rule(self, name: str) -> study.Rule:
        """With no guesses but those that its figures rest on."""
        place = self.places[name]
        given, levels = self.message.rules[place], self.plan.levels_of(name)
        return study.Rule(
            self.stored.notes[place],
            _ledger(given.matches, self.stored.match_units[place]),
            _ledger(given.passages, self.stored.passage_units),
            order=self._ranks(self.message.order, name) if levels and given.passages.rounds else None,
            opened={level: tuple(records.numbers) for level, records in given.opened.items()},
        )

    def model(self, name: str) -> Guesses | None:
        """The P(OK) of a rule's matches, if they have been embedded or have hints."""
        place, request = self.places[name], pb.DrawRoundsRequest()
        given = self.message.rules[place]
        if not (given.steering.HasField("features") or given.steering.scores):
            return None
        request.CopyFrom(given.steering)
        request.units.extend(self.stored.match_units[place].tolist())
        return frame_of(self._artifacts, request).fit(ledger_from_proto(given.matches))

    def with_expected(self, name: str, rule: study.Rule) -> study.Rule:
        latest = self.message.guesses if self.message.HasField("guesses") else self.message.order
        if (ranks := self._ranks(latest, name)) is None:
            return replace(rule, expected=None)
        expected = np.exp(ranks, dtype=np.float32)
        if scores := self.message.rules[self.places[name]].passage_scores:
            hints = (read_scores(self._artifacts, one)[self.stored.passage_units] for one in scores)
            expected = weigh_hints(expected, hints, dict(sorted(rule.passages.labels.items()))).astype(
                np.float32
            )
        return replace(rule, expected=expected)

    @cached_property
    def known(self) -> dict[str, tuple[study.Evidence, study.RuleEstimate]]:
        """Each rule's evidence, and its figures."""

        def of(name: str) -> tuple[study.Evidence, study.RuleEstimate]:
            evidence = study.gather(self.layout, name, self.rule(name), self.plan)
            return evidence, study.estimate_rule(name, evidence, self.plan)

        return {name: self._remembered("figures", name, of) for name in self.places}

    def needs(self, name: str) -> list[Need]:
        """In no useful order. Finding them takes longer in a larger corpus."""
        return self._remembered(
            "needs", name, lambda _: study.needs(self.layout, name, self.rule(name), self.plan)
        )

    def _remembered(self, what: str, name: str, compute: Callable[[str], T]) -> T:
        key = what, self._digests[name]
        with _known_lock:
            found: T | None = _known.get(key)
        if found is None:
            found = compute(name)
            with _known_lock:
                _known[key] = found
        return found

    @cached_property
    def _digests(self) -> dict[str, bytes]:
        """Of all that `rule` rests on."""
        message = self.message
        shared = repr((message.layout.path, message.order.path, list(message.deleted), self.plan)).encode()

        def of(given: pb.StudyState.Rule) -> bytes:
            parts = (given.matches, given.passages, *(given.opened[level] for level in sorted(given.opened)))
            content = (one.SerializeToString(deterministic=True) for one in parts)
            return sha256(repr((shared, given.title, sorted(given.opened), *content)).encode()).digest()

        return {given.title: of(given) for given in message.rules}

    def _ranks(self, artifact: Artifact, name: str) -> Dense | None:
        return load_ranks(self._artifacts.open(artifact), self.places[name]) if artifact.path else None


def round_to_proto(one: study.StudyRound, units: Indices) -> pb.Round:
    """With the numbers that its dataset or its corpus has for the units."""
    plain = _renumbered(one, lambda places: units[list(places)].tolist())
    records = {level: pb.Round(**asdict(own)) for level, own in one.records.items()}
    return pb.Round(**_round_fields(plain), records=records, rarity=one.rarity)


@kept_in_memory(4)
def _layout(
    artifacts: ArtifactStore, artifact: Artifact, deleted: tuple[int, ...]
) -> tuple[StoredLayout, study.Layout]:
    stored = StoredLayout.load(artifacts.open(artifact))
    notes = stored.passages.note[stored.passage_units.searchsorted(deleted)]
    return stored, study.Layout(stored.passages, stored.patients, frozenset(notes.tolist()))


def _ledger(message: pb.Ledger, units: Indices) -> Ledger:
    def places(numbers: Iterable[int]) -> list[int]:
        return list(units.searchsorted(np.fromiter(numbers, units.dtype)).tolist())

    ledger = ledger_from_proto(message)
    rounds = [
        study.StudyRound(
            **_round_fields(_renumbered(one, places)),
            records={
                level: RecordRound(**_round_fields(own), by_miss=tuple(own.by_miss))
                for level, own in given.records.items()
            },
            rarity=dict(given.rarity),
        )
        for one, given in zip(ledger.rounds, message.rounds, strict=True)
    ]
    return replace(
        ledger, rounds=rounds, labels=dict(zip(places(ledger.labels), ledger.labels.values(), strict=True))
    )


def _renumbered(one: Round, number: Callable[[Iterable[int]], list[int]]) -> Round:
    joined, left, units = (tuple(number(some)) if some else () for some in (one.joined, one.left, one.units))
    return replace(one, joined=joined, left=left, units=units)


def _round_fields(one: Round | pb.Round) -> dict[str, Any]:
    values = {field.name: getattr(one, field.name) for field in fields(Round)} | {"method": one.method or 1}
    return {name: value if isinstance(value, int | float) else tuple(value) for name, value in values.items()}
