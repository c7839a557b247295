import hashlib
import json
import re
import stat
from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import pytest

from pattern_examiner import Document, InputError
from pattern_examiner.suites import read_suite, reports, run_suite
from pattern_examiner.suites.sealing import Seal
from tests.library.suites.examples import FILLER, FIXED, NOTES, PATTERN, labelled, write_suite

WORDS = {word for note in NOTES for word in re.findall(r"\w+", f"{note.id} {note.text}".lower())}


def words_in(text):
    return set(re.findall(r"\w+", text.lower()))


def opened_by(candidates, suite):
    """The candidates that, taken as a note, have a name in the suite or open one of its cases."""
    suite, found = read_suite(suite), set()
    for seal in map(Seal, candidates):
        for case in suite.cases:
            try:
                seal.open_case(case.sealed)
            except ValueError:
                if seal.name != case.note:
                    continue
            found.add(seal.text)
    return found


def test_a_suite_holds_no_word_of_a_note_no_id_and_no_offset(suite, tmp_path):
    lines = [json.loads(line) for line in suite.read_text().splitlines()]

    assert words_in(suite.read_text()) & WORDS == {"1", "5"}  # the format's number, and the count of matches
    assert [value for line in lines for value in line.values() if not isinstance(value, str)] == [1, 5, True]
    assert {"aspirin", "75"} <= words_in(write_suite(tmp_path / "carrying", with_notes=True).read_text())


def test_trying_candidates_finds_no_match_no_id_and_no_short_note(suite):
    matches = [f"{amount} mg" for amount in range(200)] + [str(amount) for amount in range(200)]
    ids = [f"mrn-{number}" for number in range(4700, 4800)]
    candidates = [*matches, *ids, *(f"Takes {one}." for one in matches)]
    hashes = (
        hashlib.new(name, one.encode()).hexdigest()[:12]
        for name, one in product(("md5", "sha1", "sha256"), candidates)
    )

    assert NOTES[2].text in candidates
    assert opened_by(candidates, suite) == set()
    assert not any(one in suite.read_text() for one in hashes)
    assert opened_by([*candidates, NOTES[1].text], suite) == {NOTES[1].text}


def test_nothing_in_a_suite_follows_from_a_match_or_an_id_alone(tmp_path):
    """Whatever an attacker computes from those must be the same in both suites, and nothing is."""

    def tokens(name, notes):
        return re.findall("[0-9a-f]{16,}", write_suite(tmp_path / name, labelled(notes)).read_text())

    ours, others = (
        tokens("a", NOTES[:3]),
        tokens("b", [replace(note, text=note.text + "!") for note in NOTES[:3]]),
    )
    assert not {one[at : at + 8] for one in ours for at in range(0, len(one), 8)} & {
        one[at : at + 8] for one in others for at in range(0, len(one), 8)
    }
    assert tokens("c", [replace(note, id="other") for note in NOTES[:3]]) == ours
    assert {len(case.sealed) for case in read_suite(tmp_path / "a").cases} == {48, 176}


def test_notes_that_are_hardly_more_than_their_matches_are_refused(tmp_path):
    with pytest.raises(InputError, match="guessed"):
        write_suite(tmp_path / "suite", labelled(NOTES[2:3]))
    assert run_suite(write_suite(tmp_path / "suite", labelled(NOTES[2:3]), with_notes=True), pattern=PATTERN)


def test_only_its_owner_opens_a_suite_with_notes_and_it_says_what_it_is(suite, tmp_path):
    carrying = write_suite(tmp_path / "carrying", with_notes=True)
    run_suite(carrying, pattern=FIXED).accept()

    assert "PATIENT DATA" in carrying.read_text().splitlines()[0]
    assert "aspirin [75 mg] daily" in carrying.read_text()
    assert [stat.S_IMODE(one.stat().st_mode) for one in (suite, carrying)] == [0o644, 0o600]


def test_new_labels_add_lines_and_an_accepted_fix_changes_one(suite, tmp_path):
    before = set(suite.read_text().splitlines())
    longer = Document("n", "Then 3 mg." + 3 * FILLER)
    more = set(write_suite(tmp_path / "more", labelled([*NOTES[:3], longer])).read_text().splitlines())
    run_suite(suite, NOTES, FIXED, count_all=True).accept()

    assert (before - more, len(more - before)) == (set(), 3)
    changed = [json.loads(line) for line in suite.read_text().splitlines() if line not in before]
    assert [(line.get("matches"), line.get("answer"), line.get("found")) for line in changed] == [
        (4, None, None),
        (None, "nok", "no"),
        (None, None, None),
    ]


