import json
import re

import httpx
import pytest

from examiner_cli.importing import LARGE_BYTES
from pattern_examiner import Match
from pattern_examiner.demo import RULE
from tests.examples import MATCHES, TRUTH, new_rule, write_table
from tests.processes import COMMAND, Process, environment, eventually, free_port, run_cli


def as_json(server, *arguments):
    return json.loads(server.cli(*arguments, "--json").stdout)


def test_the_demo_serves_the_page_and_stops_in_good_order(tmp_path):
    env = environment(home=tmp_path / "home")
    demo = Process(
        [*COMMAND, "demo", "--notes", 30, "--no-browser", "--port", free_port()], env, tmp_path / "log"
    )
    demo.start()
    try:
        eventually(lambda: demo.check_alive() or "Press Ctrl-C" in demo.log.read_text())
        link = re.search(r"The page: (\S+)\nYou can label now", demo.log.read_text())[1]
        assert "<title>PatternExaminer" in httpx.get(link, trust_env=False).text
        rules = json.loads(run_cli("rules", "--json", env=env).stdout)  # a second process joins the first
    finally:
        status = demo.stop()
    [rule] = [one for one in rules if one["title"] == RULE]
    assert (status, len(rules)) == (0, 4)
    assert "%2Fstudies%2F" in link
    assert rule["versions"][0]["datasets"][0]["clustering"]
    assert rule["versions"][0]["datasets"][0]["recall"]
    assert not (tmp_path / "home" / "running.json").exists()


def test_simulate_keeps_its_labels_out_of_the_home(tmp_path):
    table, env = write_table(tmp_path / "m.jsonl"), environment(home=tmp_path / "home")
    result = json.loads(
        run_cli("simulate", table, "--truth", "OK", "--labels", 43, "--k", 6, "--json", env=env).stdout
    )

    assert list(result) == ["matches", "clusters", "labels", "precision", "low", "high"]
    assert (result["matches"], result["clusters"], result["labels"]) == (len(MATCHES), 6, 43)
    assert result["low"] < sum(TRUTH) / len(TRUTH) < result["high"]
    assert not (tmp_path / "home").exists()


def test_a_large_file_is_imported_by_a_second_process_and_refused_in_the_same_words(server, tmp_path):
    table = write_table(tmp_path / "m.jsonl")
    rows, env = table.read_text(encoding="utf-8"), environment(home=server.home)
    examine = ["examine", table, "--rule", new_rule(), "--recipe", "tfidf", "--k", 3, "--no-browser"]
    refusals = []
    for padding in (0, LARGE_BYTES):
        table.write_text(rows + '{"text": "a", "start": 0, "end": 2}' + " " * padding, encoding="utf-8")
        refusals.append(run_cli(*examine, env=env, status=2).stderr.partition("Error:")[2])
    assert "lies outside its text" in refusals[0]
    assert refusals[1] == refusals[0]
    table.write_text(rows + " " * LARGE_BYTES, encoding="utf-8")
    dataset = re.search(r"datasets/\w+", run_cli(*examine, env=env).stdout)[0]
    assert server.client.dataset(dataset).match_count == len(MATCHES)


def test_examine_explore_and_go_on_later(server, tmp_path):
    examine = ["examine", write_table(tmp_path / "m.jsonl"), "--rule", new_rule(), "--no-browser"]
    printed = server.cli(*examine, "--recipe", "tfidf", "--set", "language=none", "--k", 3).stdout
    dataset = re.search(r"datasets/\w+", printed)[0]
    assert f"{server.url}/#token={server.token}" in printed

    cluster = as_json(server, "clusters", dataset)[0]
    [match] = as_json(server, "sample", cluster["name"], "--size", 1)["matches"]
    server.cli("label", match["name"], "NOK ", "--reason", "negated")
    [wrong] = as_json(
        server, "matches", dataset, "--label", "nok", "--where", f"Year={match['metadata']['year']}"
    )
    parts = as_json(
        server, "cluster", cluster["name"], "--method", "agglomerative", "--k", 2, "--param", "linkage=ward"
    )

    assert (wrong["name"], wrong["reason"]) == (match["name"], "negated")
    assert sum(part["audit"]["size"] for part in parts) == cluster["audit"]["size"]
    again = server.cli(*examine).stdout
    assert dataset in again
    assert "imported before, and 1 have a label" in again


def test_models_by_command(server, tmp_path):
    (tmp_path / "corpus.txt").write_text("the cat sat on the mat\nthe dog sat on the rug\n" * 20)
    train = ["models", "train", tmp_path / "corpus.txt", "--set", "words=cbow", "--set", "words.dimensions=4"]
    model = server.cli(*train, "--set", "words.min_count=1").stdout.strip()
    server.cli("models", "export", model, tmp_path / "out.txt", "--format", "glove")
    copy = server.cli("models", "import", tmp_path / "out.txt").stdout.strip()

    [vector], [copied] = (
        json.loads(server.cli("models", "vectors", name, "a [cat] sat").stdout) for name in (model, copy)
    )

    assert len(vector) == 4
    assert copied == pytest.approx(vector)
    assert len(as_json(server, "models", "nearest", copy, "cat", "--count", 3)) == 3


def test_inspect_lists_matches_and_keeps_escapes_from_the_terminal(tmp_path):
    table = write_table(tmp_path / "m.jsonl", [Match("a", "d", "\x1b[2J[bold]BP 120/80", 13, 19)])
    env = environment(home=tmp_path / "home")

    [listed] = json.loads(run_cli("inspect", table, "--json", env=env).stdout)
    shown = run_cli("inspect", table, env=env).stdout

    assert (listed["id"], listed["start"], listed["end"], listed["match"]) == ("a", 13, 19, "120/80")
    assert "[bold]BP [120/80]" in shown
    assert "\x1b" not in shown
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("m.csv", "text,start,end\nabc,0,3\nabc,1,9\n", [], r"m\.csv, (row|line) 3: .*1–9"),
        ("m.csv", "text,start\nabc,0\n", [], r"m\.csv.*\bend\b"),
        ("m.csv", "id,text,start,end\nx,abc,0,3\nx,abd,0,3\n", [], r"m\.csv, (row|line) 3: .*\bid\b"),
        ("n.txt", "BP 120/80", ["--pattern", "(120"], "not a valid regex"),
        ("n.txt", "BP 120/80", ["--pattern", "mg"], r"n\.txt.*no matches"),
    ],
)
def test_bad_input_gets_one_message_and_stores_no_rule(server, tmp_path, name, content, flags, message):
    (tmp_path / name).write_text(content)
    rule = new_rule()

    printed = server.cli("examine", tmp_path / name, "--rule", rule, "--no-browser", *flags, status=2).stderr

    [error] = [line for line in printed.splitlines() if not line.startswith("Importing")]
    assert re.search(f"^Error: .*{message}", error)
    assert rule not in server.post("RuleService/ListRules", {"pageSize": 1000}).text


def test_a_missing_setting_is_named(tmp_path):
    printed = run_cli("serve", "estimator", "--grpc-port", 0, env=environment(home=tmp_path), status=2).stderr
    assert "Set PATTERN_EXAMINER_SERVICE_SECRET" in printed
