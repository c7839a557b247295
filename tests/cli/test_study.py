"""From a pipeline's table, or from regexes, to a signed table."""

import csv
import re

import openpyxl
import pytest

from examiner_cli.main import build_app
from examiner_cli.problems import in_terms_of_flags
from pattern_examiner import InputError, RuleGoal
from pattern_examiner.demo import demo_patients
from pattern_examiner.demo.pipeline import CHEST_PAIN, PULSE, DemoRule
from tests.examples import new_rule

NOTES = demo_patients(12)
SILENT = DemoRule("", "cardiac frequency", PULSE.truth, "")
RULES = {"chest": CHEST_PAIN, "pulse": PULSE, "silent": SILENT}


@pytest.fixture
def cli(server, monkeypatch, capsys):
    """In this process, since a new one for each command would take most of the time."""
    for name, value in {"GATEWAY": server.address, "TOKEN": server.token, "PAGE_URL": server.url}.items():
        monkeypatch.setenv(f"PATTERN_EXAMINER_{name}", value)

    def run(*arguments):
        with in_terms_of_flags():
            assert not build_app()(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr()

    return run


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_notes(path, notes):
    rows = [(one.id, one.text, one.patient_id, f"{one.metadata['year']}-03-01") for one in notes]
    return write_csv(path, ("note_id", "text", "patient_id", "Note Date"), rows)


def answer(client, study, item):
    mentions = {title: RULES[title.split()[0]].mentions(NOTES) for title in item.rules}
    if item.HasField("match"):
        true = [one for one in mentions[item.rules[0]] if one.id == item.match.id]
        return client.label_item(
            study, item, bool(true), corrections=true[0].metadata if true else None, seconds=3
        )
    missed = {
        title: [
            (one.start, one.end)
            for one in mentions[title]
            if one.document_id == passage.document_id
            and passage.span.start <= one.start < passage.span.end
            and one.start not in {match.start for match in passage.matches}
        ]
        for title, passage in zip(item.rules, item.passages, strict=True)
    }
    return client.mark_item(study, item, missed, seconds=3)


def start_command(folder, tag):
    write_notes(folder / "notes.csv", NOTES)
    rows = [
        (f"{kind} {tag}", one.document_id, one.start, one.end, one.metadata.get("negated", ""))
        for kind, rule in RULES.items()
        for one in rule.matches(NOTES)
    ]
    table = write_csv(folder / "out.csv", ("Rule", "note_id", "start", "end", "Negated"), rows)
    (folder / "rules.toml").write_text(
        f'["silent {tag}"]\nguideline = "A pulse."\nbar = 0.5\ngoal_figure = "recall"'
    )
    command = ["study", "start", table, "--rules", folder / "rules.toml", "--title", tag, "--no-browser"]
    return [
        *command,
        "--figure",
        "precision,recall",
        "--figure",
        "patient-ppv",
        "--attribute",
        "Negated",
        "--seed",
        0,
    ]


def test_from_a_pipelines_table_to_a_signed_report(server, cli, tmp_path):
    client, tag = server.client, f"Study of {new_rule()}"
    command = start_command(tmp_path, tag)
    first = cli(*command, "--answers", 5)
    name = re.search(r"studies/\w+", first.out)[0]
    assert f"next=%23%2Fstudies%2F{name.partition('/')[2]}" in first.out
    assert "A budget of 5 answers is too small" in first.err
    assert f"'silent {tag}' has no matches, so it has no precision" in first.err

    again = cli(*command, "--answers", 70).out
    assert name in again
    assert "A budget of 70 answers buys" in again
    cli("sheets", "export", tag, tmp_path / "a.xlsx", "--reviewer", "A", "--count", 3)
    assert "Blank: 3" in cli("sheets", "import", name, tmp_path / "a.xlsx", "--reviewer", "A").out
    cli("sheets", "recall", name, "--reviewer", "A")
    while items := client.draw_items(name, 10):
        for item in items:
            answer(client, name, item)

    shown = cli("study", "show", tag, "--by", "Note Date:year").out
    chest, pulse, silent = client.study(name).rules
    assert (chest.attributes, pulse.attributes) == (["negated"], [])
    assert pulse.result.figures["precision"].low == 1
    assert silent.result.missed.low <= len(PULSE.mentions(NOTES)) <= silent.result.missed.high
    assert re.search(rf"silent {tag} +0 of 0 +no matches +0.000 .* fail", shown)
    assert re.search(
        r"misses: \d+ \(\d+ to \d+\).*Fix first.*said yes, is yes.*By note_date:year.* 20\d\d ",
        shown,
        re.DOTALL,
    )

    signed = cli("study", "sign", tag, "--role", "Lead", "--out", tmp_path / "signed.html").out
    cli("verify", tmp_path / "signed.html")
    cli("study", "report", re.search(r"signatures/\w+", signed)[0], "--out", tmp_path / "table.xlsx")
    assert openpyxl.load_workbook(tmp_path / "table.xlsx")["Figures"].max_row == 4
    assert "A budget of 200 minutes" in cli("study", "budget", tag, "--minutes", 200).out


def test_regexes_are_repeated_on_new_notes(cli, tmp_path):
    tag, rules = new_rule(), tmp_path / "rules.toml"
    rules.write_text(
        f"['pulse {tag}']\npattern = '{PULSE.pattern}'\nattributes = ['rate']\n['x {tag}']\npattern = 'xx'"
    )
    notes, later = (
        write_notes(tmp_path / "q1.csv", NOTES),
        write_notes(tmp_path / "q2.csv", demo_patients(6, 1)),
    )
    first = cli(
        "study", "start", notes, "--rules", rules, "--figure", "precision", "--bar", 0.9, "--no-browser"
    )
    second = cli("study", "start", later, "--repeat", re.search(r"studies/\w+", first.out)[0], "--no-browser")
    shown = cli("study", "show", re.search(r"studies/\w+", second.out)[0]).out

    assert re.search(rf"pulse {tag} .*precision at least 0.9 +rate", second.out)
    assert re.search(r"Beside q1.csv.*before +now", shown, re.DOTALL)


@pytest.mark.parametrize(
    ("table", "options", "fault"),
    [
        (
            "text,start,end,algo\nBP 1/2,3,6,bp",
            [],
            "Their fields: 'algo'. Name the right one with --rule-column",
        ),
        (
            "text,start,end,rule\nBP 1/2,3,6,No patient",
            ["--figure", "patient_ppv"],
            "need every note's patient",
        ),
    ],
)
def test_bad_input_says_what_to_change(cli, tmp_path, table, options, fault):
    (tmp_path / "m.csv").write_text(table)
    with pytest.raises(InputError, match=fault):
        cli("study", "start", tmp_path / "m.csv", *options, "--no-browser")


def test_the_client_refuses_a_goal_for_no_rule(server):
    datasets = server.client.scan(
        server.client.upload_corpus(NOTES, "Notes"), {new_rule(): "xx"}, allow_empty=True
    )
    with pytest.raises(InputError, match="The study has no rule 'puls'"):
        server.client.open_study(datasets, goals={"puls": RuleGoal(bar=0.9)})
