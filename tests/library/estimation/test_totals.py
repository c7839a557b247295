"""The same sample and ledger, with a count for each unit."""

import math

import numpy as np
import pytest

from pattern_examiner.estimation import CountFrame, Interval, Ledger, Sample, estimate_total

SIZE = 3000


def read(counts, expected, seed, rounds):
    sample = Sample(CountFrame(np.arange(len(counts)), expected=expected), seed)
    for _ in range(rounds):
        sample.labels.update({unit: int(counts[unit]) for unit in sample.draw()})
    return estimate_total(sample.ledger)


def population(kind):
    """Most units hold nothing, and a few hold several."""
    random = np.random.default_rng(0)
    rates = random.gamma(0.15, 1, SIZE)
    guesses = {"good": rates + 0.01, "none": None, "misleading": random.permutation(rates) + 0.01}
    return random.poisson(rates), guesses[kind]


@pytest.mark.parametrize("kind", ["good", "none", "misleading"])
def test_the_total_is_unbiased_and_covered_whatever_the_guesses(kind):
    counts, expected = population(kind)
    totals = [read(counts, expected, seed, 20) for seed in range(300)]
    values = np.array([one.value for one in totals])
    assert abs(values.mean() - counts.sum()) < 3 * values.std() / math.sqrt(len(values))
    assert np.mean([one.low <= counts.sum() <= one.high for one in totals]) >= 0.93


def test_good_guesses_narrow_the_interval():
    good, none = (read(*population(kind), 0, 20) for kind in ("good", "none"))
    assert good.high - good.low < 0.7 * (none.high - none.low)


def test_draws_that_find_nothing_leave_room_for_some():
    total = read(np.zeros(SIZE), None, 0, 10)
    assert (total.value, total.low) == pytest.approx((0, 0), abs=1e-9)
    assert 3 * SIZE / 100 < total.high < 4 * 3 * SIZE / 100  # the rule of three, for ones and for fours


def test_the_total_is_unknown_without_draws_and_exact_once_all_is_read():
    nothing = estimate_total(Ledger(5, labels={0: 2}))
    assert (math.isnan(nothing.value), nothing.low, nothing.high) == (True, 2, math.inf)
    assert read(np.array([0, 3, 1]), None, 0, 5) == Interval(4, 4, 4)


def test_a_costly_unit_is_drawn_less_often():
    frame = CountFrame(np.arange(2), expected=np.ones(2), costs=np.array([1.0, 1.5625]))
    (sample := Sample(frame, 0)).draw()
    assert dict(zip(sample.rounds[0].units, sample.rounds[0].chances, strict=True)) == pytest.approx(
        {0: 5 / 9, 1: 4 / 9}
    )


def test_guesses_alone_never_claim_that_there_is_some():
    totals = [read(np.zeros(SIZE), population("good")[1], seed, 5) for seed in range(20)]
    assert {(one.value, one.low) for one in totals} == {(0, 0)}


def test_the_upper_end_stays_open_when_the_labels_hold_more_than_the_estimate():
    counts, expected = population("good")
    sample = Sample(CountFrame(np.arange(SIZE), expected=expected), 0)
    sample.labels.update({unit: int(counts[unit]) for unit in sample.draw()})
    margin = (before := estimate_total(sample.ledger)).high - before.value
    sample.labels[next(unit for unit in range(SIZE) if unit not in sample.labels)] = 10**6
    after = estimate_total(sample.ledger)
    assert after.high - after.value > margin / 2
