"""What a person does on Read, and small corpora to do it on."""

from playwright.sync_api import expect

from pattern_examiner import Document
from pattern_examiner.patterns.searching import find_matches
from tests.examples import upload
from tests.page.gateway import rpc

PATTERN = r"\baspirin\b"
MISSED = ("acetylsalicylic acid", "ASA")
LINES = (
    "She takes aspirin every morning, visit {}.",
    "He was started on acetylsalicylic acid, visit {}.",
    "We will go on with the ASA for now, visit {}.",
    "No new complaints were raised, visit {}.",
    "The dose of aspirin stays the same, visit {}.",
)


def notes(count):
    """Each has two passages, and no two passages are alike."""
    return [
        Document(
            f"n{n}",
            f"{LINES[n % 5].format(2 * n)}\n{LINES[(n + 3) % 5].format(2 * n + 1)}",
            metadata={"ward": ("east", "west")[n % 2]},
        )
        for n in range(count)
    ]


def import_notes(server, documents, pattern=PATTERN):
    return upload(server.client, [*documents, *find_matches(documents, pattern)], pattern=pattern).name


def open_recall(server, dataset, **recall):
    return rpc(server, "RecallService/CreateRecall", parent=dataset, recall={"seed": 0, **recall})["name"]


def marks_of(server, dataset):
    """By the text of each passage that has an answer: the marks that count, as (start, end)."""
    listed = rpc(server, "RecallService/ListReadPassages", parent=dataset, pageSize=1000)["passages"]
    return {
        one["passage"]["context"]["match"]: [(m["start"], m["end"]) for m in one["readings"][0]["marks"]]
        for one in listed
    }


def passage(page):
    return page.locator(".deck .passage").text_content()


def word(page, text):
    return page.locator(".passage").get_by_text(text, exact=True)


def marked(page):
    return page.locator(".marks span").all_text_contents()


def drag(page, first, last):
    first.hover()
    page.mouse.down()
    last.hover()
    page.mouse.up()


def mark_by_mouse(page, words):
    if len(words) == 1:
        word(page, words[0]).click()
    else:
        drag(page, word(page, words[0]), word(page, words[-1]))


def mark_by_keys(page, words):
    for _ in range(passage(page).split().index(next(w for w in passage(page).split() if words[0] in w)) + 1):
        page.keyboard.press("ArrowRight")
    for key in ["Space", *["Shift+ArrowRight"] * (len(words) - 1)]:
        page.keyboard.press(key)


def read_truly(page, mark=mark_by_keys):
    """Answers the passage on the screen, and returns it."""
    text = passage(page)
    missed = [one for one in MISSED if one in text]
    for one in missed:
        mark(page, one.split())
    assert marked(page) == missed
    page.keyboard.press("s" if missed else "n")
    return text


def all_read(page):
    expect(page.get_by_text("All answers saved")).to_be_visible()
