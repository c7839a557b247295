from playwright.sync_api import expect

from tests.examples import numbered
from tests.page.gateway import import_audited, labels_of
from tests.page.reviewer import all_saved, answer

REFUSAL = {"code": "resource_exhausted", "message": "Too many calls."}


def test_the_page_waits_and_keeps_a_label_while_the_rate_is_limited(page, visit, server, tolerated):
    """One process limits no rate, so the browser stands in for a gateway that does."""
    tolerated.append("status of 429")

    def refuse(route):
        route.fulfill(status=429, headers={"retry-after": "0.05"}, json=REFUSAL)

    dataset = import_audited(server, numbered(40))
    page.route("**/GetCaller", refuse, times=2)
    page.route("**/CreateLabel", refuse)
    visit(f"/{dataset}/label")
    match = answer(page, "o")
    expect(page.get_by_text("1 label not saved")).to_be_visible()
    page.unroute("**/CreateLabel")
    all_saved(page)
    assert [label["match"] for label in labels_of(server, dataset)] == [f"{dataset}/matches/{match}"]
