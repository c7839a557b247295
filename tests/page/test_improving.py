import csv
import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from pattern_examiner import Document
from pattern_examiner.client import method
from pattern_examiner.demo import PATTERN, demo_notes
from pattern_examiner.filtering import load_filter
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.v1.common_pb2 import File
from pattern_examiner.v1.sheets_pb2 import ImportLabelsRequest
from tests.examples import MATCHES, QUICK, TRUTH, label_draws, numbered, upload
from tests.page.gateway import labels_of, matches_of, rpc
from tests.page.reviewer import all_saved, answer, download, press, rows

NOTES = demo_notes(60)
AROUND = "mark => [mark.previousSibling.textContent, mark.textContent, mark.nextSibling.textContent]"


def clustered(server, records, **options):
    dataset = upload(server.client, records, **options).name
    server.client.cluster(dataset, method("kmeans", k=3), embedding=QUICK)
    return dataset


def upload_notes(client, texts, pattern):
    notes = [Document(f"n{number}", text) for number, text in enumerate(texts)]
    return upload(client, [*notes, *find_matches(notes, pattern)], pattern=pattern)


def answer_truly(page, count):
    """Answers by keyboard, knowing only what the screen shows."""
    for _ in range(count):
        left, marked, right = page.locator(".deck mark").evaluate(AROUND)
        [ok] = {
            ok
            for match, ok in zip(MATCHES, TRUTH, strict=True)
            if match.text[: match.start].endswith(left)
            and match.text[match.start :].startswith(marked + right)
        }
        page.keyboard.press("o" if ok else "n")
    all_saved(page)


def tile(page, title):
    return page.get_by_role("group", name=title, exact=True)


def versions_of(server, dataset):
    title = server.client.dataset(dataset).rule
    return rpc(server, "RuleService/ListRules", title=title)["rules"][0]["versions"]


def test_audit_accept_a_fix_save_the_version_compare_and_export(page, new_window, visit, server, tmp_path):
    old = clustered(server, [*NOTES, *MATCHES], pattern=PATTERN)
    label_draws(server.client, server.client.open_audit(old, seed=0, bar=0.99).name, 30)
    visit(f"/{old}/results")

    expect(page.locator(".next-link")).to_contain_text("or sign the report as it stands")
    page.get_by_role("link", name="Next: fix the rule").click()
    fix, regex = page.locator(".fixes > li").first, page.get_by_label("Regex", exact=True)
    expect(fix).to_contain_text(re.compile(r"guess: about \d+ of them right"))
    dropped = int(re.search(r"Drops (\d+)", fix.inner_text())[1])
    several = page.locator(".fixes > li", has_text="parts one by one").first
    several.get_by_text("parts one by one").click()
    part = several.get_by_role("list", name="Parts of the fix").locator("> li").first
    some = re.search(r"Drops (\d+)", part.inner_text())[1]
    assert int(some) < int(re.search(r"Drops (\d+)", several.inner_text())[1])
    press(part, "Accept")
    expect(tile(page, "Removed").locator("strong")).to_have_text(some)
    press(part, "Undo")
    several.get_by_text("parts one by one").click()
    press(fix, "Accept")
    expect(tile(page, "Removed")).to_contain_text(re.compile(rf"Removed{dropped}.*labelled Not OK"))
    fixed = regex.input_value()
    press(fix, "Undo")
    expect(regex).to_have_value(PATTERN)
    press(fix, "Accept")
    expect(regex).to_have_value(fixed)
    regex.fill(fixed + "|MMSE")
    page.reload()
    expect(page.get_by_role("list", name="Added matches")).to_contain_text("MMSE")
    expect(fix).to_contain_text("Accepted, then edited")
    press(page, "Undo my typing")
    expect(regex).to_have_value(fixed)
    press(page, "Save as a new version")
    expect(tile(page, "Saved")).to_contain_text(f"Saved as version 2, with {len(MATCHES) - dropped} matches")

    press(page, "Compare with version 1")
    expect(page.locator(".heading")).to_contain_text(f"kept, {dropped} removed, 0 added")
    expect(page.locator(".verdict")).to_contain_text("No estimate yet")
    expect(tile(page, "Lost")).to_have_text("Lost: no estimate yet")
    answer_truly(page, 3)
    truths = "id,answer\n" + "".join(f"{one.id},{ok}\n" for one, ok in zip(MATCHES, TRUTH, strict=True))
    file = File(name="truth.csv", data=truths.encode())
    server.client.sheets.ImportLabels(ImportLabelsRequest(parent=old, file=file, reviewer="Ward 7"))
    spans = {(match.document_id, match.start) for match in find_matches(NOTES, fixed)}
    kept = [ok for match, ok in zip(MATCHES, TRUTH, strict=True) if (match.document_id, match.start) in spans]
    expect(tile(page, "Lost")).to_contain_text(f"Lost: {sum(TRUTH) - sum(kept)} (exact) of {dropped} removed")
    expect(page.locator(".headline")).to_have_text(
        f"+{100 * (np.mean(kept) - np.mean(TRUTH)):.1f} percentage points"
    )
    expect(page.locator(".verdict")).to_contain_text("More precise")

    page.get_by_role("link", name="Version 2", exact=True).click()
    table = download(page, "Export the matches", tmp_path).read_text(encoding="utf-8-sig")
    exported = list(csv.DictReader(table.splitlines(keepends=True)))
    assert [row["label"] for row in exported] == ["ok" if ok else "nok" for ok in kept]
    page.get_by_text("files for programs").click()
    page.get_by_label("Kind of file").select_option("parquet")
    assert download(page, "Export for a program", tmp_path).read_bytes().startswith(b"PAR1")
    newest = versions_of(server, old)[0]
    assert newest["pattern"] == fixed
    assert newest["datasets"][0]["operation"] or newest["datasets"][0]["clustering"]

    reviewer = new_window()
    visit(f"/{old}/results", server.secret_for("Second reviewer"), reviewer)
    expect(reviewer.get_by_role("region", name="Report")).to_be_visible()
    assert not re.search("Improve|Filter|Export", reviewer.locator("main").inner_text())


