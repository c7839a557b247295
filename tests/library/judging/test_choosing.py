"""Which units a judge reads, and what the others get."""

import re

import numpy as np
import pytest

from pattern_examiner import Audit, Document, Features, InputError, RecallAudit
from pattern_examiner.judging import Judge, JudgeError, judge_matches, judge_passages
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.recall import cut_passages
from tests.examples import numbered
from tests.judges import MockJudge, excerpt_in, says

VECTORS = np.random.default_rng(0).normal(size=(600, 3))
TRUTH, MATCHES, FEATURES = VECTORS[:, 0] > -0.5, numbered(600), Features.from_vectors(VECTORS)


def by_truth(request):
    return says(0.99 if TRUTH[int(re.search(r"\d+", excerpt_in(request))[0])] else 0.01)


def test_with_a_limit_the_doubtful_are_judged_and_the_rest_learnt_and_a_higher_one_pays_for_what_it_adds():
    cache = {}
    with MockJudge(by_truth) as mock, Judge(mock.url, "m") as judge:
        first, more = (
            judge_matches(judge, MATCHES, "A number.", limit=limit, features=FEATURES, cache=cache)
            for limit in (90, 130)
        )
        assert judge_matches(judge, MATCHES, "Another guideline.", limit=5, cache=cache).calls == 5
    assert (first.calls, more.calls, more.judged.sum(), len(mock.requests)) == (90, 40, 130, 135)
    assert np.mean((more.scores > 0.5) == TRUTH) > 0.95
    distance = abs(VECTORS[:, 0] + 0.5)
    assert distance[more.judged].mean() < 0.75 * distance.mean()


def test_copies_cost_one_call_and_come_first_and_without_features_the_rest_has_no_value():
    with MockJudge(by_truth) as mock, Judge(mock.url, "m") as judge:
        found = judge_matches(judge, MATCHES[:50] + MATCHES[50:51] * 500, "A number.", limit=3)
    assert (len(mock.requests), found.judged.sum(), np.isnan(found.scores).sum()) == (3, 502, 48)


def test_after_a_failure_nothing_more_is_sent_and_no_answer_is_lost():
    cache = {}
    with MockJudge() as mock, Judge(mock.url, "m", parallel=1) as judge:
        mock.reply = lambda request: by_truth(request) if len(mock.requests) != 21 else (401, {})
        with pytest.raises(JudgeError):
            judge_matches(judge, MATCHES[:50], "A number.", cache=cache)
        assert len(mock.requests) == 21
        assert judge_matches(judge, MATCHES[:50], "A number.", cache=cache).calls == 30


@pytest.mark.parametrize(
    ("guideline", "options", "message"),
    [
        (" ", {}, "guideline"),
        ("A number.", {"limit": 0}, "at least 1"),
        ("A number.", {"features": FEATURES}, "600"),
    ],
)
def test_bad_input_sends_nothing(guideline, options, message):
    with MockJudge() as mock, Judge(mock.url, "m") as judge, pytest.raises(InputError, match=message):
        judge_matches(judge, MATCHES[:5], guideline, **options)
    assert mock.requests == []


def test_passages_are_judged_with_their_matches_marked_and_steer_a_recall_audit(tmp_path):
    lines = [
        "She took {} mg in the morning.",
        "He was given {} grams at night.",
        *["Seen in room {} by the nurse."] * 4,
    ]
    notes = [Document(f"n{at}", lines[at % 6].format(at)) for at in range(360)]
    matches, missed = list(find_matches(notes, r"\d+ mg")), np.arange(360) % 6 == 1

    with (
        MockJudge(lambda request: says(0.9 if "grams" in excerpt_in(request) else 0.05)) as mock,
        Judge(mock.url, "m") as judge,
    ):
        judge_passages(judge, notes[:2], matches[:1], "A dose.")
        assert set(map(excerpt_in, mock.requests)) == {"She took [[0 mg]] in the morning.", notes[1].text}
        found = judge_passages(judge, notes, matches, "A dose.", limit=100)
    assert (len(found.scores), found.calls) == (len(cut_passages(notes)), 100)
    assert found.scores[missed].min() > found.scores[~missed].max()

    audit = Audit(Features.blank(len(matches)))
    plain = RecallAudit(notes, matches, audit)
    recall = RecallAudit(notes, matches, audit, preparation=plain.preparation, hints={"judge": found.scores})
    plain.draw()
    recall.draw()
    assert plain.ledger.rounds[0].guesses != recall.ledger.rounds[0].guesses
    for _ in range(8):
        for passage in recall.draw():
            recall.mark(passage, [one.span() for one in re.finditer(r"\d+ grams", passage.text)])
    assert recall.estimate().missed.value == pytest.approx(60, abs=15)
    recall.save(tmp_path / "recall")
    hint = RecallAudit.load(tmp_path / "recall").estimate_hints()["judge"]
    assert (hint.given, hint.auc.value) == (360, 1)
