"""Recall audits through the API, on notes whose every mention is known."""

import json
import random
import re

import pytest
from google.protobuf.json_format import MessageToDict

from pattern_examiner import Document, InputError
from pattern_examiner.client import method
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.report import verify_report
from pattern_examiner.v1 import recalls_pb2 as pb
from pattern_examiner.v1.audits_pb2 import LABEL_KIND_SETTLEMENT
from pattern_examiner.v1.comparisons_pb2 import CreateComparisonRequest, GetComparisonRequest
from pattern_examiner.v1.fixes_pb2 import Edit, GetSearchRequest, SaveVersionRequest, SearchMissesRequest
from pattern_examiner.v1.rules_pb2 import SetGuidelineRequest
from tests.examples import QUICK, new_rule, verified_report

MENTION = re.compile(r"(?<=taking )\w+")
RULE = r"aspirin|heparin"


def note(number, chance):
    lines = [
        chance.choice(
            [
                f"She is now taking {chance.choice(['aspirin', 'heparin', 'aspirin', 'warfarin', 'insulin'])} each day.",
                "He is allergic to aspirin, it seems.",
                *["The wound is clean and heals well.", "Vital signs were stable all night 🙂."] * 2,
            ]
        )
        for _ in range(5)
    ]
    return Document(f"n{number}", "\n".join(lines), metadata={"ward": "east" if number % 3 else "west"})


NOTES = [note(number, random.Random(number)) for number in range(60)]
TEXTS = {one.id: one.text for one in NOTES}
MATCHES = list(find_matches(NOTES, RULE))
TRUTH = [one.text[: one.start].endswith("taking ") for one in MATCHES]
MISSED = sum(len(re.findall("warfarin|insulin", one.text)) for one in NOTES)


def missed_in(passage):
    found = {(one.start, one.end) for one in passage.matches}
    spans = (one.span() for one in MENTION.finditer(TEXTS[passage.document_id]))
    return [span for span in spans if passage.span.start <= span[0] < passage.span.end and span not in found]


def read(client, recall, count, answer=missed_in):
    done = []
    while len(done) < count and (queue := client.draw_passages(recall, min(10, count - len(done)))):
        done += [one for one in queue if client.mark(one.name, answer(one))]
    return done


def label(client, audit, count):
    for match in client.draw(audit, count):
        client.label(match.name, TRUTH[match.index])


def audited(client, notes=NOTES, **options):
    dataset = client.upload([*notes, *find_matches(notes, RULE)], new_rule(), pattern=RULE)
    return client.open_recall(dataset.name, seed=0, **options)


def listed(client, dataset, **which):
    return client.recalls.ListReadPassages(pb.ListReadPassagesRequest(parent=dataset, **which)).passages


@pytest.fixture(scope="module")
def recall(server):
    recall = audited(server.client)
    label(server.client, recall.audit, 25)
    read(server.client, recall.name, 60)
    return server.client.recall(recall.name)


def test_the_intervals_hold_the_truth_and_the_subgroups_add_up(client, recall):
    result, found = recall.result, sum(TRUTH)
    assert result.missed.low <= MISSED <= result.missed.high < 3 * MISSED
    assert result.recall.low <= found / (found + MISSED) <= result.recall.high
    assert result.f1.low <= 2 * found / (found + len(TRUTH) + MISSED) <= result.f1.high
    assert (result.read_count, recall.passage_count, recall.note_fields) == (60, 300, ["ward"])
    assert client.dataset(recall.dataset).reported_recall == recall.name

    request = pb.ListRecallSubgroupsRequest(parent=recall.name, field="ward")
    groups = client.recalls.ListRecallSubgroups(request).subgroups
    assert [(one.value, one.passage_count) for one in groups] == [("east", 200), ("west", 100)]
    assert sum(one.missed.value for one in groups) == pytest.approx(result.missed.value)
    with pytest.raises(InputError, match="They have: ward"):
        client.recalls.ListRecallSubgroups(pb.ListRecallSubgroupsRequest(parent=recall.name, field="year"))