def test_a_comparison_goes_out_as_a_sheet_and_shows_the_true_matches_that_it_loses(
    page, visit, server, tmp_path
):
    matches = numbered(270)
    old = upload(server.client, matches[:200])
    new = server.client.upload(matches[100:], old.rule, tag="two")
    label_draws(server.client, server.client.open_audit(old.name).name, 1, [False] * 200)
    visit("/")
    card = page.get_by_role("region", name=old.rule)
    card.get_by_role("link", name="Next: compare old and new").click()
    press(page, "Compare")
    expect(page.locator(".heading")).to_contain_text("100 matches kept, 100 removed, 70 added")
    expect(page.locator(".verdict")).to_contain_text("No estimate yet")

    page.get_by_text("Send out a sheet").click()
    page.get_by_label("Who will answer").fill("Ada")
    page.get_by_label("Sheet format").select_option("csv")
    sheet = download(page, "Download the sheet", tmp_path)
    expect(page.get_by_text("Ada has 50 matches")).to_be_visible()
    cells = list(csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines()))[1:]
    numbers = {row[0]: int(re.search(r"\[\[(\d+)", row[1])[1]) for row in cells}
    lost = sorted([number for number in numbers.values() if number < 100][:2])
    sheet.write_text(
        "key,answer\n" + "".join(f"{key},{n >= 100 or n in lost}\n" for key, n in numbers.items())
    )
    page.get_by_text("Read a file", exact=True).click()
    page.get_by_label("File of answers").set_input_files(sheet)
    page.get_by_label("Who answered").fill("Ada")
    press(page, "Read the answers")

    expect(page.locator(".verdict.unsure")).to_contain_text("More precise, but it loses true matches")
    expect(page.get_by_role("list", name="Lost matches").locator("mark")).to_have_text(list(map(str, lost)))
    expect(tile(page, "Gained")).to_contain_text(re.compile(r"about \d+ \(\d+ to 70\) of 70 added"))
    page.get_by_role("link", name="Back to the rules").click()
    expect(card.locator(".dataset").first).to_contain_text(re.compile(r"% right \(.*from the comparison"))
    expect(card.get_by_role("link", name="Next: audit version 2")).to_have_attribute(
        "href", f"#/{new.name}/label"
    )
    card.get_by_text("Compare versions").click()
    expect(rows(card, "Comparisons")).to_contain_text(["points (+"])


def test_a_comparison_takes_no_side_while_its_interval_holds_zero(page, visit, server):
    matches = numbered(200)
    old = upload(server.client, matches[:150])
    new = server.client.upload(matches[50:], old.rule, tag="two")
    visit(f"/{new.name}/compare")
    press(page, "Compare")
    expect(page.locator(".heading")).to_contain_text("100 matches kept, 50 removed, 50 added")

    answered = [answer(page, "o") for _ in range(12)]

    all_saved(page)
    assert len(set(answered)) == len(labels_of(server, old.name) + labels_of(server, new.name)) == 12
    expect(page.locator(".verdict")).to_contain_text("No clear difference")
    expect(page.get_by_text(re.compile(r"Very likely −[\d.]+ to \+[\d.]+ points"))).to_be_visible()


