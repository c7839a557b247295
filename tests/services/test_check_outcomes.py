"""The nightly check on the nights that are not like the others."""

import io
import json
from dataclasses import replace

import pytest

from pattern_examiner import Document, InputError, Match
from pattern_examiner.client import method
from pattern_examiner.demo import PATTERN, demo_matches, demo_notes
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.v1 import checks_pb2 as pb
from pattern_examiner.v1 import experiments_pb2, filters_pb2, uploads_pb2
from tests.everything import GRID, new_project
from tests.examples import MATCHES, QUICK, label_draws, new_rule, numbered, upload, write_table

LATER = demo_matches(60, seed=1)
QUIET = [Document(f"quiet-{number}", "Seen today. No complaints.") for number in range(140)]


def audit(client, matches=MATCHES, **options):
    dataset = upload(client, matches, **options)
    client.cluster(dataset.name, method("kmeans", k=4), embedding=QUICK)
    label_draws(client, client.open_audit(dataset.name, seed=0).name, 30)
    return dataset


def write_notes(path, notes):
    path.write_text("".join(json.dumps({"id": note.id, "text": note.text}) + "\n" for note in notes))
    return path


def check_stored(client, dataset):
    operation = client.checks.CreateCheck(pb.CreateCheckRequest(parent=dataset))
    return client.checks.GetCheck(pb.GetCheckRequest(name=client.wait(operation.name).result))


@pytest.fixture(scope="module")
def audited(server):
    return audit(server.client, pattern=PATTERN)


def test_seventy_per_cent_of_the_notes_stop_matching(server, audited, tmp_path):
    notes = write_notes(tmp_path / "notes.jsonl", demo_notes(60, seed=1) + QUIET)

    said = server.cli("check", notes, "--rule", audited.rule, "--pattern", PATTERN, status=3).stdout

    assert f"fell from {len(MATCHES) / 60:.3g} to {len(LATER) / 200:.3g}." in said
    assert "stored under version 1" in said


def test_a_small_batch_has_an_answer_and_an_exit_code_of_its_own(server, audited, tmp_path):
    table = write_table(tmp_path / "few.jsonl", LATER[:10])

    assert server.cli("check", table, "--rule", audited.rule, status=4).stdout.startswith("Cannot tell.")
    check = server.client.check(LATER[:10], audited.rule)
    assert (check.outcome, check.audit_again, check.reasons) == (pb.CHECK_OUTCOME_CANNOT_TELL, False, [])
    assert "Check a larger batch" in check.unknowns[0]


def test_notes_without_a_match_are_an_alarm(server, audited, tmp_path):
    notes = write_notes(tmp_path / "notes.jsonl", QUIET)

    done = server.cli("check", notes, "--rule", audited.rule, "--pattern", PATTERN, "--json", status=3)

    found = json.loads(done.stdout)
    assert found["reasons"][0].startswith("The batch has no matches in its 140 documents.")
    assert server.client.check(QUIET, audited.rule).name == found["name"]
    assert found["dataset"] in server.cli("rules").stdout


def test_an_empty_table_is_an_alarm_each_night(server, audited, tmp_path):
    (table := tmp_path / "empty.csv").write_text("text,start,end\n")

    said = server.cli("check", table, "--rule", audited.rule, status=3).stdout
    again = server.client.check([], audited.rule)

    assert said.startswith("Audit again.\nThe batch has no matches.")
    assert (again.audit_again, again.outcome) == (True, pb.CHECK_OUTCOME_AUDIT_AGAIN)
    assert again.dataset not in said


def test_a_table_of_bad_rows_is_still_bad_input(server, audited, tmp_path):
    (table := tmp_path / "bad.csv").write_text("text,start,end\nshort,2,90\n")
    skipping = ("--skip-bad-rows", tmp_path / "skipped.csv")
    assert (
        "no match is left" in server.cli("check", table, "--rule", audited.rule, *skipping, status=2).stderr
    )


def test_only_a_batch_of_an_audited_rule_may_have_no_matches(client, audited, refused):
    def commit(**settings):
        wanted = uploads_pb2.Upload(kind=uploads_pb2.UPLOAD_KIND_DATASET, for_check=True, **settings)
        name = client.uploads.CreateUpload(uploads_pb2.CreateUploadRequest(upload=wanted)).name
        return client.uploads.CommitUpload(uploads_pb2.CommitUploadRequest(name=name)).result

    assert check_stored(client, commit(rule=audited.rule, version=1)).audit_again
    with pytest.raises(InputError, match="has no matches"):
        client.upload(QUIET, audited.rule)
    with refused("FAILED_PRECONDITION", "no audit to compare with"):
        commit(rule=new_rule())
    with pytest.raises(InputError, match="no version 9"):
        commit(rule=audited.rule, version=9)
    with pytest.raises(InputError, match="has another pattern"):
        commit(rule=audited.rule, version=1, pattern="other")


