"""A study that keeps its own ledgers and answers, for scripts and notebooks."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import isfinite
from typing import Self

import numpy as np

from pattern_examiner.core.attributes import attribute_of
from pattern_examiner.core.errors import InputError, InputWarning
from pattern_examiner.core.features import Features
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.display import figure_line
from pattern_examiner.embedding import WordVectors, embed
from pattern_examiner.embedding.seeds import check_seed
from pattern_examiner.estimation import Frame, Hint, Interval, Ledger
from pattern_examiner.estimation.hints import HintEstimate, Hints, checked_hints, estimate_hints
from pattern_examiner.estimation.predictors.beliefs import beliefs
from pattern_examiner.estimation.sample import checked_label
from pattern_examiner.notebook import MatchQuestion, PassageQuestion, Question, review
from pattern_examiner.recall import Passage, checked_marks
from pattern_examiner.recall.audit import GROWTH_TO_REFIT
from pattern_examiner.recall.hints import checked_passage_hints, weigh_hints
from pattern_examiner.recall.marks import Offsets
from pattern_examiner.saving import Notes, Saved
from pattern_examiner.study import attributes as fields
from pattern_examiner.study.allocation import Choice, choose
from pattern_examiner.study.draws import PASSAGES, draw_matches, draw_passages, rounds_at_a_time
from pattern_examiner.study.figures import RuleEstimate, estimate_rule, fix_first
from pattern_examiner.study.forecast import Forecast, forecast
from pattern_examiner.study.groups import estimate_subgroups, group_notes
from pattern_examiner.study.layout import Layout, Rule, check_study, lay_out, notes_of
from pattern_examiner.study.models import (
    WordIndex,
    expect_misses,
    index_words,
    learn_rule,
    train_words,
)
from pattern_examiner.study.plan import DEFAULT_FIGURES, LONGEST_ANSWER, Plan, Prices, RuleGoal
from pattern_examiner.study.state import RuleState, StoredStudy
from pattern_examiner.study.totals import Evidence, gather, needs
from pattern_examiner.study.verdicts import promise

FEWEST_TO_REFIT = 30
"""Passages, on top of `GROWTH_TO_REFIT`. Each rule has few misses among them."""


@dataclass(frozen=True)
class Item:
    """One question: a match of the one rule in `rules`, or a passage to read once for all of them."""

    rules: tuple[str, ...]
    match: int | None = None
    """Its place among the rule's matches."""
    passage: Passage | None = None
    """Its `matches` are those of all the rules."""
    unit: int | None = field(default=None, repr=False)
    """The passage's number in the ledgers."""
    attributes: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """The match's fields to check."""
    matches: Mapping[str, tuple[Offsets, ...]] = field(default_factory=dict, repr=False, compare=False)
    """Each rule's matches in the passage's note."""


