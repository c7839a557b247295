import csv
import re
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pattern_examiner import Document, InputError, InputWarning
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.suites import assert_no_regression, read_suite, run_suite
from pattern_examiner.suites.cases import Case
from pattern_examiner.suites.making import CheckedValue, LabelledNote, cases_of_label
from tests.library.suites.examples import FILLER, FIXED, NOTES, PATTERN, as_rows, labelled, said, write_suite


def run(suite, pattern, form=NOTES, **options):
    [result] = run_suite(suite, form, pattern, **options).rules
    return result


def table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def output(pattern, notes=NOTES, **more):
    return [
        {"text": one.text, "start": one.start, "end": one.end, **one.extracted, **more}
        for one in find_matches(notes, pattern)
    ]


def test_the_labelled_rule_passes_and_changes_nothing(suite):
    before, result = suite.read_bytes(), run_suite(suite, as_rows(), PATTERN, count_all=True)
    result.accept()

    [rule] = result.rules
    assert (rule.passed, rule.regressions, rule.improvements, rule.new) == (True, [], [], [])
    assert (rule.guarded, rule.notes, rule.matches) == ({"ok": 3, "nok": 0, "value": 3}, 3, 5)
    assert suite.read_bytes() == before


@pytest.mark.parametrize(
    ("pattern", "worse", "better"),
    [
        (r"(?P<amount>\d\d) mg", [("OK match lost", "5 mg")], []),
        (FIXED, [], [("NOK match gone", "90 mg")]),
        (r"(?P<amount>\d+) (mg|units)", [], [("marked miss found", "5000 units")]),
        (PATTERN + "( daily)?", [("OK match found with other boundaries", "75 mg")], []),
        (
            r"\d*(?P<amount>\d) mg",
            [("'amount' changed", "20 mg"), ("'amount' changed", "75 mg")],
            [("NOK match found with other boundaries or values", "90 mg")],
        ),
        (
            "nowhere",
            [("OK match lost", one) for one in ("20 mg", "5 mg", "75 mg")],
            [("NOK match gone", "90 mg")],
        ),
    ],
)
def test_an_edit_fails_only_for_what_it_makes_worse(suite, pattern, worse, better):
    result = run(suite, pattern)

    assert (said(result.regressions), said(result.improvements)) == (worse, better)
    assert result.passed == (not worse) == bool(run_suite(suite, NOTES, pattern))


def test_what_was_accepted_is_then_guarded(suite):
    better = r"(?P<amount>\d+) (mg(?!/)|unit)"
    run_suite(suite, NOTES, better).accept()

    assert run(suite, better).passed
    assert said(run(suite, PATTERN).regressions) == [
        ("NOK match back", "90 mg"),
        ("marked mention lost", "5000 units"),
    ]
    assert said(run(suite, better + r"|\d+ mg/dl").regressions) == [
        ("NOK match found with other boundaries or values", "90 mg")
    ]


def test_accepted_boundaries_are_still_guarded_and_an_accepted_loss_keeps_its_label(suite):
    run_suite(suite, NOTES, r"(?P<amount>\d\d) mg( daily)?").accept()

    assert said(run(suite, r"(?P<amount>20) mg").regressions) == [("OK match lost", "75 mg")]
    assert said(run(suite, PATTERN).improvements) == [
        ("OK match found again", one) for one in ("5 mg", "75 mg")
    ]


def test_a_match_that_nobody_judged_is_new_until_it_is_accepted(suite):
    wider = PATTERN + "|warfarin|these"
    result = run_suite(suite, NOTES, wider, count_all=True)
    result.accept()

    [rule] = result.rules
    assert ([(one.document_id, one.matched) for one in rule.new], rule.matches) == (
        [("mrn-4712", "warfarin")],
        7,
    )
    assert rule.passed
    assert (run(suite, wider).new, run(suite, wider).matches_before) == ([], 7)


@pytest.mark.parametrize(("tolerance", "passed"), [(0, False), (1, True), ("33%", False), (" 33,4 %", True)])
def test_the_tolerance_is_a_count_or_a_share_of_one_kind(suite, tolerance, passed):
    assert run(suite, r"(?P<amount>\d\d) mg", tolerance=tolerance).passed == passed


@pytest.mark.parametrize("tolerance", [-1, 0.05, "100%", "-1%", "1/0%", "some", "nan%", True])
def test_any_other_tolerance_is_refused(suite, tolerance):
    with pytest.raises(InputError, match="a count, such as 2"):
        run(suite, PATTERN, tolerance=tolerance)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("change", [lambda text: text + " ", str.upper, None])
def test_a_note_that_is_missing_or_changed_is_an_error(suite, place, change):
    notes = [*NOTES]
    notes[place : place + 1] = [replace(notes[place], text=change(notes[place].text))] if change else []

    with pytest.raises(InputError, match="nothing was tested") as caught:
        run(suite, PATTERN, notes, tolerance=100)
    assert caught.value.code == "NOTES_MISSING"


