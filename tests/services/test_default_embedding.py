"""Whoever opens an audit gets the embedding that makes it cheaper than a random sample."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from examiner_gateway.embeddings.default import FEWEST_MATCHES
from pattern_examiner.client import method
from pattern_examiner.demo import demo_corpus, demo_matches
from pattern_examiner.v1.common_pb2 import STATE_CANCELLED, STATE_RUNNING, STATE_SUCCEEDED
from pattern_examiner.v1.comparisons_pb2 import CreateComparisonRequest
from pattern_examiner.v1.embeddings_pb2 import CreateEmbeddingRequest, ListEmbeddingsRequest
from pattern_examiner.v1.operations_pb2 import (
    CancelOperationRequest,
    GetOperationRequest,
    ListJobsRequest,
    ListOperationsRequest,
)
from tests.everything import new_project
from tests.examples import QUICK, label_draws, upload
from tests.processes import eventually

pytestmark = pytest.mark.on_every_store

MATCHES = demo_matches(100)[:FEWEST_MATCHES]
TRUTH = [match.metadata["ok"] == "true" for match in MATCHES]


@contextmanager
def busy_worker(client):
    """Meanwhile every other job waits."""
    endless = method("mean", language="none", words={"name": "skipgram", "epochs": 1000, "dimensions": 1000})
    request = CreateEmbeddingRequest(parent=upload(client, demo_matches(400)).name, spec={"recipe": endless})
    name = client.embeddings.CreateEmbedding(request).name
    try:
        eventually(
            lambda: client.operations.GetOperation(GetOperationRequest(name=name)).state == STATE_RUNNING
        )
        yield
    finally:
        client.operations.CancelOperation(CancelOperationRequest(name=name))


def embeddings(client, dataset):
    return list(client.embeddings.ListEmbeddings(ListEmbeddingsRequest(parent=dataset)).embeddings)


def operations(client):
    return list(client.every(client.operations.ListOperations, ListOperationsRequest()))


def embed_quickly(client, dataset):
    request = CreateEmbeddingRequest(parent=dataset, spec=QUICK)
    return client.wait(client.embeddings.CreateEmbedding(request).name).result


@pytest.mark.on_one_store
def test_a_script_that_only_uploads_opens_and_labels_gets_the_saving(client):
    def width_after_labels(matches):
        audit = client.open_audit(upload(client, matches).name, seed=0).name
        label_draws(client, audit, 100, TRUTH)
        estimate = client.audit(audit).result.estimate
        return estimate.high - estimate.low

    # With one match fewer, nothing is embedded and the draws are a random sample.
    assert width_after_labels(MATCHES) < 0.8 * width_after_labels(MATCHES[:-1])


@pytest.mark.on_one_store
def test_the_first_draw_waits_for_it_also_for_a_reviewer(server, client):
    dataset = upload(client, MATCHES).name
    audit = server.post("AuditService/CreateAudit", {"parent": dataset}).json()["name"]
    with server.client_for("Ada") as reviewer:
        assert reviewer.draw(audit)
    [embedding] = embeddings(client, dataset)
    assert (embedding.state, embedding.adopted) == (STATE_SUCCEEDED, True)


def test_it_is_made_once_for_any_number_of_audits_and_a_clustering(server):
    with new_project(server) as client, ThreadPoolExecutor() as pool:
        dataset = upload(client, MATCHES).name
        list(pool.map(client.open_audit, [dataset] * 3))
        [started] = operations(client)

        clustering = client.start_clustering(dataset, method("kmeans", k=2))
        client.wait(clustering)

        own, later = (
            {job.name: job.attempts for job in client.operations.ListJobs(ListJobsRequest(parent=one)).jobs}
            for one in (started.name, clustering)
        )
        assert own.items() < later.items()
        assert set(own.values()) == {1}
        assert [one.name for one in embeddings(client, dataset)] == [started.result]


def test_a_recipe_that_was_chosen_first_is_the_only_one(client):
    dataset = upload(client, MATCHES).name
    client.start_clustering(dataset, method("kmeans", k=2), embedding=QUICK)
    client.open_audit(dataset)
    assert [one.spec.recipe.name for one in embeddings(client, dataset)] == ["tfidf"]


def test_a_recipe_that_is_chosen_next_takes_its_place_for_good(client):
    dataset = upload(client, MATCHES).name
    client.open_audit(dataset)
    default = client.dataset(dataset).embedding

    chosen = embed_quickly(client, dataset)

    assert client.dataset(dataset).embedding == chosen != default
    assert (
        client.wait(client.embeddings.CreateEmbedding(CreateEmbeddingRequest(parent=dataset)).name).result
        == default
    )
    assert client.dataset(dataset).embedding == chosen


@pytest.mark.on_one_store
def test_before_it_is_done_one_can_draw_cancel_it_and_choose_another(client):
    with busy_worker(client):
        dataset = upload(client, MATCHES).name
        audit = client.open_audit(dataset).name
        assert client.draw(audit, wait=False)

        client.operations.CancelOperation(CancelOperationRequest(name=client.dataset(dataset).operation))
        assert client.draw(audit)
        assert not client.dataset(dataset).embedding

        client.open_audit(dataset)
        assert client.dataset(dataset).embedding

        client.start_clustering(dataset, method("kmeans", k=2), embedding=QUICK)
        default, chosen = embeddings(client, dataset)
        assert (default.state, chosen.adopted) == (STATE_CANCELLED, True)


@pytest.mark.on_one_store
def test_once_there_are_labels_a_trial_leaves_it_and_a_clustering_replaces_it(client):
    dataset = upload(client, MATCHES).name
    label_draws(client, client.open_audit(dataset).name, 1, TRUTH)
    default = client.dataset(dataset).embedding

    tried = embed_quickly(client, dataset)
    assert client.dataset(dataset).embedding == default != tried

    client.cluster(dataset, method("kmeans", k=2), embedding=QUICK)
    assert client.dataset(dataset).embedding == tried


@pytest.mark.on_one_store
def test_a_recall_audit_and_a_comparison_start_it_too(client):
    notes = demo_corpus(100)
    recalled = upload(client, [*notes, *MATCHES]).name
    client.open_recall(recalled)
    assert client.dataset(recalled).embedding

    old = upload(client, [*notes, *MATCHES])
    new = client.upload([*notes, *demo_matches(100)], old.rule, tag="2")
    request = CreateComparisonRequest(old_dataset=old.name, new_dataset=new.name)
    assert client.draw(client.comparisons.CreateComparison(request).name)
    for dataset in (old, new):
        assert [one.state for one in embeddings(client, dataset.name)] == [STATE_SUCCEEDED]


@pytest.mark.on_one_store
def test_an_open_audit_gets_it_back_after_a_deletion(server):
    with new_project(server) as client:
        dataset = upload(client, MATCHES).name
        audit = client.open_audit(dataset).name
        client.delete(dataset, document_ids=[MATCHES[0].document_id], force=True)
        assert embeddings(client, dataset) == []

        client.draw(audit, wait=False)
        assert eventually(
            lambda: [one for one in embeddings(client, dataset) if one.state == STATE_SUCCEEDED]
        )
