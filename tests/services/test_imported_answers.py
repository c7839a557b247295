"""Answers from files count as true only under a person's name, and can be taken back."""

import json
from dataclasses import replace

import numpy as np
import pytest

from pattern_examiner import InputError
from pattern_examiner.v1 import sheets_pb2 as pb
from pattern_examiner.v1.common_pb2 import File
from pattern_examiner.v1.embeddings_pb2 import ListEmbeddingsRequest
from pattern_examiner.v1.estimator_pb2 import VERDICT_FAIL, VERDICT_UNDECIDED
from pattern_examiner.v1.filters_pb2 import CreateFilterRequest, GetFilterRequest
from pattern_examiner.v1.fixes_pb2 import SuggestFixesRequest
from pattern_examiner.v1.rules_pb2 import GetMatchRequest
from tests.examples import MATCHES, QUICK, label_draws, numbered, upload, verified_report, write_table
from tests.sheets import return_sheet, send_sheet

TRUTH = (np.arange(600) % 5 < 2).tolist()
GUESSED = [replace(one, metadata={"llm": str(at % 5 < 3)}) for at, one in enumerate(numbered(600))]


def test_a_programs_answers_give_no_figure_and_cannot_pass_a_bad_rule(client, tmp_path):
    dataset = upload(client, GUESSED, answers="llm")
    client.cluster(dataset.name, embedding=QUICK)
    audit = client.open_audit(dataset.name, bar=0.55, seed=1)
    assert (dataset.label_count, dataset.hint_count, audit.result.verdict) == (0, 600, VERDICT_UNDECIDED)
    assert np.isnan(audit.result.estimate.precision)
    assert not client.rules.GetMatch(GetMatchRequest(name=f"{dataset.name}/matches/0")).answer

    label_draws(client, audit.name, 150, TRUTH)

    result = client.audit(audit.name).result
    assert result.verdict == VERDICT_FAIL
    assert result.estimate.low < 0.4 < result.estimate.high < 0.55
    report, text = verified_report(client, audit.name, tmp_path)
    assert (report["figures"]["labels"]["labelled"], report["figures"]["labels"]["imported"]) == (150, 0)
    assert "on 450 matches served only to guide the draws" in text


def test_without_an_answer_json_has_no_number(server):
    audit = server.client.open_audit(upload(server.client).name)
    estimate = server.post("AuditService/GetAudit", {"name": audit.name}).json()["result"]["estimate"]
    assert estimate["precision"] == "NaN"


def test_a_named_persons_answers_count_and_the_report_says_how_many(client, tmp_path):
    half = [
        replace(one, metadata={"ok": str(TRUTH[at])} if at < 300 else {})
        for at, one in enumerate(numbered(600))
    ]
    dataset = upload(client, half, answers="ok", answered_by="ward doctor")
    audit = client.open_audit(dataset.name)
    label_draws(client, audit.name, 10, TRUTH)

    assert (dataset.label_count, dataset.hint_count, client.audit(audit.name).imported_count) == (300, 0, 300)
    assert (
        "count as true for 300 of the 600 matches, and for 0 of the"
        in verified_report(client, audit.name, tmp_path)[1]
    )


def test_hints_do_not_carry_over_and_an_import_carries_over_as_one(client):
    hinted = upload(client, GUESSED, answers="llm")
    assert client.upload(numbered(600), hinted.rule, tag="next").label_count == 0
    named = upload(client, GUESSED, answers="llm", answered_by="ward doctor")
    assert client.open_audit(client.upload(numbered(600), named.rule, tag="next").name).imported_count == 600


def test_labels_show_that_a_hint_is_inverted_though_they_replace_it(client, tmp_path):
    inverted = [replace(one, metadata={"llm": str(not ok)}) for one, ok in zip(GUESSED, TRUTH, strict=True)]
    dataset = upload(client, inverted, answers="llm")
    client.cluster(dataset.name, embedding=QUICK)
    audit = client.open_audit(dataset.name, seed=0).name
    label_draws(client, audit, 45, TRUTH)

    report, _ = verified_report(client, audit, tmp_path)

    *earlier, last = report["evidence"]["audits"][0]["rounds"]
    assert all(abs(guess - TRUTH[match]) < 0.2 for match, guess, _ in last["draws"])
    assert len(last["rescored_predicted"]) == len(earlier)


def test_hints_still_teach_the_model_that_suggests_fixes(client):
    dataset = upload(client, MATCHES, answers="ok")
    client.cluster(dataset.name, embedding=QUICK)
    assert client.wait(client.fixes.SuggestFixes(SuggestFixesRequest(parent=dataset.name)).name).result


def test_a_table_is_hints_until_a_person_is_named_and_either_can_be_taken_back(client):
    dataset, file = upload(client, numbered(5)).name, File(name="old.csv", data=b"id,answer\nm1,ok\nm2,nok\n")

    def counts():
        return client.dataset(dataset).label_count, client.dataset(dataset).hint_count

    assert client.sheets.ImportLabels(pb.ImportLabelsRequest(parent=dataset, file=file)).hints
    assert counts() == (0, 2)
    client.sheets.ImportLabels(pb.ImportLabelsRequest(parent=dataset, file=file, reviewer="ward doctor"))
    assert counts() == (2, 0)
    with pytest.raises(InputError, match="with its reviewer"):
        client.sheets.WithdrawImport(pb.WithdrawImportRequest(parent=dataset, file="old.csv"))
    client.sheets.WithdrawImport(
        pb.WithdrawImportRequest(parent=dataset, file="old.csv", reviewer="ward doctor")
    )
    assert counts() == (0, 2)
    assert (
        client.sheets.WithdrawImport(pb.WithdrawImportRequest(parent=dataset, file="old.csv")).answer_count
        == 2
    )
    assert (counts(), client.sheets.ListImports(pb.ListImportsRequest(parent=dataset)).imports) == (
        (0, 0),
        [],
    )