def test_ids_order_and_line_ends_do_not_matter(suite, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for number, note in enumerate(reversed(NOTES)):
        (folder / f"{number}.txt").write_bytes(note.text.replace("\n", "\r\n").encode())
    windows = [replace(note, text=note.text.replace("\n", "\r\n")) for note in NOTES[:3]]

    assert said(run(suite, FIXED, folder).improvements) == [("NOK match gone", "90 mg")]
    assert write_suite(tmp_path / "other", labelled(windows)).read_bytes() == suite.read_bytes()


def test_a_pipelines_output_is_read_in_any_form(suite, tmp_path):
    pattern = r"(?P<amount>\d0) mg"
    spans = [
        {
            "note_id": one.document_id,
            "start": one.start,
            "end": one.end,
            "amount": float(one.extracted["amount"]),
        }
        for one in find_matches(NOTES, pattern)
    ]
    notes = table(tmp_path / "texts.csv", as_rows())
    forms = [
        (table(tmp_path / "own.csv", output(pattern)), {"notes": notes}),
        (table(tmp_path / "spans.csv", spans), {"notes": notes}),
        (pd.DataFrame(output(pattern)), {"notes": NOTES}),
        ([*NOTES, *find_matches(NOTES, pattern)], {}),
        (find_matches(NOTES, pattern), {"notes": iter(NOTES)}),
        (iter(output(pattern)), {"notes": iter(as_rows())}),
    ]

    for form, options in forms:
        assert said(run(suite, None, form, **options).regressions) == [
            ("OK match lost", one) for one in ("5 mg", "75 mg")
        ]


def test_output_without_the_notes_that_lost_their_matches_asks_for_them(suite, tmp_path):
    (empty := tmp_path / "empty.csv").write_text("text,start,end\n")

    for form in (output(r"(?P<amount>\d\d) mg"), empty, []):
        with pytest.raises(InputError, match="Give all notes with `notes`"):
            run(suite, None, form)
        assert not run(suite, None, form, notes=NOTES).passed


def test_each_rule_of_a_study_is_held_to_its_own_matches(tmp_path):
    suite = write_suite(tmp_path / "suite", [*labelled(), *labelled(NOTES[:1], "aspirin", "Drug")])
    swapped = [*output(PATTERN, rule="drug"), *output("aspirin", rule="Dose")]

    def verdicts(*arguments, **options):
        return {one.rule: one.passed for one in run_suite(suite, *arguments, **options).rules}

    assert verdicts([*output(PATTERN, rule="dose"), *output("aspirin", rule="Drug")]) == {
        "Dose": True,
        "Drug": True,
    }
    assert verdicts(output(PATTERN, kind="Dose"), rule_column="Kind") == {"Dose": True, "Drug": False}
    assert verdicts(swapped) == {"Dose": False, "Drug": False}
    assert verdicts(swapped, rule="dose") == {"Dose": False}
    assert verdicts(output(PATTERN, rule="Drug"), rule="Dose") == {"Dose": False}
    assert verdicts(output(PATTERN, rule="mg"), rule="Dose", rule_column="none") == {"Dose": True}
    assert verdicts(NOTES, {"Dose": PATTERN, "drug": "heparin"}) == {"Dose": True, "Drug": False}
    assert verdicts(NOTES[:1], "aspirin", rule="Drug") == {"Drug": True}
    for arguments, options, message in [
        ((NOTES, PATTERN), {}, "several rules"),
        ((NOTES, {"Dose": PATTERN}), {}, "no regex for the suite's 'Drug'"),
        ((NOTES, PATTERN), {"rule": "Pulse"}, "no rule 'Pulse'"),
        ((output(PATTERN, rule="mg"),), {"rule": "Dose"}, "one of the suite's rules"),
        ((output(PATTERN, rule="Dose"),), {"skip_bad_rows": tmp_path / "bad.csv"}, "could be a regression"),
        ((output(PATTERN),), {}, "names its rule"),
        ((output(PATTERN, rule="Pulse"),), {}, "one of the suite's rules"),
    ]:
        with pytest.raises(InputError, match=message):
            verdicts(*arguments, **options)


def test_checked_fields_are_held_to_their_true_values(tmp_path):
    text = "Denies taking aspirin." + FILLER

    def match(**fields):
        return replace(next(find_matches([Document("n", text)], "aspirin")), metadata=fields)

    cases = cases_of_label(
        14,
        21,
        True,
        {},
        {
            "negated": CheckedValue(True, True),
            "past": CheckedValue(False, True),
            "code": CheckedValue("X1", False),
        },
    )
    before = match(negated="False", past="0", code="x1")
    suite = write_suite(tmp_path / "suite", [LabelledNote("Drug", text, cases, [before])])
    mended = run_suite(suite, [match(negated="yes", code="X2")])
    mended.accept()

    assert mended.passed
    assert [what for what, _ in said(mended.rules[0].improvements)] == [
        "'code' mended",
        "'negated' now right",
    ]
    assert [
        what for what, _ in said(run(suite, None, [match(negated="no", past="True", code="X1")]).regressions)
    ] == [
        "'code' changed",
        "'negated' changed",
        "'past' changed",
    ]


def test_copies_of_a_note_with_opposite_labels_guard_nothing_there(tmp_path):
    [note] = labelled(NOTES[:1])
    twin = replace(note, cases=[Case(16, 21, "nok", values={"amount": "75"})])

    suite = read_suite(write_suite(tmp_path / "suite", [note, twin]))
    assert [case.answer for case in suite.cases] == ["nok"]


def test_a_suite_with_notes_needs_no_input(suite, tmp_path):
    carrying = write_suite(tmp_path / "carrying", with_notes=True)
    documents = read_suite(carrying).documents

    assert not run_suite(carrying, pattern="75 mg").passed
    assert run_suite(carrying, [*documents, *find_matches(documents, FIXED)]).passed
    with pytest.raises(InputError, match="Give the notes"):
        run_suite(suite, pattern=PATTERN)


def test_the_assertion_quotes_no_note_unless_it_is_asked_to(suite):
    assert assert_no_regression(suite, NOTES, FIXED).passed
    with pytest.raises(AssertionError, match="OK matches lost: 1 of 3") as caught:
        assert_no_regression(suite, NOTES, r"(?P<amount>\d\d) mg")
    assert not re.search("warfarin|mrn", str(caught.getrepr(funcargs=True, showlocals=False)))
    with pytest.raises(AssertionError, match=r"note mrn-4712: .* warfarin \[5 mg\] nightly"):
        assert_no_regression(suite, NOTES, r"(?P<amount>\d\d) mg", show_text=True)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text('ab \r\n\u2028"é😀', max_size=130), max_size=4),
    st.sampled_from(["a+", "b\\s*a", "\\s+", "😀"]),
)
def test_any_notes_pass_their_own_suite_and_fail_without_their_matches(tmp_path_factory, texts, pattern):
    notes = [
        Document(str(n), f"{text}.") for n, text in enumerate([*texts, "a ba 😀, and enough to be a key"])
    ]
    path = write_suite(tmp_path_factory.mktemp("any") / "suite", labelled(notes, pattern), with_notes=True)

    assert run(path, pattern, notes, engine="python").passed
    lost = run(path, "z", notes)
    assert 0 < len(lost.regressions) == lost.guarded["ok"]


