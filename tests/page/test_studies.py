import csv
import re

from playwright.sync_api import expect

from tests.examples import new_rule
from tests.page.gateway import rpc
from tests.page.reader import all_read, mark_by_mouse, passage, word
from tests.page.reviewer import download, press, rows, verify_as_the_page_says

LINES = (
    "She takes aspirin at 5 mg daily, visit {}.",
    "He denies aspirin since May, visit {}.",
    "We began warfarin at 8 units daily, visit {}.",
    "The aspirin trial leaflet was lost, visit {}.",
)
NOTES = [LINES[number % 4].format(number) for number in range(8)]
PATTERNS = {"dose": r"(\d+) mg", "drug": r"aspirin"}
MISSED = {"dose": "8 units", "drug": "warfarin", "rash": "leaflet"}


def pipeline_files(folder, suffix):
    """The pipeline never sees a negation, and reads every dose as 50."""
    tables = {
        "notes": [("id", "patient_id", "date", "text")]
        + [(f"n{n}", f"p{n // 2}", f"{2023 + n // 4}-03-01", text) for n, text in enumerate(NOTES)],
        "spans": [("document_id", "rule", "start", "end", "value", "negated")]
        + [
            (f"n{n}", f"{kind} {suffix}", *found.span(), *(("50", "") if kind == "dose" else ("", "no")))
            for n, text in enumerate(NOTES)
            for kind, pattern in PATTERNS.items()
            for found in re.finditer(pattern, text)
        ],
    }
    for name, table in tables.items():
        with open(folder / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(table)
    return [folder / f"{name}.csv" for name in tables]


def answer_truly(page):
    """False if there is no question on the screen."""
    page.locator(".deck :is(.note, .empty)").wait_for()
    if page.locator(".deck .empty").count():
        return False
    if page.locator(".passage").count():
        misses = {kind: words for kind, words in MISSED.items() if words in passage(page)}
        for kind, words in misses.items():
            mark_by_mouse(page, words.split())
            page.keyboard.press(
                page.locator(".rule-keys button", has_text=kind).get_attribute("aria-keyshortcuts")
            )
        page.keyboard.press("s" if misses else "n")
        return True
    text, rule = page.locator(".deck .note").text_content(), page.locator(".task h2").text_content()
    if "dose" in rule:
        page.keyboard.type("at5\n")
    elif "denies" in text:
        page.keyboard.press("a")
    page.keyboard.press("6" if "leaflet" in text else "o")
    return True


def test_from_a_pipelines_csv_to_a_signed_table_with_two_reviewers(
    page, new_window, visit, server, tmp_path, tolerated
):
    tolerated.append("status of 400")
    suffix = new_rule()
    visit("/studies/new")
    page.get_by_label("Study's name").fill("Spring")
    page.get_by_label("File", exact=True).set_input_files(pipeline_files(tmp_path, suffix))
    expect(page.get_by_role("region", name="Preview")).to_contain_text("8 matches of 2 rules from 8 notes")
    page.get_by_label("Rules that found nothing").fill(f"rash {suffix}")
    page.get_by_label("PPV by patient").first.check()
    drug = page.get_by_role("group", name=f"drug {suffix}")
    drug.get_by_label("Guideline").fill("A drug, given or not.")
    drug.get_by_label("Its goal").select_option("Pass or fail")
    drug.get_by_label("For the figure").select_option("Recall")
    for field in ("value", "negated"):
        page.get_by_label(field, exact=True).check()
    page.get_by_label("Budget").fill("1")
    page.get_by_label("Counted in").select_option("answers")
    page.get_by_text("More settings").click()
    page.get_by_label("Double-checks").fill("0")
    page.get_by_label("Other fields").fill("colour")
    press(page, "Start the study")
    expect(page.get_by_role("alert").filter(has_text="No match of any rule")).to_contain_text("colour")
    page.get_by_label("Other fields").clear()
    press(page, "Start the study")

    expect(page.get_by_role("alert").filter(has_text="Raise the budget")).to_be_visible()
    page.get_by_text("Change the budget", exact=True).click()
    page.get_by_role("spinbutton", name="Budget").fill("100")
    press(page, "Set the budget")
    expect(page.locator(".verdict")).to_contain_text("100 answers left")
    study = page.url.partition("#/")[2]
    page.get_by_text("Invite a new reviewer").click()
    page.get_by_label("Name", exact=True).fill("Day shift")
    press(page, "Make a sign-in link")
    link, first, second = page.get_by_label("Sign-in link for").input_value(), page, new_window()
    first.goto("about:blank")
    first.goto(link)
    visit(f"/{study}/answer", server.secret_for("Night shift"), second)
    while any([answer_truly(first), answer_truly(second)]):
        pass
    for window in (first, second):
        all_read(window)
    expect(first.locator(".verdict")).to_contain_text("Finished")

    first.get_by_role("link", name="Results", exact=True).click()
    table = rows(first, "Results by rule")
    first.get_by_label("Field of the notes").select_option("date")
    expect(rows(first, "Subgroups")).to_contain_text(["2023", "2024"] * 3)
    expect(table.nth(1)).to_contain_text(re.compile(r"✕ Fail at 90%.*67% \(exact\)67% \(exact\)"))
    expect(table.nth(2)).to_contain_text(re.compile(r"no matches.*no matches to judge0% \(exact\)"))
    expect(rows(first, f"drug {suffix}: negated").last).to_have_text("The rule said no50% (exact)50% (exact)")
    expect(first.get_by_role("region", name="Are the fields right?")).to_contain_text("value0% right (exact)")
    first.get_by_label("Your role").fill("Clinical lead")
    assert "Signed by" not in download(first, "Download it to read first", tmp_path).read_text(
        encoding="utf-8"
    )
    press(first, "Sign as Day shift")
    report = download(first, "Download the signed report", tmp_path)
    verify_as_the_page_says(first, report)
    assert "Clinical lead" in report.read_text(encoding="utf-8")
    first.get_by_label("Format").select_option("csv")
    assert f"rash {suffix}" in download(first, "Download", tmp_path).read_text(encoding="utf-8")

    visit(f"/{study}")
    page.get_by_role("link", name=f"Improve rash {suffix}").click()
    expect(page.get_by_role("list", name="Groups of misses")).to_contain_text("leaflet")


def test_a_study_of_regexes_outlasts_a_lost_connection_is_settled_and_repeats(
    page, visit, server, tmp_path, tolerated
):
    tolerated += ["status of 400", "ERR_INTERNET_DISCONNECTED"]
    suffix, note = new_rule(), tmp_path / "note.txt"
    note.write_text("She takes aspirin at 5 mg, and warfarin.")
    visit("/studies/new")
    page.get_by_label("Study's name").fill("Spring")
    page.get_by_label("Regexes").check()
    page.get_by_label("Files of notes").set_input_files(note)
    press(page, "Add another rule")
    for number, (kind, pattern) in enumerate(PATTERNS.items(), 1):
        page.get_by_label(f"Name of rule {number}").fill(f"{kind} {suffix}")
        page.get_by_label(f"Regex {number}").fill(pattern)
    press(page, "Start the study")
    press(page, "Yes, none was left out")
    expect(rows(page, "Forecast")).to_have_count(2)
    study = page.url.partition("#/")[2]

    page.get_by_role("link", name="Answer", exact=True).click()
    sent = []
    page.on("request", lambda one: one.url.endswith("AnswerStudyItem") and sent.append(one.post_data_json))
    for _ in range(2):
        expect(page.locator(".deck .note mark")).to_be_visible()
        page.keyboard.press("o")
    expect(page.locator(".task.new")).to_contain_text("Reading for 2 rules")
    expect(word(page, "aspirin")).to_have_attribute("data-found-by", f"drug {suffix}")
    all_read(page)
    page.context.set_offline(True)
    page.keyboard.press("z")  # from the passage back to a match, whose N must not answer the passage too
    page.keyboard.press("n")
    page.keyboard.press("z")
    page.keyboard.press("o")
    word(page, "aspirin").click()
    for key, warning in (("s", "Which rule missed it?"), ("2", "found this")):
        page.keyboard.press(key)
        expect(page.locator(".warning")).to_contain_text(warning)
    page.keyboard.type("1s")
    expect(page.get_by_text("2 answers not saved")).to_be_visible()
    page.context.set_offline(False)
    all_read(page)
    assert all(one["answer"]["seconds"] > 0 for one in sent)
    dose, drug = sent[-1]["answer"]["readings"]
    assert (dose["marks"], drug["marks"]) == ([{"start": 10, "end": 17}], [])

    other = {"authorization": f"Bearer {server.secret_for('Night shift')}"}
    page.request.post(
        f"{server.url}/pattern_examiner.v1.RecallService/CreateReading",
        data={"reading": {"passage": dose["passage"]}},
        headers=other,
        fail_on_status_code=True,
    )
    page.get_by_role("link", name="Results", exact=True).click()
    page.get_by_role("link", name="1 disagreement to settle").click()
    press(page, "Remove the mark “aspirin”")
    page.keyboard.press("n")
    all_read(page)
    page.get_by_role("link", name="Spring").click()
    expect(rows(page, "Results by rule").first).to_contain_text("100% (exact)" * 3)

    page.get_by_role("link", name="Repeat").click()
    page.get_by_label("Study's name").fill("Summer")
    page.get_by_label("Stored rules").check()
    press(page, "Start the study")
    press(page, "Yes, none was left out")
    expect(rows(page, "Results by rule").first).to_contain_text("100% (exact)before: 100% (exact)")
    assert rpc(server, "StudyService/GetStudy", name=page.url.partition("#/")[2])["previous"] == study
