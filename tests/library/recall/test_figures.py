"""Seeded simulations of the intervals and the verdict, on ledgers alone."""

import math
from itertools import islice

import numpy as np
import pytest

from benchmarks.recall import MATCHES, PASSAGES, worlds
from pattern_examiner.estimation import Goal, Interval, Ledger
from pattern_examiner.recall import estimate_recall, estimate_recall_groups
from pattern_examiner.recall.ratios import f1_of, recall_of

WORLDS = worlds()


def holds(interval, truth):
    return interval.low <= truth <= interval.high


def exactly(number):
    return Interval(number, number, number)


def ledgers(world, seed, rounds):
    passages, matches = next(islice(WORLDS[world].samples(seed), rounds - 1, None))
    return passages.ledger, matches.ledger


def test_with_one_figure_exact_the_ends_are_those_of_the_other():
    assert recall_of(exactly(60), Interval(40, 20, 90)) == Interval(
        0.6, pytest.approx(0.4), pytest.approx(0.75)
    )
    assert recall_of(Interval(60, 40, 120), exactly(40)) == Interval(
        0.6, pytest.approx(0.5), pytest.approx(0.75)
    )
    assert f1_of(exactly(60), exactly(40), 80).value == pytest.approx(2 * 0.75 * 0.6 / (0.75 + 0.6))


def test_both_uncertainties_widen_the_recall_but_less_than_their_sum():
    both = recall_of(Interval(60, 40, 120), Interval(40, 20, 90))
    assert 40 / (40 + 90) < both.low < 0.4
    assert 0.75 < both.high < 120 / (120 + 20)


def test_with_nothing_found_and_nothing_missed_the_recall_could_be_anything():
    recall = recall_of(Interval(0, 0, 5), Interval(0, 0, 5))
    assert (math.isnan(recall.value), recall.low, recall.high) == (True, 0, 1)


@pytest.mark.parametrize(
    "name", ["good model", "useless model", "no misses", "a third hidden", "all hidden", "hidden in fours"]
)
def test_the_intervals_hold_whatever_the_model(name):
    world = WORLDS[name]
    audits = [world.audit(seed, 20) for seed in range(200)]
    for figure, truth in (("missed", world.misses.sum()), ("recall", world.recall), ("f1", world.f1)):
        assert np.mean([holds(getattr(one, figure), truth) for one in audits]) >= 0.94


def test_without_misses_the_upper_end_is_open_and_falls_with_reading():
    early, late = (WORLDS["no misses"].audit(0, rounds).missed for rounds in (10, 40))
    assert (early.value, early.low, late.value, late.low) == (0, 0, 0, 0)
    assert late.high == pytest.approx(early.high / 4, rel=0.1)
    assert late.high > 3 * PASSAGES / 400  # the rule of three


def test_the_interval_holds_when_reading_stops_at_a_width():
    world = WORLDS["a third hidden"]
    audits = [world.audit(seed, 100, Goal(width=0.3), every=2) for seed in range(100)]
    assert all(one.done and one.recall.high - one.recall.low <= 0.3 for one in audits)
    assert np.mean([holds(one.recall, world.recall) for one in audits]) >= 0.93


@pytest.mark.parametrize(
    ("name", "above", "wrong"), [("hidden in fours", 1e-6, "pass"), ("useless model", 0, "fail")]
)
def test_a_rule_just_at_its_bar_seldom_gets_the_wrong_verdict(name, above, wrong):
    world = WORLDS[name]
    verdicts = [world.audit(seed, 40, Goal(bar=world.recall + above), every=5).verdict for seed in range(60)]
    assert verdicts.count(wrong) <= 3


@pytest.mark.parametrize(("bar", "verdict"), [(0.4, "pass"), (0.85, "fail")])
def test_a_rule_far_from_its_bar_gets_its_verdict(bar, verdict):
    audits = [WORLDS["good model"].audit(seed, 60, Goal(bar=bar), every=5) for seed in range(5)]
    assert {(one.verdict, one.done) for one in audits} == {(verdict, True)}


@pytest.mark.parametrize(("bar", "verdict"), [(0.5, "pass"), (0.8, "fail")])
def test_a_verdict_stands_whatever_is_answered_after_it(bar, verdict):
    world = WORLDS["good model"]
    samples = world.samples(0, Goal(bar=bar))
    passages, matches = next(
        both for both in samples if estimate_recall(both[0].ledger, both[1].ledger, Goal(bar=bar)).done
    )
    for _ in range(10):
        passages.labels.update(dict.fromkeys(passages.draw(), 4 * (verdict == "pass")))
        matches.labels.update(dict.fromkeys(matches.draw(), verdict == "fail"))
        assert estimate_recall(passages.ledger, matches.ledger, Goal(bar=bar)).verdict == verdict


@pytest.mark.parametrize(("bar", "verdict"), [(0.6, "pass"), (0.601, "fail")])
def test_the_verdict_is_a_count_once_everything_has_an_answer(bar, verdict):
    passages, matches = (
        Ledger(2, labels={0: 2, 1: 0}),
        Ledger(4, labels={0: True, 1: True, 2: True, 3: False}),
    )
    assert estimate_recall(passages, matches, Goal(bar=bar)).verdict == verdict


def test_leaving_the_passages_with_misses_cannot_win_a_pass():
    passages, matches = ledgers("good model", 0, 60)
    assert estimate_recall(passages, matches, Goal(bar=0.5)).verdict == "pass"
    easy = Ledger(PASSAGES, passages.rounds, {unit: y for unit, y in passages.labels.items() if not y})
    estimate = estimate_recall(easy, matches, Goal(bar=0.5))
    assert (estimate.verdict, estimate.unanswered > 0) == ("undecided", True)
    assert holds(estimate.recall, WORLDS["good model"].recall)


def test_draws_from_before_the_bar_was_set_are_not_bet_on():
    assert estimate_recall(*ledgers("good model", 0, 60), Goal(bar=0.5, set_after=600)).verdict == "undecided"


def test_it_says_which_sample_needs_answers():
    (few_passages, few_matches), (passages, matches) = (
        ledgers("good model", 0, rounds) for rounds in (1, 60)
    )
    assert estimate_recall(passages, few_matches).limited_by == "matches"
    assert estimate_recall(few_passages, matches).limited_by == "passages"


def test_groups_add_up_and_their_intervals_hold():
    world, names = WORLDS["a third hidden"], ["large", "small", "tiny", "without matches"]
    random = np.random.default_rng(0)
    of_passages = random.choice(4, PASSAGES, p=[0.7, 0.197, 0.003, 0.1])
    of_matches = random.choice(3, MATCHES, p=[0.7, 0.29, 0.01])
    missed, found = np.bincount(of_passages, world.misses), np.bincount(of_matches, world.ok, 4)
    covered = []
    for seed in range(100):
        both = ledgers("a third hidden", seed, 20)
        groups, whole = estimate_recall_groups(*both, names, of_passages, of_matches), estimate_recall(*both)
        assert sum(one.missed.value for one in groups) == pytest.approx(whole.missed.value)
        assert sum(one.found.value for one in groups) == pytest.approx(whole.found.value)
        covered.append(list(map(holds, (one.recall for one in groups), found / (found + missed))))
    assert np.mean(covered, axis=0).min() >= 0.93
