"""Notes that are stored once, with their patients and metadata, for many rules."""

import json
from dataclasses import replace
from uuid import uuid4

import pytest

from pattern_examiner import Document, InputError, Match
from pattern_examiner.demo import demo_notes
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.transport import chunks
from pattern_examiner.v1 import fixes_pb2, models_pb2, rules_pb2
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.audits_pb2 import GetReportRequest
from tests.everything import assert_gone, new_marker, new_project
from tests.examples import new_rule

pytestmark = pytest.mark.on_every_store
PRESSURE, DOSE = r"\d+/\d+", r"\d+ ?mg"


def ward_notes():
    """The last has no pressure. No other test has these texts."""
    own = uuid4().hex[:8].translate(str.maketrans("0123456789", "ghijklmnop"))
    return [
        Document("a", f"BP 120/80, then 5 mg. {own}", "p1", {"ward": "east"}),
        Document("b", f"BP 90/60. {own}", "p1", {"ward": "west"}),
        Document("c", f"Gave 10\u2009mg and 20 mg. {own}", "p2", {"ward": "north"}),
    ]


def listed(client, dataset):
    matches = client.every(client.rules.ListMatches, rules_pb2.ListMatchesRequest(parent=dataset.name))
    return [(one.context.match, dict(one.metadata)) for one in matches]


def corpus_named(client, name):
    return next(
        one
        for one in client.every(client.models.ListCorpora, models_pb2.ListCorporaRequest())
        if one.name == name
    )


def begin(client, corpus, pattern=""):
    upload = pb.Upload(kind=pb.UPLOAD_KIND_DATASET, rule=new_rule(), corpus=corpus, pattern=pattern)
    return client.uploads.CreateUpload(pb.CreateUploadRequest(upload=upload)).name


def test_a_second_rule_on_a_stored_corpus_sends_no_note_and_trains_no_word_vectors(server, monkeypatch):
    notes = demo_notes(40)
    with new_project(server) as client:
        first = client.upload([*notes, *find_matches(notes, PRESSURE)], "Pressure")
        client.cluster(first.name)
        sent, append = [], client.uploads.AppendChunk
        monkeypatch.setattr(client.uploads, "AppendChunk", lambda one: append(sent.append(one) or one))

        second = client.upload([*notes, *find_matches(notes, DOSE)], "Dose", corpus=first.corpus)
        operation = client.wait(client.start_clustering(second.name))

        assert sum(len(one.records.matches) for one in sent) == second.match_count > 0
        assert not any(one.records.documents for one in sent)
        assert (second.corpus, second.document_count) == (first.corpus, 40)
        words = models_pb2.ListModelsRequest(kind="MODEL_KIND_WORD_VECTORS")
        [model] = client.models.ListModels(words).models
        assert model.create_time.ToNanoseconds() < operation.create_time.ToNanoseconds()


def test_one_scan_gives_each_rule_the_dataset_that_its_own_upload_would(client, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1)  # a file for each note
    notes, rules = ward_notes(), {new_rule(): PRESSURE, new_rule(): r"\d+\s?mg"}
    corpus = client.upload_corpus(notes, "Wards")

    pressures, doses = client.scan(corpus, rules, guidelines=dict.fromkeys(rules, "As written.")).values()

    assert listed(client, pressures) == [("120/80", {"ward": "east"}), ("90/60", {"ward": "west"})]
    assert [text for text, _ in listed(client, doses)] == ["5 mg", "10\u2009mg", "20 mg"]
    assert (doses.corpus, doses.version.guideline) == (corpus, "As written.")
    again = client.upload([*notes, *find_matches(notes, PRESSURE)], pressures.rule, pattern=PRESSURE)
    assert again.name == pressures.name
    report = client.audits.GetReport(GetReportRequest(name=client.open_audit(doses.name).name, format="json"))
    assert json.loads(report.data)["evidence"]["dataset"]["ascii_matches"] == 2


@pytest.mark.parametrize(
    ("pattern", "message"), [("zzz", "find no match: 'Bad"), ("(", "The pattern of 'Bad")]
)
def test_a_scan_with_one_bad_rule_stores_none(client, pattern, message):
    good = new_rule()
    with pytest.raises(InputError, match=message):
        client.scan(client.upload_corpus(ward_notes(), "Wards"), {good: PRESSURE, f"Bad {good}": pattern})
    assert client.rules.ListRules(rules_pb2.ListRulesRequest(title=good)).rules == []


