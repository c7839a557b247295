from dataclasses import replace
from math import isnan

import numpy as np
import pytest

import pattern_examiner as pe
from benchmarks.study import long_records
from pattern_examiner.study import FIGURES, Prices

pytestmark = pytest.mark.usefixtures("_without_models")


def study_of(world, *arguments, **options):
    return pe.Study(world.documents, {"rule": world.matches}, *arguments, **options)


def test_a_study_without_a_budget_ends_with_every_figure_exact(world):
    result = world.run(study_of(world, FIGURES)).estimate()["rule"]
    assert result.done
    for figure, truth in world.truth().items():
        assert (result[figure].low, result[figure].value, result[figure].high) == pytest.approx([truth] * 3)
    assert (result.flow.records, result.flow.matches) == ({"note": 180, "patient": 60}, len(world.matches))


def test_whole_studies_cover_the_truth_and_are_not_biased():
    world = long_records(200, notes=3, sentences=2, positive=0.4)
    truth = np.array([world.truth()[figure] for figure in FIGURES])
    results = [
        world.run(study_of(world, FIGURES, seed, answers=300)).estimate()["rule"] for seed in range(30)
    ]
    value, low, high = np.array([[(one.value, one.low, one.high) for one in r.values()] for r in results]).T
    assert ((truth >= low.T) & (truth <= high.T)).mean() >= 0.94
    assert (abs(value.mean(axis=1) - truth) < 3 * value.std(axis=1) / 30**0.5 + 0.01).all()
    assert (high - low).mean() < 0.4


def test_a_rule_stops_at_its_goal_and_the_others_go_on(world):
    goals = {"easy": pe.RuleGoal(bar=0.1), "hard": pe.RuleGoal(width=0.15)}
    study = world.run(
        pe.Study(world.documents, dict.fromkeys(goals, world.matches), ["precision"], goals=goals)
    )
    easy, hard = study.estimate().values()
    assert (easy.verdict, easy.done, hard.done, list(hard)) == ("pass", True, True, ["precision"])
    assert easy.flow.labelled < hard.flow.labelled < len(world.matches)
    assert hard["precision"].high - hard["precision"].low <= 0.15
    assert [fault[:2] for fault in study.fix_first()] == [
        ("hard", "wrong matches"),
        ("easy", "wrong matches"),
    ]


@pytest.mark.parametrize("figure", FIGURES)
def test_any_figure_gets_a_verdict(world, figure):
    truth = world.truth()[figure]
    for bar, verdict in ((truth / 2, "pass"), ((truth + 1) / 2, "fail")):
        study = world.run(study_of(world, [figure], goals=pe.RuleGoal(bar=bar, figure=figure)))
        assert study.estimate()["rule"].verdict == verdict


@pytest.mark.filterwarnings("ignore:A budget")
def test_a_rule_just_below_its_bar_seldom_passes_however_often_one_looks():
    world = long_records(200, notes=2, sentences=1, positive=0.4)
    goal = pe.RuleGoal(bar=world.truth()["patient_ppv"] + 0.001, figure="patient_ppv")
    studies = (study_of(world, ["patient_ppv"], seed, goals=goal, answers=100) for seed in range(20))
    assert sum(world.run(one).estimate()["rule"].verdict == "pass" for one in studies) <= 1


def test_the_promise_says_what_the_verdicts_mean_together():
    world = long_records(600, notes=3, sentences=1, positive=0.4)
    rules, goal = dict.fromkeys("abcd", world.matches), pe.RuleGoal(bar=0.2)
    apart, joint = (
        pe.Study(world.documents, rules, ["precision"], goals=goal, joint=j) for j in (False, True)
    )
    assert "at most 0.2 of them" in apart.promise
    assert "any of the 4 verdicts" in joint.promise
    assert sum(world.run(apart).minutes().values()) < sum(world.run(joint).minutes().values())
    assert {one.verdict for one in joint.estimate().values()} == {"pass"}


def test_matches_come_first_and_a_passage_is_read_once_for_all_rules(world):
    study, seen = pe.Study(world.documents, dict.fromkeys("ab", world.matches), answers=100), []
    while items := study.draw():
        seen += items
        for item in items:
            world.answer(study, item)
    assert len(set(seen)) == len(seen) == 100
    assert list(dict.fromkeys(item.rules for item in seen)) == [("a",), ("b",), ("a", "b")]


def test_a_budget_in_minutes_goes_by_the_measured_seconds(world):
    study = world.run(study_of(world, ["precision"], minutes=5, prices=Prices(match=2)))
    assert 5 <= study.minutes()["rule"] < 5.5
    assert 7 < study.prices.match < 10


def test_the_forecast_is_roughly_right_and_narrows_with_the_budget():
    world = long_records(400, notes=3, sentences=2, positive=0.4)
    small, large = (study_of(world, answers=answers) for answers in (200, 800))
    widths, result = small.forecast().widths["rule"], world.run(small).estimate()["rule"]
    for figure, width in widths.items():
        assert large.forecast().widths["rule"][figure] < width
        assert 0.5 < width / (result[figure].high - result[figure].low) < 2


def test_a_budget_that_is_too_small_says_so(world):
    with pytest.raises(pe.InputError, match="too small to give each rule a first estimate"):
        study_of(world, minutes=1)
    with pytest.warns(pe.InputWarning, match="probably too small for the goals of rule"):
        study_of(world, minutes=5, goals=pe.RuleGoal(width=0.05, figure="recall"))


