import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pattern_examiner.estimation import Goal
from pattern_examiner.report import Example, NoteText, RuleRecord, make_report, verify_report
from pattern_examiner.report.chart import Chart
from pattern_examiner.report.styles import STYLES, percent, percent_down, percent_up
from pattern_examiner.reviews import Entry
from tests.library.report.examples import TEXT, evidence_of, full_evidence, one_audit, run_audit


class Page(HTMLParser):
    def __init__(self, evidence):
        super().__init__()
        self.tags, self.pieces = [], []
        self.html = make_report(evidence).to_html()
        self.feed(self.html)
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if not self.cdata_elem:
            self.pieces.append(data)


def test_the_page_runs_nothing_and_loads_nothing():
    page = Page(full_evidence(text=TEXT))
    assert [attributes["type"] for tag, attributes in page.tags if tag == "script"] == ["application/json"]
    assert not [
        name for _, attributes in page.tags for name in attributes if name.startswith(("on", "src", "href"))
    ]
    assert "url(" not in page.html
    assert "@import" not in page.html


def test_a_figure_too_early_to_quote_and_groups_of_one_are_left_out():
    history = []
    audit = run_audit(40, history, Goal(), 1)
    text = Page(evidence_of(40, [audit], history[:1], clusters=range(40))).text
    assert re.search(r"Precision [\d.]+% to [\d.]+% 95% interval The answers are too few", text)
    assert "Group 0" not in text


def test_a_group_with_few_labels_has_no_precision_and_the_worst_group_comes_first():
    evidence = one_audit(size=80, rounds=3, clusters=[index // 2 for index in range(80)])
    groups, page = make_report(evidence).figures.clusters, Page(evidence).html
    table = page[page.index("Precision by group of similar wording") :]
    quoted = {int(place) for place in re.findall(r'"figures.clusters.(\d+).precision.value"', table)}
    assert any(one.labelled == 1 and one.precision for one in groups)
    assert all(groups[place].labelled == 2 for place in quoted)
    listed = [groups[int(place)] for place in re.findall(r'"figures.clusters.(\d+).name"', table)]
    errors = [round(one.errors.value, 6) if one.errors else -1 for one in listed]
    assert (len(errors), errors) == (40, sorted(errors, reverse=True))


def test_a_fail_stands_without_a_single_figure():
    history = []
    audit = run_audit(4000, history, Goal(bar=0.99), 1, steered=False)
    answers = [one._replace(said="nok" if place % 3 else "ok") for place, one in enumerate(history)]
    evidence = evidence_of(4000, [audit], answers)
    outcome, text = make_report(evidence).figures.outcome, Page(evidence).text
    assert (outcome.verdict, outcome.precision.high - outcome.precision.low > 0.5) == ("fail", True)
    assert "enough answers for the verdict, but too few for a single figure" in text


def test_note_text_appears_only_when_it_is_given():
    with_text, without = Page(full_evidence(text=TEXT)), Page(full_evidence())
    for words in ("follow-up on ▢", "Keep the target below 140/90.", "Handle it as patient data"):
        assert words in with_text.text
        assert words not in without.text
    assert "follow-up" not in repr(TEXT)


def test_users_text_stays_text(tmp_path):
    typed = "</script></style></title><b>\"{{ 7*7 }}\" &amp; 'süda' 🩺\r<!--"
    history = []
    audit = run_audit(80, history, Goal(bar=0.9), 2, name=typed)
    history.append(Entry(history[0].match, typed, "nok", typed, "settlement"))
    example = Example(cluster=None, left=typed, match=typed, right=typed, reason=typed)
    parts = {
        "rule": RuleRecord(title=typed, version=1, pattern=typed, tag=typed, guideline=typed),
        "fields": {typed: ([typed], [0] * 80)},
        "text": NoteText(cluster_names=dict.fromkeys(range(8), typed), examples=(example,)),
    }
    page = Page(evidence_of(80, [audit], history, **parts))
    assert page.text.count(" ".join(typed.split())) == page.text.count("7*7") > 20
    assert page.html.count("</script>") == page.html.count("</style>") == 1
    (tmp_path / "report.html").write_bytes(page.html.encode())
    assert verify_report(tmp_path / "report.html") == []


@pytest.mark.parametrize(
    ("goal", "rounds", "words"),
    [
        (Goal(bar=0.6), 6, "pass The rule is precise enough: at least 60%"),
        (Goal(bar=0.975), 6, "fail The rule is not precise enough: fewer than 97.5%"),
        (Goal(bar=0.85), 1, "More labels are needed"),
        (Goal(width=0.06), 1, "The interval is not yet as narrow as was asked"),
        (Goal(), 1, "No required precision was set"),
    ],
)
def test_the_result_is_said_in_words(goal, rounds, words):
    assert words in Page(one_audit(goal, rounds)).text


def test_a_pass_that_later_labels_contradict_is_flagged():
    history = []
    audit = run_audit(400, history, Goal(bar=0.6), 6)
    labelled = {entry.match for entry in history}
    history += [Entry(index, "a", "nok") for index in range(400) if index not in labelled]
    evidence = evidence_of(400, [audit], history)
    assert "The exact count shows that it erred here." in Page(evidence).text
    assert "The rule passed the test, but" in make_report(evidence).methods


def test_a_groups_errors_are_marked_as_estimated():
    assert re.search(
        r"Wrong ?95% interval Group [\d, ]+ about [\d,]+ ?[\d,]+ to \d+",
        Page(full_evidence()).text,
    )


def test_a_group_without_draws_has_no_estimate_yet():
    assert "Emergency 2 0 0 no estimate yet" in Page(full_evidence()).text


@settings(derandomize=True)
@given(st.floats(0, 1))
def test_rounding_never_narrows_an_interval(share):
    low, value, high = (float(style(share)[:-1]) for style in (percent_down, percent, percent_up))
    assert low - 1e-9 <= 100 * share <= high + 1e-9
    assert low <= value <= high < low + 0.11


def test_rounding_keeps_exact_figures_and_claims_no_perfection():
    assert (percent_down(0.57), percent_up(0.07), percent_down(0.89999)) == ("57.0%", "7.0%", "89.9%")
    assert [percent(share) for share in (0, 0.0001, 0.9999, 1)] == ["0.0%", "0.1%", "99.9%", "100.0%"]
    assert [STYLES["points"](share) for share in (0.9, 0.07, 0.9255)] == ["90", "7", "92.55"]
    assert STYLES["decimal"](-0.001) == "0.00"


def test_the_chart_ends_at_the_reported_interval_when_the_last_draws_repeat_a_match():
    steps = [{"answers": answers, "low": 0.5, "high": high} for answers, high in ((1, 1), (2, 0.9), (2, 0.8))]
    chart = Chart(steps, None)
    assert chart.line("high") == ["300.0,0.0", f"600.0,{chart.y(0.8)}"]
