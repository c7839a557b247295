import json
import re
import subprocess
import sys

import openpyxl
from playwright.sync_api import expect

from pattern_examiner import Document
from pattern_examiner.patterns.searching import find_matches
from tests.everything import set_text_bytes
from tests.examples import new_rule
from tests.page.gateway import rpc
from tests.page.reader import (
    MISSED,
    PATTERN,
    all_read,
    import_notes,
    mark_by_keys,
    mark_by_mouse,
    marked,
    marks_of,
    notes,
    open_recall,
    passage,
    read_truly,
    word,
)
from tests.page.reviewer import all_saved, download, press, rows, shown


def go(page, screen):
    page.get_by_role("link", name=screen, exact=True).click()


def recall_of(server, dataset):
    return rpc(server, "RecallService/GetRecall", name=server.client.dataset(dataset).recall)


def test_from_notes_and_a_regex_to_a_verified_report_with_recall(page, visit, server, tmp_path):
    documents, title = notes(5), new_rule()
    table = tmp_path / "notes.jsonl"
    table.write_text(
        "".join(json.dumps({"id": n.id, "text": n.text, **n.metadata}) + "\n" for n in documents)
    )
    import_notes(server, notes(1))
    visit("/")
    press(page, "Import matches")
    page.get_by_label("Notes and a regex").check()
    page.get_by_label("File", exact=True).set_input_files(table)
    page.get_by_label("Regex", exact=True).fill(PATTERN)
    page.get_by_label("Rule's name").fill(title)
    press(page, "Import and start labelling")
    for _ in find_matches(documents, PATTERN):
        shown(page)
        page.keyboard.press("o")
    all_saved(page)

    go(page, "Read")
    page.get_by_label("Pass or fail").check()
    page.get_by_label("Required recall (%)").fill("90")
    press(page, "Start reading")
    read = [read_truly(page, mark_by_keys)]
    all_read(page)
    visit("/")
    card = page.get_by_role("region", name=title)
    expect(card).to_contain_text("Recall between ")
    assert "F1" not in card.inner_text()
    card.get_by_role("link", name="Results").click()
    expect(page.get_by_text("The recall needs more passages read.")).to_be_visible()
    report = download(page, "Download the report", tmp_path).read_text("utf-8")
    assert re.search(r"Recall [\d.]+% to [\d.]+%", re.sub("<[^>]+>", "", report))
    go(page, "Read")
    read += [read_truly(page, (mark_by_mouse, mark_by_keys)[turn % 2]) for turn in range(9)]
    assert len(set(read)) == 10
    expect(page.get_by_text("Nothing is left to read")).to_be_visible()
    expect(page.locator(".verdict")).to_contain_text(
        "Fail Fewer than 90% of the true mentions are found. You can stop."
    )

    go(page, "Results")
    for figure, value in {"Precision": "100%", "Recall": "50.0%", "F1": "66.7%"}.items():
        expect(page.get_by_role("group", name=figure, exact=True)).to_contain_text(f"{figure}{value}exact")
    expect(page.get_by_text("Missed in all: 4 (exact)")).to_be_visible()
    expect(rows(page, "Recall by subgroup")).to_contain_text(["east66", "west44"])
    report = download(page, "Download the report", tmp_path)
    assert re.search(r"[Rr]ecall.{0,200}50(\.0)?%", report.read_text(encoding="utf-8"), re.DOTALL)
    subprocess.run([sys.executable, "-m", "examiner_cli", "verify", report], check=True)

    go(page, "See what it misses")
    groups = page.get_by_role("list", name="Groups of misses")
    for one in MISSED:
        expect(groups.locator("mark").filter(has_text=one).first).to_be_visible()
        groups.locator(".wordings li").filter(has_text=one).get_by_role("button", name="Add").click()
    expect(page.get_by_role("group", name="Added", exact=True)).to_contain_text("4")
    press(page, "Save as a new version")
    press(page, "Compare with version 1")
    expect(page.get_by_role("group", name="Change in Recall")).to_contain_text("+50.0 points")
    visit("/")
    expect(page.get_by_role("region", name=title)).to_contain_text("Recall 50.0% (exact)")


