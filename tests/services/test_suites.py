"""Suites from what people answered through the API."""

from collections import Counter
from dataclasses import replace

import pytest

from pattern_examiner import Document, InputError
from pattern_examiner.suites import read_suite, run_suite
from pattern_examiner.v1.access_log_pb2 import ListAccessEventsRequest
from pattern_examiner.v1.rules_pb2 import ListMatchesRequest
from tests.examples import new_rule
from tests.library.suites.examples import FILLER, FIXED, NOTES, PATTERN, said

pytestmark = pytest.mark.on_every_store


def scan(client, rule, pattern, notes=NOTES, guideline="A dose."):
    """A new version's name, and its matches' names by their text."""
    corpus = client.upload_corpus([replace(note, id=f"{note.id} {rule}") for note in notes], "Notes")
    dataset = client.scan(corpus, {rule: pattern}, guidelines={rule: guideline})[rule].name
    matches = client.every(client.rules.ListMatches, ListMatchesRequest(parent=dataset))
    return dataset, {match.context.match: match.name for match in matches}


def counts(suite):
    return Counter((case.answer, case.found) for case in suite.cases if not case.field)


def test_a_suite_has_the_answers_that_stand_for_all_versions_under_one_guideline(server, client, tmp_path):
    rule, path = new_rule(), tmp_path / "suite"
    first, matches = scan(client, rule, PATTERN)
    with pytest.raises(InputError, match="Label some matches first"):
        client.export_suite(first, path)
    assert not path.exists()
    for text, ok in {"75 mg": False, "90 mg": False, "5 mg": True, "20 mg": None, "1 mg": True}.items():
        client.label(matches[text], ok)
    client.label(matches["75 mg"], True)
    with server.client_for("Night shift") as other:
        other.label(matches["1 mg"], False)
    second, _ = scan(client, rule, r"(?P<amount>\d\d|1) mg(?!/)")
    changed, later = scan(client, rule, PATTERN, guideline="Concentrations count.")
    client.label(later["90 mg"], True)

    assert counts(client.export_suite(first, path)) == {("ok", "yes"): 2, ("nok", "yes"): 1}
    exported = path.read_bytes()
    client.export_suite(first, path)
    assert path.read_bytes() == exported
    assert counts(client.export_suite(second, tmp_path / "second")) == {
        ("ok", "yes"): 1,
        ("ok", "no"): 1,
        ("nok", "no"): 1,
    }
    assert said(run_suite(tmp_path / "second", NOTES, PATTERN).rules[0].regressions) == [
        ("NOK match back", "90 mg")
    ]
    assert counts(client.export_suite(changed, tmp_path / "changed")) == {("ok", "yes"): 1}


@pytest.mark.on_one_store
def test_a_new_export_adds_labels_drops_deleted_notes_and_is_logged(
    server, client, tmp_path, traces, refused
):
    rule, path, marker = new_rule(), tmp_path / "suite", new_rule().split()[1] + "secret"
    notes = [*NOTES, Document("gone", f"Gave 7 mg to {marker}." + FILLER)]
    dataset, matches = scan(client, rule, PATTERN, notes)
    for text in ("75 mg", "90 mg", "7 mg"):
        client.label(matches[text], text != "90 mg")
    client.export_suite(dataset, path, with_notes=True)
    run_suite(path, notes, FIXED).accept()
    assert marker in path.read_text()

    client.delete(dataset, document_ids=[f"gone {rule}"], force=True)
    assert not traces(marker)
    client.label(matches["5 mg"], True)
    with pytest.raises(InputError, match="export the suite again"):
        run_suite(path, NOTES, FIXED)
    with pytest.raises(InputError, match="lacks 1 of the file's labelled notes"):
        client.export_suite(dataset, path)
    assert counts(client.export_suite(dataset, path, drop=True)) == {("ok", "yes"): 2, ("nok", "no"): 1}
    assert run_suite(path, NOTES, FIXED)
    assert "aspirin" not in path.read_text()

    events = client.every(client.access_log.ListAccessEvents, ListAccessEventsRequest())
    assert sum(one.method == "ExportSuite" and one.resource == dataset for one in events) >= 2
    with server.client_for("Day shift") as reviewer, refused("PERMISSION_DENIED"):
        reviewer.export_suite(dataset, tmp_path / "theirs")
    (other := tmp_path / "rules.py").write_text("DOSE = 1\n")
    with pytest.raises(InputError, match="not a suite"):
        client.export_suite(dataset, other)
    assert other.read_text() == "DOSE = 1\n"


def test_a_studys_suite_has_its_marks_and_corrected_values(client, tmp_path):
    dose, drug, path = f"dose {new_rule()}", f"drug {new_rule()}", tmp_path / "suite"
    notes = [Document("n1", "Gave 75 mg of aspirin, and then 8 units of insulin.")]
    patterns = {dose: r"\d(?P<amount>\d) mg", drug: "aspirin"}
    datasets = client.scan(client.upload_corpus(notes, "Notes"), patterns)
    study = client.open_study(datasets, attributes={dose: ["amount"]}, whole=True, seed=0).name
    while items := client.draw_items(study):
        for item in items:
            if item.HasField("match"):
                client.label_item(study, item, True, corrections={"amount": "75"} if item.attributes else {})
            else:
                client.mark_item(study, item, {one: [(32, 39)] if one == dose else [] for one in item.rules})
    client.export_suite(study, path)

    assert counts(read_suite(path)) == {("ok", "yes"): 2, ("missed", "no"): 1}
    assert run_suite(path, notes, patterns)
    mended = run_suite(path, notes, patterns | {dose: r"(?P<amount>\d+) (mg|units)"})
    assert said(mended.rules[0].improvements) == [
        ("'amount' now right", "75 mg"),
        ("marked miss found", "8 units"),
    ]

    later = client.scan(datasets[dose].corpus, {dose: patterns[dose] + "|nothing"})[dose].name
    client.label(f"{later}/matches/0", True)
    client.export_suite(later, tmp_path / "later")
    assert run_suite(tmp_path / "later", notes, r"(?P<amount>\d+) mg").rules[0].improvements
