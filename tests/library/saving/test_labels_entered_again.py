"""Yesterday's labels in a fresh audit."""

from math import isnan

import numpy as np
import pytest

import pattern_examiner as pe
from tests.library.saving import examples
from tests.library.saving.examples import FEATURES, TRUTH, answer, outcome


def entered(audit, labels):
    for index, ok in sorted(labels.items()):
        audit.label(index, ok)
    return audit


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [7, 30, 64])
@pytest.mark.parametrize("has_drawn", [False, True])
def test_the_same_seed_gives_yesterdays_estimate_and_goes_on_as_yesterday(count, has_drawn):
    yesterday, today = answer(examples.audit(), count), examples.audit()
    if has_drawn:
        today.draw()
    assert entered(today, yesterday.labels).estimate() == yesterday.estimate()
    assert (answer(today, 15).estimate(), today.rounds) == (
        answer(yesterday, 15).estimate(),
        yesterday.rounds,
    )


def test_a_draw_whose_label_was_left_out_is_asked_for_again():
    yesterday = answer(pe.Audit(FEATURES), 50)
    left_out = yesterday.rounds[2].units[4]
    today = entered(pe.Audit(FEATURES), {n: ok for n, ok in yesterday.labels.items() if n != left_out})
    with pytest.warns(pe.InputWarning, match="count as known values"):
        assert today.estimate().unanswered == 1
    assert today.draw() == [left_out]
    today.label(left_out, yesterday.labels[left_out])
    assert today.estimate() == yesterday.estimate()


@pytest.mark.parametrize("chosen", ["another seed", "the wrong ones", "the right ones"])
def test_labels_that_this_seed_did_not_draw_give_no_estimate_and_say_why(chosen):
    if chosen == "another seed":
        labels = answer(pe.Audit(FEATURES, 99), 60).labels
    else:
        labels = {n: ok for n, ok in enumerate(TRUTH) if ok == (chosen == "the right ones")}
    for seed in range(20):
        today = entered(pe.Audit(FEATURES, seed), labels)
        with pytest.warns(
            pe.InputWarning, match=r"none of the \d+ labels answers a random draw.*Audit\.load"
        ):
            assert isnan(today.estimate().precision)
    assert "known values" in pe.show(today)._repr_html_()
    assert answer(today, 10).estimate().draws >= 10
    assert not today.why_no_estimate()


def test_new_draws_do_not_land_beside_labels_that_the_same_seed_drew():
    features = pe.Features.from_vectors(np.ones((20_000, 1)))
    yesterday = entered(pe.Audit(features), {0: True})
    first = yesterday.draw()
    today = entered(pe.Audit(features), dict.fromkeys([0, *first], True))
    assert np.median(np.abs(np.subtract.outer(today.draw(), first)).min(axis=1)) > 100


def test_a_recall_audit_and_a_frame_see_the_draws_too():
    yesterday = answer(examples.recall(), 10)
    assert pe.to_frame(entered(pe.Audit(FEATURES), yesterday.audit.labels))["drawn"].sum() >= 15
    before, yesterday.audit = outcome(yesterday), entered(pe.Audit(FEATURES), yesterday.audit.labels)
    assert outcome(yesterday) == before