def test_no_slip_loses_marks_and_undo_brings_them_back(page, visit, server, tolerated):
    tolerated.append("status of 400")
    text = "🩺𠮷 Seen today, and given 💊 ASA at once."
    dataset = import_notes(server, [Document(f"n{n}", f"{text} {n}") for n in range(3)], "Seen")
    visit(f"/{dataset}/read", server.secret_for("Reader"))
    press(page, "Start reading")
    press(page, "No, or I do not know")
    expect(page.get_by_text("the recall would come out too high")).to_be_visible()
    assert not server.client.dataset(dataset).recall
    press(page, "Yes, none was left out")

    first = passage(page)
    page.keyboard.press("s")
    word(page, "ASA").click()
    word(page, "once").click()
    page.keyboard.press("n")
    expect(page.get_by_text("You have marked 2 misses")).to_be_visible()
    page.keyboard.press("z")
    page.reload()
    assert (passage(page), marked(page)) == (first, ["ASA"])
    page.keyboard.press("w")
    expect(page.get_by_role("button", name="Whole note")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("s")
    second = passage(page)
    page.keyboard.press("n")
    page.keyboard.type("zz")
    assert (passage(page), marked(page)) == (first, ["ASA"])
    all_read(page)
    assert marks_of(server, dataset) == {}
    word(page, "💊").click()
    page.keyboard.press("s")
    assert passage(page) == second
    all_read(page)
    pill, asa = text.index("💊"), text.index("ASA")
    assert marks_of(server, dataset) == {first: [(pill, pill + 1), (asa, asa + 3)]}

    go(page, "Review")
    page.get_by_role("tab", name="Your passages").click()
    page.get_by_role("button", name="2 misses").click()
    word(page, "💊").click()
    press(page, "Save the correction")
    all_read(page)
    assert marks_of(server, dataset) == {first: [(asa, asa + 3)]}


def test_marks_survive_an_outage_and_a_closed_page(page, visit, server, tolerated):
    tolerated.append("net::ERR_")
    dataset = import_notes(server, notes(20))
    open_recall(server, dataset)
    visit(f"/{dataset}/read")
    read = [read_truly(page)]
    all_read(page)
    page.context.set_offline(True)
    for _ in range(4):
        read.append(passage(page))
        word(page, "visit").click()
        page.keyboard.press("s")
    page.keyboard.press("z")
    expect(page.get_by_text("3 answers and 1 undo not saved")).to_be_visible()
    assert "visit" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    page.goto("about:blank")
    page.context.set_offline(False)
    visit(f"/{dataset}/read")
    all_read(page)
    saved = marks_of(server, dataset)
    assert set(saved) == set(read[:4])
    for text in read[1:4]:
        [note] = [note.text for note in notes(20) if text in note.text]
        start = note.index(text) + text.index("visit")
        assert saved[text] == [(start, start + 5)]
    while passage(page) != read[4]:
        assert read_truly(page) not in read
    assert marked(page) == ["visit"]


def test_a_second_look_that_differs_is_counted_and_settled(page, visit, server):
    dataset = import_notes(server, [Document("a", "Given ASA and aspirin."), Document("b", " ")])
    open_recall(server, dataset, secondLookShare=1, whole=True)
    visit(f"/{dataset}/read", server.secret_for("First reader"))
    passage(page)
    page.keyboard.press("n")
    all_read(page)
    visit(f"/{dataset}/read", server.secret_for("Second reader"))
    for one in ("Given", "ASA"):
        word(page, one).click()
    page.keyboard.press("s")
    all_read(page)

    visit(f"/{dataset}/results")
    expect(page.get_by_text("only the second 2")).to_be_visible()
    go(page, "1 disagreement to settle")
    expect(rows(page, "The reviewers' answers")).to_contain_text(["Nothing missed", "Given · ASA"])
    word(page, "Given").click()
    page.keyboard.press("s")
    all_read(page)
    assert list(marks_of(server, dataset).values()) == [[(6, 9)]]
    assert recall_of(server, dataset)["disagreementCount"] == 0

    visit(f"/{dataset}/review", server.secret_for("First reader"))
    page.get_by_role("tab", name="Your passages").click()
    page.get_by_role("button", name="Nothing missed").click()
    expect(page.get_by_text("gave the final answer for this passage: 1 miss")).to_be_visible()
    press(page, "Save the correction")
    all_read(page)
    assert list(marks_of(server, dataset).values()) == [[]]


def test_gold_notes_are_scored_and_join_and_a_sheet_of_passages_comes_back(page, visit, server, tmp_path):
    dataset = import_notes(server, notes(20))
    gold = import_notes(server, notes(5), "|".join(["aspirin", *MISSED]))
    open_recall(server, dataset)
    visit(f"/{dataset}/results")
    go(page, "Compare the rule with their marks")
    page.get_by_label("Marked notes", exact=True).select_option(gold)
    press(page, "Score the rule")
    expect(rows(page, "Scores").first).to_contain_text(re.compile(r"100% \(.*50\.0% \(.*66\.7% \("))
    expect(page.get_by_role("list", name="Missed").locator("mark")).to_have_count(4)
    page.get_by_label("Who annotated").fill("Ward 7")
    press(page, "Add the marked notes")
    expect(page.get_by_text("5 notes added: 4 labels, and 10 passages with 4 misses.")).to_be_visible()

    page.get_by_role("navigation", name="Dataset").get_by_role("link", name="Results").click()
    expect(page.get_by_text("Known from gold notes or another version: 10 passages.")).to_be_visible()
    if operation := recall_of(server, dataset)["operation"]:
        server.client.wait(operation)
    page.get_by_text("Send out a sheet").click()
    page.get_by_label("What goes out").select_option(label="Passages to read")
    page.get_by_label("Who will answer").fill("Ward 8")
    page.get_by_label("How many").fill("3")
    path = download(page, "Download the sheet", tmp_path)
    expect(page.get_by_text("Ward 8 has 3 passages in a spreadsheet")).to_be_visible()
    book = openpyxl.load_workbook(path)
    head = next(cell for row in book.active for cell in row if str(cell.value).lower() == "missed")
    head.offset(row=1).value = "visit"
    book.save(path)
    page.get_by_text("Read a file").click()
    page.get_by_label("File of answers").set_input_files(path)
    page.get_by_label("Who answered").fill("Ward 8")
    press(page, "Read the answers")
    expect(page.get_by_text("11 passages read, 5 misses marked")).to_be_visible()
    press(page, "Call back")
    expect(page.get_by_text("in a spreadsheet")).to_have_count(0)


def test_notes_that_are_too_many_are_read_in_a_sample(page, visit, server):
    documents = notes(60)
    dataset = server.client.upload(
        [*documents, *find_matches(documents, PATTERN)], new_rule(), title="All wards"
    )
    set_text_bytes(server, dataset.corpus, 301_000_000)
    visit(f"/{dataset.name}/read")

    press(page, "Take a random sample")
    press(page, "Start reading")

    expect(page.get_by_text(re.compile("A random 33% of the .* of All wards")).first).to_be_visible()
    assert server.client.dataset(dataset.name).recall == ""