def test_a_filtered_version_is_meant_only_when_it_is_named(client):
    dataset = audit(client, pattern=PATTERN, tag="one")
    made = client.filters.CreateFilter(filters_pb2.CreateFilterRequest(parent=dataset.name))
    request = filters_pb2.ApplyFilterRequest(name=client.wait(made.name).result, threshold=0.5)
    filtered = client.filters.ApplyFilter(request).version

    for named, number in [
        ({}, 1),
        ({"pattern": PATTERN}, 1),
        ({"version": 2}, 2),
        ({"tag": filtered.tag}, 2),
    ]:
        check = client.check(LATER, dataset.rule, **named)
        assert (client.dataset(check.dataset).version.number, check.audit_again) == (number, number == 2)


def test_a_title_stands_for_the_audited_dataset_after_a_check_of_another_pattern(server, tmp_path):
    dataset, notes = audit(server.client, pattern=PATTERN), demo_notes(20, seed=2)
    edited = server.client.check(find_matches(notes, r"\d+/\d+"), dataset.rule, pattern=r"\d+/\d+").dataset

    assert dataset.name in server.cli("export", dataset.rule, tmp_path / "old.csv").stderr
    assert edited in server.cli("export", f"{dataset.rule}@2", tmp_path / "new.csv").stderr


def test_the_check_goes_on_after_deletions_and_counts_no_deleted_note(server):
    odd = [Match(f"x{n}", f"x{n}", f"Lot {n}/24 is in freezer Q.", 4, 7 + len(str(n))) for n in range(30)]
    doomed = [replace(match, id=f"doomed-{match.id}", document_id="doomed") for match in numbered(1)]
    with new_project(server) as client:
        dataset = audit(client, [*MATCHES, *doomed, QUIET[0]])
        client.delete(dataset.name, document_ids=["doomed", QUIET[0].id], force=True)

        check = client.check(LATER, dataset.rule)
        assert (check.audit_again, check.match_rate.audited) == (False, len(MATCHES) / 60)
        assert check.outcome == pb.CHECK_OUTCOME_NOTHING_NEW

        batch = client.upload([*numbered(50), *QUIET, *LATER, *odd], dataset.rule).name
        gone = [match.document_id for match in numbered(50)] + [note.id for note in QUIET]
        client.delete(batch, document_ids=gone, force=True)
        check = check_stored(client, batch)
        assert check.match_rate.new == (len(LATER) + 30) / 90
        assert any("freezer" in one.context.right for one in check.examples)
        assert all(one.index >= 50 for one in check.examples)


def test_an_experiment_scores_the_matches_that_remain_after_a_deletion(server):
    with new_project(server) as client:
        dataset = upload(client)
        client.delete(dataset.name, document_ids=[MATCHES[0].document_id])
        wanted = experiments_pb2.Experiment(grid=GRID, inputs=[{"dataset": dataset.name}])
        operation = client.experiments.CreateExperiment(
            experiments_pb2.CreateExperimentRequest(experiment=wanted)
        )
        request = experiments_pb2.ListCellsRequest(parent=client.wait(operation.name).result)
        [cell] = client.experiments.ListCells(request).cells

    remaining = sum(match.document_id != MATCHES[0].document_id for match in MATCHES)
    rows = (cell.score.true_ok, cell.score.true_nok)
    assert sum(row.ok + row.mixed + row.nok for row in rows) == pytest.approx(remaining)


def test_the_check_waits_for_features_that_are_under_way(client):
    dataset = upload(client)
    label_draws(client, client.open_audit(dataset.name, seed=0).name, 30)
    client.start_clustering(dataset.name, method("kmeans", k=4))

    assert client.check(LATER, dataset.rule).outcome == pb.CHECK_OUTCOME_NOTHING_NEW
    assert client.check([], dataset.rule).audit_again


@pytest.mark.parametrize("notes", [QUIET, []], ids=["notes", "nothing"])
def test_a_batch_without_matches_can_be_exported_but_not_audited(server, audited, notes):
    dataset = server.client.check(notes, audited.rule).dataset

    with pytest.raises(InputError, match="nothing to audit"):
        server.client.open_audit(dataset)
    server.client.export(dataset, file := io.BytesIO())

    assert len(file.getvalue().splitlines()) == 1
    assert dataset in server.cli("rules").stdout
