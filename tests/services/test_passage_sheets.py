"""Passages in spreadsheets, and gold annotations, on the notes of `test_recalls`."""

import csv
import io

import pytest

from pattern_examiner import Document, InputError, Match
from pattern_examiner.gold import score
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.v1 import gold_pb2, recalls_pb2
from pattern_examiner.v1 import sheets_pb2 as pb
from pattern_examiner.v1.common_pb2 import File
from tests.examples import new_rule, upload
from tests.services.test_recalls import MATCHES, MENTION, MISSED, NOTES, TRUTH, audited, missed_in, read


def sheet_for(client, recall, reviewer, count):
    """Its rows, truly answered."""
    request = pb.ExportSheetRequest(name=recall.name, reviewer=reviewer, count=count, format="csv")
    rows = list(csv.DictReader(io.StringIO(client.sheets.ExportSheet(request).data.decode("utf-8-sig"))))
    for row in rows:
        row["missed"] = "; ".join(MENTION.findall(row["passage"])).upper() or "nothing missed"
    return rows


def send(client, recall, rows, reviewer="A", name="back.csv"):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    file = File(name=name, data=text.getvalue().encode())
    counts = client.sheets.ImportLabels(
        pb.ImportLabelsRequest(parent=recall.dataset, file=file, reviewer=reviewer)
    )
    return counts.stored_count, counts.unchanged_count, counts.blank_count


def passage_of(client, recall, row):
    name = f"{recall.dataset}/passages/{row['key'].partition('-p')[2]}"
    return client.recalls.GetPassage(recalls_pb2.GetPassageRequest(name=name))


def imports(client, recall):
    listed = client.sheets.ListImports(pb.ListImportsRequest(parent=recall.dataset)).imports
    return [(one.file, one.reviewer, one.answer_count) for one in listed]


def withdraw(client, recall, file):
    client.sheets.WithdrawImport(pb.WithdrawImportRequest(parent=recall.dataset, file=file))


@pytest.mark.on_every_store
def test_sheets_count_as_they_come_back_and_can_be_taken_back(client):
    recall = audited(client)
    first, second = (sheet_for(client, recall, name, 12) for name in "AB")
    assert dict(client.recall(recall.name).sheets) == {"A": 12, "B": 12}
    with pytest.raises(InputError, match="passages went out in a sheet for 'B'"):
        send(client, recall, second, "C")
    with pytest.raises(InputError, match=r"^back\.csv: 1 row .*row 3: 'zinc' is not in the passage"):
        send(client, recall, [first[0], first[1] | {"missed": "zinc"}])
    with pytest.raises(InputError, match="12 of 12 answers are for no passage"):
        send(client, recalls_pb2.Recall(dataset=upload(client, MATCHES[:1]).name), first)
    assert client.recall(recall.name).result.read_count == 0

    assert send(client, recall, second[::-1], "b", "second.csv") == (12, 0, 0)
    found = client.recall(recall.name).result
    assert (found.draws >= 12, found.unanswered_count) == (True, 0)
    assert send(client, recall, [*first[:8], *(row | {"missed": ""} for row in first[8:])]) == (8, 0, 4)
    assert send(client, recall, first) == (4, 8, 0)

    listed = client.recalls.ListReadPassages(
        recalls_pb2.ListReadPassagesRequest(parent=recall.dataset)
    ).passages
    marks = [[(mark.start, mark.end) for mark in one.readings[0].marks] for one in listed]
    assert marks == [missed_in(one.passage) for one in listed]
    assert any(marks)
    assert imports(client, recall) == [("back.csv", "A", 12), ("second.csv", "B", 12)]

    marked = next(row for row in first if row["missed"] != "nothing missed")
    assert send(client, recall, [marked | {"missed": "none"}], name="later.csv") == (1, 0, 0)
    withdraw(client, recall, "later.csv")
    assert client.recall(recall.name).result.marked_count == sum(map(len, marks))
    withdraw(client, recall, "back.csv")
    assert client.recall(recall.name).result.read_count == 12