def test_a_new_export_keeps_what_was_accepted(suite, tmp_path):
    wider = FIXED + "|warfarin"
    run_suite(suite, NOTES, wider).accept()
    read_suite(write_suite(tmp_path / "new", labelled(NOTES))).after(read_suite(suite)).save(suite)

    [result] = run_suite(suite, NOTES, wider).rules
    assert (result.passed, result.new, result.guarded["ok"]) == (True, [], 4)
    assert not run_suite(suite, NOTES, PATTERN)
    with pytest.raises(InputError, match="lacks 4 of the file's labelled notes, for 'Dose'"):
        read_suite(write_suite(tmp_path / "other", labelled(rule="Other"))).after(read_suite(suite))


def test_a_label_that_comes_after_its_fix_was_accepted_guards_that_fix(tmp_path):
    [note] = labelled(NOTES[:1])
    suite = write_suite(
        tmp_path / "suite", [replace(note, cases=[one for one in note.cases if one.answer == "ok"])]
    )
    run_suite(suite, NOTES, FIXED).accept()
    read_suite(write_suite(tmp_path / "new", [note])).after(read_suite(suite)).save(suite)

    assert [bool(run_suite(suite, NOTES, one)) for one in (FIXED, PATTERN)] == [True, False]


def test_a_suite_as_editors_and_git_save_it_is_the_same(suite):
    header, *lines = suite.read_text().splitlines()
    before = read_suite(suite).dumps()
    suite.write_bytes("\r\n\r\n".join([header, *reversed(lines), lines[2]]).encode("utf-8-sig"))

    assert read_suite(suite).dumps() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "not a suite"),
        (lambda text: "text,start,end\n", "not a suite"),
        (lambda text: text.replace('suite": 1', 'suite": 2'), "later release"),
        (lambda text: text.splitlines()[0], "no case"),
        (lambda text: text[:-20], "line 13: the line is damaged"),
        (lambda text: "\n".join(text.splitlines()[:5]), "cut short"),
        (lambda text: text + "<<<<<<< HEAD\n", "line 15: git left a conflict"),
        (lambda text: text.replace('"spans": "', '"spans": "00', 1), "spans of the note"),
        (
            lambda text: text + text.splitlines()[2].replace('"yes"', '"partly"').replace('"no"', '"yes"'),
            "also in line 3",
        ),
        (lambda text: text.replace('"found": "no"', '"found": []'), "is damaged"),
        (lambda text: text.replace('"sealed": "', '"sealed": "00', 1), "line 3: the line is damaged"),
        (lambda text: text.replace('"sealed": "', '"sealed": "x', 1), "line 3: the line is damaged"),
        (lambda text: text.replace('"amount"', '"dose"'), "is damaged"),
    ],
)
def test_a_damaged_suite_is_an_error(suite, damage, message):
    suite.write_text(damage(suite.read_text()))

    with pytest.raises(InputError, match=message):
        run_suite(suite, NOTES, PATTERN)


def test_reports_hold_no_text_unless_asked_and_text_stays_text(tmp_path):
    notes = [replace(note, text=note.text.replace("then", "<b>|*\x1b")) for note in NOTES]
    suite = write_suite(tmp_path / "suite", labelled(notes[:3], rule="<i>|Dose"))
    result = run_suite(suite, notes, r"\d(?P<amount>\d) mg|warfarin")
    safe = [write(result) for write in (reports.as_text, reports.as_markdown, reports.as_junit)]

    assert not {word for word in words_in("".join(safe)) & WORDS if not word.isdigit()} - {"these"}
    assert "| \\<i\\>\\|Dose | **failed** | 1 of 3 | 0 of 0 | 2 of 2 | 1 | 1 | not counted |" in safe[1]
    assert "\\<b\\>\\|\\*  warfarin \\[5 mg\\]" in reports.as_markdown(result, show_text=True)
    junit = ElementTree.fromstring(reports.as_junit(result, show_text=True))
    assert (junit.get("tests"), junit.get("failures"), junit[0].get("name")) == ("3", "2", "<i>|Dose")
    lost, changed = (one.text for one in junit.iter("failure"))
    line = json.loads(suite.read_text().splitlines()[int(re.search(r"line (\d+)", lost)[1]) - 1])
    assert (line["answer"], line["note"]) == ("ok", Seal(notes[1].text).name)
    assert "now '5'; '75' was judged right" in changed
