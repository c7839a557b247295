import re
import uuid
from datetime import datetime, timedelta

from playwright.sync_api import expect

from pattern_examiner.core.matches import Match
from pattern_examiner.demo import PATTERN, demo_matches, demo_notes
from pattern_examiner.formats import read_matches
from tests import examples
from tests.page.gateway import import_audited, labels_of, matches_of, rpc
from tests.page.reviewer import all_saved, answer, in_view, shown, tab_to


def numbered(server, count):
    return import_audited(server, examples.numbered(count))


def story(server, dataset):
    """Each label as (match, answer or "undo")."""
    return [
        (label["match"].split("/")[-1], "undo" if label["withdrawn"] else label["answer"][7:])
        for label in labels_of(server, dataset)
    ]


def test_from_import_to_estimate_by_keyboard(page, visit, server, tmp_path):
    for note in demo_notes(30):
        (tmp_path / f"{note.id}.txt").write_text(note.text, encoding="utf-8")
    numbered(server, 1)
    visit("/")
    tab_to(page, page.get_by_role("button", name="Import matches"))
    assert server.token not in page.url
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_label("A table of matches"))
    page.keyboard.press("ArrowDown")
    tab_to(page, page.get_by_role("button", name="Choose a folder"))
    page.get_by_label("File", exact=True).set_input_files(sorted(tmp_path.glob("*.txt")))
    title = f"Blood pressure {uuid.uuid4().hex[:8]}"
    for field, text in {
        "Regex": PATTERN,
        "Rule's name": title,
        "Guideline": "OK: a measured pressure.",
    }.items():
        tab_to(page, page.get_by_label(field, exact=field == "Regex").locator("visible=true").first)
        page.keyboard.insert_text(text)
    tab_to(page, page.get_by_role("button", name="Import and start labelling"))
    page.keyboard.press("Enter")

    estimate = page.get_by_role("region", name="How precise is the rule?")
    expect(estimate).to_contain_text("No estimate yet")
    assert "%" not in estimate.text_content()
    expect(page.get_by_text(f"{len(read_matches(tmp_path, PATTERN))} matches from 30 notes")).to_be_visible()
    expect(page.get_by_text("OK: a measured pressure.")).to_be_visible()
    expect(page.locator(".deck .pairs")).to_contain_text("systolic")
    answer(page, "o")
    expect(estimate).to_contain_text("Keep labelling to narrow that down")
    for key in "onoouoo3ooo":
        answer(page, key)
    expect(estimate).to_contain_text("12 labels: 9 OK, 2 not OK, 1 unsure")
    page.get_by_text("Why it cannot be edited").click()
    expect(page.get_by_text("Answers were given under this guideline, so it stays.")).to_be_visible()
    expect(page.get_by_text("Edit the guideline")).to_have_count(0)

    dataset = rpc(server, "RuleService/GetDataset", name=re.search(r"datasets/[^/]+", page.url)[0])
    found = rpc(server, "AuditService/GetAudit", name=dataset["audit"])["result"]["estimate"]
    low, high = map(float, re.search(r"between ([\d.]+)% and ([\d.]+)%", estimate.text_content()).groups())
    assert found["draws"] >= 12
    assert 100 * found["low"] - 0.1 <= low <= 100 * found["low"] + 1e-9
    assert 100 * found["high"] - 1e-9 <= high <= 100 * found["high"] + 0.1
    visit("/")
    early = found["high"] - found["low"] > 0.5
    figure = f"between {low:.1f}% and" if early else f"{100 * found['precision']:.1f}% right ("
    expect(page.get_by_role("region", name=title)).to_contain_text(figure)
    visit(f"/{dataset['name']}/explore")
    expect(page.get_by_text("likely to hold the most errors come first")).to_be_visible()


def test_reasons_comments_and_several_undos(page, visit, server):
    dataset = numbered(server, 40)
    visit(f"/{dataset}/label")
    first = answer(page, "o")
    page.keyboard.type("cno units\n")
    second = answer(page, "2")
    page.keyboard.press("z")
    assert shown(page) == second
    expect(page.get_by_label("Comment")).to_have_value("no units")
    page.keyboard.press("z")
    assert [answer(page, "n"), answer(page, "u")] == [first, second]
    all_saved(page)
    assert story(server, dataset) == [
        (first, "OK"),
        (second, "NOK"),
        (second, "undo"),
        (first, "undo"),
        (first, "NOK"),
        (second, "UNSURE"),
    ]
    assert {"reason": "wrong value", "comment": "no units"}.items() <= labels_of(server, dataset)[1].items()


