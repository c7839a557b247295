from playwright.sync_api import expect

from pattern_examiner.client import method
from tests.examples import QUICK, numbered, upload
from tests.page.gateway import import_audited, labels_of, rpc
from tests.page.reviewer import all_saved, answer, download, press, rows, shown


def test_two_windows_disagree_and_settle_and_the_report_verifies(page, new_window, visit, server, tmp_path):
    dataset = import_audited(server, numbered(14), bar=0.9, second_look_share=1, seed=0)
    first, second = page, new_window()
    visit(f"/{dataset}/label", server.secret_for("Day shift"), first)
    visit(f"/{dataset}/label", server.secret_for("Night shift"), second)
    doubted = {shown(first), shown(second)}
    assert len(doubted) == 2
    seen = {first: [], second: []}
    for _ in range(14):
        for window, answered in seen.items():
            answered.append(answer(window, "3" if window is second and shown(window) in doubted else "o"))
    assert sorted(map(int, seen[first])) == sorted(map(int, seen[second])) == list(range(14))
    all_saved(first)
    all_saved(second)
    expect(first.locator(".verdict")).to_contain_text("You can stop")

    first.get_by_role("link", name="2 disagreements to settle").click()
    agreement = first.get_by_role("region", name="Do reviewers agree?")
    expect(agreement).to_contain_text("86% agreement: the same answer in 12 of 14 double-checks")
    # Each reviewer went first on one of the two, so 13 of 14 are OK on either side: -2 / 26.
    expect(agreement).to_contain_text("Agreement beyond chance: -0.08")
    expect(rows(first, "The reviewers' answers").filter(has_text="Night shift")).to_contain_text(
        "it is absent"
    )
    put_off = shown(first)
    first.keyboard.press("l")
    other = answer(first, "o")
    first.keyboard.press("z")
    assert [answer(first, "3"), answer(first, "n")] == [other, put_off]
    assert {other, put_off} == doubted
    expect(first.get_by_text("No disagreements to settle")).to_be_visible()
    all_saved(first)
    assert [(one["kind"], one["withdrawn"]) for one in labels_of(server, dataset)[28:]] == [
        ("LABEL_KIND_SETTLEMENT", withdrawn) for withdrawn in (False, True, False, False)
    ]

    # One settlement overturned a first OK: 13 of 14 passed, and 12 do not.
    expect(second.locator(".verdict")).to_contain_text("Fail Fewer than 90% of the matches are right")
    second.get_by_role("link", name="Results").click()
    report = download(second, "Download the report", tmp_path)
    assert "verifies" in server.cli("verify", report).stdout
    text = report.read_text(encoding="utf-8")
    assert '"nok","negated","settlement"' in text
    edited = text.replace('"nok","negated","settlement"', '"ok","negated","settlement"')
    report.write_text(edited, encoding="utf-8")
    assert "does not verify" in server.cli("verify", report, status=3).stdout


def test_a_second_look_shows_nothing_of_the_first(page, visit, server):
    dataset = import_audited(server, numbered(1), second_look_share=1)
    [match] = server.client.draw(server.client.dataset(dataset).audit)
    server.client.label(match.name, False, reason="an odd reason", comment="an odd comment")
    unseen = import_audited(server, numbered(1))
    decks = []
    for name in (dataset, unseen):
        visit(f"/{name}/label", server.secret_for("Night shift"))
        shown(page)
        page.keyboard.press("w")
        expect(page.locator(".whole")).to_be_visible()
        decks.append(page.get_by_role("region", name="Match", exact=True).inner_html())
    assert decks[0] == decks[1]


def test_an_invited_reviewer_corrects_an_answer_and_is_revoked(page, new_window, visit, server, tolerated):
    dataset = import_audited(server, numbered(20))
    visit("/people")
    page.get_by_label("Name").fill("Ward <b>7</b>")
    press(page, "Make a sign-in link")
    press(page, "Copy")
    expect(page.get_by_text("Copied.")).to_be_visible()
    invited = new_window()
    invited.goto(page.get_by_label("Sign-in link for").input_value())
    expect(invited.get_by_role("link", name="Your work")).to_be_visible()
    invited.evaluate("(route) => location.hash = route", f"/{dataset}/label")
    expect(invited.get_by_role("heading", name=server.client.dataset(dataset).rule, level=1)).to_be_visible()
    mistaken = answer(invited, "o")
    answer(invited, "o")
    all_saved(invited)
    server.client.label(f"{dataset}/matches/{mistaken}", True)

    invited.get_by_role("link", name="Review").click()
    invited.get_by_role("tab", name="Your answers").click()
    own = invited.get_by_role("list", name="Your answers").get_by_role("button")
    expect(own).to_have_count(2)
    own.last.click()
    invited.get_by_role("combobox", name="Your answer").select_option(
        "Not OK: wrong value (such as 5 for 0.5)"
    )
    press(invited, "Save the correction")
    expect(rows(invited, "Label history")).to_contain_text(
        ["Ward <b>7</b>✓ OK", "✓ OK", "Not OK: wrong value (such as 5 for 0.5)"]
    )
    audit = server.client.audit(server.client.dataset(dataset).audit)
    assert (audit.label_count, audit.ok_count, audit.disagreement_count) == (2, 1, 1)

    tolerated.append("status of 401")
    rows(page, "Links and keys").filter(has_text="Ward <b>7</b>").get_by_role("button", name="Revoke").click()
    expect(invited.get_by_role("heading", name="Sign in")).to_be_visible()


