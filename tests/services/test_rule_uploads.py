"""A pipeline's output, whose matches name their rules."""

import json

import pytest

from pattern_examiner import Document, InputError, Match
from pattern_examiner.client.uploading import send
from pattern_examiner.transport import chunks
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.rules_pb2 import ListMatchesRequest
from tests.examples import new_rule
from tests.services.test_uploads import stored

NOTES = {"a": "Takes aspirin 5 mg.", "b": "Stopped heparin.", "c": "Nothing of note."}
TABLE = "document_id,text\n" + "".join(f"{name},{text}\n" for name, text in NOTES.items())
SPANS = "id,document_id,start,end,Rule\n1,a,6,13,{0} drug\n1,a,14,18,{0} dose\n2,b,8,15, {0}  drug \n"


@pytest.fixture
def tag():
    return new_rule()


def wanted(**fields):
    return pb.Upload(kind=pb.UPLOAD_KIND_DATASET, **{"rule_field": "Rule", **fields})


def sent(client, files, **fields):
    upload = wanted(**fields)
    upload.name = client.uploads.CreateUpload(pb.CreateUploadRequest(upload=upload)).name
    for number, (name, text) in enumerate(files.items()):
        file = pb.FileChunk(file_name=name, data=text.encode())
        client.uploads.AppendChunk(pb.AppendChunkRequest(name=upload.name, number=number, file=file))
    return upload


def commit(client, files, **fields):
    request = pb.CommitUploadRequest(name=sent(client, files, **fields).name, chunk_count=len(files))
    done = client.uploads.CommitUpload(request)
    assert client.uploads.CommitUpload(request) == done
    return [client.dataset(name) for name in done.results]


def found(client, datasets):
    listed = (client.rules.ListMatches(ListMatchesRequest(parent=one.name)).matches for one in datasets)
    return [[match.context.match for match in matches] for matches in listed]


@pytest.mark.on_every_store
def test_each_rule_gets_a_dataset_wherever_the_notes_are(server, client, tag):
    spans = {"spans.csv": SPANS.format(tag)}
    first = commit(client, spans | {"notes.csv": TABLE})
    before = stored(server)

    assert [(one.rule, one.document_count) for one in first] == [(f"{tag} dose", 3), (f"{tag} drug", 3)]
    assert found(client, first) == [["5 mg"], ["aspirin", "heparin"]]
    assert first[0].corpus == first[1].corpus
    assert commit(client, spans | {f"{name}.txt": text for name, text in NOTES.items()}) == first
    assert commit(client, spans, corpus=first[0].corpus) == first
    assert stored(server) == before


def test_a_preview_counts_the_rules_and_a_match_without_one_is_a_bad_row(client, tag):
    files = {"spans.csv": SPANS.format(tag) + "3,c,0,7,\n", "notes.csv": TABLE}
    shown = client.uploads.PreviewUpload(pb.PreviewUploadRequest(upload=sent(client, files)))

    assert [(one.rule, one.count) for one in shown.rule_counts] == [(f"{tag} dose", 1), (f"{tag} drug", 2)]
    assert "row 5" in shown.problem
    assert "of no rule" in shown.problem
    assert [one.match_count for one in commit(client, files, skip_bad_rows=True)] == [1, 2]


def test_a_tools_labels_are_rules_and_an_expected_rule_may_be_empty(client, tag):
    marks = [[6, 13, f"{tag} drug"], [6, 13, f"{tag} nsaid"]]
    files = {"doccano.jsonl": json.dumps({"id": 1, "text": NOTES["a"], "label": marks})}
    rules = [pb.ExpectedRule(title=f"{tag} allergy", guideline="Any allergy.")]

    with pytest.raises(InputError, match=f"have no match: '{tag} allergy'"):
        commit(client, files, rule_field="label", rules=rules)
    datasets = commit(client, files, rule_field="label", rules=rules, allow_empty=True)

    assert found(client, datasets) == [[], ["aspirin"], ["aspirin"]]
    assert [one.version.guideline for one in datasets] == ["Any allergy.", "", ""]


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        (["dose", "drug", "Dose"], "'dose' and 'Dose' differ only in letter case"),
        (["dose", " "], "Match 'm1': 'Rule' has no value"),
        (map(str, range(101)), "more than 100 rules"),
    ],
)
def test_records_with_a_bad_rule_leave_nothing(server, client, monkeypatch, rules, fault):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 50)
    matches = [Match(f"m{at}", "a", NOTES["a"], 0, 5, metadata={"rule": one}) for at, one in enumerate(rules)]
    before = stored(server)

    with pytest.raises(InputError, match=fault):
        send(client.uploads, wanted(), chunks.record_chunks([Document("a", NOTES["a"]), *matches]))
    assert stored(server) == before