def test_a_deletion_elsewhere_loses_no_work_and_turns_no_typing_into_answers(page, visit, server, tolerated):
    tolerated.append("ERR_FAILED")
    dataset, other = numbered(server, 40), examples.upload(server.client, examples.MATCHES[:1])
    visit(f"/{dataset}/label")
    page.route("**/CreateLabel", lambda route: route.abort())
    first, second = answer(page, "n"), shown(page)
    page.get_by_role("button", name=re.compile("(Write a|Edit the) guideline")).click()
    page.get_by_label("Guideline", exact=True).fill("A reading, and")
    page.get_by_label("Comment").fill("a target")
    server.client.delete(other.name)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text("press Esc, to go on")).to_be_visible()
    expect(page.get_by_label("Comment")).to_have_value("a target")
    expect(page.get_by_label("Guideline", exact=True)).to_have_value("A reading, and")
    page.keyboard.type(" or not")
    page.keyboard.press("Escape")
    page.unroute("**/CreateLabel")
    answer(page, "u")
    all_saved(page)
    assert story(server, dataset) == [(first, "NOK"), (second, "UNSURE")]


def test_a_held_key_and_a_shortcut_label_nothing_more(page, visit, server):
    dataset = numbered(server, 40)
    visit(f"/{dataset}/label")
    first = shown(page)
    for _ in range(4):
        page.keyboard.down("o")
    page.keyboard.up("o")
    page.keyboard.press("Alt+n")
    page.keyboard.press("Control+1")
    all_saved(page)
    assert story(server, dataset) == [(first, "OK")]


def test_every_match_comes_once_and_the_end_is_exact(page, visit, server):
    dataset = numbered(server, 25)
    visit(f"/{dataset}/label")
    answered = [answer(page, "n" if turn < 5 else "o") for turn in range(25)]
    assert sorted(answered) == sorted(str(i) for i in range(25))
    expect(page.get_by_text("Nothing is left to label")).to_be_visible()
    expect(page.get_by_text("so this is exact")).to_be_visible()
    expect(page.locator(".headline")).to_contain_text("80.0%")


def test_labels_survive_an_outage_and_a_closed_page(page, visit, server, tolerated):
    tolerated.append("net::ERR_")
    dataset = numbered(server, 40)
    visit(f"/{dataset}/label")
    expected = [(answer(page, "o"), "OK")]
    all_saved(page)
    server.kill()
    try:
        expected += [(answer(page, "n"), "NOK"), (undone := answer(page, "o"), "OK")]
        page.keyboard.press("z")
        expect(page.get_by_text("1 label and 1 undo not saved")).to_be_visible()
        expected += [(undone, "undo"), (answer(page, "u"), "UNSURE")]
        expect(page.get_by_text("2 labels not saved")).to_be_visible()
        assert "today" not in page.evaluate("JSON.stringify(localStorage)")
        page.goto("about:blank")
    finally:
        server.start()
    visit(f"/{dataset}/label")
    all_saved(page)
    assert story(server, dataset) == expected
    assert shown(page) not in {match for match, _ in expected}


def test_offline_a_reserve_of_matches_lasts_and_every_error_goes_afterwards(page, visit, server, tolerated):
    tolerated.append("net::ERR_")
    dataset = import_audited(server, examples.numbered(240), bar=0.9)
    page.set_viewport_size({"width": 1366, "height": 650})
    visit(f"/{dataset}/label")
    shown(page)
    assert in_view(page, "OK", "Unsure", "Means something else", "Undo")
    page.context.set_offline(True)
    page.keyboard.press("w")
    expect(page.get_by_role("button", name="Dismiss")).to_be_visible()
    assert len({answer(page, "o") for _ in range(12)}) == 12
    expect(page.get_by_role("heading", name="Waiting for the server")).to_be_visible()
    expect(page.get_by_text("12 labels not saved")).to_be_visible()
    page.context.set_offline(False)
    all_saved(page)
    shown(page)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_refused_label_is_shown_until_it_is_discarded(page, visit, server, tolerated):
    tolerated.append("status of 400")
    dataset = numbered(server, 40)
    visit(f"/{dataset}/label")
    shown(page)
    page.get_by_label("Comment").evaluate("field => field.value = 'x'.repeat(2001)")
    refused, saved = answer(page, "n"), answer(page, "o")
    expect(page.get_by_text("1 label not saved")).to_be_visible()
    page.reload()
    expect(page.get_by_role("alert").filter(has_text="was not saved")).to_be_visible()
    assert story(server, dataset) == [(saved, "OK")]
    page.get_by_role("button", name="Discard").click()
    page.reload()
    assert shown(page) == refused


