"""Marking alone, on passages that the test makes up."""

import random

import pytest
from playwright.sync_api import expect

from tests.page.reader import drag, marked, word

SHOW = """async (passage) => {
    const { Marker } = await import("/static/reading/marker.js");
    window.marker = new Marker(passage, []);
    document.querySelector("main").replaceChildren(marker.node);
    marker.focus();
}"""
EARLIER = 1000


@pytest.fixture
def show(page, visit):
    """Shows a passage, and returns a function that gives the texts at the marks' offsets."""
    visit("/runs")
    expect(page.get_by_role("heading", name="Runs", exact=True)).to_be_visible()

    def show(left, text, right, *found):
        note = " " * EARLIER + left + text + right
        start = EARLIER + len(left)
        passage = {
            "span": {"start": start, "end": start + len(text)},
            "context": {"left": left, "match": text, "right": right},
            "matches": [{"start": note.index(one), "end": note.index(one) + len(one)} for one in found],
        }
        page.evaluate(SHOW, passage)
        assert page.locator(".note").text_content() == left + text + right
        return lambda: [note[mark["start"] : mark["end"]] for mark in page.evaluate("marker.marks")]

    return show


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def test_marks_snap_to_words_in_any_script(page, show):
    words = [
        "cafe\u0301ine",
        "Ödem",
        "👩\u200d⚕️",
        "𝐀𝐒𝐀",
        "120/80",
        "1,5mg",
        "アスピリン",
        "ибупрофен",
        "दवाई",
    ]
    text = "{} {} {} pain.{} BP:{}, {} 毎日{}を飲む {} {} <b>".format(*words)
    marks = show("🩺🩺 𠮷 before\r\n", text, " after 🩺")
    for one in words:
        word(page, one).click()
    assert marks() == marked(page) == words
    assert page.locator("main b").count() == 0


def test_a_mark_starts_in_the_passage_and_overlaps_nothing(page, show):
    marks = show("Earlier text. ", "Takes low dose aspirin and folic ", "acid daily now.", "aspirin")
    later = page.locator(".note").get_by_text
    later("Earlier").click()
    later("daily").click()
    expect(page.get_by_role("alert").filter(has_text="must start in the blue passage")).to_be_visible()
    word(page, "aspirin").click()
    expect(page.get_by_role("alert").filter(has_text="The rule found this")).to_be_visible()
    assert marks() == []

    drag(page, word(page, "dose"), word(page, "and"))
    drag(page, later("acid"), word(page, "folic"))
    assert marks() == ["dose", "folic acid"]
    drag(page, word(page, "low"), word(page, "dose"))
    assert marks() == ["low dose", "folic acid"]
    word(page, "low").click()
    word(page, "Takes").dblclick()
    assert marks() == ["Takes", "folic acid"]
    page.get_by_role("button", name="Remove the mark “folic acid”").click()
    assert marks() == ["Takes"]


def test_the_keys_make_widen_narrow_and_remove_marks(page, show):
    marks = show("", "Takes aspirin, co-codamol and folic ", "acid daily.", "aspirin")
    keys(page, "ArrowRight", "Space", "Shift+ArrowRight")
    assert marks() == ["Takes"]
    keys(page, "Space", "ArrowRight", *["Shift+ArrowRight"] * 3)
    assert marks() == ["co-codamol and"]
    keys(page, "Shift+ArrowLeft", "ArrowRight", "ArrowRight", "Space", "Shift+ArrowRight")
    assert marks() == ["co-codamol", "folic acid"]
    keys(page, "Backspace")
    assert marks() == ["co-codamol"]


def test_a_passage_of_many_lines_is_all_in_sight(page, show):
    show("Before.\n" * 30, "".join(f"L{n}\n" for n in range(12)), "After.\n" * 30)
    expect(page.locator(".passage")).to_be_in_viewport(ratio=1)


def test_no_run_of_keys_makes_a_mark_that_the_gateway_would_refuse(page, show):
    left, text, right = "Before 🩺 this. ", "𝐀 b, FOUND c-d  e\u0301 漢字 ", "f ALSO g."
    show(left, text, right, "FOUND", "ALSO")
    rng = random.Random(0)
    presses = [
        {"key": rng.choice(["ArrowRight"] * 4 + ["ArrowLeft"] * 3 + [" ", "Backspace"]), "shiftKey": shift}
        for shift in rng.choices([True, False], k=1500)
    ]
    states = page.evaluate(
        """(presses) => presses.map((press) => {
            marker.onKey(new KeyboardEvent("keydown", press));
            return marker.marks.map(({ start, end }) => [start, end]);
        })""",
        presses,
    )
    note, start = " " * EARLIER + left + text + right, EARLIER + len(left)
    assert max(map(len, states)) >= 3
    assert any(end > start + len(text) for marks in states for _, end in marks)
    for marks in states:
        ends = [end for mark in marks for end in mark]
        assert ends == sorted(ends)
        for first, end in marks:
            assert start <= first < start + len(text)
            assert note[first:end] == note[first:end].strip() != ""
            assert not set(note[first:end]) & set("FOUNDALS")
            assert note[end] != "\u0301"
