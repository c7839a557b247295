import json
import re

import openpyxl
from playwright.sync_api import expect

from pattern_examiner.client import method
from pattern_examiner.estimation.precision import DRAWS_TO_FORECAST
from pattern_examiner.report import verify_report
from tests.examples import MATCHES, QUICK, label_draws, new_rule, numbered, write_table
from tests.page.gateway import import_audited, labels_of, rpc
from tests.page.reviewer import answer, download, press, rows


def audit_of(server, dataset):
    return server.client.audit(server.client.dataset(dataset).audit)


def test_a_bar_from_the_import_form_gives_a_verdict_and_a_new_audit_hides_no_old_one(
    page, visit, server, tmp_path
):
    import_audited(server, numbered(1))
    visit("/")
    press(page, "Import matches")
    page.get_by_label("File", exact=True).set_input_files(write_table(tmp_path / "a.jsonl", numbered(100)))
    page.get_by_label("Rule's name").fill(new_rule())
    page.get_by_label("Pass or fail").check()
    page.get_by_label("Required precision (%)").fill("57.5")
    page.get_by_label("Double-checks").fill("29")
    press(page, "Import and start labelling")
    verdict = page.locator(".verdict")
    expect(verdict).to_contain_text("Undecided Are at least 57.5% of the matches right?")
    dataset = re.search(r"datasets/[^/]+", page.url)[0]
    assert (audit_of(server, dataset).goal.bar, audit_of(server, dataset).second_look_share) == (0.575, 0.29)
    audit = audit_of(server, dataset).name
    for turn in range(DRAWS_TO_FORECAST):
        label_draws(server.client, audit, 1, [turn % 3 > 0] * 100)
    expect(verdict).to_contain_text(re.compile(r"About \d+ more labels needed"))
    label_draws(server.client, audit, 40, [True] * 100)
    expect(verdict).to_contain_text("Pass At least 57.5% of the matches are right. You can stop.")
    expect(page.locator(".chart text.bar")).to_have_text("required: 57.5%")
    answer(page, "o")

    page.get_by_role("link", name="Results").click()
    page.get_by_text("New audit", exact=True).click()
    page.get_by_label("A narrow interval").check()
    press(page, "Open the audit")
    expect(verdict).to_contain_text("The goal is an interval at most 6 points wide")
    page.get_by_role("link", name="Results").click()
    expect(rows(page, "Audits")).to_contain_text([re.compile(r"6 points wide6\d.*% right"), "Pass at 57.5%"])
    rows(page, "Audits").get_by_role("link").click()
    expect(page.get_by_text("This is an earlier audit")).to_be_visible()
    expect(verdict).to_contain_text("Pass")


def test_subgroups_and_the_report_follow_what_was_chosen(page, visit, server, tmp_path):
    dataset = import_audited(server, MATCHES, seed=0)
    audit = audit_of(server, dataset).name
    label_draws(server.client, audit, 10)
    visit(f"/{dataset}/results")
    expect(page.get_by_role("button", name="Find groups")).to_be_visible()
    page.get_by_label("Split by").select_option(label="kind")
    groups = rpc(server, "AuditService/ListSubgroups", parent=audit, field="kind")["subgroups"]
    estimates = [one["group"].get("estimate") for one in groups]
    assert any(estimates)
    assert not all(estimates)
    expected = [
        "between "
        if one and (one["high"] - one["low"] > 0.5 or group["group"]["labelled"] < 5)
        else f"{one['precision']:.0%} right ("
        if one
        else "no estimate yet"
        for one, group in zip(estimates, groups, strict=True)
    ]
    expect(rows(page, "Subgroups")).to_contain_text(expected)
    page.get_by_label("Split by").select_option(label="Reason for Not OK")
    expect(rows(page, "Subgroups")).to_contain_text([re.compile(r"No reason given.*% wrong")])

    page.get_by_text("the report for programs").click()
    page.get_by_role("checkbox", name="department").check()
    plain = download(page, "Download as JSON", tmp_path).read_text(encoding="utf-8")
    page.get_by_label("Include text from the notes").check()
    with_text = download(page, "Download as JSON", tmp_path).read_text(encoding="utf-8")
    pieces = {json.dumps(match.text[match.end : match.end + 20])[1:-1] for match in MATCHES}
    pieces = {piece for piece in pieces if len(piece) >= 20}
    assert any(piece in with_text for piece in pieces)
    assert not any(piece in plain for piece in pieces)
    assert MATCHES[0].metadata["department"] in plain

    unsigned = download(page, "Download it to read first", tmp_path).read_text(encoding="utf-8")
    assert "Precision by department" in unsigned
    assert "Signed by" not in unsigned
    assert not any(piece in unsigned for piece in pieces)

    page.get_by_label("Your role").fill("Clinical lead")
    page.get_by_label("Your name").fill("Ward <7>")
    press(page, "Sign the report")
    signed = download(page, "Download the signed report", tmp_path)
    expect(page.get_by_label("Your name")).to_be_hidden()
    page.get_by_text("Add a signature").click()
    expect(page.get_by_label("Your name")).to_have_value("")
    assert verify_report(signed) == []
    text = signed.read_text(encoding="utf-8")
    assert all(
        words in text for words in ("Signed by", "Ward &lt;7&gt;", "Clinical lead", "Precision by department")
    )
    assert not any(piece in text for piece in pieces)


