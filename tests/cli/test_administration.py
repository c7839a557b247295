import json

from pattern_examiner.client import Client
from tests.examples import numbered


def test_a_project_its_groups_a_deletion_and_the_log(server, monkeypatch):
    assert server.cli("projects", "create", "ward-3").stdout == "projects/ward-3\n"
    monkeypatch.setitem(server.env, "PATTERN_EXAMINER_PROJECT", "ward-3")
    server.cli("projects", "grant", "nurses", "reviewer")
    assert "nurses: reviewer" in server.cli("projects", "list").stdout

    with Client(server.address, server.token, project="ward-3") as client:
        dataset = client.upload(numbered(3), "Readings")
        unasked = server.cli("delete", "Readings", status=2)
        assert (dataset.name in unasked.stdout, "--yes" in unasked.stderr) == (True, True)
        assert client.dataset(dataset.name).match_count == 3
    deletion = json.loads(server.cli("delete", "Readings", "--yes", "--json").stdout)

    assert (deletion["done"], deletion["document_count"]) == (True, 3)
    assert deletion["name"] in server.cli("deletions").stdout
    [event] = json.loads(server.cli("log", "--action", "delete", "--since", "2020-01-01", "--json").stdout)
    assert event["resource"] == deletion["target"]
