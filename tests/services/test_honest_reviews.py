"""Second looks are blind, settlements are overturned only knowingly, and the report claims no more than is so."""

import io

import pytest

from pattern_examiner import Document
from pattern_examiner.demo import PATTERN, demo_notes
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1 import clusterings_pb2, comparisons_pb2, fixes_pb2, rules_pb2
from pattern_examiner.v1.common_pb2 import ANSWER_NOK, ANSWER_OK
from pattern_examiner.v1.estimator_pb2 import CHANGE_VERDICT_MORE_PRECISE, CHANGE_VERDICT_UNDECIDED
from tests.examples import QUICK, TRUTH, label_draws, numbered, upload, verified_report

LOOKS = {
    "match": lambda client, match: client.rules.GetMatch(rules_pb2.GetMatchRequest(name=match)),
    "list": lambda client, match: client.rules.ListMatches(
        rules_pb2.ListMatchesRequest(parent=match.split("/m")[0])
    ),
    "history": lambda client, match: client.audits.ListLabels(pb.ListLabelsRequest(parent=match)),
    "comments": lambda client, match: client.answers(match.split("/m")[0]),
    "export": lambda client, match: client.export(match.split("/m")[0], io.BytesIO()),
}


@pytest.fixture
def second(server):
    with server.client_for("second", "engineer") as client:
        yield client


@pytest.fixture
def answered_once(client):
    """An audit with one match, which waits for its second look."""
    audit = client.open_audit(upload(client, numbered(1)).name, second_look_share=1)
    [match] = client.draw(audit.name)
    client.label(match.name, True)
    return audit.name, match.name


def give(client, match, answer, **fields):
    return client.audits.CreateLabel(
        pb.CreateLabelRequest(label=pb.Label(match=match, answer=answer, **fields))
    )


def counted(client, match):
    return LOOKS["match"](client, match).answer


@pytest.mark.parametrize("look", LOOKS)
def test_whoever_has_seen_the_first_answer_gives_no_second_look(server, client, second, answered_once, look):
    audit, match = answered_once
    LOOKS[look](second, match)
    assert second.draw(audit) == []
    second.label(match, True)
    assert client.audit(audit).agreement.count == 0

    with server.client_for("third") as third:
        third.label(third.draw(audit)[0].name, False)

    assert (client.audit(audit).agreement.count, client.audit(audit).agreement.share) == (1, 0)


def test_the_whole_note_of_a_second_look_comes_without_the_first_answer(client, second, answered_once):
    audit, match = answered_once
    second.draw(audit)
    assert not counted(second, match)
    second.label(match, True)
    assert client.audit(audit).agreement.count == 1


def test_a_stale_settlement_is_refused_until_it_names_the_one_that_it_overturns(
    client, second, answered_once, refused
):
    _, match = answered_once
    settled = give(client, match, ANSWER_OK, kind=pb.LABEL_KIND_SETTLEMENT)
    with refused("FAILED_PRECONDITION", "admin gave the final answer for this match: OK"):
        give(second, match, ANSWER_NOK, kind=pb.LABEL_KIND_SETTLEMENT)
    assert counted(client, match) == ANSWER_OK
    give(second, match, ANSWER_NOK, kind=pb.LABEL_KIND_SETTLEMENT, replaces=settled.name)
    assert counted(client, match) == ANSWER_NOK


def test_a_correction_to_a_settled_match_is_taken_or_refused_and_never_ignored(
    client, second, answered_once, refused
):
    _, match = answered_once
    assert second.label(match, False).overruled_by == "admin"
    give(client, match, ANSWER_OK, kind=pb.LABEL_KIND_SETTLEMENT)
    with refused("FAILED_PRECONDITION", "yours was not taken"):
        second.label(match, None)
    assert (client.label(match, False).overruled_by, counted(client, match)) == ("", ANSWER_NOK)


