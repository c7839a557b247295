import numpy as np
import pytest

from benchmarks.verdict import play, worlds
from pattern_examiner import InputError
from pattern_examiner.estimation import Draw, Round, estimate_groups, estimate_precision, estimate_shares

WORLDS = worlds()


def test_groups_worked_by_hand():
    groups = [0] * 10 + [1] * 5 + [3] * 2 + [-1] * 3
    draws = (Draw(1, 0.5, 0.1), Draw(2, 0.5, 0.05), Draw(19, 0.5, 0.05))
    labels = {0: True, 1: True, 2: False, 10: True, 15: True, 16: None, 19: True}
    drawn, undrawn, empty, full = estimate_groups(groups, [Round(1, (0,), 9.5, 10, 10, draws)], labels)
    # The draws estimate (1 + 9)/10 and 1/10, and the second, half as likely, weighs twice as much.
    assert (drawn.size, drawn.labelled, drawn.ok, drawn.draws) == (10, 3, 2, 2)
    assert (drawn.estimate.precision, drawn.estimate.low, drawn.estimate.high) == pytest.approx(
        (0.4, 0.2, 0.9)
    )
    assert (undrawn.labelled, undrawn.estimate) == (1, None)
    assert (empty.size, empty.estimate) == (0, None)
    assert (full.estimate.low, full.estimate.high) == (0.5, 0.5)


def test_bad_groups_and_reasons_are_refused():
    with pytest.raises(InputError, match="whole number"):
        estimate_groups([0.5, 1.0], [], {})
    with pytest.raises(InputError, match="A reason names match 7"):
        estimate_shares(3, [], {}, {7: "negated"})


def test_only_nok_labels_have_reasons():
    shares = estimate_shares(
        4, [], {0: False, 1: True, 2: None, 3: False}, {0: "span", 1: "value", 2: "value"}
    )
    assert {reason: (share.low, share.high) for reason, share in shares.items()} == {"span": (0.25, 0.25)}


def test_the_shares_add_up_to_the_errors():
    world = WORLDS["good"]
    rounds, labels = play(world.truth, world.stubborn(0), 30)
    shares = estimate_shares(3000, rounds, labels, {index: "ab"[index % 2] for index in labels})
    errors = 1 - estimate_precision(3000, rounds, labels).precision
    assert shares["a"].precision + shares["b"].precision == pytest.approx(errors, abs=0.01)


@pytest.mark.parametrize("name", ["useless", "misleading", "hidden"])
def test_coverage_of_groups_and_reasons(name):
    world = WORLDS[name]
    groups = np.digitize(world.belief, [0.5, 0.999])
    reason = np.where(world.belief > 0.999, "sure", np.where(np.arange(3000) % 5, "common", "rare"))
    held = {key: [] for key in (0, 1, 2, "sure", "common", "rare")}
    for seed in range(200):
        rounds, labels = play(world.truth, world.stubborn(seed), 15)
        for number, group in enumerate(estimate_groups(groups, rounds, labels)):
            if group.estimate:
                actual = world.truth[groups == number].mean()
                held[number].append(group.estimate.low <= actual <= group.estimate.high)
        for key, share in estimate_shares(3000, rounds, labels, {i: reason[i] for i in labels}).items():
            held[key].append(share.low <= np.mean(~world.truth & (reason == key)) <= share.high)
    assert min(np.mean(hits) for hits in held.values() if len(hits) > 100) >= 0.91
