"""Every reviewer's answers move the estimate, whatever others have left open, and a new audit loses none."""

import numpy as np
import pytest

from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1 import sheets_pb2
from pattern_examiner.v1.estimator_pb2 import VERDICT_PASS, VERDICT_UNDECIDED
from tests.examples import label_draws, numbered, upload, verified_report
from tests.sheets import return_sheet, send_sheet

pytestmark = pytest.mark.on_every_store

TRUTH = (np.arange(3000) % 4 > 0).tolist()


@pytest.fixture
def audit(client):
    return client.open_audit(upload(client, numbered(3000)).name, seed=0, second_look_share=0)


def truly(indices):
    return {index: TRUTH[index] for index in indices}


def estimate_of(client, audit):
    return client.audit(audit.name).result.estimate


def test_a_returned_sheet_counts_although_the_owner_has_matches_open(client, audit, tmp_path):
    client.draw(audit.name, 6)
    answers = truly(send_sheet(client, audit.name, "ward doctor", 50))

    return_sheet(client, audit.dataset, "ward doctor", answers)

    estimate = estimate_of(client, audit)
    assert (estimate.answers, estimate.unanswered) == (50, 0)
    assert estimate.precision == pytest.approx(np.mean(list(answers.values())), abs=0.03)
    assert (
        verified_report(client, audit.name, tmp_path)[0]["figures"]["outcome"]["precision"]["low"]
        == estimate.low
    )


@pytest.mark.on_one_store
def test_reviewers_count_while_a_sheet_is_out_and_the_owner_has_walked_away(server, client, audit):
    [left, *_] = client.draw(audit.name, 6)
    send_sheet(client, audit.name, "slow doctor", 50)
    for name in ("first", "second"):
        with server.client_for(name) as reviewer:
            label_draws(reviewer, audit.name, 45, TRUTH)

    bounded = estimate_of(client, audit)
    client.label(left.name, TRUTH[left.index])

    assert (bounded.answers, bounded.unanswered > 0) == (90, True)
    assert bounded.low < 0.75 < bounded.high
    whole = estimate_of(client, audit)
    assert (whole.answers, whole.unanswered) == (91, bounded.unanswered - 1)
    assert whole.high - whole.low < bounded.high - bounded.low


def test_a_sheet_that_is_filled_from_the_top_counts_as_far_as_it_goes(client, audit):
    rows = send_sheet(client, audit.name, "ward doctor", 50)
    return_sheet(client, audit.dataset, "ward doctor", truly(rows[:20]))
    assert (estimate_of(client, audit).answers, estimate_of(client, audit).unanswered) == (20, 0)
    assert dict(client.audit(audit.name).sheets) == {"ward doctor": 30}
    assert client.draw(audit.name, 1)[0].index == rows[20]


def test_a_sheet_with_its_errors_left_blank_cannot_flatter_the_rule(client, audit):
    rows = send_sheet(client, audit.name, "ward doctor", 60)
    return_sheet(client, audit.dataset, "ward doctor", truly(index for index in rows if TRUTH[index]))
    skipping, blanks = estimate_of(client, audit), [index for index in rows if not TRUTH[index]]

    assert label_draws(client, audit.name, len(blanks), TRUTH) == blanks
    assert skipping.low == pytest.approx(estimate_of(client, audit).low, abs=0.02)
    assert (skipping.unanswered > 5, estimate_of(client, audit).unanswered) == (True, 0)


def test_a_reviewer_who_passes_over_errors_is_bounded_too(client, audit):
    queue = client.draw(audit.name, 40)
    for match in queue:
        if TRUTH[match.index]:
            client.label(match.name, True)
    assert estimate_of(client, audit).low < np.mean([TRUTH[match.index] for match in queue])


def test_a_recalled_sheet_that_comes_back_after_all_counts_once(server, client, audit):
    rows = send_sheet(client, audit.name, "slow doctor", 30)
    client.sheets.RecallSheet(sheets_pb2.RecallSheetRequest(name=audit.name, reviewer="slow doctor"))
    assert label_draws(client, audit.name, 10, TRUTH) == rows[:10]

    return_sheet(client, audit.dataset, "slow doctor", truly(rows))

    assert (estimate_of(client, audit).answers, estimate_of(client, audit).unanswered) == (30, 0)


def test_a_label_from_exploring_does_not_jump_the_queue(client, audit):
    queue = client.draw(audit.name, 10)
    client.draw(audit.name, 1)
    client.label(queue[-1].name, False)
    assert (estimate_of(client, audit).draws, client.audit(audit.name).waiting_count) == (0, 1)


@pytest.mark.on_one_store
def test_a_new_goal_keeps_the_estimate_and_bets_only_on_later_answers(server, client, audit, tmp_path):
    label_draws(client, audit.name, 60, TRUTH)
    rows, before = send_sheet(client, audit.name, "ward doctor", 20), estimate_of(client, audit)

    printed = server.cli("audit", audit.dataset, "--bar", 0.3).stdout

    newer = client.audit(client.dataset(audit.dataset).audit)
    assert (newer.name != audit.name, newer.result.estimate, newer.result.verdict) == (
        True,
        before,
        VERDICT_UNDECIDED,
    )
    assert f"{before.precision:.3f} (" in printed
    assert f"{before.precision:.3f} (" in server.cli("rules").stdout
    return_sheet(client, audit.dataset, "ward doctor", truly(rows))
    assert (client.audit(newer.name).result.verdict, estimate_of(client, newer).answers) == (VERDICT_PASS, 80)
    assert client.audits.AssignMatches(pb.AssignMatchesRequest(name=audit.name)).name == newer.name
    assert (
        f"fixed after {before.draws} draws, and tested on the later"
        in verified_report(client, newer.name, tmp_path)[1]
    )


def test_a_reviewer_may_open_only_the_first_audit(server, client, refused):
    dataset = upload(client, numbered(5)).name
    with server.client_for("reviewer") as reviewer:
        reviewer.open_audit(dataset)
        with refused("PERMISSION_DENIED", "has an audit already"):
            reviewer.open_audit(dataset, bar=0.1)


def test_a_skipped_row_of_a_half_filled_sheet_is_the_only_gap(client, audit):
    rows = send_sheet(client, audit.name, "ward doctor", 200)
    return_sheet(client, audit.dataset, "ward doctor", truly(rows[:4] + rows[5:40]))
    gappy = estimate_of(client, audit)
    assert (gappy.answers, gappy.unanswered, gappy.high - gappy.low < 0.35) == (39, 1, True)

    return_sheet(client, audit.dataset, "ward doctor", truly(rows[:40]))
    assert (estimate_of(client, audit).answers, estimate_of(client, audit).unanswered) == (40, 0)


def test_a_sheet_counts_although_a_shorter_one_went_out_after_it(client, audit):
    rows = send_sheet(client, audit.name, "ward doctor", 50)
    assert send_sheet(client, audit.name, "ward doctor", 5) == rows[:5]
    return_sheet(client, audit.dataset, "ward doctor", truly(rows))
    assert estimate_of(client, audit).answers == 50


@pytest.mark.on_one_store
def test_a_title_means_the_audited_version_until_the_next_is_under_way(server, client):
    old = upload(client, numbered(200))
    label_draws(client, client.open_audit(old.name).name, 40, TRUTH)
    new = client.upload(numbered(190), old.rule, tag="next")
    audit = client.open_audit(new.name).name
    assert old.name in server.cli("audit", old.rule).stderr
    label_draws(client, audit, 35, TRUTH)
    assert new.name in server.cli("audit", old.rule).stderr
