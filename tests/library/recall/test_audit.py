"""A recall audit from notes to figures, on generated notes."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

import pattern_examiner as pe
from benchmarks.recall import generated
from pattern_examiner.embedding import WordVectors
from pattern_examiner.estimation import CountFrame, Goal, Interval, Ledger, Sample
from pattern_examiner.recall import (
    Passage,
    Preparation,
    estimate_recall,
    estimate_recall_groups,
    guess_misses,
    prepare,
)

DOCUMENTS, MATCHES, MISSES = generated(150, 10)
DRUGS = {document.id: missed for document, missed in zip(DOCUMENTS, MISSES, strict=True)}
# The first word of every third note: nothing about it is like a match.
UNLIKE = {one.id: [(0, one.text.index(" "))] * (at % 3 == 0) for at, one in enumerate(DOCUMENTS)}
# The third word of every other note, which no model can learn.
SCATTERED = {
    one.id: [re.match(r"\S+ \S+ (\S+)", one.text).span(1)] * (at % 2) for at, one in enumerate(DOCUMENTS)
}
NONE = {one.id: [] for one in DOCUMENTS}
WORDS = WordVectors(words=["on", "mg"], vectors=np.eye(2, dtype=np.float32))


def precision_audit(count):
    """Every match has the label OK."""
    same = np.ones((1, 2), np.float32)
    audit = pe.Audit(pe.Features(np.zeros(count, np.int32), same, {"same": same}, np.ones(1, bool)))
    for index in range(count):
        audit.label(index, True)
    return audit


@pytest.fixture(scope="module")
def preparation():
    return prepare(DOCUMENTS, MATCHES, words=WORDS)


@pytest.fixture
def start(preparation):
    audit = precision_audit(len(MATCHES))
    return lambda seed=0, **goal: pe.RecallAudit(
        DOCUMENTS, MATCHES, audit, seed, preparation=preparation, **goal
    )


def read(recall, truth, rounds):
    for _ in range(rounds):
        for passage in recall.draw():
            recall.mark(
                passage, [one for one in truth[passage.document_id] if passage.start <= one[0] < passage.end]
            )
    return recall


def small(*texts, spans=((3, 10),), **options):
    """The matches lie in the first note."""
    documents = [pe.Document(f"n{at}", text) for at, text in enumerate(texts)]
    matches = [pe.Match(f"m{start}", "n0", texts[0], start, end) for start, end in spans]
    return pe.RecallAudit(documents, matches, precision_audit(len(matches)), **{"words": WORDS} | options)


@pytest.mark.parametrize(
    ("truth", "rounds"),
    [(DRUGS, 6), (UNLIKE, 6), (SCATTERED, 6), (NONE, 2)],
    ids=["like the matches", "unlike them", "like nothing", "none"],
)
def test_the_interval_holds_while_the_model_learns(start, truth, rounds):
    missed = sum(map(len, truth.values()))
    estimates = [read(start(seed), truth, rounds).estimate() for seed in range(40)]
    assert sum(one.missed.low <= missed <= one.missed.high for one in estimates) >= 37
    recall = len(MATCHES) / (len(MATCHES) + missed)
    assert sum(one.recall.low <= recall <= one.recall.high for one in estimates) >= 37
    assert np.mean([one.missed.value for one in estimates]) == pytest.approx(missed, rel=0.35)


def test_the_guesses_do_not_depend_on_how_the_tokens_are_cut_into_blocks(preparation, monkeypatch):
    whole = guess_misses(preparation, {0: []})
    monkeypatch.setattr("pattern_examiner.recall.regression._BLOCK", 7)
    assert guess_misses(preparation, {0: []}) == pytest.approx(whole, rel=1e-4)


def share_of_guesses_at_misses(preparation, truth, marks):
    passages, guesses = preparation.passages, guess_misses(preparation, marks)
    holds = np.array(
        [
            any(start <= one[0] < end for one in truth[f"n{note}"])
            for note, start, end in zip(passages.note, passages.start, passages.end, strict=True)
        ]
    )
    guesses[list(marks)] = 0
    return guesses[holds].sum() / guesses.sum()


def test_the_matches_alone_point_to_misses_like_them(preparation):
    assert share_of_guesses_at_misses(preparation, DRUGS, {}) > 0.3  # they lie in 1 passage of 40


def test_the_marks_teach_misses_unlike_the_matches(preparation, start):
    before = share_of_guesses_at_misses(preparation, UNLIKE, {})
    assert share_of_guesses_at_misses(preparation, UNLIKE, read(start(), UNLIKE, 30).marks) > 2 * before


def test_a_seed_repeats_the_draws_and_an_unanswered_passage_comes_again(start):
    one, same, other = (read(start(seed), DRUGS, 2) for seed in (0, 0, 1))
    assert one.draw() == one.draw() == same.draw() != other.draw()


def test_the_ledgers_alone_give_the_figures(start):
    recall = read(start(bar=0.5), DRUGS, 3)
    assert estimate_recall(recall.ledger, recall.audit.ledger, recall.goal) == recall.estimate()


def test_there_is_no_figure_until_both_audits_have_an_answer(start):
    recall = start(bar=0.5)
    assert (math.isnan(recall.estimate().recall.value), recall.estimate().recall.low) == (True, 0)
    assert "No estimate yet" in pe.show(recall)._repr_html_()
    recall.audit.labels.clear()
    estimate = read(recall, DRUGS, 2).estimate()
    assert (math.isnan(estimate.f1.value), estimate.limited_by, estimate.done) == (True, "matches", False)
    assert all(math.isnan(one.recall.value) for one in recall.estimate_groups("ward"))


def test_a_correction_gives_the_figures_of_the_right_answer(start):
    right, wrong = read(start(), DRUGS, 1), start()
    for passage in wrong.draw():
        wrong.mark(passage, [(passage.start, passage.start + 1)])
    assert wrong.estimate() != right.estimate()
    for unit, spans in right.marks.items():
        wrong.mark(wrong.passage(unit), spans)
    assert wrong.estimate() == right.estimate()


def test_gold_notes_are_known_and_never_drawn(start):
    recall = start()
    for document in DOCUMENTS[:100]:
        found = [(one.start, one.end) for one in MATCHES if one.document_id == document.id]
        recall.add_gold(document, found + DRUGS[document.id])
    assert (recall.estimate().marked, recall.estimate().draws) == (sum(map(len, MISSES[:100])), 0)
    assert {one.document_id for one in recall.draw()} <= {one.id for one in DOCUMENTS[100:]}
    missed = read(recall, DRUGS, 5).estimate().missed
    assert sum(map(len, MISSES[:100])) <= missed.low <= sum(map(len, MISSES)) <= missed.high


def test_subgroups_add_up(start):
    recall = read(start(), DRUGS, 5)
    groups = recall.estimate_groups("ward")
    assert [one.name for one in groups] == ["east", "west"]
    assert sum(one.missed.value for one in groups) == pytest.approx(recall.estimate().missed.value)
    with pytest.raises(pe.InputError, match="metadata has: ward"):
        recall.estimate_groups("year")


def test_misses_are_grouped_by_wording_and_ranked_by_their_cost():
    text = "On aspirin. Then 5 mg/day, 10 mg/day and 2.5 mg/day, with insulin or Insulins, and salt."
    recall = small(text, "No drugs.")
    missed = ["5 mg/day", "10 mg/day", "2.5 mg/day", "insulin", "Insulins", "salt"]
    recall.add_gold(recall.documents[0], [(text.index(one), text.index(one) + len(one)) for one in missed])
    recall.add_gold(recall.documents[1], [])
    groups = recall.group_misses()
    assert [(one.name, one.marked) for one in groups] == [
        ("# mg/day", 3),
        ("insulin, insulins", 2),
        ("other wordings", 1),
    ]
    assert [one.recall_cost.value for one in groups] == pytest.approx([3 / 7, 2 / 7, 1 / 7])
    assert pe.to_frame(recall)["miss"].tolist() == missed
    assert "0.143" in pe.show(recall)._repr_html_()


def test_the_costs_of_the_groups_of_misses_add_up_to_what_the_recall_lacks(start):
    recall = read(start(), DRUGS, 8)
    assert sum(one.recall_cost.value for one in recall.group_misses()) == pytest.approx(
        1 - recall.estimate().recall.value
    )
    assert start().group_misses() == []


def test_a_saved_preparation_gives_the_same_guesses(preparation, tmp_path):
    preparation.save(tmp_path)
    assert np.array_equal(
        guess_misses(Preparation.load(tmp_path), {0: []}), guess_misses(preparation, {0: []})
    )


@pytest.mark.parametrize(
    ("texts", "spans"),
    [
        (["On aspirin"], [(0, 10)]),
        (["On   aspirin ", "", "x"], [(3, 4), (13, 13)]),
        (["On aspirin\x1c", "õ\ud800"], [(3, 10)]),
    ],
    ids=["all is matched", "matches without a token", "odd characters"],
)
def test_a_tiny_corpus_is_read_to_the_end(texts, spans):
    recall = small(*texts, spans=spans, whole=True)
    while passages := recall.draw():
        for passage in passages:
            recall.mark(passage, [])
    estimate = recall.estimate()
    assert (estimate.done, estimate.recall.low, estimate.missed.high) == (True, 1, 0)


def test_a_rule_without_matches_has_a_number_missed_and_a_recall_of_0():
    prepared, marks = prepare(DOCUMENTS, [], words=WORDS), {}
    passages = prepared.passages
    sample = Sample(CountFrame(np.arange(len(passages))), 0)
    assert estimate_recall(sample.ledger, Ledger(0), Goal(bar=0.5)).verdict == "undecided"
    for _ in range(15):
        sample.frame = replace(sample.frame, expected=guess_misses(prepared, marks))
        for unit in sample.draw():
            spans = UNLIKE[f"n{passages.note[unit]}"]
            marks[unit] = [one for one in spans if passages.start[unit] <= one[0] < passages.end[unit]]
            sample.labels[unit] = len(marks[unit])
    estimate = estimate_recall(sample.ledger, Ledger(0), Goal(bar=0.5))
    assert 0 < estimate.missed.low <= sum(map(len, UNLIKE.values())) <= estimate.missed.high
    assert estimate.recall == estimate.f1 == estimate.found == Interval(0, 0, 0)
    assert (estimate.verdict, estimate.limited_by) == ("fail", "passages")
    groups = estimate_recall_groups(sample.ledger, Ledger(0), ["a", "b"], passages.note % 2, np.zeros(0, int))
    assert [one.recall for one in groups] == [estimate.recall] * 2


def test_the_two_audits_draw_apart_with_one_seed(start):
    recall = start(0)
    recall.audit.labels.clear()
    recall.draw(), recall.audit.draw()
    assert np.corrcoef(recall.ledger.drawn(), recall.audit.ledger.drawn())[0, 1] < 0.9


def test_word_vectors_are_trained_unless_they_are_given():
    assert small("On aspirin.", "No drugs.", words=None).preparation.vectors.shape[1] == 100


def test_a_corpus_of_matched_notes_is_refused_unless_it_is_whole():
    with pytest.raises(pe.InputError, match="Every note holds a match") as error:
        small("On aspirin.", " ")
    assert error.value.option == "whole"
    assert len(small("On aspirin.", whole=True).draw()) == 1


@pytest.mark.parametrize(
    ("documents", "matches", "message"),
    [
        (DOCUMENTS[100:], MATCHES, "is missing from the corpus"),
        ([replace(one, text=one.text + " ") for one in DOCUMENTS], MATCHES, "has another text"),
        (DOCUMENTS + DOCUMENTS[:1], MATCHES, "Two of the notes have the id 'n0'"),
        (DOCUMENTS, [replace(MATCHES[0], end=10**6), *MATCHES[1:]], "not in its note"),
        (DOCUMENTS, MATCHES[1:], "The precision audit is of"),
        (DOCUMENTS, [], "no matches"),
        (DOCUMENTS[::-1], MATCHES, "made for other notes"),
    ],
)
def test_notes_and_matches_that_do_not_belong_together_are_refused(documents, matches, message, preparation):
    with pytest.raises(pe.InputError, match=message):
        pe.RecallAudit(documents, matches, precision_audit(len(MATCHES)), preparation=preparation)


TWO = "On aspirin and on insulin at home. Then she was sent home on warfarin."


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(18, 25), (61, 69)], "starts outside its passage"),
        ([(0, 4)], "overlaps the rule's match at 3–10"),
        ([(18, 25), (18, 25)], "Mark each mention once"),
        ([(18, 18)], "is empty"),
        ([(18, 999)], "not in note"),
        ([(18.0, 25)], "whole numbers"),
        ((18, 25), "pairs"),
        (None, "pairs"),
    ],
)
def test_a_bad_mark_is_refused_and_the_earlier_answer_stands(spans, message):
    recall = small(TWO, "No drugs.")
    recall.mark(recall.passage(0), [(29, 39)])  # it may end in the next passage
    with pytest.raises(pe.InputError, match=message):
        recall.mark(recall.passage(0), spans)
    assert (recall.marks, recall.ledger.labels) == ({0: ((29, 39),)}, {0: 1})


def test_a_stray_passage_or_bad_gold_is_refused_and_nothing_is_kept():
    recall = small(TWO, "No drugs.")
    with pytest.raises(pe.InputError, match="is no passage"):
        recall.mark(Passage("n0", 0, 5), [])
    with pytest.raises(pe.InputError, match="not in this audit's corpus"):
        recall.add_gold(pe.Document("n9", TWO), [])
    with pytest.raises(pe.InputError, match="another text"):
        recall.add_gold(pe.Document("n0", " " + TWO), [])
    with pytest.raises(pe.InputError, match="overlap"):
        recall.add_gold(pe.Document("n0", TWO), [(18, 25), (58, 69), (61, 69)])
    assert recall.marks == {}


@pytest.mark.parametrize("goal", [{"width": 0.25}, {"bar": 0.4}, {"bar": 0.95}])
def test_following_limited_by_reaches_the_goal_before_all_is_read(start, goal):
    recall = start(**goal)
    recall.audit.labels.clear()
    while not (result := recall.estimate()).done:
        if result.limited_by == "matches":
            for index in recall.audit.draw():
                recall.audit.label(index, index % 10 > 0)
        else:
            read(recall, DRUGS, 3)
    assert result.read < len(recall.preparation.passages) / 2
    assert result.verdict == {0.4: "pass", 0.95: "fail", None: "undecided"}[goal.get("bar")]
