import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.examples import label_draws, new_rule, numbered, upload, write_table
from tests.judges import MockJudge
from tests.page.gateway import import_audited
from tests.page.reviewer import press, rows
from tests.processes import Server
from tests.services.test_hints import SCORED, TRUTH


def test_hints_are_chosen_at_the_import_or_later_and_the_results_measure_them(page, visit, server, tmp_path):
    import_audited(server, numbered(1))
    visit("/")
    press(page, "Import matches")
    page.get_by_label("File", exact=True).set_input_files(write_table(tmp_path / "a.jsonl", SCORED))
    page.get_by_label("Rule's name").fill(new_rule())
    page.get_by_label("Hint: llm").check()
    press(page, "Import and start labelling")
    expect(page.locator(".deck mark")).to_be_visible()
    dataset = server.client.dataset(re.search(r"datasets/[^/]+", page.url)[0])
    label_draws(server.client, dataset.audit, 30, TRUTH)

    page.get_by_role("link", name="Results").click()
    expect(rows(page, "Hints")).to_contain_text([re.compile(r"llm240 matches73%\d+.*% \(.*\d\.\d\d \(")])
    page.get_by_text("Add hints").click()
    page.get_by_label("Hint: confidence").check()
    press(page, "Use as hints")
    expect(rows(page, "Hints")).to_contain_text(["llm", "confidence180 matchesno probability"])
    press(page, "Remove llm")
    expect(rows(page, "Hints")).to_have_count(1)


def test_a_judge_is_started_and_followed_on_the_results(page, tmp_path):
    with MockJudge() as mock, Server(tmp_path, judge_url=mock.url, judge_model="local") as own:
        dataset = upload(own.client, numbered(12), guideline="A number.")
        own.client.open_audit(dataset.name)
        page.goto(f"{own.url}/#token={own.token}&next={quote(f'#/{dataset.name}/results', safe='')}")
        page.get_by_text("ways to need fewer labels").click()
        page.get_by_text("Add hints").click()
        press(page, "Send to the judge")
        expect(rows(page, "Hints")).to_contain_text(["local12 matches, 12 judged100%"])
        page.goto("about:blank")
    assert len(mock.requests) == 12
