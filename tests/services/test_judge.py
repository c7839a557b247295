"""A language model judges in a job, and only if an operator has set one up."""

import re
import threading

import pytest

from examiner_common.settings import Settings
from examiner_gateway.context import Context
from examiner_gateway.deletions.retention import delete_expired
from pattern_examiner import Document
from pattern_examiner.client import OperationError
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.v1.access_log_pb2 import ACTION_EXPORT, ListAccessEventsRequest
from pattern_examiner.v1.common_pb2 import STATE_CANCELLED
from pattern_examiner.v1.hints_pb2 import DeleteHintRequest, GetJudgeRequest
from pattern_examiner.v1.operations_pb2 import (
    CancelOperationRequest,
    GetOperationRequest,
    RetryOperationRequest,
)
from tests.docs.pages import named
from tests.docs.running import run_snippet
from tests.everything import database_of, new_project
from tests.examples import label_draws, numbered, upload, verified_report
from tests.judges import MockJudge, excerpt_in, says
from tests.processes import Server, eventually

LINES = [
    "She took {} mg in the morning.",
    "He was given {} grams at night.",
    "The stone weighed {} mg in all.",
]
NOTES = [Document(f"n{at}", LINES[at % 3].format(at)) for at in range(150)]
MATCHES = list(find_matches(NOTES, r"\d+ mg"))
TRUTH = ["took" in one.text for one in MATCHES]


def by_wording(request):
    wanted = "grams" if "outside" in request["messages"][1]["content"] else "took"
    return says(0.9 if wanted in excerpt_in(request) else 0.1)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    settings = {"judge_model": "local", "judge_key": "hunter2", "judge_parallel": 1}
    with (
        MockJudge() as mock,
        Server(tmp_path_factory.mktemp("judged"), judge_url=mock.url, **settings) as own,
    ):
        yield own, mock


@pytest.fixture
def mock(running):
    running[1].reply, running[1].requests = by_wording, []
    return running[1]


@pytest.fixture
def project(running):
    with new_project(running[0]) as client:
        yield client


def stored(client, notes=NOTES):
    return upload(client, [*notes, *find_matches(notes, r"\d+ mg")], guideline="A dose.")


def cache_of(running, dataset):
    return list((running[0].home / "artifacts" / dataset.corpus).glob("judgements/*/*"))


def test_without_a_judge_nothing_is_planned(client, refused):
    assert client.hints.GetJudge(GetJudgeRequest()).model == ""
    dataset = upload(client, numbered(2), guideline="A number.")
    with refused("FAILED_PRECONDITION", "No judge is set up"):
        client.judge(dataset.name)
    assert client.list_hints(dataset.name) == []


def test_a_limit_a_cache_the_log_and_the_report(running, mock, project, refused, tmp_path):
    with refused("FAILED_PRECONDITION", "has none"):
        project.judge(upload(project, numbered(2)).name)
    dataset = stored(project)
    hint = project.judge(dataset.name, limit=40)
    assert (hint.title, hint.judged_count, hint.value_count, hint.naive) == ("local", 40, 100, 0.5)
    assert (len(mock.requests), mock.keys) == (40, {"Bearer hunter2"})
    assert project.judge(dataset.name, limit=40) == hint
    assert (project.judge(dataset.name, limit=50).judged_count, len(mock.requests)) == (50, 50)
    assert project.dataset(dataset.name).label_count == 0

    audit = project.open_audit(dataset.name, seed=0)
    label_draws(project, audit.name, 20, TRUTH)
    report, text = verified_report(project, audit.name, tmp_path)
    assert [one["auc"]["value"] for one in report["figures"]["hints"]] == [1]
    assert "a language model, which judged 50" in text

    sent = ListAccessEventsRequest(document_id="n0", action=ACTION_EXPORT)
    assert [one.method for one in project.access_log.ListAccessEvents(sent).events].count("JudgeDataset") == 3
    assert not re.search("She took|hunter2", running[0].log.read_text())
    assert not any(b"took" in file.read_bytes() for file in cache_of(running, dataset))

    with new_project(running[0]) as other:
        other.judge(stored(other).name)
    assert len(mock.requests) == 150
    project.hints.DeleteHint(DeleteHintRequest(name=hint.name))
    assert project.list_hints(dataset.name) == []