def test_marked_misses_are_grouped_and_lead_the_suggested_terms(client, recall):
    groups = client.recalls.ListMissGroups(pb.ListMissGroupsRequest(parent=recall.name)).groups
    assert {one.title for one in groups} == {"warfarin", "insulin"}
    assert groups[0].recall_cost.value >= groups[1].recall_cost.value > 0
    assert groups[0].marks[0].context.left.endswith("taking ")

    client.cluster(recall.dataset, method("kmeans", k=2), embedding=QUICK)
    search = client.wait(client.fixes.SearchMisses(SearchMissesRequest(parent=recall.dataset)).name).result
    terms = client.fixes.GetSearch(GetSearchRequest(name=search)).terms[:2]
    assert {(one.term, one.marked_count) for one in terms} == {
        (one.title, one.marked_count) for one in groups
    }


def test_the_report_has_the_recall_and_a_changed_mark_fails_it(client, recall, tmp_path):
    report, page = verified_report(client, recall.audit, tmp_path, fields=["ward"])
    figures = report["figures"]["recall"]
    assert figures["recall"] == pytest.approx(MessageToDict(recall.result.recall))
    assert [one["passages"] for one in figures["fields"][0]["groups"]] == [200, 100]
    assert all(
        words in page for words in ("Recall by ward", "Precision by ward", "no passage was read twice")
    )
    assert "warfarin" not in json.dumps(report)
    assert "taking warfarin" in verified_report(client, recall.audit, tmp_path, with_text=True)[1]

    next(entry for entry in report["evidence"]["recall"]["history"] if entry[2])[2] = []
    (tmp_path / "changed.json").write_text(json.dumps(report))
    assert any("figures.recall.recall.value" in one for one in verify_report(tmp_path / "changed.json"))


def test_a_comparison_gives_the_change_in_recall_without_more_reading(client, recall, tmp_path):
    new = client.fixes.SaveVersion(
        SaveVersionRequest(parent=recall.dataset, edit=Edit(pattern=f"{RULE}|insulin"))
    ).name
    comparison = client.comparisons.CreateComparison(
        CreateComparisonRequest(old_dataset=recall.dataset, new_dataset=new)
    )
    for match in client.draw(comparison.name, 25):
        client.label(match.name, match.context.left.endswith("taking "))

    change = client.comparisons.GetComparison(GetComparisonRequest(name=comparison.name)).change.recall
    gained = sum(one.text.count("insulin") for one in NOTES) / (sum(TRUTH) + MISSED)
    assert 0 < change.change.low <= gained <= change.change.high
    assert change.new.value == pytest.approx(change.old.value + change.change.value)
    report, page = verified_report(client, recall.audit, tmp_path)
    assert report["figures"]["comparisons"][0]["recall"]["change"] == pytest.approx(
        MessageToDict(change.change)
    )
    assert "Change in F1" in page


def test_marks_carry_to_a_new_version_unless_it_lost_a_match_there(client, recall):
    request = SaveVersionRequest(parent=recall.dataset, edit=Edit(pattern="aspirin|warfarin"))
    new = client.fixes.SaveVersion(request).name
    before, carried = listed(client, recall.dataset), listed(client, new)

    assert 0 < len(carried) < len(before)
    assert all(
        [(one.start, one.end) for one in each.readings[0].marks] == missed_in(each.passage)
        for each in carried
    )
    warfarin = sum("warfarin" in each.passage.context.match for each in before)
    assert client.dataset(new).label_count >= warfarin > 0
    assert client.open_recall(new).imported_count == len(carried)

    number = carried[0].passage.name.rpartition("/")[2]
    undo = pb.Reading(passage=f"{recall.dataset}/passages/{number}", withdrawn=True)
    client.recalls.CreateReading(pb.CreateReadingRequest(reading=undo))
    assert len(listed(client, new)) == len(carried) - 1
    assert client.draw_passages(recall.name)[0].name == undo.passage

    # A mark that made a match of the new version OK is taken back.
    labelled = client.dataset(new).label_count
    mistaken = next(one for one in listed(client, recall.dataset) if "warfarin" in one.passage.context.match)
    client.mark(mistaken.passage.name, [])
    assert client.dataset(new).label_count == labelled - 1
    client.mark(mistaken.passage.name, missed_in(mistaken.passage))


