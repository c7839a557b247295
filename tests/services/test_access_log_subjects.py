"""What the access log's events are about: datasets, their titles, and grants."""

import json

import pytest
from alembic import command
from sqlalchemy import create_engine, text

from examiner_gateway.storage.schema import alembic_config
from pattern_examiner.client import Client
from pattern_examiner.v1 import access_log_pb2 as pb
from pattern_examiner.v1 import audits_pb2, checks_pb2, clusterings_pb2, fixes_pb2, sheets_pb2, uploads_pb2
from pattern_examiner.v1.projects_pb2 import UpdateProjectRequest
from pattern_examiner.v1.tokens_pb2 import (
    CreateTokenRequest,
    DeleteTokenRequest,
    GetCallerRequest,
    Role,
    Token,
)
from tests.everything import make_everything, new_marker, new_project
from tests.examples import numbered
from tests.processes import Server, eventually


def events(client, **conditions):
    request = pb.ListAccessEventsRequest(**conditions)
    return list(client.every(client.access_log.ListAccessEvents, request))[::-1]


def titles(event):
    return [one.title for one in event.subjects]


def grants(event):
    return [(one.holder or one.group, Role.Name(one.role)) for one in event.grants]


def new_token(client, holder, role):
    return client.tokens.CreateToken(CreateTokenRequest(token=Token(holder=holder, role=role)))


def test_a_datasets_events_include_every_way_to_its_notes(server):
    with new_project(server) as admin:
        names = make_everything(admin, new_marker())
        other = admin.upload(numbered(5), "Other").name
        admin.draw(admin.open_audit(other).name, 1)
        with Client(server.address, new_token(admin, "Reader", "ROLE_ENGINEER").secret) as reader:
            reader.draw(names["audits"], 1)
            reader.draw(names["comparisons"], 1)
            reader.clusters(names["clusterings"])
            cluster = f"{names['clusterings']}/clusters/0"
            reader.clusterings.SampleCluster(clusterings_pb2.SampleClusterRequest(name=cluster, size=2))
            reader.fixes.GetSearch(fixes_pb2.GetSearchRequest(name=names["searches"]))
            reader.fixes.GetSuggestions(fixes_pb2.GetSuggestionsRequest(name=names["suggestions"]))
            check = reader.checks.GetCheck(checks_pb2.GetCheckRequest(name=names["checks"]))
            reader.sheets.ExportSheet(
                sheets_pb2.ExportSheetRequest(name=names["audits"], reviewer="B", count=1)
            )
            reader.audits.GetReport(audits_pb2.GetReportRequest(name=names["audits"]))
        read = events(admin, holder="Reader")

        assert len(read) == 9
        assert events(admin, holder="Reader", resource=names["datasets"]) == read
        assert events(admin, holder="Reader", resource=check.dataset) == [read[6]]
        assert [one.method for one in events(admin, resource=other)] == ["CommitUpload", "AssignMatches"]
        admin.delete(names["rules"], force=True)
        assert events(admin, holder="Reader", resource=names["datasets"]) == read
        assert [len(one.subjects) for one in read] == [1, 2, 1, 1, 1, 1, 2, 1, 1]


def test_events_keep_their_titles_after_a_deletion(server):
    with new_project(server) as admin:
        wanted = uploads_pb2.Upload(kind="UPLOAD_KIND_DATASET", rule="Pulse", title="March")
        files = admin.uploads.CreateUpload(uploads_pb2.CreateUploadRequest(upload=wanted))
        rows = b"document_id,text,start,end\na,Pulse 72,6,8\nb,Pulse 80,6,8\n"
        chunk = {"file_name": "march.csv", "data": rows}
        admin.uploads.AppendChunk(uploads_pb2.AppendChunkRequest(name=files.name, file=chunk))
        admin.uploads.PreviewUpload(uploads_pb2.PreviewUploadRequest(upload=files))
        dataset = admin.uploads.CommitUpload(
            uploads_pb2.CommitUploadRequest(name=files.name, chunk_count=1)
        ).result
        admin.draw(admin.open_audit(dataset).name, 1)
        admin.delete(document_ids=["a"])
        admin.delete(dataset)

        assert [(one.method, titles(one)) for one in events(admin, resource=dataset)] == [
            (method, ["Pulse, version 1, March"])
            for method in (
                "PreviewUpload",
                "CommitUpload",
                "AssignMatches",
                "CreateDeletion",
                "CreateDeletion",
            )
        ]


def test_the_retention_periods_deletion_has_its_title(tmp_path):
    with Server(tmp_path) as server:
        dataset = server.client.upload(numbered(2), "Pulse", title="March").name
    with Server(tmp_path, retention_days=1e-9) as server:
        [event] = eventually(lambda: events(server.client, resource=dataset, action=pb.ACTION_DELETE))
        assert titles(event) == ["Pulse, version 1, March"]
        assert server.cli("log", "--resource", dataset).stdout.count("Pulse, version 1, March") == 2