def test_a_sheet_goes_out_comes_back_and_is_recalled(page, visit, server, tmp_path, tolerated):
    dataset = import_audited(server, numbered(200), seed=0)
    visit(f"/{dataset}/results")
    page.get_by_text("Send out a sheet").click()
    page.get_by_label("Who will answer").fill("Ward 7")
    page.get_by_role("spinbutton", name="How many").fill("5")
    path = download(page, "Download the sheet", tmp_path)
    label_draws(server.client, audit_of(server, dataset).name, 2, [True] * 200)
    estimate = page.get_by_role("region", name="How precise is the rule?")
    expect(estimate).to_contain_text("The true share is very likely between")
    expect(estimate).to_contain_text("Ward 7 has 5 matches in a spreadsheet")

    def read_back(*answers):
        book = openpyxl.load_workbook(path)
        head = next(cell for row in book.active for cell in row if str(cell.value).lower() == "answer")
        for place, typed in enumerate(answers, 1):
            head.offset(row=place).value = typed
        book.save(path)
        page.get_by_label("File of answers").set_input_files(path)
        press(page, "Read the answers")

    page.get_by_text("Read a file").click()
    page.get_by_label("Who answered").fill("Ward 7")
    tolerated.append("status of 400")
    read_back("OK ", "perhaps not")
    expect(page.get_by_role("alert").filter(has_text="perhaps not")).to_be_visible()
    read_back("OK ", "no", 1)
    expect(page.get_by_text("3 answers stored. 2 rows without an answer.")).to_be_visible()
    expect(estimate).to_contain_text("Ward 7 has 2 matches")
    assert [one["reviewer"] for one in labels_of(server, dataset)[2:]] == ["Ward 7"] * 3
    press(page, "Call back")
    expect(estimate).not_to_contain_text("spreadsheet")
    assert not audit_of(server, dataset).sheets

    old = {"name": "old.csv", "mimeType": "text/csv", "buffer": b"id,answer\nm199,yes\n"}
    page.get_by_label("File of answers").set_input_files(old)
    press(page, "Read the answers")
    expect(estimate).to_contain_text("6 labels")
    assert labels_of(server, dataset)[-1]["kind"] == "LABEL_KIND_IMPORT"
    page.locator("p.row").filter(has_text="1 answer from old.csv").get_by_role(
        "button", name="Take back"
    ).click()
    expect(estimate).to_contain_text("5 labels")

    page.get_by_label("Who answered").fill("")
    page.get_by_label("File of answers").set_input_files(old)
    press(page, "Read the answers")
    expect(page.get_by_text("1 answer stored as hints.")).to_be_visible()
    assert audit_of(server, dataset).label_count == 5


def test_a_group_shows_one_figure_and_one_name_on_explore_and_results(page, visit, server):
    dataset = import_audited(server, numbered(12), seed=0)
    [group] = server.client.cluster(dataset, method("kmeans", k=1), embedding=QUICK)
    server.client.rename_cluster(group.name, "Counts")
    label_draws(server.client, audit_of(server, dataset).name, 1, [False] * 12)
    visit(f"/{dataset}/explore")
    row = page.get_by_role("region", name="Groups").get_by_role("listitem")
    expect(row).to_have_text(re.compile(r"^CountsGroup 012 matchesperhaps \d+ wrong \(a rough guess\)$"))
    page.get_by_role("link", name="Results").click()
    expect(rows(page, "Subgroups")).to_contain_text(re.compile("Group 0 Counts.*perhaps \\d+ wrong"))
    for index in range(12):
        server.client.label(f"{dataset}/matches/{index}", False)
    page.get_by_role("link", name="Group 0 Counts").click()
    expect(row).to_contain_text("12 wrong (all labelled)")
