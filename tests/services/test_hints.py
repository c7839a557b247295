"""Fields of scores steer the draws, count in no figure, and are kept from reviewers."""

import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from pattern_examiner import InputError
from pattern_examiner.report import verify_report
from pattern_examiner.v1.audits_pb2 import GetReportRequest
from pattern_examiner.v1.hints_pb2 import DeleteHintRequest
from pattern_examiner.v1.rules_pb2 import GetMatchRequest, ListMatchesRequest
from pattern_examiner.v1.studies_pb2 import ListStudiesRequest
from tests.everything import new_project
from tests.examples import label_draws, numbered, upload, verified_report, write_table

pytestmark = pytest.mark.on_every_store

TRUTH = (np.arange(600) % 10 < 7).tolist()
SCORED = [
    replace(
        one,
        metadata={
            "llm": "OK" if TRUTH[at] or at % 30 == 7 else "NOK",
            "confidence": "" if at % 4 == 0 else str(at % 7 * 10),
            "ward": "east",
        },
    )
    for at, one in enumerate(numbered(600))
]


def hinted(client, *fields):
    dataset = upload(client, SCORED)
    client.add_hints(dataset.name, *fields)
    return dataset


@pytest.mark.on_one_store
def test_a_good_hint_narrows_the_interval_and_the_results_say_how_good_it_was(client, tmp_path):
    plain, dataset = upload(client, SCORED), hinted(client, "llm", "Confidence")
    before = {one.title: one for one in client.list_hints(dataset.name)}
    assert (before["llm"].naive, before["llm"].HasField("measured")) == (440 / 600, False)
    assert (before["confidence"].value_count, before["confidence"].HasField("naive")) == (450, False)

    audits = [client.open_audit(one.name, seed=1).name for one in (plain, dataset)]
    assert np.isnan(client.audit(audits[1]).result.estimate.precision)
    for audit in audits:
        label_draws(client, audit, 100, TRUTH)

    without, steered = (client.audit(one).result.estimate for one in audits)
    assert steered.low < 0.7 < steered.high
    assert steered.high - steered.low < 0.8 * (without.high - without.low)
    found = {one.title: one for one in client.list_hints(audits[1])}
    assert found["llm"].agreement.low < 580 / 600 <= found["llm"].agreement.high
    assert found["llm"].auc.low > 0.7 > found["confidence"].auc.value

    report, text = verified_report(client, audits[1], tmp_path)
    row = next(one for one in report["figures"]["hints"] if one["name"] == "llm")
    assert row["agreement"]["value"] == pytest.approx(found["llm"].agreement.value)
    assert "llm 600 matches 73.3%" in text
    labelled = {str(entry[0]) for entry in report["evidence"]["history"]}
    assert all(one["scores"].keys() <= labelled for one in report["evidence"]["hints"])
    row["naive"] = 0.7
    (tmp_path / "changed.json").write_text(json.dumps(report))
    assert "naive is stated as 0.7" in verify_report(tmp_path / "changed.json")[0]


def test_no_call_shows_a_reviewer_a_hints_value_until_it_is_removed(server, client):
    dataset = hinted(client, "llm")
    audit, next_version = client.open_audit(dataset.name), client.upload(SCORED, dataset.rule, tag="next")

    def shown(caller, name=dataset.name):
        return set(caller.rules.GetMatch(GetMatchRequest(name=f"{name}/matches/1")).metadata)

    with server.client_for("Reviewer A") as reviewer:
        assert (
            shown(reviewer) == shown(client) == shown(reviewer, next_version.name) == {"confidence", "ward"}
        )
        listed = reviewer.rules.ListMatches(ListMatchesRequest(parent=dataset.name)).matches
        assert not any("llm" in one.metadata for one in (*listed, *reviewer.draw(audit.name)))
        with pytest.raises(InputError, match="'llm' is a hint"):
            reviewer.rules.ListMatches(
                ListMatchesRequest(parent=dataset.name, filter={"metadata": {"llm": "OK"}})
            )
        with pytest.raises(InputError, match="'llm' is a hint"):
            reviewer.audits.GetReport(GetReportRequest(name=audit.name, fields=["llm"]))
    with pytest.raises(InputError, match="'llm' is a hint"):
        client.open_study([dataset], figures=["precision"], shared_attributes=["llm"])
    client.export(dataset.name, table := BytesIO())
    assert b"NOK" in table.getvalue()

    client.hints.DeleteHint(DeleteHintRequest(name=client.list_hints(dataset.name)[0].name))
    assert (client.list_hints(dataset.name), "llm" in shown(client)) == ([], True)


@pytest.mark.on_one_store
def test_a_bad_field_makes_no_hint_at_all(client):
    blank = [replace(one, metadata={**one.metadata, "later": ""}) for one in SCORED[:5]]
    dataset = upload(client, blank)
    for field, message in {
        "ward": "Match 'm0', field 'ward'",
        "score": "no field 'score'",
        "later": "blank",
    }.items():
        with pytest.raises(InputError, match=message):
            client.add_hints(dataset.name, "llm", field)
    client.open_study([dataset], figures=["precision"], shared_attributes=["llm"])
    with pytest.raises(InputError, match="A study shows reviewers the field 'llm'"):
        client.add_hints(dataset.name, "llm")
    assert client.list_hints(dataset.name) == []


def test_a_deleted_notes_value_goes_and_the_others_steer_on(server, tmp_path):
    with new_project(server) as client:
        dataset = hinted(client, "llm")
        client.delete(dataset.name, document_ids=["d0", "d7"])
        assert client.list_hints(dataset.name)[0].value_count == 598
        study = client.open_study([dataset], figures=["precision"], seed=0)
        answered = 0
        while answered < 40:
            for item in client.draw_items(study.name):
                client.label_item(study.name, item, TRUTH[item.match.index])
                answered += 1
        [hint] = client.list_hints(study.name)
        with (tmp_path / "study.html").open("wb") as file:
            client.download_study_report(study.name, file, "html")
        client.download_study_report(study.name, as_json := BytesIO(), "json")
    assert hint.agreement.low < 579 / 598 <= hint.agreement.high
    assert verify_report(tmp_path / "study.html") == []
    assert "Its own figure" in (tmp_path / "study.html").read_text(encoding="utf-8")
    [row] = json.loads(as_json.getvalue())["figures"]["rows"][0]["hints"]
    assert (row["naive"], row["auc"]["value"]) == pytest.approx((hint.naive, hint.auc.value))


@pytest.mark.on_one_store
def test_the_commands_add_list_and_remove_hints(server, client, tmp_path):
    rows = [
        replace(one, metadata={**one.metadata, "rule": "ab"[at % 2]}) for at, one in enumerate(SCORED[:80])
    ]
    table, start = write_table(tmp_path / "scored.jsonl", rows), ("--no-browser", "--hint", "llm")
    server.cli("study", "start", table, "--title", tmp_path.name, "--figure", "precision", *start)
    assert [one.rule for one in client.list_hints(study_named(client, tmp_path.name))] == ["a", "b"]
    assert "a: llm" in server.cli("study", "show", tmp_path.name).stdout

    server.cli("examine", table, "--rule", "Scored", "--recipe", "tfidf", *start)
    assert "0.738" in server.cli("hints", "add", "Scored", "confidence").stdout
    server.cli("hints", "remove", "Scored", "llm")
    assert [one["title"] for one in json.loads(server.cli("audit", "Scored", "--json").stdout)["hints"]] == [
        "confidence"
    ]


def study_named(client, title):
    return next(
        one.name for one in client.studies.ListStudies(ListStudiesRequest()).studies if one.title == title
    )
