"""Faults that need no deployment. Those that do are in test_secured_deployment.py."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import redis
from typer.testing import CliRunner

from examiner_cli.diagnosis import findings
from examiner_cli.main import build_app
from tests.judges import MockJudge, completion, excerpt_in, says
from tests.processes import environment, free_port, run_cli
from tests.stores import Redis


def test_an_empty_environment_is_well_and_nothing_is_made(doctor, tmp_path):
    assert doctor().keys() == {"settings"}
    assert not (tmp_path / "home").exists()


def test_bad_settings_are_printed_as_faults(configure):
    configure(gatway="127.0.0.1:1")
    done = CliRunner().invoke(build_app(), ["doctor"])
    assert done.exit_code == 1
    assert done.stdout.split()[:2] == ["FAULT", "settings"]
    assert "Did you mean PATTERN_EXAMINER_GATEWAY?" in done.stdout


def test_each_part_that_is_away_is_named_without_its_password(doctor, tmp_path):
    nobody = f"127.0.0.1:{free_port()}"
    (tmp_path / "file").touch()
    found = doctor(
        database_url=f"postgresql://me:hunter2@{nobody}/notes",
        redis_url=f"redis://:hunter2@{nobody}",
        artifacts_url=tmp_path / "file",
        service_secret="hunter2" * 3,
        gateway=nobody,
        estimator=nobody,
    )
    assert found.keys() == {
        "settings",
        "permissions",
        "database",
        "Redis",
        "artifacts",
        "gateway",
        "estimator",
    }
    for subject in found.keys() - {"settings", "permissions"}:
        assert found[subject].startswith("fault")
        assert f"PATTERN_EXAMINER_{subject.upper()}" in found[subject]
    assert "hunter2" not in str(found)


def test_a_database_is_unwell_until_it_is_migrated(doctor, postgres, tmp_path):
    url = postgres.new_database()
    assert "pattern-examiner migrate" in doctor(database_url=url)["database"]
    run_cli("migrate", env=environment(home=tmp_path, database_url=url, migrate="false"))
    found = doctor(database_url=url, gateway=f"127.0.0.1:{free_port()}")
    assert found["database"].startswith("ok")
    assert "ok: The clusterer's jobs: 0 running, 0 queued" in found["workers"]


def test_redis_must_evict_only_the_cache(doctor, tmp_path):
    with Redis(tmp_path) as store, redis.Redis.from_url(store.url) as connection:
        connection.config_set("maxmemory", "100mb")
        for policy, state in (("allkeys-lru", "fault"), ("noeviction", "warning"), ("volatile-lru", "ok")):
            connection.config_set("maxmemory-policy", policy)
            assert doctor(redis_url=store.url)["Redis"].startswith(state)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [(-1, 89, "ok"), (-0.5, 0.5, "ok"), (-85, 5, "warning"), (-90, -1, "fault"), (1, 90, "fault")],
)
def test_a_certificate_is_judged_by_its_dates(doctor, authority, start, end, expected):
    now = datetime.now(UTC)
    files = authority.issue(
        "a.example.org", not_before=now + timedelta(start), not_after=now + timedelta(end)
    )
    found = doctor(**files)
    assert found["certificate"].startswith(expected)
    assert "for a.example.org" in found["certificate"]
    assert found["CA"].startswith("ok")


@contextmanager
def provider(answer):
    """Serves `answer(url)` at every path. Gives its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answer(url).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield url
        finally:
            server.shutdown()


def test_the_provider_must_give_its_own_discovery_document(doctor):
    def sign_in(url):
        return doctor(oidc_issuer=url, oidc_client_id="id", oidc_client_secret="secret", page_url=url)[
            "sign-in"
        ]

    def document(issuer):
        return json.dumps(
            {"issuer": issuer}
            | dict.fromkeys(("authorization_endpoint", "token_endpoint", "jwks_uri"), issuer)
        )

    with provider(document) as url:
        assert sign_in(url).startswith("ok")
        assert f"calls itself {url}." in sign_in(f"{url}/")
    with provider(lambda _: "<html>Sign in</html>") as url:
        assert "not a discovery document" in sign_in(url)
    assert "cannot be fetched" in sign_in(f"http://127.0.0.1:{free_port()}")


def test_a_check_that_hangs_keeps_no_other_from_being_told(monkeypatch):
    monkeypatch.setattr(findings, "_CHECK_SECONDS", 1)
    well, free = findings.Finding("ok", "Well."), threading.Event()
    found = findings.run_checks({"stuck": lambda: free.wait(60) and [], "well": lambda: [well]})
    free.set()
    assert found["well"] == [well]
    assert [finding.state for finding in found["stuck"]] == ["fault"]


def test_one_process_is_found_by_its_home(doctor, server):
    found = doctor(home=server.home)
    assert found.keys() == {"settings", "permissions", "database", "artifacts", "gateway", "workers"}
    assert "reaches the clusterer" in found["gateway"]
    assert not any("fault" in text for text in found.values())


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (says(0.8), "local answers, with log-probabilities"),
        ((200, completion("ollama", [{"Yes": 1}], logprobs=False)), "local answers, without"),
        ((200, completion("ollama", [{"<think>": 1}])), "JUDGE_TOKENS"),
        ((401, {}), "Check its key"),
    ],
)
def test_the_judge_is_tried_with_a_made_up_sentence(doctor, reply, words):
    with MockJudge(lambda _: reply) as mock:
        found = doctor(judge_url=mock.url, judge_model="local", judge_key="hunter2")
    assert words in str(found["judge"])
    assert "hunter2" not in str(found)
    assert list(map(excerpt_in, mock.requests)) == ["BP [[120/80]] at rest."]