def test_a_repeated_scan_doubles_nothing_and_a_scanned_upload_takes_no_chunks(client, refused):
    name = begin(client, client.upload_corpus(ward_notes(), "Wards"), PRESSURE)
    for _ in range(2):
        state = client.uploads.ScanCorpus(pb.ScanCorpusRequest(uploads=[name]))
        assert (state.done, state.match_counts) == (True, [2])
    with refused("FAILED_PRECONDITION", "takes no chunks"):
        client.uploads.AppendChunk(pb.AppendChunkRequest(name=name, records=pb.Records()))
    made = client.uploads.CommitUpload(pb.CommitUploadRequest(name=name, upload=pb.Upload(rule=new_rule())))
    assert client.dataset(made.result).version.pattern == PRESSURE


def test_a_new_version_has_the_fields_of_a_note_that_had_no_match(client):
    notes = ward_notes()
    dataset = client.upload([*notes, *find_matches(notes, PRESSURE)], new_rule(), pattern=PRESSURE)
    edit = fixes_pb2.SaveVersionRequest(parent=dataset.name, edit=fixes_pb2.Edit(pattern=r"\d+/\d+|20 mg"))
    assert listed(client, client.fixes.SaveVersion(edit))[-1] == ("20 mg", {"ward": "north"})


def test_notes_gain_their_patients_once_and_other_patients_make_another_corpus(client):
    notes, rule = ward_notes(), new_rule()
    matches = [Match("m", "a", notes[0].text, 3, 9, metadata={"ward": "east"})]
    bare = client.upload([*(Document(one.id, one.text) for one in notes), *matches], rule)
    assert corpus_named(client, bare.corpus).patient_count == 0

    assert client.upload([*notes, *matches], rule).name == bare.name
    assert corpus_named(client, bare.corpus).patient_count == 2
    assert listed(client, client.scan(bare.corpus, {rule: "20 mg"})[rule]) == [("20 mg", {"ward": "north"})]

    others = [*(replace(one, patient_id=one.id) for one in notes), *matches]
    moved = client.upload(others, rule)
    assert [corpus_named(client, one.corpus).patient_count for one in (bare, moved)] == [2, 3]
    assert client.upload(others, rule).name == moved.name


@pytest.mark.parametrize(
    ("match", "message"),
    [
        (Match("m", "z", "BP 120/80", 3, 9), "'z' is not in the corpus"),
        (Match("m", "a", " BP 120/80", 4, 10), "holds other text in the stored note, not '120/80'"),
    ],
)
def test_a_match_must_fit_the_stored_note(client, match, message):
    with pytest.raises(InputError, match=message):
        client.upload([match], new_rule(), corpus=client.upload_corpus(ward_notes(), "Wards"))


def test_a_notes_fields_cannot_come_after_its_match(client):
    note = ward_notes()[0]
    with pytest.raises(InputError, match="before its matches"):
        client.upload([Match("m", "a", note.text, 3, 9), note], new_rule())


def test_deleting_a_note_takes_its_patient_its_fields_and_an_open_scan(client, traces, refused):
    marker, notes = new_marker(), ward_notes()
    corpus = client.upload_corpus([Document("gone", "BP 1/2.", marker, {"who": marker}), *notes], "Wards")
    name = begin(client, corpus, PRESSURE)
    client.uploads.ScanCorpus(pb.ScanCorpusRequest(uploads=[name]))
    assert traces(marker)

    client.delete(corpus, document_ids=["gone"])

    assert_gone(traces, marker)
    assert corpus_named(client, corpus).patient_count == 2
    with refused("NOT_FOUND"):
        client.uploads.CommitUpload(pb.CommitUploadRequest(name=name))
    [dataset] = client.scan(corpus, {new_rule(): r"^\s+|BP"}).values()
    assert [text for text, _ in listed(client, dataset)] == ["BP", "BP"]


@pytest.mark.on_one_store
def test_the_commands_store_notes_and_run_a_file_of_rules(server, tmp_path):
    notes, rules, titles = tmp_path / "notes.jsonl", tmp_path / "rules.toml", [new_rule(), new_rule()]
    notes.write_text("".join(json.dumps({"id": one.id, "text": one.text}) + "\n" for one in ward_notes()))
    corpus = server.cli("corpora", "add", notes).stdout.split()[-1]
    assert corpus in [one["name"] for one in json.loads(server.cli("corpora", "list", "--json").stdout)]

    rules.write_text(f'["{titles[0]}"]\npattern = "\\bBP"\n')
    assert "single quotes" in server.cli("corpora", "scan", corpus, rules, status=2).stderr
    rules.write_text(f"['{titles[0]}']\npattern = '{PRESSURE}'\n['{titles[1]}']\npattern = 'mg'\n")
    found = json.loads(server.cli("corpora", "scan", corpus, rules, "--json").stdout)
    assert [(one["rule"], one["match_count"]) for one in found] == [(titles[0], 2), (titles[1], 3)]

    examined = server.cli(
        "examine", corpus, "--rule", new_rule(), "--pattern", r"\w+", "--recipe", "tfidf", "--no-browser"
    )
    assert "matches in 3 documents" in examined.stdout