def test_a_sheet_keeps_its_misses_when_their_notes_are_deleted_and_frees_the_rest(client):
    recall = audited(client)
    read(client, recall.name, 1)
    rows = sheet_for(client, recall, "A", 40)
    early, late, *_ = (row for row in rows if row["missed"] != "nothing missed")
    send(client, recall, [early])
    gone = [passage_of(client, recall, row).document_id for row in (early, late)]
    before = client.recall(recall.name).result.marked_count
    client.delete(recall.dataset, document_ids=gone, force=True)

    assert send(client, recall, [early, late]) == (1, 1, 0)
    assert client.recall(recall.name).result.marked_count == before + 1
    client.sheets.RecallSheet(pb.RecallSheetRequest(name=recall.name, reviewer="A"))
    assert not client.recall(recall.name).sheets


def gold_of(client, notes, **options):
    records = [*notes, *find_matches(notes, MENTION.pattern)]
    return client.upload(records, new_rule(), title="gold.jsonl", **options).name


def add(client, recall, gold, reviewer="G", **fields):
    return client.gold.AddGold(
        gold_pb2.AddGoldRequest(name=recall.name, gold=gold, reviewer=reviewer, **fields)
    )


@pytest.mark.on_every_store
def test_gold_for_every_note_gives_the_library_s_scores_and_an_exact_recall(client):
    recall = audited(client)
    gold = gold_of(client, [Document(f"tool-{one.id}", one.text) for one in NOTES])
    scores = client.gold.ScoreDataset(
        gold_pb2.ScoreDatasetRequest(name=recall.dataset, gold=gold, empty_notes_read=True)
    )
    expected = score([*NOTES, *MATCHES], [*NOTES, *find_matches(NOTES, MENTION.pattern)])
    truth = sum(TRUTH) / (sum(TRUTH) + MISSED)
    assert scores.overlap.recall.value == pytest.approx(truth)
    assert scores.exact.f1.low == pytest.approx(expected.exact.f1.low, abs=0.02)
    assert dict(scores.error_counts) == {"missed": MISSED, "false": TRUTH.count(False)}
    assert {one.context.match for one in scores.errors if one.kind == "missed"} == {"warfarin", "insulin"}

    added = add(client, recall, gold, empty_notes_read=True)
    add(client, recall, gold, "g", empty_notes_read=True)
    assert (added.note_count, added.label_count, added.marked_count) == (len(NOTES), len(MATCHES), MISSED)
    assert imports(client, recall) == [("gold.jsonl", "G (imported)", len(MATCHES) + recall.passage_count)]
    found = client.recall(recall.name).result
    assert (found.recall.low, found.recall.high, found.draws) == pytest.approx((truth, truth, 0))
    withdraw(client, recall, added.file)
    assert (client.recall(recall.name).result.read_count, client.dataset(recall.dataset).label_count) == (
        0,
        0,
    )


def test_gold_that_does_not_fit_stores_nothing(client):
    recall = audited(client)
    some = [one for one in NOTES if MENTION.search(one.text)][:5]
    for notes, message in (
        ([*some[1:], Document(some[0].id, some[0].text.replace("\n", "\r\n"))], "differs from the input's"),
        ([*some, Document("other", "He is taking iron.")], "lacks 1 of the gold's 6 notes"),
    ):
        with pytest.raises(InputError, match=message):
            add(client, recall, gold_of(client, notes))
    with pytest.raises(InputError, match="the dataset itself"):
        add(client, recall, recall.dataset)

    # It names the whole stored corpus, of which five notes were annotated.
    mentions = list(find_matches(some, MENTION.pattern))
    nested = Match("nested", some[0].id, some[0].text, mentions[0].start + 1, mentions[0].end + 4)
    gold = client.upload([*mentions, nested], new_rule(), corpus=client.dataset(recall.dataset).corpus).name
    with pytest.raises(InputError, match="name the person"):
        add(client, recall, gold, " ")
    for index in [index for index, ok in enumerate(TRUTH) if ok][-3:]:
        client.label(f"{recall.dataset}/matches/{index}", True)
    with pytest.raises(InputError, match="not all of those notes were annotated"):
        add(client, recall, gold, empty_notes_read=True)
    assert imports(client, recall) == []
    assert add(client, recall, gold).note_count == 5


def test_too_much_gold_is_refused_before_it_is_read(client):
    recall, notes = audited(client), [Document(f"n{n}", f"{n} taking it" + " " * 900_000) for n in range(23)]
    with pytest.raises(InputError, match="more than 20,000,000 bytes"):
        add(client, recall, gold_of(client, notes))
