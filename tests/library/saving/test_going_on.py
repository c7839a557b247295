"""After `load`, each kind goes on as if it had never stopped."""

import subprocess
import sys
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import pattern_examiner as pe
from pattern_examiner.comparison import Comparison
from pattern_examiner.saving import Notes
from pattern_examiner.study import index_words, learn_rule
from tests.library.saving import examples
from tests.library.saving.examples import FEATURES, MATCHES, NOTES, answer, outcome

NEXT_DAY = """
import sys
from tests.library.saving.examples import *
for kind in (pe.Audit, pe.RecallAudit, pe.Study, Comparison):
    loaded = kind.load(f"{sys.argv[1]}/{kind.KIND}")
    print(outcome(loaded))
    print(outcome(answer(loaded, 40)))
"""


def test_a_new_process_has_the_same_figures_and_makes_the_same_draws(tmp_path):
    unbroken = []
    for make in (examples.audit, examples.recall, examples.study, examples.comparison):
        one = answer(make(), 47)
        one.save(tmp_path / one.KIND)
        unbroken += [outcome(one), outcome(answer(one, 40))]
    command = [sys.executable, "-c", NEXT_DAY, tmp_path]
    loaded = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert loaded.stdout.splitlines() == unbroken, loaded.stderr


@pytest.mark.parametrize("is_large", [False, True])
def test_a_study_that_stops_again_and_again_fits_each_thing_once(tmp_path, monkeypatch, is_large):
    calls = []

    def counted(name, function):
        monkeypatch.setattr(
            f"pattern_examiner.study.study.{name}", lambda *a, **k: calls.append(name) or function(*a, **k)
        )

    pool = {"pool": 9000} if is_large else {}
    counted("learn_rule", partial(learn_rule, **pool))
    counted("embed", pe.embed)
    if is_large:
        counted("index_words", partial(index_words, **pool))
    unbroken = examples.study(answers=150)
    for _ in range(6):
        answer(unbroken, 24)
    once, broken = calls.copy(), examples.study(answers=150)
    calls.clear()
    for _ in range(6):
        broken.save(tmp_path)
        broken = answer(pe.Study.load(tmp_path), 24)
    assert outcome(broken) == outcome(unbroken)
    assert calls == once
    assert {"learn_rule", "embed"} <= set(once)
    assert not answer(broken, 6).draw()


def test_the_callers_later_changes_to_hints_do_not_part_the_saved_audit_from_the_live_one(tmp_path):
    scores = examples.SCORES.copy()
    audit = pe.Audit(FEATURES, hints=scores)
    audit.save(tmp_path)
    scores[:] = scores[::-1].copy()
    assert outcome(answer(pe.Audit.load(tmp_path), 25)) == outcome(answer(audit, 25))


@pytest.mark.parametrize("features", [None, FEATURES])
def test_a_comparison_may_have_empty_parts_and_no_features(tmp_path, features):
    comparison = answer(Comparison(MATCHES, MATCHES[:90], {}, features), 12)
    comparison.save(tmp_path)
    assert outcome(Comparison.load(tmp_path)) == outcome(comparison)


def test_a_recall_audit_takes_a_precision_audit_that_went_on_but_none_that_lacks_labels(tmp_path):
    recall = answer(examples.recall(), 10)
    recall.save(tmp_path)
    later = answer(recall.audit, 20)
    assert pe.RecallAudit.load(tmp_path, later).estimate() == recall.estimate()
    with pytest.raises(pe.InputError, match="lacks draws or labels"):
        pe.RecallAudit.load(tmp_path, answer(pe.Audit(FEATURES), 5))
    later.label(first := later.ledger.drawn()[0], not later.labels[first])
    with pytest.warns(pe.InputWarning, match=f"match {first}"):
        pe.RecallAudit.load(tmp_path, later)


def test_odd_text_keeps_its_offsets_and_is_stored_once(tmp_path):
    text = "a\r\n\u2028\x00" + chr(0xD83D) + chr(0xDE00) + "😀 pulse 72"
    note = pe.Document("n", text, "p", {"day": date(2020, 1, 2), "age": np.int64(7)})
    match = pe.Match("m", "n", text, np.int64(9), 14, {"rate": "72"})
    stray = replace(match, text="another pulse 80")
    Notes([note], {"a/b": [match, match], "stray": [stray, match]}).save(tmp_path)
    loaded = Notes.load(tmp_path)
    assert loaded.documents == [replace(note, metadata={"day": "2020-01-02", "age": 7})]
    assert loaded.matches == {"a/b": [match, match], "stray": [stray, match]}
    assert loaded.matches["a/b"][1].text is loaded.documents[0].text


def test_only_an_audit_is_saved_without_text(tmp_path):
    def holds_text(one):
        one.save(folder := tmp_path / one.KIND)
        return any(NOTES[0].text[:12].encode() in p.read_bytes() for p in folder.rglob("*") if p.is_file())

    audit = pe.Audit(pe.embed(MATCHES, "tfidf"))
    audit.check_matches(MATCHES)
    assert (holds_text(answer(audit, 12)), holds_text(examples.comparison())) == (False, True)
    assert outcome(answer(pe.Audit.load(audit.folder), 15)) == outcome(answer(audit, 15))