def test_a_rule_without_matches_still_gets_a_recall(world):
    with pytest.warns(pe.InputWarning, match="'none' has no matches"):
        study = pe.Study(world.documents, {"none": []}, FIGURES, answers=150)
    result = world.run(study).estimate()["none"]
    assert isnan(result["precision"].value)
    assert result["recall"].high == result["patient_sensitivity"].high == 0 < result.totals["missed"].low


def test_attributes_are_judged_among_the_ok_matches(world):
    matches = [
        replace(match, extracted={"dose": str(n)}, metadata={"negated": "True" if n % 2 else "False"})
        for n, match in enumerate(world.matches)
    ]
    truth = np.mean([n % 3 > 0 for n, ok in enumerate(world.ok) if ok])
    study = pe.Study(world.documents, {"rule": matches}, ["precision"], attributes=["dose", "negated"])
    while items := study.draw():
        for item in items:
            assert item.attributes["dose"] == str(item.match)
            n, wrong = item.match, {} if item.match % 3 else {"dose": "x"}
            study.label(item, world.ok[n], {"negated": "no", **wrong} if world.ok[n] else None)
        dose, negated = study.estimate_attributes()["rule"].values()
        assert dose.right.low <= truth <= dose.right.high
    assert (dose.right.low, dose.right.high, dose.table) == (truth, truth, None)
    assert negated.table["yes/no"].value == np.mean([n % 2 for n, ok in enumerate(world.ok) if ok])
    assert negated.table["no/no"] == negated.right
    with pytest.raises(pe.InputError, match="is yes or no"):
        study.label(item, True, {"negated": "perhaps"})
    with pytest.raises(pe.InputError, match="not among the attributes"):
        study.label(item, True, {"unit": "mg"})


def test_subgroups_by_year(world):
    study = world.run(study_of(world))
    groups = study.estimate_groups("date", by="year")["rule"]
    late = [ok for match, ok in zip(world.matches, world.ok, strict=True) if match.document_id.endswith("n1")]
    assert groups["2021"]["precision"].value == pytest.approx(np.mean(late))
    assert list(study.estimate_groups("date", by="month")["rule"]) == ["2020-03", "2021-03"]
    assert list(study_of(world, ["precision"]).estimate_groups("date", "year")["rule"]["2020"]) == [
        "precision"
    ]
    study.documents[0] = replace(study.documents[0], metadata={"date": "03/04/2020"})
    with pytest.raises(pe.InputError, match="note 'p0n0' is no date"):
        study.estimate_groups("date", by="year")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"figures": ["accuracy"]}, "no figure 'accuracy'"),
        ({"figures": ["patient_ppv"]}, "1 of the 180 notes have none, such as 'p0n0'"),
        ({"goals": {"other": pe.RuleGoal(bar=0.9)}}, "goal for 'other'"),
        ({"minutes": 60, "answers": 100}, "not both"),
        ({"attributes": ["unit"]}, "has the field 'unit'"),
    ],
)
def test_bad_input_is_named(world, options, message):
    documents = [replace(world.documents[0], patient_id=""), *world.documents[1:]]
    with pytest.raises(pe.InputError, match=message):
        pe.Study(documents, {"rule": world.matches}, **options)


def test_a_bad_answer_changes_nothing(world):
    study = pe.Study(world.documents, dict.fromkeys("ab", world.matches))
    while (item := study.draw()[0]).passage is None:
        world.answer(study, item)
    for spans in ({"a": []}, {"a": [], "b": [(0, 10_000)]}):
        with pytest.raises(pe.InputError):
            study.mark(item, spans)
    with pytest.raises(pe.InputError, match="with `mark`"):
        study.label(item, True)
    assert (study.draw()[0], study.rule("a").passages.labels) == (item, {})


def test_a_budget_that_is_left_goes_to_figures_that_say_next_to_nothing():
    world, goal = long_records(200, notes=6, sentences=6, positive=0.2), pe.RuleGoal(bar=0.05)
    stopped, went_on = (
        world.run(study_of(world, ["precision", "recall"], goals=goal, **budget)).estimate()["rule"]
        for budget in ({}, {"answers": 5000})
    )
    assert (
        stopped["recall"].high - stopped["recall"].low > 0.5 >= went_on["recall"].high - went_on["recall"].low
    )
    assert (went_on.verdict, went_on.done) == ("pass", True)
    assert went_on.flow.read < went_on.flow.passages / 2


def test_a_rules_hint_steers_its_draws_and_is_measured(world):
    known = world.run(study_of(world, ["precision"])).rule("rule").matches.labels
    hint = [known[index] for index in range(len(known))]
    study = world.run(study_of(world, ["precision"], answers=30, hints={"rule": {"llm": hint}}))
    last = study.rule("rule").matches.rounds[-1]
    assert [guess > 0.5 for guess in last.guesses] == [hint[unit] for unit in last.units]
    found = study.estimate_hints()["rule"]["llm"]
    assert (found.naive, found.agreement.value, found.auc.value) == pytest.approx((np.mean(hint), 1, 1))
    with pytest.raises(pe.InputError, match="no rule 'other'"):
        study_of(world, hints={"other": hint})