def test_a_guideline_that_came_after_the_labels_is_not_claimed_for_them(client, tmp_path):
    dataset = upload(client)
    audit = client.open_audit(dataset.name).name
    label_draws(client, audit, 6)
    client.rules.SetGuideline(
        rules_pb2.SetGuidelineRequest(name=dataset.version.name, guideline="OK if measured.")
    )
    label_draws(client, audit, 4)
    late = verified_report(client, audit, tmp_path)[0]["methods"]

    audit = client.open_audit(upload(client, guideline="OK if measured.").name).name
    label_draws(client, audit, 4)

    assert ("Of these, 6 were given before the guideline" in late, "under a written guideline" in late) == (
        True,
        False,
    )
    assert "given under a written guideline" in verified_report(client, audit, tmp_path)[0]["methods"]


def test_subgroups_add_up_to_the_whole_in_the_api_and_in_the_report(client, tmp_path):
    dataset = upload(client).name
    client.cluster(dataset, embedding=QUICK)
    audit = client.open_audit(dataset, seed=0).name
    label_draws(client, audit, 70)

    whole = client.audit(audit).result.estimate.precision
    groups = client.audits.ListSubgroups(pb.ListSubgroupsRequest(parent=audit, field="department")).subgroups
    report, text = verified_report(client, audit, tmp_path, fields=["department"])

    assert sum(one.group.size * one.group.estimate.precision for one in groups) / len(TRUTH) == pytest.approx(
        whole
    )
    stated = [one["precision"]["value"] for one in report["figures"]["fields"][0]["groups"]]
    assert stated == pytest.approx([one.group.estimate.precision for one in groups])
    assert "can differ from the share of OK among the labels" in text


def test_a_renamed_group_keeps_its_labels_and_its_matches(client):
    notes = demo_notes(20)
    old = upload(client, [*notes, *find_matches(notes, PATTERN)], pattern=PATTERN)
    label_draws(client, client.open_audit(old.name).name, 12, [True] * old.match_count)
    edit = fixes_pb2.Edit(pattern=PATTERN.replace("<systolic>", "<upper>"))

    preview = client.fixes.PreviewEdit(fixes_pb2.PreviewEditRequest(parent=old.name, edit=edit))
    new = client.fixes.SaveVersion(fixes_pb2.SaveVersionRequest(parent=old.name, edit=edit))

    assert (preview.removed_count, preview.renamed_count, new.label_count) == (0, old.match_count, 12)
    compared = comparisons_pb2.CreateComparisonRequest(old_dataset=old.name, new_dataset=new.name)
    assert client.comparisons.CreateComparison(compared).kept.size == old.match_count


def test_an_enlarged_sample_keeps_its_decision_until_the_larger_one_is_answered(client):
    [cluster, *_] = sorted(
        client.cluster(upload(client).name, embedding=QUICK), key=lambda one: -one.audit.size
    )

    def sample(size):
        return client.clusterings.SampleCluster(
            clusterings_pb2.SampleClusterRequest(name=cluster.name, size=size)
        )

    for match in sample(4).matches:
        client.label(match.name, False)
    larger = sample(8)
    assert larger.result.decision == clusterings_pb2.DECISION_NOK
    for match in larger.matches[4:]:
        client.label(match.name, True)
    assert sample(8).result.decision == clusterings_pb2.DECISION_MIXED


def test_a_comparison_gives_a_verdict_that_the_report_recomputes(client, tmp_path):
    matches = numbered(600)
    old = upload(client, matches)
    new = client.upload(
        [*matches[:400], *(Document(one.document_id, one.text) for one in matches[400:])], old.rule, tag="2"
    )
    comparison = client.comparisons.CreateComparison(
        comparisons_pb2.CreateComparisonRequest(old_dataset=old.name, new_dataset=new.name)
    )

    label_draws(client, comparison.name, 30, [index < 400 for index in range(600)])

    after = client.comparisons.GetComparison(comparisons_pb2.GetComparisonRequest(name=comparison.name))
    assert (comparison.change.verdict, after.change.verdict) == (
        CHANGE_VERDICT_UNDECIDED,
        CHANGE_VERDICT_MORE_PRECISE,
    )
    assert (
        "Version 2 is more precise" in verified_report(client, client.open_audit(new.name).name, tmp_path)[1]
    )
