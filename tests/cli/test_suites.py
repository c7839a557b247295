import json
from xml.etree import ElementTree

import pytest

from tests.library.suites.examples import FIXED, NOTES, PATTERN, labelled, write_suite
from tests.processes import environment, run_cli

LOSING = r"(?P<amount>\d\d) mg"


@pytest.fixture
def test(tmp_path):
    """Runs the command on a folder of notes, outside CI unless it is told otherwise."""
    (notes := tmp_path / "notes").mkdir()
    for note in NOTES:
        (notes / f"{note.id}.txt").write_text(note.text)
    suite = write_suite(tmp_path / "suite")

    def run(*arguments, status=0, given=notes, ci=""):
        env = environment(home=tmp_path / "home") | {"CI": ci}
        return run_cli("test", suite, given, *arguments, env=env, status=status)

    return run


def test_a_loss_exits_with_3_until_it_is_accepted(test, tmp_path):
    junit, markdown = tmp_path / "reports/junit.xml", tmp_path / "summary.md"

    assert "NOK match gone: 1" in test("--pattern", FIXED).stdout
    failed = test("--pattern", LOSING, "--junit", junit, "--markdown", markdown, status=3)
    assert "note mrn-4712: Heparin 5000 units given, then warfarin [5 mg] nightly." in failed.stdout
    assert ElementTree.parse(junit).getroot().get("failures") == "1"
    assert "OK match lost" in markdown.read_text()
    assert "warfarin" not in junit.read_text() + markdown.read_text()
    assert "1 of 3, 1 allowed" in test("--pattern", LOSING, "--tolerance", "50%").stdout
    test("--pattern", LOSING, "--accept")
    assert json.loads(test("--pattern", LOSING, "--json").stdout)["passed"]
    assert not (tmp_path / "home").exists()


def test_the_log_of_a_ci_run_quotes_no_note(test, tmp_path):
    (broken := tmp_path / "output.csv").write_text("text,start,end,match\nTakes warfarin.,0,5,warfarin\n")
    logs = [
        test("--pattern", LOSING + "|Heparin", status=3, ci="true"),
        test("--pattern", LOSING + "|Heparin", "--json", status=3, ci="1"),
        test(given=broken, status=2, ci="true"),
    ]

    assert not any(word in one.stdout + one.stderr for one in logs for word in ("warfarin", "Heparin", "mrn"))
    assert "warfarin" in test("--show-text", given=broken, status=2, ci="true").stderr


def test_an_error_replaces_the_reports_of_a_pass(test, tmp_path):
    junit = tmp_path / "junit.xml"
    test("--pattern", PATTERN, "--junit", junit)
    (tmp_path / "notes/mrn-4712.txt").unlink()
    before = (tmp_path / "suite").read_bytes()

    assert (
        "lacks 1 of the suite's 3 notes"
        in test("--pattern", FIXED, "--junit", junit, "--accept", status=2).stderr
    )
    assert ElementTree.parse(junit).getroot().get("errors") == "1"
    assert (
        "one of the test's inputs"
        in test("--pattern", PATTERN, "--junit", tmp_path / "suite", status=2).stderr
    )
    assert (tmp_path / "suite").read_bytes() == before


def test_a_file_of_rules_gives_each_its_regex_and_engine(test, tmp_path):
    write_suite(tmp_path / "suite", [*labelled(), *labelled(NOTES[:1], "aspirin", "Drug")])
    (rules := tmp_path / "rules.toml").write_text(
        "[Dose]\npattern = '(?<amount>\\d+)\\Q mg\\E'\nengine = 'java'\n[drug]\npattern = 'heparin'\n"
    )

    result = json.loads(test("--rules", rules, "--json", status=3).stdout)
    assert [(one["rule"], one["passed"]) for one in result["rules"]] == [("Dose", True), ("Drug", False)]
    assert result["rules"][1]["regressions"][0]["match"] == "aspirin"
