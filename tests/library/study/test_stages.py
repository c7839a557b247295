"""The stateless stages, as a service calls them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter

import pattern_examiner as pe
from benchmarks.study import long_records
from pattern_examiner import study as stages
from pattern_examiner.estimation import Ledger, Round, check_ledger
from pattern_examiner.estimation.tally import tally
from pattern_examiner.study import Need, Plan, Rule

PLAN = Plan(["recall", "patient_ppv", "patient_sensitivity"])
WEIGHTS = dict.fromkeys(["found", "missed", "patient.found", "patient.missed"], 1.0)


def blank(world):
    layout = stages.lay_out(world.documents)
    notes = stages.notes_of(world.documents, world.matches)
    return layout, Rule(notes, Ledger(len(notes)), Ledger(len(layout.passages)))


def one_round(unit, size, joined=()):
    return Round(joined, (), 0, 0, size, (unit,), (0,), (1 / size,))


@pytest.fixture
def two_patients():
    """Each has four passages. The first has three matches."""
    documents = [pe.Document(name, "This is one sentence of the note. " * 4, name) for name in "ab"]
    return stages.lay_out(documents), Rule(np.zeros(3, int), Ledger(3), Ledger(8))


def test_a_flagged_record_shows_its_likeliest_match_first_and_stops_at_a_hit(two_patients):
    layout, rule = two_patients
    rule = replace(rule, ok=np.array([0.2, 0.5, 0.9]))
    rounds = stages.draw_matches(layout, "r", rule, PLAN, WEIGHTS, 0)
    first = rounds[0].units[0]
    rest = tuple(unit for unit in (2, 1, 0) if unit != first)

    def needs(labels, **changes):
        return stages.needs(layout, "r", replace(rule, matches=Ledger(3, rounds, labels), **changes), PLAN)

    assert needs({}) == needs({first: True}) == needs({first: False, rest[0]: True}) == []
    assert needs({first: False}) == [Need(rest)]
    wrong, opened = dict.fromkeys(range(3), False), {"patient": [0]}
    assert needs(wrong) == []
    assert needs(wrong, opened=opened, expected=np.arange(8.0)) == [Need((), (3, 2, 1, 0))]
    assert needs(wrong, opened=opened, passages=Ledger(8, (), {3: 1})) == []


def test_an_unflagged_record_counts_at_its_first_miss_only(two_patients):
    layout, rule = two_patients

    def after(labels):
        now = replace(rule, passages=Ledger(8, [one_round(5, 8)], labels), order=np.arange(8.0))
        return stages.gather(layout, "r", now, PLAN).records["patient"].missed.first, stages.needs(
            layout, "r", now, PLAN
        )

    assert after({5: 0}) == after({5: 1, 7: 2}) == ((False,), [])
    assert after({5: 1}) == ((None,), [Need((), (7, 6))])
    assert after({5: 1, 7: 0, 6: 0}) == ((True,), [])


def test_first_misses_are_unbiased_whatever_is_known(two_patients):
    layout, rule = two_patients
    truth = dict(enumerate([1, 0, 0, 0, 0, 2, 0, 1]))
    for known in ((), (4,), (5,)):
        unknown, scores = [unit for unit in truth if unit not in known], []
        for unit in unknown:
            now = replace(rule, passages=Ledger(8, [one_round(unit, len(unknown), known)], truth))
            missed = stages.gather(layout, "r", now, PLAN).records["patient"].missed
            scores.append(missed.known[0] + missed.first[0] * len(unknown))
        assert np.mean(scores) == 1


def test_draws_of_matches_are_unbiased_draws_of_their_records(world):
    layout, rule = blank(world)
    rule = replace(rule, ok=np.random.default_rng(0).random(len(world.ok)))
    rounds = stages.draw_matches(layout, "r", rule, PLAN, WEIGHTS, 0, 400)
    rule = replace(rule, matches=Ledger(len(world.ok), rounds, dict(enumerate(world.ok))))
    found = stages.gather(layout, "r", rule, PLAN).records["patient"].found
    for ledger in (rule.matches, found):
        check_ledger(ledger)
        scores = tally(ledger).scores().value
        assert scores.mean() == pytest.approx(
            np.mean(list(ledger.labels.values())), abs=3 * scores.std() / 4000**0.5
        )


def test_only_the_draws_that_were_reached_count_and_one_that_was_left_widens(world):
    layout, rule = blank(world)
    rounds = stages.draw_matches(layout, "r", rule, PLAN, WEIGHTS, 0, 4)
    drawn, shown = Ledger(0, rounds).drawn(), [*range(30, 40), *range(10)]
    labels = {drawn[place]: world.ok[drawn[place]] for place in shown}

    def evidence(labels):
        return stages.gather(
            layout, "r", replace(rule, matches=Ledger(len(world.ok), rounds, labels, shown)), PLAN
        )

    whole, left = evidence(labels), evidence({unit: ok for unit, ok in labels.items() if unit != drawn[30]})
    assert list(whole.records["patient"].found.shown) == shown
    one, other = (stages.estimate_rule("r", some, PLAN)["precision"] for some in (whole, left))
    assert other.high - other.low > one.high - one.low


def test_rules_share_picks_and_chances_and_deleted_notes_are_not_drawn(world):
    layout, rule = blank(world)
    layout = replace(layout, deleted=set(range(90)))
    rules = {"a": rule, "b": replace(rule, passages=Ledger(rule.passages.size, (), {300: 1}))}
    drawn = stages.draw_passages(layout, rules, PLAN, dict.fromkeys(rules, WEIGHTS), 0, 3)
    assert [(one.units, one.chances) for one in drawn["a"]] == [
        (one.units, one.chances) for one in drawn["b"]
    ]
    assert layout.passages.note[Ledger(0, drawn["a"]).drawn()].min() >= 90
    assert (
        rule.notes[Ledger(0, stages.draw_matches(layout, "a", rule, PLAN, WEIGHTS, 0, 3)).drawn()].min() >= 90
    )


def test_a_study_with_models_is_recomputed_from_its_evidence_as_json(world):
    study = world.run(pe.Study(world.documents, {"r": world.matches}, stages.FIGURES, answers=120))
    rule, adapter = study.rule("r"), TypeAdapter(stages.Evidence)
    assert np.ptp(rule.ok) + np.ptp(rule.expected) > 0
    stored = adapter.dump_json(
        stages.gather(study.layout, "r", replace(rule, ok=None, expected=None), study.plan)
    )
    assert (
        stages.estimate_rule("r", adapter.validate_python(json.loads(stored)), study.plan)
        == study.estimate()["r"]
    )


def test_in_a_large_corpus_word_rates_learn_from_the_marks():
    world = long_records(150, notes=3, sentences=2, positive=0.4)
    passages, words = stages.lay_out(world.documents).passages, stages.train_words(world.documents)
    index = stages.index_words(world.documents, passages, {"r": world.matches}, pool=20_000)
    model = stages.learn_rule(world.documents, passages, "r", world.matches, index, words, pool=20_000)
    spans = [
        [span for span in world.misses[world.documents[note].id] if start <= span[0] < end]
        for note, start, end in zip(passages.note, passages.start, passages.end, strict=True)
    ]
    half, missed = len(spans) // 2, np.array(list(map(bool, spans)))
    first, later = (
        stages.expect_misses("r", model, dict(enumerate(spans[:read])), index) for read in (0, half)
    )
    assert first.min() > 0
    assert later[half:][missed[half:]].mean() > 5 * later[half:][~missed[half:]].mean()
