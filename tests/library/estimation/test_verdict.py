from functools import partial

import numpy as np
import pytest

from benchmarks.verdict import play, worlds, wrong_verdicts
from pattern_examiner import InputError
from pattern_examiner.estimation import Draw, Goal, Round, draw_round, estimate_precision, history

WORLDS = worlds()
HUGE = 100_000


def verdict_after(answers, bar):
    """One long uniform round, in which Z is the label itself."""
    draws = tuple(Draw(index, 0.5, 1 / HUGE) for index in range(len(answers)))
    rounds = [Round(1, (), HUGE / 2, HUGE / 2, HUGE / 2, draws)]
    return estimate_precision(HUGE, rounds, dict(enumerate(answers)), Goal(bar=bar)).verdict


@pytest.mark.parametrize(("answer", "verdict"), [(True, "pass"), (False, "fail")])
def test_wealth_worked_by_hand(answer, verdict):
    # After t equal answers λ = 0.5t / (2.5 + 0.25t), so the wealth grows by 1 + t/(10 + t) for t = 0, 1, ...
    # It is 16.6 after 11 draws, and 25.4 after 12.
    assert (
        np.prod([1 + t / (10 + t) for t in range(11)]) < 20 < np.prod([1 + t / (10 + t) for t in range(12)])
    )
    assert verdict_after([answer] * 11, 0.5) == "undecided"
    assert verdict_after([answer] * 12, 0.5) == verdict


def test_a_verdict_stands_but_is_replayed_after_a_correction():
    assert verdict_after([True] * 12 + [False] * 200, 0.5) == "pass"
    assert verdict_after([False] + [True] * 11 + [False] * 200, 0.5) == "fail"


@pytest.mark.parametrize(("bar", "verdict"), [(0.6, "pass"), (0.7, "undecided"), (0.91, "fail")])
def test_known_labels_that_leave_no_doubt_decide_at_once(bar, verdict):
    labels = dict.fromkeys(range(6), True) | {6: False}
    rounds = [Round(1, tuple(labels), 1.5, 1.5, 1.5, (Draw(7, 0.5, 1 / 3),))]
    assert estimate_precision(10, rounds, labels | {7: False}, Goal(bar=bar)).verdict == verdict


def test_every_match_labelled_always_gives_a_verdict():
    labels = {0: True, 1: False}
    assert estimate_precision(2, [], labels, Goal(bar=0.5)).verdict == "pass"
    assert estimate_precision(2, [], labels, Goal(bar=0.51)).verdict == "fail"


@pytest.mark.parametrize(
    "goal", [{"bar": 0.9, "width": 0.1}, {"bar": 90}, {"width": 0}, {"bar": float("nan")}]
)
def test_a_bad_goal_is_refused(goal):
    with pytest.raises(InputError):
        Goal(**goal)


@pytest.mark.parametrize("wrong", ["pass", "fail"])
@pytest.mark.parametrize("name", ["useless", "misleading", "hidden"])
def test_wrong_verdicts_are_rare_however_often_people_look(name, wrong):
    assert wrong_verdicts(WORLDS[name], "stubborn", wrong, runs=100, most_rounds=20) <= 0.08


def test_a_good_model_reaches_the_right_verdict_sooner():
    world = WORLDS["good"]
    goal, spent = Goal(bar=world.truth.mean() - 0.07), {"model": 0, "random": 0}
    for seed in range(10):
        uniform = partial(draw_round, 3000, None, seed=seed)
        for kind, opener in (("model", world.stubborn(seed, goal)), ("random", uniform)):
            rounds, labels = play(world.truth, opener, 200, goal, ahead=2)
            assert estimate_precision(3000, rounds, labels, goal).verdict == "pass"
            spent[kind] += len(labels)
    assert spent["model"] < 0.75 * spent["random"]


@pytest.mark.parametrize("goal", [Goal(bar=0.8), Goal(width=0.06)])
def test_labels_needed_is_about_right(goal):
    world, ratios = WORLDS["good"], []
    for seed in range(20):
        points = history(3000, *play(world.truth, world.stubborn(seed, goal), 99, goal), goal)
        halfway, last = points[len(points) // 2], points[-1]
        assert last.labels_needed == 0
        ratios.append(halfway.labels_needed / (last.draws - halfway.draws))
    assert 0.5 < np.median(ratios) < 2
