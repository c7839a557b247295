from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdict import play, worlds
from pattern_examiner import InputError
from pattern_examiner.estimation import (
    Draw,
    Goal,
    Round,
    bernoulli,
    draw_round,
    estimate_precision,
    history,
    pending,
)
from pattern_examiner.estimation.intervals import wilson
from pattern_examiner.estimation.sampling import sample_round
from pattern_examiner.estimation.tally import tally

WORLDS = worlds()


def uniform_round(number, known, drawn, size=100):
    left = size - len(known)
    return Round(number, known, left / 2, left / 2, left / 2, tuple(Draw(i, 0.5, 1 / left) for i in drawn))


def coverage(truth, estimates):
    return np.mean([estimate.low <= truth.mean() <= estimate.high for estimate in estimates])


def test_bernoulli_gives_the_thesis_example():
    estimate = bernoulli(6, 10)
    assert (estimate.precision, estimate.low, estimate.high) == pytest.approx((0.583, 0.308, 0.833), abs=5e-4)
    assert (bernoulli(0, 0, 0.8).low, bernoulli(0, 0, 0.8).high) == pytest.approx((0.1, 0.9))


@pytest.mark.parametrize("arguments", [(11, 10), (-1, 10), (1, 2, 95), (1, 2, float("nan"))])
def test_bernoulli_refuses_impossible_input(arguments):
    with pytest.raises(InputError, match="must be"):
        bernoulli(*arguments)


def test_wilson_equals_scipy_until_cases_are_few():
    theirs = stats.binomtest(30, 40).proportion_ci(method="wilson")
    assert wilson(0.75, 40) == pytest.approx(tuple(theirs), abs=1e-5)
    assert wilson(0.95, 40)[1] == 1
    assert wilson(0.05, 40)[0] == 0


def test_estimate_worked_by_hand():
    # Z is (1 + 69 + 0.2·100)/100 = 0.9, then (1 + 69 − 0.5·50)/100 = 0.45, then (2 + 97·1)/100 = 0.99.
    first = Round(1, (0,), 69, 120, 60, (Draw(1, 0.8, 0.01), Draw(2, 0.5, 0.02)))
    rounds = [first, uniform_round(2, (0, 1, 2), [3])]
    estimate = estimate_precision(100, rounds, {0: True, 1: True, 2: False, 3: True})
    assert estimate.precision == pytest.approx((0.9 + 0.45 + 2**0.25 * 0.99) / (2 + 2**0.25))
    assert (estimate.low, estimate.high, estimate.draws) == (0.03, 0.99, 3)


def test_draws_are_unbiased_and_bounded_whatever_the_model():
    rng = np.random.default_rng(0)
    truth, guesses = rng.random(8) < 0.6, rng.uniform(0.01, 0.99, 8)
    rounds = [sample_round(1, guesses, {0: truth[0]}, seed) for seed in range(20)]
    every_draw = tuple({draw for one in rounds for draw in one.draws})
    counted = tally(8, [replace(rounds[0], draws=every_draw)], dict(enumerate(truth)))
    assert counted.chance.sum() == pytest.approx(1)
    assert counted.chance @ counted.value == pytest.approx(truth.mean())
    assert (counted.least - 1e-12 <= counted.value).all()
    assert (counted.value <= counted.most + 1e-12).all()


def test_the_count_stops_at_the_first_unanswered_draw():
    rounds = [uniform_round(1, (), [5, 6, 5, 7, 8]), uniform_round(2, (), [7, 9, 6])]
    labels = {5: True, 6: None, 8: True}
    assert pending(rounds, labels) == [7, 9]
    assert estimate_precision(100, rounds, labels).draws == 3
    assert estimate_precision(100, rounds, labels | {7: False}).draws == 6


def test_a_withdrawn_label_holds_up_the_rounds_that_knew_it():
    rounds = [uniform_round(1, (), [5]), uniform_round(2, (1, 5), [6, 7])]
    labels = {5: True, 6: True}
    assert pending(rounds, labels) == [1, 7]
    assert estimate_precision(100, rounds, labels).draws == 1


