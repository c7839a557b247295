"""Files that the gateway reads: their preview, their bad rows and their answers."""

import csv
import io
import json

import pytest

from pattern_examiner import InputError, Match
from pattern_examiner.formats import MatchOptions, read_records
from pattern_examiner.transport.messages import from_struct, to_struct
from pattern_examiner.v1 import audits_pb2
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.common_pb2 import ANSWER_NOK, ANSWER_OK
from pattern_examiner.v1.rules_pb2 import ListMatchesRequest
from tests.examples import new_rule
from tests.library.formats.writers import NOTES, WRITERS, spans_of
from tests.services.test_uploads import stored

TABLE = "id,text,start,end,ok\na,BP 120/80,3,9,yes\nb,on 12/05,3,8,no\nc,=cut,3,99,no\nd,BP 135/85,3,9,\n"


class Draft:
    """Files that are sent and not yet committed."""

    def __init__(self, client, files):
        self.uploads, self.count = client.uploads, len(files)
        wanted = pb.CreateUploadRequest(upload=pb.Upload(kind=pb.UPLOAD_KIND_DATASET))
        self.name = self.uploads.CreateUpload(wanted).name
        for number, (name, data) in enumerate(files.items()):
            chunk = pb.FileChunk(file_name=name, data=data if isinstance(data, bytes) else data.encode())
            self.uploads.AppendChunk(pb.AppendChunkRequest(name=self.name, number=number, file=chunk))

    def settings(self, rule="", pattern="", skip=False, **options):
        return pb.Upload(
            name=self.name, rule=rule, pattern=pattern, skip_bad_rows=skip, options=to_struct(options)
        )

    def preview(self, **settings):
        return self.uploads.PreviewUpload(pb.PreviewUploadRequest(upload=self.settings(**settings)))

    def commit(self, rule=None, **settings):
        upload = self.settings(new_rule() if rule is None else rule, **settings)
        return self.uploads.CommitUpload(
            pb.CommitUploadRequest(name=self.name, chunk_count=self.count, upload=upload)
        ).result


def report_of(client, dataset):
    request = audits_pb2.GetReportRequest(name=client.open_audit(dataset).name)
    return " ".join(client.audits.GetReport(request).data.decode().split())


def labels_of(client, dataset):
    labels = client.audits.ListLabels(audits_pb2.ListLabelsRequest(parent=dataset)).labels
    return sorted((label.match[-1], label.answer, label.kind) for label in labels)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_is_imported_from_its_files(client, tmp_path, name):
    WRITERS[name](tmp_path, NOTES)
    dataset = Draft(client, {file.name: file.read_bytes() for file in tmp_path.iterdir()}).commit()
    found = [match.context for match in client.rules.ListMatches(ListMatchesRequest(parent=dataset)).matches]
    assert [(one.left, one.match, one.right) for one in found] == [
        (text[:start], text[start:end], text[end:]) for text, start, end in spans_of(NOTES)
    ]


def test_a_preview_offers_the_labels_and_stores_nothing(server, client):
    files = {
        "a.txt": "BP 120/80, 5 mg",
        "a.ann": "T1\tBP 3 9\t120/80\nT2\tDose 11 15\t5 mg\nT3\tDose 11 12\t5\n",
    }
    counts, _ = stored(server)
    draft = Draft(client, files)

    undecided, chosen = draft.preview(), draft.preview(label="BP")

    assert undecided.problem.startswith("The files: there are several labels")
    [labels] = undecided.choices
    assert (labels.option, [(one.value, one.count) for one in labels.choices]) == (
        "label",
        [("Dose", 2), ("BP", 1)],
    )
    assert (chosen.problem, chosen.format, chosen.match_count, chosen.document_count) == ("", "brat", 1, 1)
    assert [(one.context.left, one.context.match) for one in chosen.matches] == [("BP ", "120/80")]
    assert stored(server)[0] == counts
    assert client.dataset(draft.commit(label="Dose")).match_count == 2


