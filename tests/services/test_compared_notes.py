"""Two versions are compared only over the same notes."""

from dataclasses import replace

import pytest

from pattern_examiner import Document
from pattern_examiner.v1.comparisons_pb2 import CreateComparisonRequest
from pattern_examiner.v1.estimator_pb2 import CHANGE_VERDICT_EQUALLY_PRECISE
from tests.everything import new_project
from tests.examples import numbered, verified_report

pytestmark = pytest.mark.on_every_store
MATCHES = numbered(40)
MATCHLESS = Document("quiet", "Nothing to read today.")


@pytest.fixture
def client(server):
    with new_project(server) as client:
        yield client


def compare(client, old, new):
    return client.comparisons.CreateComparison(
        CreateComparisonRequest(old_dataset=old.name, new_dataset=new.name)
    )


@pytest.mark.parametrize(
    ("old", "pattern", "sizes"),
    [
        ([MATCHLESS, *MATCHES[:30]], "", (30, 10)),
        (MATCHES[:30], r"\d+", (30, 10)),
        ([*MATCHES[:39], replace(MATCHES[39], text="Reading 39 at night.")], "", (39, 2)),
    ],
    ids=["it lists notes without a match", "its regex matches in them", "one has another text"],
)
@pytest.mark.on_one_store
def test_notes_that_one_version_never_saw_are_no_gain(client, old, pattern, sizes):
    first, second = client.upload(old, "Rule", pattern=pattern), client.upload(MATCHES, "Rule", tag="next")
    for pair in ((first, second), (second, first)):
        found = compare(client, *pair)
        assert (found.kept.size, found.left_out_count) == sizes
        assert found.change.verdict == CHANGE_VERDICT_EQUALLY_PRECISE


def test_a_deleted_note_that_comes_again_is_no_gain(client, tmp_path):
    first = client.upload(MATCHES, "Rule")
    client.delete(first.name, document_ids=["d1", "d2"])
    found = compare(client, first, second := client.upload(MATCHES, "Rule", tag="next"))
    assert (found.kept.size, found.added.size, found.removed.size) == (38, 0, 0)
    assert (
        "It leaves out 2 of these"
        in verified_report(client, client.open_audit(second.name).name, tmp_path)[1]
    )


@pytest.mark.parametrize(
    "pattern", ["", r"\w+"], ids=["no regex", "a regex whose matches the pipeline thins"]
)
@pytest.mark.on_one_store
def test_a_table_without_a_note_has_lost_its_matches(client, pattern):
    first, second = (
        client.upload(MATCHES, "Rule"),
        client.upload(MATCHES[:30], "Rule", pattern=pattern, tag="next"),
    )
    client.delete(first.name, document_ids=["d1"])
    found = compare(client, first, second)
    assert (found.kept.size, found.removed.size, found.added.size) == (29, 10, 0)
