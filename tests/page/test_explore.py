import re

import pytest
from playwright.sync_api import expect

from tests.page.gateway import cluster, import_demo, label_truly, labels_of, matches_of, rpc
from tests.page.reviewer import press


@pytest.fixture
def dataset(server):
    return import_demo(server, 60)


@pytest.fixture
def clustering(server, dataset):
    return cluster(server, dataset, k=4)


def clusters(page):
    return page.get_by_role("region", name="Groups").get_by_role("listitem")


def lines(page):
    return page.get_by_role("list", name="Matches").get_by_role("listitem")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def test_a_dot_on_the_map_opens_its_cluster_and_lines_take_labels(page, visit, server, dataset, clustering):
    visit(f"/{dataset}/explore")
    expect(clusters(page)).to_have_count(4)
    listed = server.client.clusters(clustering)
    expect(clusters(page).locator("mark")).to_have_text([one.typical.context.match for one in listed])
    expect(clusters(page).first).not_to_contain_text("wrong")
    points = rpc(server, "ClusteringService/GetMap", name=clustering)
    box, margin = page.locator("canvas").bounding_box(), 18
    x = box["x"] + margin + points["x"][0] * (box["width"] - 2 * margin)
    y = box["y"] + margin + points["y"][0] * (box["height"] - 2 * margin)
    page.mouse.move(x, y)
    expect(page.locator(".tip .context")).to_be_visible()
    page.mouse.click(x, y)
    expect(page).to_have_url(re.compile(f"/{points['clusters'][0]}$"))

    first = matches_of(server, f"{clustering}/clusters/{points['clusters'][0]}")[0]
    nok = lines(page).first.get_by_role("button", name="Not OK")
    nok.click()
    expect(page.get_by_role("region", name="Group", exact=True)).to_contain_text("1 labelled")
    expect(nok).to_have_attribute("aria-pressed", "true")
    nok.click()
    expect(page.get_by_role("region", name="Group", exact=True)).to_contain_text("0 labelled")
    for name in ("<b>Pain scores</b>", ""):
        press(page, "Rename")
        page.keyboard.press("Control+a")
        page.keyboard.press("Delete")
        page.keyboard.type(f"{name}\n")
        expect(page.get_by_role("button", name="Rename")).to_be_focused()
        expect(clusters(page).filter(has_text="<b>Pain scores</b>")).to_have_count(bool(name) * 1)
    assert [(label["match"], label["withdrawn"]) for label in labels_of(server, dataset)] == [
        (first["name"], False),
        (first["name"], True),
    ]


def test_filters(page, visit, server, dataset, clustering, tolerated):
    tolerated.append("status of 400")
    matches = matches_of(server, dataset)
    label_truly(server, matches[:3])
    texts = ["".join(match["context"][part] for part in ("left", "match", "right")) for match in matches]
    visit(f"/{dataset}/explore")
    press(page, "Search all matches")

    def expect_found(count):
        press(page, "Filter")
        expect(lines(page)).to_have_count(min(count, 30))
        while lines(page).count() < count:
            before = lines(page).count()
            press(page, "Show more")
            expect(lines(page)).to_have_count(min(count, before + 30))
        expect(page.get_by_text(re.compile(f"^{count} match(es)? in all"))).to_be_visible()

    page.get_by_label("Word").fill("PAIN")
    expect_found(sum(bool(re.search(r"(?i)\bpain\b", text)) for text in texts))
    page.get_by_label("Word").clear()
    page.get_by_label("Regex").fill(r"\d/10\b")
    expect_found(sum(bool(re.search(r"\d/10\b", text)) for text in texts))
    page.get_by_label("Regex").fill("(")
    press(page, "Filter")
    expect(page.locator("form .problem:visible")).to_contain_text("regex", ignore_case=True)
    page.get_by_label("Regex").clear()
    page.get_by_label("Field").select_option("ok")
    page.get_by_label("Value").fill("false")
    expect_found(sum(match["metadata"]["ok"] == "false" for match in matches))
    page.get_by_label("Value").fill(matches[0]["metadata"]["ok"])
    page.get_by_label("Label", exact=True).select_option(
        "OK" if matches[0]["metadata"]["ok"] == "true" else "Not OK"
    )
    expect_found(sum(match["metadata"]["ok"] == matches[0]["metadata"]["ok"] for match in matches[:3]))
    assert page.url.endswith("/search")