def test_bad_input_is_refused_and_the_earlier_answer_stands(client, recall):
    [one, *_] = listed(client, recall.dataset, marked=True)
    end = one.passage.span.end
    with pytest.raises(InputError, match=r"outside its passage|not in note"):
        client.mark(one.passage.name, [(end, end + 2)])
    assert listed(client, recall.dataset, marked=True)[0] == one

    only_matched = client.upload(MATCHES, new_rule())
    with pytest.raises(InputError, match="Every note holds a match") as caught:
        client.open_recall(only_matched.name)
    assert caught.value.option == "whole"
    assert not client.dataset(only_matched.name).audit


def test_a_guideline_stays_once_passages_were_read_under_it(client, refused):
    dataset = client.dataset(audited(client, NOTES[:9]).dataset)
    client.rules.SetGuideline(SetGuidelineRequest(name=dataset.version.name, guideline="Drugs taken."))
    client.mark(f"{dataset.name}/passages/0", [])
    with refused("FAILED_PRECONDITION", "so it stays"):
        client.rules.SetGuideline(SetGuidelineRequest(name=dataset.version.name, guideline="Any drug."))


def test_a_second_look_finds_oversights_and_a_settlement_counts(server, client, refused):
    recall = audited(client, NOTES[:9], second_look_share=1)
    with server.client_for("Reviewer A") as first, server.client_for("Reviewer B") as second:
        overlooked = {one.name: missed_in(one) for one in read(first, recall.name, 20, lambda _: [])}
        read(second, recall.name, 45)
        found = client.recall(recall.name)
        assert found.oversights.count == len(overlooked)
        assert (
            found.oversights.second_only == found.disagreement_count == sum(map(len, overlooked.values())) > 0
        )

        [disputed, *_] = listed(second, recall.dataset, disputed=True)
        last_word = pb.Reading(
            passage=disputed.passage.name, marks=disputed.readings[1].marks, kind=LABEL_KIND_SETTLEMENT
        )
        second.recalls.CreateReading(pb.CreateReadingRequest(reading=last_word))
        assert client.recall(recall.name).result.marked_count == found.result.marked_count + 1
        with refused("FAILED_PRECONDITION", "Reviewer B has settled"):
            first.mark(last_word.passage, [])
        assert all(
            one.reviewer == "Reviewer A" or one.kind == LABEL_KIND_SETTLEMENT
            for each in listed(first, recall.dataset, own=True)
            for one in each.readings
        )


@pytest.mark.on_every_store
@pytest.mark.on_one_store
def test_after_a_deletion_the_figures_stand_and_reading_goes_on_in_the_notes_that_remain(
    client, traces, tmp_path
):
    notes = [*NOTES[:2], Document("gone-zebrafish", "She is now taking zebrafish each day."), *NOTES[2:9]]
    recall = audited(client, notes)
    client.mark(f"{recall.dataset}/passages/10", [(18, 27)])
    label(client, recall.audit, 3)
    read(client, recall.name, 8)
    before = client.recall(recall.name).result

    assert client.delete(recall.dataset, document_ids=["gone-zebrafish", "n0"]).label_count > 0

    assert client.recall(recall.name).result == before
    assert (
        verified_report(client, recall.audit, tmp_path, fields=["ward"])[0]["figures"]["recall"]["marked"]
        == before.marked_count
    )
    assert (
        client.recalls.GetPassage(pb.GetPassageRequest(name=f"{recall.dataset}/passages/10")).context.match
        == "[deleted]"
    )
    assert "cuts" not in traces("gone-zebrafish")
    rest = read(client, recall.name, 400)
    assert "n0" not in {one.document_id for one in rest}
    exact = client.recall(client.dataset(recall.dataset).recall).result.missed
    assert exact.low == exact.high == sum(len(re.findall("warfarin|insulin", one.text)) for one in NOTES[1:9])
