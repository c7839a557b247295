import numpy as np
import pytest

from benchmarks.verdict import play, worlds
from pattern_examiner import InputError
from pattern_examiner.estimation import Ledger, Round, estimate_groups, estimate_precision, estimate_shares
from pattern_examiner.estimation.groups import estimate_groups_alone

WORLDS = worlds()


def test_groups_worked_by_hand():
    groups = [0] * 10 + [1] * 5 + [3] * 2 + [-1] * 3
    rounds = [Round((0,), (), 9.5, 10, 10, (1, 2, 19), (0.5, 0.5, 0.5), (0.1, 0.05, 0.05))]
    labels = {0: True, 1: True, 2: False, 10: True, 15: True, 16: None, 19: True}
    drawn, undrawn, empty, full = estimate_groups_alone(groups, Ledger(20, rounds, labels))
    # The draws estimate (1 + 9)/10 and 1/10, and the second, half as likely, weighs twice as much.
    assert (drawn.size, drawn.labelled, drawn.ok, drawn.draws) == (10, 3, 2, 2)
    assert (drawn.estimate.precision, drawn.estimate.low, drawn.estimate.high) == pytest.approx(
        (0.4, 0.2, 0.9)
    )
    assert (undrawn.labelled, undrawn.estimate) == (1, None)
    assert (empty.size, empty.estimate) == (0, None)
    assert (full.estimate.low, full.estimate.high) == (0.5, 0.5)


def test_bad_groups_are_refused():
    with pytest.raises(InputError, match="whole number"):
        estimate_groups([0.5, 1.0], Ledger(2))


def test_only_nok_labels_have_reasons():
    shares = estimate_shares(
        Ledger(4, [], {0: False, 1: True, 2: None, 3: False}), {0: "span", 1: "value", 2: "value"}
    )
    assert {reason: (share.low, share.high) for reason, share in shares.items()} == {"span": (0.25, 0.25)}


@pytest.mark.parametrize("name", WORLDS)
def test_subgroups_add_up_to_the_whole_and_reasons_to_its_errors(name):
    world, groups = WORLDS[name], np.arange(3000) % 7 // 2 % 3
    for seed in range(10):
        ledger = play(world.truth, world.stubborn(seed), 7)
        whole, parts = estimate_precision(ledger).precision, estimate_groups(groups, ledger)
        assert sum(one.size * one.estimate.precision for one in parts) / 3000 == pytest.approx(whole)
        assert all(one.estimate.low <= one.estimate.precision <= one.estimate.high for one in parts)
        shares = estimate_shares(ledger, {index: "ab"[index % 2] for index in ledger.labels})
        assert sum(one.precision for one in shares.values()) == pytest.approx(1 - whole)


def test_a_group_without_a_draw_is_taken_to_be_like_the_rest():
    world = WORLDS["good"]
    ledger = play(world.truth, world.stubborn(0), 7)
    groups = np.zeros(3000, dtype=int)
    groups[np.setdiff1d(np.arange(300), ledger.drawn())] = 1
    drawn, undrawn = estimate_groups(groups, ledger)
    assert undrawn.estimate is None
    assert drawn.estimate.precision == pytest.approx(estimate_precision(ledger).precision, abs=0.002)


@pytest.mark.parametrize("name", ["useless", "misleading", "hidden"])
def test_coverage_of_groups_and_reasons(name):
    world = WORLDS[name]
    groups = np.digitize(world.belief, [0.5, 0.999])
    reason = np.where(world.belief > 0.999, "sure", np.where(np.arange(3000) % 5, "common", "rare"))
    held = {key: [] for key in (0, 1, 2, "sure", "common", "rare")}
    for seed in range(200):
        ledger = play(world.truth, world.stubborn(seed), 15)
        for number, group in enumerate(estimate_groups(groups, ledger)):
            if group.estimate:
                actual = world.truth[groups == number].mean()
                held[number].append(group.estimate.low <= actual <= group.estimate.high)
        for key, share in estimate_shares(ledger, {i: reason[i] for i in ledger.labels}).items():
            held[key].append(share.low <= np.mean(~world.truth & (reason == key)) <= share.high)
    assert min(np.mean(hits) for hits in held.values() if len(hits) > 100) >= 0.91


def test_a_reason_never_reaches_past_all_errors_and_a_group_ends_at_whole_matches():
    world = WORLDS["good"]
    for seed in range(10):
        ledger = play(world.truth, world.stubborn(seed), 3)
        shares = estimate_shares(ledger, dict.fromkeys(ledger.labels, "the only one"))
        assert all(one.high <= 1 - estimate_precision(ledger).low + 1e-12 for one in shares.values())
        for one in estimate_groups(np.arange(3000) // 8, ledger):
            if found := one.estimate:
                ends = [8 * end for end in (found.low, found.high) if end != found.precision]
                assert ends == pytest.approx(np.round(ends))