def test_samples_and_the_threshold(page, visit, server, dataset, clustering):
    visit(f"/{dataset}/explore")
    clusters(page).first.click()
    result = page.get_by_role("group", name="The sample's result")
    decisions = page.get_by_role("region", name="What the groups' samples say")

    open_tab(page, "Random sample")
    press(page, "Take a random sample")
    expect(result).to_contain_text("0 of 10 labelled")
    page.keyboard.type("oooooonnnn")
    # The thesis's worked example: 6 of 10 gives 0.583, from 0.308 to 0.833.
    expect(result).to_contain_text("between 30% and 84% right")
    expect(clusters(page).filter(has_text="Sample partly wrong")).to_have_count(1)
    size = len(matches_of(server, f"{clustering}/clusters/0"))
    expect(decisions).to_contain_text(f"Sample partly wrong {size} matches")
    page.get_by_label("Mostly right above").fill("55")
    press(page, "Set")
    expect(decisions).to_contain_text(f"Sample mostly right {size} matches")

    open_tab(page, "Varied sample")
    page.get_by_label("Size").fill("5")
    press(page, "Take a varied sample")
    expect(lines(page)).to_have_count(5)
    expect(result).to_contain_text("gives no estimate")
    assert "%" not in result.text_content()


def test_a_split_can_be_split_again(page, visit, dataset, clustering):
    visit(f"/{dataset}/explore")
    crumbs = page.get_by_role("navigation", name="Breadcrumb").get_by_role("listitem")
    for depth, parts in ((2, 3), (3, 2)):
        clusters(page).first.click()
        open_tab(page, "Split")
        page.get_by_label("Parts").fill(str(parts))
        press(page, "Split this group")
        expect(crumbs).to_have_count(depth)
        expect(clusters(page)).to_have_count(parts)
    page.get_by_role("link", name="All groups").click()
    expect(clusters(page)).to_have_count(4)
    expect(page.get_by_role("link", name="Open its parts")).to_be_visible()


def test_clustering_again_switching_and_a_consensus(page, visit, server, dataset, clustering, tolerated):
    tolerated.append("status of 400")
    visit(f"/{dataset}/explore")
    page.get_by_text("Research settings").click()
    open_tab(page, "Cluster again")
    page.get_by_label("Features").select_option("A recipe…")
    page.get_by_label("Recipe", exact=True).select_option("tfidf")
    page.get_by_label("Method", exact=True).select_option("agglomerative")
    page.get_by_label("k", exact=True).fill("6")
    page.get_by_label("Seed").fill("7")
    page.get_by_label("Distance", exact=True).select_option("word_movers")
    press(page, "Cluster")
    expect(page.locator("form .problem:visible")).to_contain_text("Mover")
    page.get_by_label("Distance", exact=True).select_option("euclidean")
    press(page, "Cluster")
    expect(clusters(page)).to_have_count(6)
    newest = rpc(server, "ClusteringService/ListClusterings", parent=dataset)["clusterings"][0]
    assert newest["method"]["parameters"]["distance"] == {"name": "euclidean"}
    assert re.fullmatch(
        r"up to 6 groups, by the method agglo.*, with the recipe tfidf.*, seed 7", newest["title"]
    )

    page.get_by_text("Research settings").click()
    page.get_by_role("table", name="Clusterings").get_by_role("link").click()
    expect(clusters(page)).to_have_count(4)
    page.get_by_text("Research settings").click()
    expect(page.get_by_role("checkbox")).to_have_count(2)
    for box in page.get_by_role("checkbox").all():
        box.check()
    page.get_by_label("Most clusters").fill("2")
    press(page, "Take a consensus")
    expect(clusters(page)).to_have_count(2)


def test_recipes_are_ranked_and_one_is_adopted(page, visit, server, dataset, clustering):
    label_truly(server, matches_of(server, dataset)[:60])
    before = rpc(server, "RuleService/GetDataset", name=dataset)["embedding"]
    visit(f"/{dataset}/explore")
    page.get_by_text("Research settings").click()
    open_tab(page, "Recipes")
    page.get_by_text("Try another recipe").click()
    page.get_by_label("Recipe", exact=True).select_option("tfidf")
    press(page, "Make the features")
    recipes = page.get_by_role("table", name="Recipes")
    expect(recipes.get_by_text("Done")).to_have_count(2)
    press(page, "Rank on the labels")
    expect(recipes.get_by_text(re.compile(r"\d ± \d"))).to_have_count(2)
    press(page, "Adopt")
    expect(recipes.get_by_role("row").filter(has_text="tfidf")).to_contain_text("Adopted")
    assert rpc(server, "RuleService/GetDataset", name=dataset)["embedding"] != before


def test_every_listed_method_has_a_form_that_gives_its_defaults(page, visit, server):
    visit("/runs")
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()
    methods = rpc(server, "ComputeService/ListMethods")["methods"]
    read = page.evaluate(
        """async (methods) => {
            const { methodFields } = await import("/static/research/method-fields.js");
            const form = ({ kind, name }) => methodFields(methods, kind, { label: kind, initial: { name } });
            return methods.map((method) => form(method).read());
        }""",
        methods,
    )
    for method, form in zip(methods, read, strict=True):
        properties = method["schema"]["properties"]
        defaults = {name: field["default"] for name, field in properties.items() if "default" in field}
        assert form["name"] == method["name"]
        assert defaults.items() <= form["parameters"].items()