def test_without_an_answered_draw_nothing_is_claimed():
    estimate = estimate_precision(100, [uniform_round(1, (1,), [5])], {1: True}, Goal(bar=0.01))
    assert (estimate.low, estimate.high, estimate.verdict, estimate.done) == (0, 1, "undecided", False)
    assert history(100, [], {}) == []


def test_unsure_counts_as_not_ok_unless_asked():
    rounds, labels = [uniform_round(1, (), [1, 2, 3, 4])], {1: True, 2: None, 3: False, 4: True}
    assert estimate_precision(100, rounds, labels).precision == pytest.approx(0.5)
    assert estimate_precision(100, rounds, labels, unsure_as_ok=True).precision == pytest.approx(0.75)


def test_every_match_labelled_is_exact():
    labels = {0: True, 1: True, 2: True, 3: None}
    estimate = estimate_precision(4, [], labels)
    assert (estimate.precision, estimate.low, estimate.high, estimate.done) == (0.75, 0.75, 0.75, True)
    assert draw_round(4, None, [], labels, 0) is None


def test_history_narrows_to_the_current_estimate():
    world = WORLDS["good"]
    rounds, labels = play(world.truth, world.stubborn(0), 30)
    points = history(3000, rounds, labels)
    assert len(points) == 100
    assert points[-1] == estimate_precision(3000, rounds, labels)
    assert points[-1].high - points[-1].low < (points[10].high - points[10].low) / 2


GOOD = uniform_round(1, (1,), [5])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"number": 2}, "has the number 2"),
        ({"draws": ()}, "no draws"),
        ({"known": (100,)}, "names match 100"),
        ({"known": (1, 1)}, "twice"),
        ({"known": (5,)}, "was known"),
        ({"predicted_ok": 200.0}, "out of range"),
        ({"max_nok_ratio": 1.0}, "out of range"),
        ({"max_ok_ratio": float("inf")}, "out of range"),
        ({"draws": (Draw(-1, 0.5, 0.1),)}, "names match -1"),
        ({"draws": (Draw(5, 0.5, 0.0),)}, "out of range"),
        ({"draws": (Draw(5, float("nan"), 0.1),)}, "out of range"),
    ],
)
def test_a_bad_ledger_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        estimate_precision(100, [replace(GOOD, **changes)], {1: True, 5: True})


@pytest.mark.parametrize("name", WORLDS)
def test_coverage_with_a_model_that_never_learns(name):
    world = WORLDS[name]
    audits = (play(world.truth, world.stubborn(seed), 15, ahead=3) for seed in range(240))
    estimates = [estimate_precision(3000, *audit) for audit in audits]
    assert coverage(world.truth, estimates) >= 0.925
    assert np.mean([estimate.precision for estimate in estimates]) == pytest.approx(
        world.truth.mean(), abs=0.015
    )


def test_coverage_when_stopping_at_a_width():
    world, goal = WORLDS["hidden"], Goal(width=0.08)
    audits = (play(world.truth, world.stubborn(seed), 99, goal, ahead=2) for seed in range(150))
    estimates = [estimate_precision(3000, *audit, goal) for audit in audits]
    assert all(estimate.done and estimate.high - estimate.low <= 0.08 for estimate in estimates)
    assert coverage(world.truth, estimates) >= 0.925


def test_labels_that_contradict_the_draws_leave_an_interval_with_some_width():
    first = draw_round(1000, None, [], {}, seed=0)
    drawn = {draw.index: False for draw in first.draws}
    labels = dict.fromkeys(range(950), True) | drawn

    estimate = estimate_precision(1000, [first], labels)

    assert (estimate.low, estimate.high) == pytest.approx(
        (sum(labels.values()) / 1000, 1 - len(drawn) / 1000)
    )