@pytest.mark.on_every_store
def test_grants_name_who_got_which_role_and_nothing_of_another_project(server, refused):
    with new_project(server) as admin, new_project(server) as stranger:
        token = new_token(admin, "Dr Mägi", "ROLE_REVIEWER")
        dataset = admin.upload(numbered(2), "Ours").name
        for call in (
            lambda: stranger.tokens.DeleteToken(DeleteTokenRequest(name=token.name)),
            lambda: stranger.draw(admin.open_audit(dataset).name, wait=False),
            lambda: stranger.delete(dataset),
        ):
            with refused("NOT_FOUND"):
                call()
        admin.tokens.DeleteToken(DeleteTokenRequest(name=token.name))
        project = admin.tokens.GetCaller(GetCallerRequest()).project
        for groups in ({"it": "ROLE_ADMIN", "nurses": "ROLE_REVIEWER"}, {"it": "ROLE_ADMIN"}):
            admin.projects.UpdateProject(UpdateProjectRequest(project={"name": project, "groups": groups}))

        assert [grants(one) for one in events(admin, action=pb.ACTION_GRANT)] == [
            [("Dr Mägi", "ROLE_REVIEWER")],
            [("Dr Mägi", "ROLE_REVIEWER")],
            [("it", "ROLE_ADMIN"), ("nurses", "ROLE_REVIEWER")],
            [("nurses", "ROLE_UNSPECIFIED")],
        ]
        assert [(titles(one), grants(one)) for one in events(stranger)] == [([], [])] * 3


_DELETION = {
    "target": "datasets/gone",
    "affected": [{"name": "datasets/gone", "title": "Dose, version 1, May"}],
}
_DATASET = {"corpus_id": "c", "version_id": "v", "match_count": 1, "metadata_fields": "[]", "skipped_rows": 0}
_FIRST_FORMAT = [
    ("rules", {"id": "r", "title": "Pulse"}),
    (
        "versions",
        {"id": "v", "rule_id": "r", "number": 1, "pattern": "", "tag": "", "guideline": "", "edited": False},
    ),
    ("corpora", {"id": "c", "title": "", "document_count": 1, "fingerprint": "", "erasing": False}),
    ("datasets", {"id": "d", "title": "March", "fingerprint": "d", **_DATASET}),
    ("datasets", {"id": "e", "title": "April", "fingerprint": "e", **_DATASET}),
    ("audits", {"id": "a", "dataset_id": "d", "seed": 0, "second_look_share": 0}),
    ("comparisons", {"id": "c", "old_id": "d", "new_id": "e", "seed": 0}),
    ("tokens", {"id": "t", "holder": "Ann", "role": 3, "groups": "[]", "secret_hash": "", "expires": 0}),
    (
        "deletions",
        {
            "id": "x",
            "message": json.dumps(_DELETION),
            "corpus_ids": "[]",
            "dataset_ids": "[]",
            "paths": '["datasets/d/jobs/k"]',
            "erasure": "{}",
            "error": "",
        },
    ),
]
_FIRST_EVENTS = [
    ("", "CreateToken", "tokens/t", [("Ann", Role.Name(3))]),
    ("", "CreateToken", "tokens/revoked", [("Bob", "ROLE_UNSPECIFIED")]),
    ("", "PreviewUpload", "uploads/d", ["Pulse, version 1, March"]),
    ("", "AssignMatches", "audits/a", ["Pulse, version 1, March"]),
    ("", "AssignMatches", "comparisons/c", ["Pulse, version 1, April", "Pulse, version 1, March"]),
    ("", "SampleCluster", "clusterings/k/clusters/0", ["Pulse, version 1, March"]),
    ("tokens/revoked", "AssignMatches", "audits/gone", ["Dose, version 1, May"]),
    ("tokens/revoked", "CreateLabel", "datasets/gone/matches/0", ["Dose, version 1, May"]),
    ("", "GetReport", "audits/unknown", []),
]


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_events_in_the_first_format_are_traced(tmp_path, request, store):
    url = (
        f"sqlite:///{tmp_path}/old.sqlite"
        if store == "sqlite"
        else request.getfixturevalue("postgres").new_database()
    )
    stored = _FIRST_FORMAT + [
        (
            "access_events",
            {
                "holder": "Bob" if token else "admin",
                "token": token,
                "action": 1,
                "method": method,
                "resource": resource,
                "refusal": "",
                "request_id": "",
            },
        )
        for token, method, resource, _ in _FIRST_EVENTS
    ]
    engine = create_engine(url)
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "1")
        for table, given in stored:
            row = given | {"project_id": "default", "created": 0}
            columns, values = ", ".join(f'"{name}"' for name in row), ", ".join(f":{name}" for name in row)
            connection.execute(text(f"insert into {table} ({columns}) values ({values})"), row)
    engine.dispose()

    with Server(tmp_path, database_url=url) as server:
        found = events(server.client)
        assert events(server.client, resource="datasets/d") == found[2:6]
        assert [titles(one) or grants(one) for one in found] == [about for *_, about in _FIRST_EVENTS]
