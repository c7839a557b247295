import json

import pytest

from pattern_examiner import InputError, Match
from pattern_examiner.client import method
from pattern_examiner.demo import demo_matches
from pattern_examiner.report import Report
from pattern_examiner.v1.audits_pb2 import GetReportRequest
from tests.examples import MATCHES, QUICK, label_draws, new_rule, upload, write_table

LATER = demo_matches(60, seed=1)
FOREIGN = [
    Match(f"x{n}", f"x{n}", f"Pathology lot {n}/24 was shelved in freezer Q{n}.", 14, 17 + len(str(n)))
    for n in range(50)
]


@pytest.fixture(scope="module")
def audited(server):
    dataset = upload(server.client, pattern="the pattern")
    server.client.cluster(dataset.name, method("kmeans", k=8))
    label_draws(server.client, server.client.open_audit(dataset.name, seed=0).name, 100)
    return dataset


def test_a_like_batch_shows_nothing_new_and_its_audit_starts_from_the_old_model(client, audited):
    check = client.check(LATER, audited.rule)

    assert (check.audit_again, check.reasons, check.audited_dataset) == (False, [], audited.name)
    assert sum(share.new for share in check.cluster_shares) == pytest.approx(1)
    dataset = client.dataset(check.dataset)
    assert (dataset.check, dataset.version.name, dataset.audit) == (check.name, audited.version.name, "")

    audit = client.open_audit(dataset.name, seed=0)
    assert audit.result.estimate.draws == 0
    [first] = client.draw(audit.name, 1)
    client.label(first.name, True)
    report = client.audits.GetReport(GetReportRequest(name=audit.name, format="json"))
    evidence = Report.model_validate_json(report.data).evidence
    assert len(set(evidence.audit.rounds[0].guesses)) > 1, "a cold start would guess alike for all"


def test_the_command_tells_the_two_answers_apart_by_exit_code(server, audited, tmp_path):
    same = server.cli("check", write_table(tmp_path / "same.jsonl", LATER), "--rule", audited.rule)
    moved = server.cli(
        "check",
        write_table(tmp_path / "moved.jsonl", LATER + FOREIGN),
        "--rule",
        audited.rule,
        "--json",
        status=3,
    )

    assert same.stdout.startswith("Nothing new found.")
    found = json.loads(moved.stdout)
    assert found["audit_again"]
    assert found["novelty"]["alarm"]
    assert sum("freezer" in one["context"]["right"] for one in found["examples"]) > len(found["examples"]) / 2


def test_a_version_that_was_never_audited_needs_an_audit(client):
    dataset = upload(client, MATCHES[:20], tag="one")
    client.cluster(dataset.name, method("kmeans", k=2))
    label_draws(client, client.open_audit(dataset.name).name, 20)

    check = client.check(MATCHES[:20], dataset.rule, tag="two")

    assert check.audit_again
    assert "version 2, but version 1 was audited" in check.reasons[0]


def test_a_check_needs_an_audited_rule(client, refused):
    with pytest.raises(InputError, match="There is no rule"):
        client.check(LATER, new_rule())
    dataset = upload(client)
    label_draws(client, client.open_audit(dataset.name).name, 3)
    with refused("FAILED_PRECONDITION", "at least 30"):
        client.check(LATER, dataset.rule)


def test_of_several_versions_none_is_guessed(client):
    dataset = upload(client, MATCHES[:20], tag="one")
    client.cluster(dataset.name, method("kmeans", k=2), embedding=QUICK)
    label_draws(client, client.open_audit(dataset.name).name, 20)
    client.upload(MATCHES[:10], dataset.rule, tag="a trial")

    with pytest.raises(InputError, match="Say which one ran"):
        client.check(MATCHES[:20], dataset.rule)
    with pytest.raises(InputError, match="no version 3"):
        client.check(MATCHES[:20], dataset.rule, version=3)
    assert client.check(MATCHES[:20], dataset.rule, version=1).audit_again is False


def test_a_batch_that_was_checked_and_audited_is_the_next_ones_yardstick(client):
    first = upload(client, MATCHES[:20])
    client.cluster(first.name, method("kmeans", k=2), embedding=QUICK)
    label_draws(client, client.open_audit(first.name).name, 20)
    second = client.check(FOREIGN[:20], first.rule).dataset
    label_draws(client, client.open_audit(second).name, 20)

    assert client.check(FOREIGN[20:], first.rule).audited_dataset == second
