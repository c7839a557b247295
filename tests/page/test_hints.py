import re

from playwright.sync_api import expect

from tests.examples import label_draws, new_rule, numbered, write_table
from tests.page.gateway import import_audited
from tests.page.reviewer import press, rows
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
    expect(rows(page, "Hints")).to_contain_text([re.compile(r"llm600 matches73%\d+.*% \(.*\d\.\d\d \(")])
    page.get_by_text("Add hints").click()
    page.get_by_label("Hint: confidence").check()
    press(page, "Use as hints")
    expect(rows(page, "Hints")).to_contain_text(["llm", "confidence450 matchesno probability"])
    press(page, "Remove llm")
    expect(rows(page, "Hints")).to_have_count(1)