def test_one_sheet_is_one_reviewer_however_the_name_is_typed(client, tmp_path):
    dataset = upload(client, numbered(600)).name
    audit = client.open_audit(dataset, second_look_share=1).name
    answers = {index: TRUTH[index] for index in send_sheet(client, audit, "Dr Ward", 20)}
    return_sheet(client, dataset, "Dr Ward", answers)

    again = return_sheet(client, dataset, "dr. ward", answers)
    with pytest.raises(InputError, match="read before as the answers of 'Dr Ward'"):
        return_sheet(client, dataset, "K. Ward", answers)

    assert (again.reviewer, again.stored_count) == ("Dr Ward", 0)
    figures = verified_report(client, audit, tmp_path)[0]["figures"]
    assert (figures["labels"]["reviewers"], figures["reviewers"]["second_looks"]) == (1, 0)


def test_a_sheet_read_under_the_wrong_name_is_taken_back_with_its_second_looks(client):
    dataset = upload(client, numbered(600)).name
    audit = client.open_audit(dataset, second_look_share=1).name
    label_draws(client, audit, 10, TRUTH)
    answers = {index: TRUTH[index] for index in send_sheet(client, audit, "first name", 30)}
    return_sheet(client, dataset, "first name", answers)
    before = client.audit(audit)

    client.sheets.WithdrawImport(pb.WithdrawImportRequest(parent=dataset, file="sheet.csv"))
    taken_back = client.audit(audit)
    return_sheet(client, dataset, "second name", answers)

    assert (before.agreement.count, taken_back.agreement.count, taken_back.label_count) == (10, 0, 10)
    assert client.audit(audit) == before


def test_taking_a_file_back_restores_what_it_overwrote(client):
    dataset = upload(client, numbered(50)).name
    [index] = send_sheet(client, client.open_audit(dataset).name, "ward doctor", 1)
    return_sheet(client, dataset, "ward doctor", {index: True}, "monday.csv")
    return_sheet(client, dataset, "ward doctor", {index: False}, "wrong.csv")

    client.sheets.WithdrawImport(pb.WithdrawImportRequest(parent=dataset, file="wrong.csv"))

    assert client.audit(client.dataset(dataset).audit).ok_count == 1
    assert [one.file for one in client.sheets.ListImports(pb.ListImportsRequest(parent=dataset)).imports] == [
        "monday.csv"
    ]


def test_the_commands_say_what_counts(server, tmp_path):
    dataset = upload(server.client).name
    table = write_table(tmp_path / "old.jsonl", MATCHES[:20])
    assert "They are hints" in server.cli("sheets", "import", dataset, table).stdout
    server.cli("replay", dataset, "--truth", "ok", "--labels", 10)
    assert "Answers from files count as true for 10 of" in server.cli("audit", dataset).stdout
    listed = json.loads(server.cli("sheets", "list", dataset, "--json").stdout)
    assert [(one["file"], one["hints"]) for one in listed] == [("ok", False), ("old.jsonl", True)]
    assert "Took back 10 answers" in server.cli("sheets", "withdraw", dataset, "ok").stdout
    assert "Took back 20 answers" in server.cli("sheets", "withdraw", dataset, table).stdout


def test_taking_back_a_large_import_leaves_an_audit_that_can_go_on(client):
    dataset = upload(client, numbered(600)).name
    file = File(name="old.csv", data=b"id,answer\n" + b"".join(b"m%d,ok\n" % n for n in range(300)))
    client.sheets.ImportLabels(pb.ImportLabelsRequest(parent=dataset, file=file, reviewer="Ward 7"))
    first = client.open_audit(dataset, bar=0.7).name
    label_draws(client, first, 10, TRUTH)

    client.sheets.WithdrawImport(pb.WithdrawImportRequest(parent=dataset, file="old.csv"))
    label_draws(client, first, 60, TRUTH)

    audit = client.audit(client.dataset(dataset).reported_audit)
    assert (audit.name != first, audit.goal.bar, client.audit(first).closed) == (True, 0.7, True)
    assert (audit.result.estimate.answers, audit.result.estimate.unanswered) == (60, 0)


def test_wrong_hints_do_not_outvote_people_in_a_filter_or_in_the_ranking(client):
    truth = [one.metadata["ok"] == "true" for one in MATCHES]
    inverted = [replace(one, metadata={"llm": str(not ok)}) for one, ok in zip(MATCHES, truth, strict=True)]
    found = []
    for answers in (None, "llm"):
        dataset = upload(client, inverted, answers=answers).name
        client.cluster(dataset, embedding=QUICK)
        for index in range(60):
            client.label(f"{dataset}/matches/{index}", truth[index])
        name = client.wait(client.filters.CreateFilter(CreateFilterRequest(parent=dataset)).name).result
        [ranked] = client.embeddings.ListEmbeddings(
            ListEmbeddingsRequest(parent=dataset, ranked=True)
        ).embeddings
        title = client.filters.GetFilter(GetFilterRequest(name=name)).title
        found.append((title, ranked.skill.score, client.score(name, MATCHES)))
    assert found[0] == found[1]
    assert found[1][0] == "the model of 60 labels"