class Study(Saved):
    """Several rules over one corpus, under one budget. `rules` holds each one's matches by its name.

    `goals` has a `RuleGoal` for some rules by name, or is one for all. The budget is in `minutes` or in `answers`.
    `attributes` names the fields of the matches to check, by rule or for all. For `joint` see `Plan`, and for `whole`
    see `RecallAudit`. Ready word vectors as `words`, and `features` by rule, save time. `hints` has, by rule,
    those of an `Audit`, and `passage_hints` those of a `RecallAudit`.
    """

    KIND, STORED = "Study", StoredStudy

    def __init__(
        self,
        documents: Iterable[Document],
        rules: Mapping[str, Sequence[Match]],
        figures: Sequence[str] = DEFAULT_FIGURES,
        seed: int = 0,
        *,
        goals: Mapping[str, RuleGoal] | RuleGoal | None = None,
        minutes: float | None = None,
        answers: int | None = None,
        attributes: Mapping[str, Sequence[str]] | Sequence[str] = (),
        joint: bool = False,
        prices: Prices | None = None,
        whole: bool = False,
        words: WordVectors | None = None,
        features: Mapping[str, Features] | None = None,
        hints: Mapping[str, Hints] | None = None,
        passage_hints: Mapping[str, Hints] | None = None,
    ) -> None:
        check_seed(seed)
        goals = dict.fromkeys(rules, goals) if isinstance(goals, RuleGoal) else goals or {}
        self.documents, self.seed = list(documents), seed
        self.plan = Plan(figures, goals, minutes, answers, joint)
        check_study(self.documents, rules, self.plan, whole=whole)
        wanted = attributes if isinstance(attributes, Mapping) else dict.fromkeys(rules, attributes)
        hints, passage_hints = hints or {}, passage_hints or {}
        if strange := [
            name for name in (*wanted, *(features or ()), *hints, *passage_hints) if name not in rules
        ]:
            raise InputError(f"There is no rule {strange[0]!r}. The rules are: {', '.join(rules)}.")
        self.rules = dict(rules)
        """Each rule's matches, which `Item.match` is a place among."""
        self._notes = Notes(self.documents, self.rules)
        self._states: dict[str, RuleState] = {}
        for name, matches in rules.items():
            names, ready = wanted.get(name, ()), (features or {}).get(name)
            if ready is not None and len(ready) != len(matches):
                raise InputError(
                    f"The features describe {len(ready)} matches, but {name!r} has {len(matches)}."
                )
            names = [names] if isinstance(names, str) else names
            kinds = {one: fields.is_yes_or_no(name, matches, one) for one in names}
            self._states[name] = RuleState(notes_of(self.documents, matches), kinds, ready)
        self.layout = lay_out(self.documents)
        for name, state in self._states.items():
            state.hints = checked_hints(hints.get(name), len(rules[name]))
            state.passage_hints = checked_passage_hints(passage_hints.get(name), len(self.layout.passages))
            if shown := sorted(state.hints.keys() & state.yes_or_no.keys()):
                raise InputError(f"Reviewers see the attribute {shown[0]!r}, so it cannot be a hint as well.")
        self._given_words, self._prices = words, prices or Prices()
        self._seconds: dict[tuple[str, int], float | None] = {}
        self._known: dict[str, tuple[Evidence, RuleEstimate]] = {}
        self._last: str | None = None
        self._reading: tuple[str, ...] = ()
        self._passage_rounds = 0
        if self.plan.budget and (warning := self.forecast().warning):
            warnings.warn(warning, InputWarning, 2)

    @property
    def prices(self) -> Prices:
        """The assumed ones, refined by the `seconds` of the answers."""
        timed = [(*key, seconds) for key, seconds in self._seconds.items() if seconds is not None]
        return self._prices.refined(
            [seconds for sample, _, seconds in timed if sample != PASSAGES],
            [
                (seconds, self.layout.passages.cost[unit])
                for sample, unit, seconds in timed
                if sample == PASSAGES
            ],
        )

    @property
    def promise(self) -> str:
        """What the table of verdicts promises as a whole."""
        return promise(self.plan)

    def minutes(self) -> dict[str, float]:
        """Spent on each rule's matches, and under "" on passages. An answer without `seconds` counts at its price."""
        prices, spent = self.prices, dict.fromkeys([*self._states, PASSAGES], 0.0)
        for (sample, unit), seconds in self._seconds.items():
            price = prices.word * self.layout.passages.cost[unit] if sample == PASSAGES else prices.match
            spent[sample] += float(price if seconds is None else min(seconds, LONGEST_ANSWER)) / 60
        return spent

    def forecast(self) -> Forecast:
        """Roughly what the whole budget buys, at the prices so far."""
        return forecast(self.layout, {name: self.rule(name) for name in self._states}, self.plan, self.prices)

    def draw(self) -> list[Item]:
        """What to answer next. Empty once the budget is spent, or every rule is done.

        Unanswered draws come first, then the next item of each record that a draw waits for, and then a new round.
        """
        if self.plan.budget is None:
            return self._waiting() or self._next_round()
        left = self.plan.budget - (
            len(self._seconds) if self.plan.answers else 60 * sum(self.minutes().values())
        )
        items, prices = (self._waiting() or self._next_round()) if left > 0 else [], self.prices
        words = (0 if one.unit is None else self.layout.passages.cost[one.unit] for one in items)
        costs = [self.plan.costs(prices, cost)[bool(cost)] for cost in words]
        return items[: np.searchsorted(np.cumsum(costs), left) + 1]

    def label(
        self,
        item: Item,
        ok: bool | None,
        corrections: Mapping[str, object] | None = None,
        seconds: float | None = None,
    ) -> None:
        """Answer a match: True, False, or None for unsure. A later answer corrects it.

        `corrections` has the true value of each attribute that is wrong in an OK match. The others count as right.
        """
        if item.match is None or item.rules[0] not in self._states:
            raise InputError("The item is no match of this study. Answer a passage with `mark`.")
        name, corrections = item.rules[0], corrections or {}
        state = self._states[name]
        unit, ok = checked_label(len(self.rules[name]), item.match, ok)
        if strange := [one for one in corrections if one not in state.yes_or_no]:
            raise InputError(
                f"{strange[0]!r} is not among the attributes that the study checks for {name!r}."
            )
        if corrections and not ok:
            raise InputError("Only a match that is OK has attributes to correct. Leave the corrections out.")
        cells = {
            one: fields.cell_of(one, attribute_of(self.rules[name][unit], one), corrections.get(one), kind)
            for one, kind in state.yes_or_no.items()
        }
        self._answered(name, unit, seconds, [name])
        state.labels[unit], state.cells[unit] = ok, cells

    def mark(self, item: Item, spans: Mapping[str, Iterable[Offsets]], seconds: float | None = None) -> None:
        """Give each rule's missed mentions that start in a passage, by the note's offsets, or [] for none.

        A later answer corrects it. After an `InputError` the earlier one stands.
        """
        unit, size = item.unit, len(self.layout.passages)
        if unit is None or not (unit < size and set(item.rules) <= self._states.keys()):
            raise InputError("The item is no passage of this study. Answer a match with `label`.")
        if (own := self._passage(unit, item.rules)) != item or own.passage is None:
            raise InputError("The item is no passage of this study. Give one from `draw`.")
        if not isinstance(spans, Mapping) or spans.keys() != set(item.rules):
            raise InputError(
                f"Give the misses of each of {', '.join(item.rules)} by its name, with [] for none."
            )
        marks = {
            name: checked_marks(replace(own.passage, matches=own.matches[name]), spans[name])
            for name in spans
        }
        self._answered(PASSAGES, unit, seconds, item.rules)
        for name, some in marks.items():
            self._states[name].marks[unit], self._states[name].counts[unit] = some, len(some)

    def estimate(self) -> dict[str, RuleEstimate]:
        """Each rule's figures with their 95% intervals, its verdict and its flow of counts."""
        return {name: self._now(name)[1] for name in self._states}

    def estimate_attributes(self) -> dict[str, dict[str, fields.AttributeEstimate]]:
        """By rule and field, how often it is right among the OK matches."""
        return {
            name: {
                one: fields.estimate_attribute(
                    self.rule(name).matches, {unit: cells[one] for unit, cells in state.cells.items()}, kind
                )
                for one, kind in state.yes_or_no.items()
            }
            for name, state in self._states.items()
        }

    def estimate_groups(self, field: str, by: str | None = None) -> dict[str, dict[str, dict[str, Interval]]]:
        """Precision, recall and F1 by rule and by a field of the notes. `by` groups dates by "year" or "month"."""
        groups = group_notes(self.documents, field, by)
        return {n: estimate_subgroups(self.layout, n, self.rule(n), self.plan, *groups) for n in self._states}

    def estimate_hints(self, *, passages: bool = False) -> dict[str, dict[str, HintEstimate]]:
        """By rule and name, how good each hint for the matches has proved, or each for the `passages`."""
        return {
            name: estimate_hints(state.passage_hints, self.rule(name).passages, "passages")
            if passages
            else estimate_hints(state.hints, self.rule(name).matches)
            for name, state in self._states.items()
        }

    def fix_first(self) -> list[tuple[str, str, float]]:
        """The rules in the order to mend them, each with its larger fault and what that costs."""
        return fix_first(self.estimate())

    def rule(self, name: str) -> Rule:
        """Its ledgers and arrays, as the stateless functions take them."""
        one = self._states[name]
        matches = Ledger(len(self.rules[name]), tuple(one.match_rounds), dict(one.labels))
        passages = Ledger(len(self.layout.passages), tuple(one.passage_rounds), dict(one.counts))
        return Rule(one.notes, matches, passages, one.ok, one.expected, one.order, one.opened)

    def review(self, count: int | None = None) -> None:
        """Answer the queue in a notebook or a terminal, until it is empty, or for at most `count` answers.

        Each answer is timed for the budget, and saved at once if there is a `folder`.
        """
        review(self._next_question, self._status, self.save_answers, count)

    def to_stored(self) -> StoredStudy:
        made = vars(self)  # to name a cached property would compute it
        return StoredStudy(
            notes=self._notes,
            seed=self.seed,
            plan=self.plan,
            prices=self._prices,
            passages=self.layout.passages,
            patients=self.layout.patients,
            words=made.get("_words", self._given_words),
            index=made.get("_index"),
            rules=self._states,
            seconds=[(*key, seconds) for key, seconds in self._seconds.items()],
            last=self._last,
            reading=self._reading,
            passage_rounds=self._passage_rounds,
        )

    @classmethod
    def from_stored(cls, stored: StoredStudy) -> Self:
        study = cls.__new__(cls)
        study._notes, study.documents, study.rules = (
            stored.notes,
            stored.notes.documents,
            dict(stored.notes.matches),
        )
        study.seed, study.plan = stored.seed, replace(stored.plan, figures=tuple(stored.plan.figures))
        study.layout, study._states = Layout(stored.passages, stored.patients), stored.rules
        study._given_words, study._prices, study._known = stored.words, stored.prices, {}
        study._seconds = {(sample, unit): seconds for sample, unit, seconds in stored.seconds}
        study._last, study._reading, study._passage_rounds = (
            stored.last,
            stored.reading,
            stored.passage_rounds,
        )
        if stored.index is not None:
            study._index = stored.index
        return study

    def _next_question(self) -> Question | None:
        if not (items := self.draw()):
            return None
        item, name = items[0], items[0].rules[0]
        timed_as = (PASSAGES, item.unit) if item.match is None else (name, item.match)
        was_timed = timed_as in self._seconds  # a passage may have been read before, for other rules

        def withdraw() -> None:
            for rule in item.rules:
                self._states[rule].withdraw(item.match, item.unit)
                self._known.pop(rule, None)
            if not was_timed:  # or a spent budget would keep it from being asked again
                self._seconds = {key: seconds for key, seconds in self._seconds.items() if key != timed_as}

        def label(ok: bool | None, wrong: list[str], seconds: float) -> None:
            kinds = self._states[name].yes_or_no
            self.label(
                item, ok, {one: fields.other_than(item.attributes[one], kinds[one]) for one in wrong}, seconds
            )

        if item.match is not None:
            return MatchQuestion(self.rules[name][item.match], label, withdraw, name, item.attributes)
        assert item.passage is not None
        span = item.passage.start, item.passage.end
        return PassageQuestion(
            item.passage.text, span, item.matches, partial(self.mark, item), withdraw, list(self.rules)
        )

    def _status(self) -> list[str]:
        answers = f"Answers: {len(self._seconds):,}" + (
            f" of {self.plan.answers:,}" if self.plan.answers else ""
        )
        minutes = f"minutes: {sum(self.minutes().values()):.0f}"
        lines = [f"{answers} · {minutes}" + (f" of {self.plan.minutes:g}" if self.plan.minutes else "")]
        for name, now in self.estimate().items():
            if goal := self.plan.goals.get(name):
                said = figure_line(f"{name}, {goal.figure}", now[goal.figure].value, now[goal.figure])
                lines.append(said + (f" · against {goal.bar:g}: {now.verdict}" if goal.bar else ""))
        return lines

    def _now(self, name: str) -> tuple[Evidence, RuleEstimate]:
        if name not in self._known:
            evidence = gather(self.layout, name, self.rule(name), self.plan)
            self._known[name] = evidence, estimate_rule(name, evidence, self.plan)
        return self._known[name]

    def _answered(self, sample: str, unit: int, seconds: float | None, names: Iterable[str]) -> None:
        if seconds is not None and not (isfinite(seconds) and seconds >= 0):
            raise InputError(f"seconds must be 0 or more; got {seconds}.")
        self._seconds.setdefault((sample, unit), seconds)
        for name in names:
            self._known.pop(name, None)

    def _waiting(self) -> list[Item]:
        rules = {name: self.rule(name) for name in self._states}
        matches = [(name, unit) for name, rule in rules.items() for unit in rule.matches.pending()]
        passages = [(name, unit) for name, rule in rules.items() for unit in rule.passages.pending()]
        if not (matches or passages):
            for name, rule in rules.items():
                for need in needs(self.layout, name, rule, self.plan):
                    if need.matches:
                        matches.append((name, need.matches[0]))
                    else:
                        passages.append((name, need.passages[0]))
        readers = {unit: self._readers(unit, passages) for _, unit in passages}
        return [self._match(*key) for key in dict.fromkeys(matches)] + [
            self._passage(*one) for one in readers.items()
        ]

    def _readers(self, unit: int, wanted: list[tuple[str, int]]) -> tuple[str, ...]:
        """A passage is also read for the other rules of the latest round, so that it is known for them all."""
        return tuple(
            name
            for name, state in self._states.items()
            if (name, unit) in wanted or (name in self._reading and unit not in state.counts)
        )

    def _next_round(self) -> list[Item]:
        evidence = {name: self._now(name)[0] for name in self._states}
        words = float(self.layout.passages.cost.mean())
        while choice := choose(evidence, self.estimate(), self.plan, self.prices, words, self._last):
            self._last = choice.sample
            if choice.record:
                self._guess_misses(choice.sample)
                self._states[choice.sample].opened.setdefault(choice.record[0], []).append(choice.record[1])
            else:
                (self._draw_passages if choice.sample == PASSAGES else self._draw_matches)(choice)
            for name in choice.weights:
                del self._known[name]
            if items := self._waiting():
                return items
            evidence |= {name: self._now(name)[0] for name in choice.weights}
        return []

    def _draw_matches(self, choice: Choice) -> None:
        name, state = choice.sample, self._states[choice.sample]
        model = None
        if state.labels:  # a first round is even, so it needs no features and is ready at once
            if state.features is None and self._words is not None:
                state.features = embed(self.rules[name], seed=self.seed, words=self._words)
            if state.features is not None or state.hints:
                features, hints = state.features or Features.blank(len(state.notes)), state.hints.values()
                frame = Frame(np.arange(len(features)), features, list(map(Hint, hints)))
                model = frame.fit(self.rule(name).matches)
                state.ok = model.f
        rule, weights = self.rule(name), choice.weights[name]
        state.match_rounds += draw_matches(
            self.layout, name, rule, self.plan, weights, self.seed, model=model
        )

    def _guess_misses(self, name: str) -> None:
        state = self._states[name]
        if not state.next_fit:
            ok = None if state.ok is None else beliefs(len(state.ok), state.ok, state.labels)
            about = (self.layout.passages, name, self.rules[name], self._index, self._words, ok, self.seed)
            state.model = learn_rule(self.documents, *about)
        if len(state.marks) >= state.next_fit:
            state.expected = expect_misses(name, state.model, state.marks, self._index)
            state.order = state.order if state.next_fit else state.expected
            if state.passage_hints and state.expected is not None:
                state.expected = weigh_hints(state.expected, state.passage_hints.values(), state.counts)
            state.next_fit = GROWTH_TO_REFIT * len(state.marks) + FEWEST_TO_REFIT

    def _draw_passages(self, choice: Choice) -> None:
        for name in choice.weights:
            self._guess_misses(name)
        rules = {name: self.rule(name) for name in choice.weights}
        count = rounds_at_a_time(self.layout)
        drawn = draw_passages(
            self.layout, rules, self.plan, choice.weights, self.seed, count, self._passage_rounds
        )
        for name, rounds in drawn.items():
            self._states[name].passage_rounds += rounds
        self._passage_rounds, self._reading = self._passage_rounds + count, tuple(drawn)

    def _match(self, name: str, unit: int) -> Item:
        state = self._states[name]
        shown = {one: attribute_of(self.rules[name][unit], one) for one in state.yes_or_no}
        return Item((name,), unit, attributes=shown)

    def _passage(self, unit: int, names: tuple[str, ...]) -> Item:
        passages, spans = self.layout.passages, {}
        for name in names:
            state = self._states[name]
            inside = (
                self.rules[name][number]
                for number in np.flatnonzero(state.notes == passages.note[unit]).tolist()
            )
            spans[name] = tuple((match.start, match.end) for match in inside)
        note, every = self.documents[passages.note[unit]], tuple(sorted(set().union(*spans.values())))
        passage = Passage(note.id, int(passages.start[unit]), int(passages.end[unit]), note.text, every)
        return Item(names, None, passage, unit, matches=spans)

    @cached_property
    def _words(self) -> WordVectors | None:
        return self._given_words or train_words(self.documents, self.seed)

    @cached_property
    def _index(self) -> WordIndex | None:
        return index_words(self.documents, self.layout.passages, self.rules)
