import re

import pytest
from playwright.sync_api import expect

from pattern_examiner.client import method
from pattern_examiner.demo import demo_matches
from tests.examples import QUICK, label_draws, numbered, upload, write_table
from tests.page.reviewer import press, rows, shown


@pytest.mark.long
def test_checks_claim_no_precision_and_audit_again_is_one_step(page, visit, server, tmp_path):
    client, later = server.client, demo_matches(60, seed=1)
    audited = upload(client, tag="one")
    client.cluster(audited.name, method("kmeans", k=4), embedding=QUICK)
    label_draws(client, client.open_audit(audited.name, bar=0.55, seed=0).name, 30)
    client.upload(later, audited.rule, title="Monday", tag="one")
    card, verdict = page.get_by_role("region", name=audited.rule), page.locator(".verdict")

    visit("/")
    press(card, "Check")
    expect(verdict).to_contain_text("Nothing new found")
    expect(rows(page, "Signals")).to_have_count(3)
    assert "% right" not in page.locator("main").inner_text()

    visit("/")
    press(page, "Import matches")
    page.get_by_label("Rule's name").fill(audited.rule)
    page.get_by_label("Only check this batch").check()
    moved = write_table(tmp_path / "tuesday.jsonl", later + numbered(60))
    page.get_by_label("File", exact=True).set_input_files(moved)
    press(page, "Import and check")
    expect(verdict).to_contain_text("Audit again")
    expect(rows(page, "Signals").filter(has_text="New contexts")).to_contain_text("Changed")
    expect(page.get_by_role("region", name="Contexts unlike any seen")).to_contain_text("today")
    expect(rows(page, "Largest shifts").first).to_be_visible()
    batch = re.search(r"datasets/[^/]+", page.url)[0]

    visit("/")
    course = card.get_by_role("group", name="The rule over time")
    expect(course.locator(".check")).to_have_text(["Nothing new found", "Audit again"])
    expect(course.locator(".point")).to_have_count(1)
    course.locator(".check").last.click()
    press(page, "Start a new audit")
    shown(page)
    dataset = client.dataset(batch)
    assert (client.audit(dataset.audit).goal.bar, dataset.version.number) == (0.55, 1)
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("button", name="Find clusters")).to_be_visible()
