from playwright.sync_api import expect

from tests.page.gateway import import_demo, rpc


def test_the_example_grid_runs_to_results_and_plots(page, visit, server):
    dataset = rpc(server, "RuleService/GetDataset", name=import_demo(server, 40))
    visit("/experiments")
    page.get_by_role("checkbox", name=dataset["rule"]).check()
    grid = page.get_by_label("Grid")
    grid.fill(grid.input_value().replace("# truth", "truth"))
    page.get_by_role("button", name="Start the experiment").click()

    page.wait_for_url("**/#/experiments/*")  # the list may hold an earlier one that has ended
    expect(page.get_by_role("status").filter(has_text="12 of 12 cells scored")).to_be_visible()
    expect(page.locator(".heading")).to_contain_text(f"{dataset['rule']}, version 1, {dataset['title']}")
    rows = page.get_by_role("table", name="Results").get_by_role("row")
    expect(rows).to_have_count(13)
    best = rpc(server, "ExperimentService/ListCells", parent=page.url.split("#/")[1])["cells"][0]
    expect(rows.nth(1)).to_contain_text(f"{100 * best['score']['accuracy']:.1f}%")
    for title in ("Accuracy by number of clusters", "Accuracy by recipe", "Cluster sizes"):
        page.get_by_label("Show").select_option(title)
        plot = page.get_by_role("img", name=title, exact=True)
        assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
