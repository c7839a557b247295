import re
from collections import Counter

from pattern_examiner.demo import (
    PATTERN,
    RULE,
    demo_corpus,
    demo_matches,
    demo_mentions,
    demo_notes,
    demo_patients,
)
from pattern_examiner.demo.pipeline import ANTIHYPERTENSIVE, CHEST_PAIN, PULSE

NOTES = demo_notes()
MATCHES = demo_matches()


def test_the_rule_and_every_note_say_that_they_are_synthetic():
    assert "synthetic" in RULE
    assert all("synthetic" in note.text.splitlines()[0].lower() for note in NOTES)


def test_the_matches_are_those_of_the_standard_library():
    expected = [
        (note.id, *hit.span(), hit.groupdict()) for note in NOTES for hit in re.finditer(PATTERN, note.text)
    ]
    assert [(match.document_id, match.start, match.end, match.extracted) for match in MATCHES] == expected
    assert len({match.id for match in MATCHES}) == len(MATCHES)


def test_the_rule_is_loose_in_several_ways():
    errors = Counter(match.metadata["kind"] for match in MATCHES if match.metadata["ok"] == "false")
    assert 2700 < len(MATCHES) < 3300
    assert 0.25 < errors.total() / len(MATCHES) < 0.35
    assert len(errors) >= 6
    assert min(errors.values()) >= 30


def test_answers_fit_the_text():
    for match in MATCHES:
        before = re.split(r"\.\s", match.text[: match.start])[-1]
        if match.metadata["ok"] == "true":
            assert 60 < int(match.extracted["systolic"]) < 230
            assert int(match.extracted["diastolic"]) < int(match.extracted["systolic"])
            assert not re.search("Goal|Aim for|Family history|MMSE|pulmonary|valsartan", before)
        assert match.metadata["year"] in match.text
        assert match.metadata["department"] in match.text.lower()


def test_no_template_notation_is_left_and_notes_differ():
    assert not any(re.search(r"[{}|<>\[\]$]|  ", note.text) for note in NOTES)
    assert len({note.text for note in NOTES}) == len(NOTES)


def test_the_rule_misses_readings_whose_places_are_known():
    corpus, mentions = demo_corpus(), {(one.document_id, one.start, one.end): one for one in demo_mentions()}
    assert [note.text for note in corpus if re.search(PATTERN, note.text)] == [note.text for note in NOTES]
    assert all("synthetic" in note.text.splitlines()[0].lower() for note in corpus)
    found = [
        mentions.pop((one.document_id, one.start, one.end)) for one in MATCHES if one.metadata["ok"] == "true"
    ]
    assert 0.7 < len(found) / (len(found) + len(mentions)) < 0.8
    forms = {re.sub(r"\d+", "#", one.matched) for one in mentions.values()}
    assert forms == {"# over #", "#/#mmHg", "# systolic and # diastolic", "#\\#"}


def test_the_other_rules_have_known_faults_in_the_notes_of_patients():
    notes = demo_patients(300)

    def faults(rule):
        found, true = ({one.id: one for one in some} for some in (rule.matches(notes), rule.mentions(notes)))
        assert all((one.metadata["ok"] == "true") == (key in true) for key, one in found.items())
        wrong, missed = (
            {a[key].matched.split()[0] for key in a.keys() - b} for a, b in ((found, true), (true, found))
        )
        negated = {
            (found[key].metadata.get("negated"), true[key].metadata.get("negated"))
            for key in found.keys() & true
        }
        return wrong, missed, negated - {(None, None)}

    assert faults(ANTIHYPERTENSIVE) == ({"atorvastatin"}, {"doxazosin", "hydrochlorothiazide"}, set())
    assert faults(CHEST_PAIN) == ({"Chest"}, set(), {("yes", "yes"), ("no", "no"), ("no", "yes")})
    assert faults(PULSE) == (set(), {"heart"}, set())
    assert [note.text for note in notes] == [note.text for note in demo_corpus(300)]
    assert set(Counter(note.patient_id for note in notes).values()) == {1, 2, 3, 4, 5}


def test_the_seed_decides_the_notes():
    assert demo_notes(20) == NOTES[:20]
    assert demo_notes(20, seed=1) != NOTES[:20]