def test_a_job_that_fails_or_is_cancelled_goes_on_from_its_answers(mock, project):
    dataset = stored(project, NOTES[:45])
    mock.reply = lambda request: by_wording(request) if len(mock.requests) <= 10 else (401, request)
    name = project.start_judging(dataset.name)
    with pytest.raises(OperationError, match="status 401"):
        project.wait(name)
    assert [(one.operation, one.value_count) for one in project.list_hints(dataset.name)] == [(name, 0)]

    held = threading.Event()
    mock.reply = lambda request: held.wait() and by_wording(request)
    try:
        project.operations.RetryOperation(RetryOperationRequest(name=name))
        eventually(lambda: len(mock.requests) == 12)
        project.operations.CancelOperation(CancelOperationRequest(name=name))
        # The one worker takes another job only when it has stopped this one.
        project.open_study([dataset], figures=["precision"])
    finally:
        held.set()
    assert project.operations.GetOperation(GetOperationRequest(name=name)).state == STATE_CANCELLED

    assert (project.judge(dataset.name).judged_count, len(mock.requests)) == (30, 12 + 20)
    log = project.access_log.ListAccessEvents(ListAccessEventsRequest(resource=dataset.name)).events
    assert "RetryOperation" in [one.method for one in log]


def test_passages_and_what_a_deletion_leaves(running, mock, project, tmp_path):
    dataset = stored(project)
    project.open_recall(dataset.name)
    project.judge(dataset.name, passages=True, limit=5)
    assert cache_of(running, dataset)
    project.delete(dataset.name, document_ids=["n0", "n1"], force=True)
    assert (cache_of(running, dataset), project.list_hints(dataset.name)) == ([], [])

    mock.requests.clear()
    assert project.judge(dataset.name, passages=True).naive == 49 / 148
    assert project.judge(dataset.name).naive == 49 / 99
    assert len(mock.requests) == 148 + 99

    recall = project.open_recall(dataset.name, seed=0)
    for passage in project.draw_passages(recall.name, 30):
        text = NOTES[int(passage.name.rpartition("/")[2])].text
        project.mark(passage.name, [one.span() for one in re.finditer(r"\d+ grams", text)])
    audit = project.open_audit(dataset.name, seed=0)
    label_draws(project, audit.name, 15, TRUTH)
    figures = verified_report(project, audit.name, tmp_path)[0]["figures"]["hints"]
    assert [one["auc"]["value"] for one in figures] == [1, 1]
    assert [one.auc.value for one in project.list_hints(dataset.name)] == [1, 1]

    study = project.open_study([dataset], figures=["recall"], seed=0)
    while not any(item.passages for item in project.draw_items(study.name)):
        for item in project.draw_items(study.name):
            if item.HasField("match"):
                project.label_item(study.name, item, TRUTH[item.match.index])
    assert [one.passages for one in project.list_hints(study.name)] == [False, True]


def test_the_manuals_commands_and_then_the_retention_period(running, mock, tmp_path):
    server = running[0]
    dataset = server.client.upload([*NOTES[:9], *MATCHES[:6]], "scored", guideline="A dose.")
    [block] = named("docs/how-to/hints.md", "Have a language model judge")
    printed = run_snippet("sh", block.text, tmp_path, {"PATTERN_EXAMINER_HOME": str(server.home)})
    assert "6 matches, 6 judged" in printed
    assert "9 passages, 9 judged" in printed
    assert cache_of(running, dataset)
    label_draws(server.client, server.client.open_audit(dataset.name).name, 2, TRUTH)

    settings = {"database_url": database_of(server), "retention_days": 1e-9, "service_secret": "s" * 16}
    delete_expired(context := Context(Settings(home=tmp_path, **settings)))
    context.database.engine.dispose()
    eventually(lambda: not cache_of(running, dataset))
    assert (server.client.dataset(dataset.name).expired, server.client.list_hints(dataset.name)) == (True, [])
