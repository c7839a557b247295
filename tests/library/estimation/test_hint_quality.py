"""How good a hint proved."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.verdict import play
from pattern_examiner import Audit, Features, InputError, Match, read_hints
from pattern_examiner.estimation import Frame, Hint, Ledger, draw_rounds
from pattern_examiner.estimation.hints import estimate_hints
from pattern_examiner.recall.hints import weigh_hints

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(1500) < 0.7
FLATTERING = 1 / (1 + np.exp(-2 * RANDOM.normal(np.where(TRUTH, 2.0, 0.0))))
PATCHY = np.where(RANDOM.random(1500) < np.where(TRUTH, 0.3, 0.7), FLATTERING, np.nan)


def with_field(*values):
    return [Match(f"m{at}", "d", "text", 0, 4, metadata={"llm_says": one}) for at, one in enumerate(values)]


def test_a_field_holds_numbers_on_any_scale_words_and_blanks():
    given = ["0.25", "-3", "1,5", "85%", "1e-3", " Yes", "NOK", "false", "", "NA", "unsure", "nan"]
    hints = read_hints(with_field(*given), "LLM says")
    np.testing.assert_equal(hints, {"llm_says": np.r_[0.25, -3, 1.5, 0.85, 0.001, 1, 0, 0, [np.nan] * 4]})


@pytest.mark.parametrize("value", ["She has a cough.", "inf", "1e999", "1,000.5"])
def test_anything_else_is_refused_by_its_place_and_not_quoted(value):
    with pytest.raises(InputError, match="Match 'm1', field 'llm_says': a hint must be a number") as caught:
        read_hints(with_field("1", value), "llm_says")
    assert value not in str(caught.value)


def test_a_missing_field_and_a_hint_of_another_length_are_refused():
    with pytest.raises(InputError, match=r"no field 'score' for a hint\. They have: 'llm_says'"):
        read_hints(with_field("1"), "score")
    with pytest.raises(InputError, match="each of the 3 matches"):
        Audit(Features.blank(3), hints=[1, 0])


def test_the_figures_hold_though_the_hint_steered_the_draws():
    frame = Frame(np.arange(1500), Features.blank(1500), [Hint(FLATTERING)])
    hints = {"whole": FLATTERING, "patchy": PATCHY}
    ledgers = [
        play(
            TRUTH, lambda ledger, count, seed=seed: draw_rounds(ledger, frame, seed, None, count), 21, ahead=7
        )
        for seed in range(200)
    ]
    runs = [estimate_hints(hints, ledger) for ledger in ledgers]
    for name, scores in hints.items():
        own, truth = scores[~np.isnan(scores)], TRUTH[~np.isnan(scores)]
        assert (runs[0][name].given, runs[0][name].naive) == (len(own), np.mean(own >= 0.5))
        true = {
            "measured": truth.mean(),
            "agreement": np.mean((own >= 0.5) == truth),
            "auc": roc_auc_score(truth, own),
        }
        for figure, value in true.items():
            found = [getattr(run[name], figure) for run in runs]
            assert np.mean([one.low <= value <= one.high for one in found]) >= 0.92, (name, figure)
            assert np.mean([one.value for one in found]) == pytest.approx(value, abs=0.012), (name, figure)
    unweighted = [
        np.mean([(FLATTERING[at] >= 0.5) == ok for at, ok in one.labels.items()]) for one in ledgers
    ]
    assert np.mean(unweighted) < np.mean((FLATTERING >= 0.5) == TRUTH) - 0.03


def test_with_every_label_the_figures_are_exact_and_a_scale_without_a_threshold_has_only_an_auc():
    audit = Audit(
        Features.blank(4), hints={"llm": [1, 1, 1, 0], "rank": [-7, 20, 30, 40], "none": [np.nan] * 4}
    )
    for index, ok in enumerate([True, True, None, False]):
        audit.label(index, ok)
    llm, rank, none = audit.estimate_hints().values()
    assert (llm.naive, llm.measured.low, llm.agreement.high, llm.auc.value) == (0.75, 0.5, 0.75, 0.75)
    assert (rank.naive, rank.agreement, rank.auc.value, rank.auc.high) == (None, None, 0, 0)
    assert (none.given, none.naive, none.measured) == (0, None, None)


def test_labels_that_were_not_drawn_give_no_figure():
    [found] = estimate_hints(
        {"llm": FLATTERING}, Ledger(1500, (), dict(enumerate(TRUTH[:200].tolist())))
    ).values()
    assert (found.measured, found.agreement, found.auc) == (None, None, None)
    assert found.naive > 0.8


def test_the_marks_decide_what_a_hint_for_passages_weighs():
    misses = np.arange(2000) % 10 == 0
    expected, counts = np.full(2000, 0.1), dict(enumerate(misses[:400].astype(int).tolist()))

    def lift(says):
        guesses = weigh_hints(expected, [np.where(says, 0.9, 0.1)], counts)
        assert guesses.sum() == pytest.approx(200)
        return guesses[says].mean() / guesses[~says].mean()

    assert lift(misses) > 50
    assert lift(~misses) < 0.05
    assert 0.7 < lift(np.arange(2000) // 10 % 2 == 0) < 1.4