def test_a_second_row_with_a_wrong_value_is_a_change(suite):
    rows = output(PATTERN)

    assert said(run(suite, None, [*rows, rows[0] | {"amount": "7"}]).regressions) == [
        ("'amount' changed", "75 mg")
    ]


def test_a_nok_match_does_not_find_a_marked_miss(tmp_path):
    note = Document("n", "Gave 2.5 mg." + FILLER)
    cases = [Case(5, 11, "missed"), Case(7, 11, "nok")]
    suite = write_suite(
        tmp_path / "suite", [LabelledNote("Dose", note.text, cases, list(find_matches([note], PATTERN)))]
    )

    assert run(suite, "nothing", [note]).passed
    assert said(run(suite, r"[\d.]+ mg", [note]).improvements) == [
        ("NOK match gone", "5 mg"),
        ("marked miss found", "2.5 mg"),
    ]


def test_a_suite_carries_its_notes_as_they_were_written(tmp_path):
    pattern, notes = r"\r\n(?P<match>\d+ mg)", [Document("n", "Dose:\r\r\n5 mg." + FILLER)]

    assert run_suite(
        write_suite(tmp_path / "suite", labelled(notes, pattern), with_notes=True), pattern=pattern
    )


def test_the_assertions_errors_and_warnings_name_no_note(suite, tmp_path):
    windows = [replace(note, text=note.text.replace("\n", "\r\n")) for note in NOTES]
    (folder := tmp_path / "notes").mkdir()
    for name, text in {"mrn-1.pdf": "", **{f"{note.id}.txt": note.text for note in NOTES}}.items():
        (folder / name).write_text(text)
    (cut := tmp_path / "cut.csv").write_text("note_id,start,end,amount\nmrn-4713,1,4,20\n")

    for show_text in (False, True):
        with pytest.raises(InputError) as caught:
            assert_no_regression(suite, windows, r"(?m)\w+\.$", show_text=show_text)
        with pytest.warns(InputWarning) as doubts:
            assert_no_regression(suite, cut, notes=folder, tolerance=3, show_text=show_text)
        assert ["mrn" in str(one) for one in (caught.value, [one.message for one in doubts])] == [
            show_text
        ] * 2