@pytest.mark.on_every_store
def test_bad_rows_are_refused_or_listed_and_reported(client):
    draft = Draft(client, {"m.csv": TABLE})
    refused = draft.preview()
    assert (refused.bad_row_count, refused.problem[:14]) == (1, "m.csv, row 4: ")

    listed = client.uploads.DownloadBadRows(pb.DownloadBadRowsRequest(upload=draft.settings()))
    [row] = csv.DictReader(io.StringIO(listed.data.decode("utf-8-sig")))
    dataset = client.dataset(draft.commit(skip=True))

    assert (row["file"], row["place"], json.loads(row["content"])["text"]) == ("m.csv", "row 4", "=cut")
    assert (dataset.match_count, dataset.skipped_rows) == (3, 1)
    assert ">1</span>. They could not be read" in report_of(client, dataset.name)


@pytest.mark.on_every_store
@pytest.mark.parametrize("read_by", ["gateway", "client"])
def test_answers_become_labels_once_and_are_no_draws(client, tmp_path, read_by):
    rule, path = new_rule(), tmp_path / "m.csv"
    path.write_text(TABLE)

    def import_them():
        if read_by == "gateway":
            return Draft(client, {"m.csv": TABLE}).commit(rule, skip=True, answers="OK", answered_by="Ward 7")
        return client.upload(
            read_records(path, answers="OK", answered_by="Ward 7", skip_bad_rows=tmp_path / "bad.csv"), rule
        ).name

    [dataset] = {import_them(), import_them()}

    imported = audits_pb2.LABEL_KIND_IMPORT
    assert labels_of(client, dataset) == [("0", ANSWER_OK, imported), ("1", ANSWER_NOK, imported)]
    assert client.dataset(dataset).skipped_rows == 1
    assert client.audit(client.open_audit(dataset).name).result.estimate.draws == 0


def test_a_bad_answer_among_records_leaves_nothing(server, client):
    before = stored(server)
    with pytest.raises(InputError, match="'m', field 'ok': An answer must be"):
        client.upload([Match("m", "d", "BP", 0, 2, metadata={"ok": "perhaps"})], new_rule(), answers="ok")
    assert stored(server) == before


def test_a_service_may_not_import_labels(server, refused):
    with server.client_for("Nightly", "service") as service, refused("PERMISSION_DENIED"):
        Draft(service, {"m.csv": TABLE}).commit(skip=True, answers="ok", answered_by="Ward 7")


@pytest.mark.on_every_store
def test_the_report_says_that_the_regex_ran_in_unicode(client):
    draft = Draft(client, {"n.txt": "5\u2009mg, 10 mg, 20\u2009mg"})
    [warning] = draft.preview(pattern=r"\d+\s?mg").warnings
    report = report_of(client, draft.commit(pattern=r"\d+\s?mg"))
    assert "finds 3." in warning
    assert "would find 1." in warning
    assert "Some programs read this pattern differently" in report
    assert (
        "ran in Unicode, so letters such as é counted as letters. A program that knows only plain English"
        in report
    )


def test_no_option_names_a_file_of_the_gateways(client, tmp_path):
    offered = client.uploads.GetReadOptions(pb.GetReadOptionsRequest())
    assert list(offered.order) == list(MatchOptions.model_fields)
    assert "path" not in json.dumps(
        [one.get("anyOf") for one in from_struct(offered.schema)["properties"].values()]
    )
    draft = Draft(client, {"m.csv": TABLE})
    assert "no parameter 'notes'" in draft.preview(notes=str(tmp_path / "note.csv")).problem
    with pytest.raises(InputError, match="no parameter 'skip_bad_rows'"):
        draft.commit(skip_bad_rows=str(tmp_path / "bad.csv"))
    assert list(tmp_path.iterdir()) == []


def test_a_commit_needs_a_rule_and_ends_the_previews(client, refused):
    with pytest.raises(InputError, match="Give the rule a title"):
        Draft(client, {"m.csv": TABLE}).commit("")
    draft = Draft(client, {"m.csv": TABLE})
    draft.commit(skip=True)
    with refused("FAILED_PRECONDITION"):
        draft.preview()


def test_no_source_is_read_unless_the_operator_allows_it(client, refused):
    assert not client.uploads.GetReadOptions(pb.GetReadOptionsRequest()).takes_source
    with refused("FAILED_PRECONDITION", "IMPORT_URL"):
        client.import_matches("notes.csv", new_rule())