def test_after_a_break_a_match_that_went_to_another_takes_no_answer(page, visit, server):
    dataset = import_audited(server, examples.numbered(40), second_look_share=0)
    visit(f"/{dataset}/label", server.secret_for("Second reviewer"))
    match = shown(page)
    label = {"match": f"{dataset}/matches/{match}", "answer": "ANSWER_OK"}
    rpc(server, "AuditService/CreateLabel", label=label)
    page.clock.set_fixed_time(datetime.now() + timedelta(days=1))
    page.keyboard.press("n")
    expect(page.get_by_text("went to someone else")).to_be_visible()
    later = answer(page, "n")
    all_saved(page)
    assert story(server, dataset) == [(match, "OK"), (later, "NOK")]


def test_markup_stays_text_and_the_span_is_exact(page, visit, server):
    left = "Start. " + "🩺 <img src=x onerror=alert(1)>\r\n" * 12
    match, right = "=1+1\t<b>5  mg</b>", "\t</mark><script>alert(2)</script>"
    extracted = {"<i>dose</i>": "<u>5</u>"}
    marked_up = Match("m", "d", left + match + right, len(left), len(left + match), extracted=extracted)
    dataset = import_audited(server, [marked_up])
    visit(f"/{dataset}/label")
    assert page.locator(".deck mark").inner_text() == match
    assert "Start." not in page.locator(".note").text_content()
    page.keyboard.press("w")
    expect(page.locator(".note")).to_contain_text("Start.")
    assert page.locator(".note").text_content() == left + match + right
    expect(page.locator(".pairs")).to_have_text("<i>dose</i><u>5</u>")
    assert page.locator("main :is(img, script, b, i, u)").count() == 0


def test_rounding_never_narrows_an_interval_or_invents_certainty(page, visit):
    visit("/runs")
    shown_ends = page.evaluate(
        """async (intervals) => {
            const { ends } = await import("/static/ui/format.js");
            return intervals.map(([low, high]) => ends({ low, high }));
        }""",
        [[0.859, 0.861], [0.29, 0.57], [0.004, 0.9996], [0, 1], [1e-9, 1 - 1e-9], [1e-17, 1 - 1e-16]],
    )
    assert shown_ends == [
        ["85%", "87%"],
        ["29%", "57%"],
        ["0.4%", "99.96%"],
        ["0%", "100%"],
        ["<0.001%", ">99.999%"],
        ["0%", "100%"],
    ]


def test_a_label_screen_shows_no_metadata(page, visit, server):
    dataset = import_audited(server, demo_matches(10))
    departments = {match["metadata"]["department"] for match in matches_of(server, dataset)}
    visit(f"/{dataset}/label")
    shown(page)
    page.keyboard.press("w")
    expect(page.get_by_role("button", name="Whole note")).to_have_attribute("aria-pressed", "true")
    assert departments.isdisjoint(page.locator("dd").all_text_contents())


def test_one_key_repeats_the_answer_for_the_same_words_also_after_a_reload(page, visit, server):
    dataset = import_audited(server, examples.templated(40)[::2])
    offer = page.get_by_text("You have seen these same words before")
    visit(f"/{dataset}/label")
    expect(page.locator(".deck mark")).to_be_visible()
    page.keyboard.press("s")
    expect(offer).to_be_hidden()
    answer(page, "3")
    expect(offer).to_contain_text("Not OK: note says it is absent")
    page.keyboard.press("z")
    expect(offer).to_be_hidden()
    answer(page, "4")
    all_saved(page)

    visit(f"/{dataset}/label")
    expect(offer).to_contain_text("Not OK: not about the patient")
    answer(page, "s")
    all_saved(page)
    assert [label["reason"] for label in labels_of(server, dataset)] == [
        "negated",
        "",
        "someone else",
        "someone else",
    ]