def test_explore_says_when_someone_else_answered_first(page, visit, server):
    dataset = upload(server.client).name
    server.client.cluster(dataset, method("kmeans", k=2), embedding=QUICK)
    visit(f"/{dataset}/explore", server.secret_for("Night shift"))
    press(page, "Search all matches")
    line = page.get_by_role("list", name="Matches").get_by_role("listitem").first
    expect(line).to_be_visible()
    server.client.label(f"{dataset}/matches/0", True)
    line.get_by_role("button", name="Not OK").click()
    expect(line).to_contain_text("Your “Not OK” is saved, but does not count")
    line.get_by_title("Show the whole note").click()
    expect(rows(page, "Label history")).to_contain_text(["✓ OK", "Night shift✕ Not OK"])


def disputed(server):
    """A dataset whose one match the day shift called OK, and the night shift NOK."""
    dataset = import_audited(server, numbered(1))
    for shift, ok in (("Day shift", True), ("Night shift", False)):
        server.client_for(shift).label(f"{dataset}/matches/0", ok)
    return dataset


def settle(server, dataset, answer):
    label = {"match": f"{dataset}/matches/0", "answer": answer, "kind": "LABEL_KIND_SETTLEMENT"}
    rpc(server, "AuditService/CreateLabel", label=label)


def ok_count(server, dataset):
    return server.client.audit(server.client.dataset(dataset).audit).ok_count


def test_a_stale_review_screen_overturns_no_settlement(page, visit, server, tolerated):
    tolerated.append("status of 400")
    dataset = disputed(server)
    visit(f"/{dataset}/review", server.secret_for("Day shift"))
    shown(page)
    settle(server, dataset, "ANSWER_NOK")
    expect(page.get_by_text("Someone else has resolved this one meanwhile.")).to_be_visible()
    page.keyboard.press("o")
    expect(page.get_by_text("gave the final answer for this match: Not OK")).to_be_visible()
    assert ok_count(server, dataset) == 0


def test_a_correction_to_a_settled_match_is_announced_and_taken(page, visit, server):
    dataset = disputed(server)
    settle(server, dataset, "ANSWER_NOK")
    visit(f"/{dataset}/review", server.secret_for("Night shift"))
    expect(page.get_by_role("tab", selected=True)).to_have_text("Your answers")
    page.get_by_role("list", name="Your answers").get_by_role("button").click()
    expect(page.get_by_text("A correction that differs overturns that.")).to_be_visible()
    page.get_by_role("combobox", name="Your answer").select_option(index=0)
    press(page, "Save the correction")
    expect(rows(page, "Label history")).to_have_count(5)
    assert ok_count(server, dataset) == 1


def test_a_double_click_gives_one_label(page, visit, server):
    dataset = import_audited(server, numbered(50))
    visit(f"/{dataset}/label")
    first = shown(page)
    page.locator(".answers button").first.dblclick()
    second = answer(page, "n")
    all_saved(page)
    assert [one["match"].split("/")[-1] for one in labels_of(server, dataset)] == [first, second]


def test_an_open_tab_is_told_of_a_new_audit_and_feeds_it(page, visit, server):
    dataset = import_audited(server, numbered(500), seed=0)
    visit(f"/{dataset}/label", server.secret_for("Day shift"))
    answer(page, "o")
    all_saved(page)
    newer = server.client.open_audit(dataset, bar=0.9).name
    for _ in range(7):
        answer(page, "o")
    expect(page.get_by_text("A new audit has been opened")).to_be_visible()
    all_saved(page)
    assert server.client.audit(newer).result.estimate.answers == 8