def test_the_editor_outlives_bad_and_runaway_regexes_and_ignores_a_late_answer(
    page, visit, server, tolerated
):
    tolerated.append("status of 400")
    dataset = upload_notes(server.client, ["1 " + "a" * 60, "22 <b>mg</b>"], r"\d+").name
    server.client.label(f"{dataset}/matches/0", True)
    visit(f"/{dataset}/improve")
    editor, runaway = page.get_by_role("region", name="Edit the regex"), r"(a|aa|aaa)+(?<=b)"
    regex, save = editor.get_by_label("Regex"), editor.get_by_role("button", name="Save as a new version")
    expect(tile(page, "Kept")).to_have_text("Kept2")
    expect(save).to_be_disabled()

    for pattern, message in [
        (runaway, "ran away on the note 'n0'"),
        ("(", "not a valid regex"),
        ("", "Type a"),
    ]:
        regex.fill(pattern)
        expect(editor.get_by_role("alert")).to_contain_text(message)
        expect(save).to_be_disabled()
        expect(tile(page, "Kept")).to_have_count(0)

    regex.fill("\\d\\d|<b>\n")
    expect(tile(page, "Removed")).to_have_text("Removed11 labelled OK")
    expect(page.get_by_role("list", name="Added matches").locator("mark")).to_have_text("<b>")
    expect(save).to_be_enabled()

    held = []
    page.route("**/PreviewEdit", lambda route: held.append(route))
    with page.expect_request("**/PreviewEdit"):
        regex.fill("mg")
    regex.fill(r"\d")
    with page.expect_request("**/PreviewEdit"):
        held[0].continue_()
    assert "mg" not in editor.locator("mark").all_text_contents()
    expect(save).to_be_disabled()


def test_a_miss_is_labelled_through_an_outage_and_its_term_is_added(page, visit, server, tolerated):
    tolerated.append("net::ERR_")
    texts = [
        f"{form.format(drug)} The {part} looks well."
        for drug in ("aspirin", "warfarin", "heparin", "insulin")
        for form in ("She takes {} daily.", "We stopped {} today.", "Give {} 5 mg at night.")
        for part in ("skin", "wound", "chest")
    ]
    dataset = upload_notes(server.client, texts, "aspirin|warfarin|insulin").name
    visit(f"/{dataset}/improve")
    expect(page.get_by_text("No labels yet")).to_be_visible()
    page.get_by_role("tab", name="Possible misses").click()
    miss = page.get_by_role("list", name="Possible misses").get_by_role("listitem").first
    expect(miss.locator("mark")).to_have_text("heparin")
    assert "recall" not in page.locator("main").inner_text().lower()

    page.context.set_offline(True)
    press(miss, "OK")
    expect(page.get_by_text("1 label not saved")).to_be_visible()
    page.context.set_offline(False)
    all_saved(page)
    page.reload()
    page.get_by_role("tab", name="Possible misses").click()
    expect(miss.get_by_role("button", name="OK", exact=True)).to_have_attribute("aria-pressed", "true")

    term = page.get_by_role("list", name="Related terms").get_by_role("listitem").filter(has_text="heparin")
    for row in (term, miss):
        add = row.get_by_role("button", name="Add")
        row.evaluate("row => row.scrollIntoView({block: 'center'})")
        expect(add).to_be_in_viewport(ratio=1)
    press(term, "Add")
    expect(tile(page, "Added")).to_have_text("Added91 labelled OK")
    press(miss, "OK")
    expect(tile(page, "Added")).to_have_text("Added9")


def test_a_rule_without_a_regex_gets_sentences_and_a_filter(page, visit, server, tmp_path, tolerated):
    tolerated.append("status of 400")
    dataset = clustered(server, MATCHES)
    label_draws(server.client, server.client.open_audit(dataset, seed=0).name, 30)
    visit(f"/{dataset}/improve")
    expect(page.locator(".fixes h3").first).to_contain_text("Drop if")
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)

    page.get_by_role("link", name="filter", exact=True).click()
    page.get_by_label("The groups' samples").check()
    press(page, "Make the filter")
    expect(page.get_by_role("alert")).to_contain_text("No group's sample is mostly wrong yet")
    page.get_by_label("The model").check()
    press(page, "Make the filter")
    slider, save = page.get_by_role("slider"), page.get_by_role("button", name="Save as a new version")
    slider.press("Home")
    expect(save).to_be_disabled()
    (made,) = rpc(server, "FilterService/ListFilters", parent=dataset)["filters"]
    page.locator(".curve svg").click()
    place = int(slider.input_value())
    assert made["curve"][place]["kept"] == pytest.approx(len(MATCHES) * 0.58, rel=0.15)
    slider.press("ArrowLeft")
    point = made["curve"][place - 1]
    expect(page.get_by_text(f"Keeps {point['kept']} of")).to_be_visible()
    expect(page.get_by_role("region", name="Use it in your pipeline")).to_contain_text(made["version"])

    save.click()
    expect(tile(page, "Saved")).to_contain_text(f"version 2, with {point['kept']} matches")
    zipfile.ZipFile(download(page, "Download its files", tmp_path)).extractall(tmp_path / "filter")
    keeps = load_filter(tmp_path / "filter").keeps(MATCHES)
    saved = matches_of(server, versions_of(server, dataset)[0]["datasets"][0]["name"])
    assert [one["id"] for one in saved] == [one.id for one, keep in zip(MATCHES, keeps, strict=True) if keep]
